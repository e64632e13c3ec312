"""Airflow 2's `prev_ds` and `prev_execution_date`, which it gives only for its own interval timetables."""

from datetime import datetime
from functools import partial
from typing import Any

from airflow_wallclock.compat import HAS_NEIGHBOURING_DATES
from airflow_wallclock.schedule import Schedule
from airflow_wallclock.scheduler.moments import utc


def answer_previous_schedule(dag: Any, schedule: Schedule) -> None:
    if HAS_NEIGHBOURING_DATES:
        dag.previous_schedule = partial(_previous_logical_date, schedule)


def _previous_logical_date(schedule: Schedule, logical_date: datetime) -> datetime | None:
    slot = schedule.slots.last_starting_by(logical_date.timestamp() // 1 - 1)
    return slot and utc(slot.start)
