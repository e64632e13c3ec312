"""What the policy does for a DAG on our timetable: fit its dates to its windows, and warn of traps."""

import warnings
from collections.abc import Callable
from copy import copy
from datetime import date, datetime
from functools import cache

from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.dags.timetables import bounds_of
from airflow_wallclock.errors import WallClockWarning
from airflow_wallclock.policy.install import install
from airflow_wallclock.policy.latest_only import go_by_declared_times
from airflow_wallclock.policy.previous_dates import answer_previous_schedule
from airflow_wallclock.policy.slas import count_slas_from_declared_times
from airflow_wallclock.schedule import ScheduleError
from airflow_wallclock.scheduler.moments import utc
from airflow_wallclock.timetable import WallClockTimetable


def bind(dag: Dag, timetable: WallClockTimetable) -> None:
    if timetable.dag_id == dag.dag_id:
        return
    if timetable.dates != "utc" and not install():
        raise ScheduleError(
            f"DAG {dag.dag_id!r} needs local dates, which this airflow-wallclock cannot give on this Airflow."
            ' Upgrade airflow-wallclock, or write dates="utc" and use macros such as local_ds().'
        )
    slots = timetable.schedule.slots
    end_date = None
    if slots.covers and timetable.bounds != "logical dates":
        end_date = bounds_of(dag).latest
        _move_dates(dag, "start_date", slots.earliest_start_within)
        # The last end date stays, and the timetable keeps to it. Moved, it would empty later manual runs.
        last = end_date and end_date.timestamp()
        _move_dates(dag, "end_date", lambda end: end if end == last else slots.latest_start_within(end))
    ignores_max_delay = bool(dag.catchup and timetable.max_delay)
    bound = timetable.for_dag(dag.dag_id, catchup=ignores_max_delay, end_date=end_date)
    replace_timetable(dag, timetable, bound)
    answer_previous_schedule(dag, timetable.schedule)
    count_slas_from_declared_times(dag, bound)
    go_by_declared_times()
    if ignores_max_delay:
        _warn(dag, "max_delay has no effect, since with catchup=True every declared time runs.")
    if notice := timetable.schedule.ending_notice(date.today()):
        _warn(dag, notice)


def _move_dates(dag: Dag, name: str, to_logical_date: Callable[[float], float]) -> None:
    """Users bound the declared times. Airflow compares the same dates with logical dates, and drops tasks."""
    moved = cache(lambda declared: utc(to_logical_date(declared)))
    for holder in (dag, *dag.tasks):
        if declared := getattr(holder, name):
            setattr(holder, name, moved(declared.timestamp()))
    if isinstance(declared := dag.default_args.get(name), datetime):
        dag.default_args = {**dag.default_args, name: moved(declared.timestamp())}
    getattr(dag, "__dict__", {}).pop("_time_restriction", None)


def replace_timetable(dag: Dag, old: object, new: WallClockTimetable) -> None:
    """Without changing an object that other DAGs may share."""
    if dag.timetable is old:
        dag.timetable = new
    else:
        dag.timetable = copy(dag.timetable)
        dag.timetable.timetable = new


def _warn(dag: Dag, message: str) -> None:
    warnings.warn_explicit(f"DAG {dag.dag_id!r}: {message}", WallClockWarning, dag.fileloc, lineno=0)
