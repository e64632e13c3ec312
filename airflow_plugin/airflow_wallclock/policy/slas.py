"""Airflow 2's `sla=`, which counts from the logical date of the run after the one that it checks."""

import sys
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from airflow.timetables.base import DataInterval

from airflow_wallclock.compat import HAS_SLAS
from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.scheduler.moments import utc
from airflow_wallclock.timetable import WallClockTimetable


class _NextRun(NamedTuple):
    """What `manage_slas` reads of a `DagRunInfo`."""

    data_interval: DataInterval
    logical_date: datetime


def count_slas_from_declared_times(dag: Dag, timetable: WallClockTimetable) -> None:
    if HAS_SLAS and any(getattr(task, "sla", None) for task in dag.tasks):
        vars(dag)["next_dagrun_info"] = partial(_next_run, dag, timetable)


def _next_run(dag: Any, timetable: WallClockTimetable, last: Any, *arguments: Any, **named: Any) -> Any:
    info = type(dag).next_dagrun_info(dag, last, *arguments, **named)
    if info is None or sys._getframe(1).f_code.co_name != "manage_slas":
        return info
    slot = timetable.schedule.slots.last_starting_by(last.start.timestamp())
    return _NextRun(info.data_interval, utc(slot.at) if slot else last.end)
