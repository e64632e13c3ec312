"""What a stored DAG says about when it runs, read without building its tasks, which is slow."""

import json
from datetime import datetime, tzinfo
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

import pendulum
from airflow.configuration import conf
from airflow.timetables.base import TimeRestriction, Timetable

from airflow_wallclock.compat import STORES_DEFAULT_CATCHUP, moved
from airflow_wallclock.dags.timetables import logical_end
from airflow_wallclock.db.stored_forms import timetable_text
from airflow_wallclock.timetable import WallClockTimetable

_OURS = f"{WallClockTimetable.__module__}.{WallClockTimetable.__name__}"


class Scheduling(NamedTuple):
    timetable: Timetable  # DAGs with equal timetables share the object
    restriction: TimeRestriction
    timezone: tzinfo  # the DAG's, which need not be the timetable's
    depends_on_past: bool  # true of any of its tasks
    starts_paused: bool


def read_scheduling(dag: dict[str, Any]) -> Scheduling:
    tasks = [task.get("__var", task) for task in dag["tasks"]]
    # A task's date is stored only where it differs from the DAG's.
    starts = [part["start_date"] for part in (dag, *tasks) if part.get("start_date")]
    ends = [task.get("end_date") or dag.get("end_date") or 0 for task in tasks]
    end = max([*ends, dag.get("end_date") or 0]) if ends and all(ends) else dag.get("end_date")
    catchup = dag.get("catchup", not STORES_DEFAULT_CATCHUP and _option("scheduler", "catchup_by_default"))
    starts_paused = dag.get("is_paused_upon_creation")
    timetable = _timetable(timetable_text(dag))
    if latest := _instant(end):
        end = logical_end(timetable, latest).timestamp()
    return Scheduling(
        timetable=timetable,
        restriction=TimeRestriction(_instant(min(starts, default=None)), _instant(end), catchup),
        timezone=_zone(dag["timezone"]),
        depends_on_past=any(task.get("partial_kwargs", task).get("depends_on_past") for task in tasks),
        starts_paused=_option("core", "dags_are_paused_at_creation")
        if starts_paused is None
        else starts_paused,
    )


@lru_cache(maxsize=4096)
def _timetable(text: str) -> Any:
    stored = json.loads(text)
    if stored.get("timetable", {}).get("__type") == _OURS:  # Airflow would first load every plugin
        return WallClockTimetable.deserialize(stored["timetable"]["__var"])
    module = import_module(moved.DECODERS)
    if "timetable" in stored:
        decode = getattr(module, "decode_timetable", None) or module._decode_timetable
        return decode(stored["timetable"])
    interval = module.BaseSerialization.deserialize(stored["schedule_interval"])
    return import_module("airflow.models.dag").create_timetable(interval, _zone(stored["timezone"]))


@cache
def _option(section: str, name: str) -> bool:
    return conf.getboolean(section, name)


def _zone(stored: str | int) -> tzinfo:
    return pendulum.tz.fixed_timezone(stored) if isinstance(stored, int) else pendulum.timezone(stored)


def _instant(stored: float | None) -> Any:
    instant: datetime | None = pendulum.from_timestamp(stored) if stored else None
    return instant
