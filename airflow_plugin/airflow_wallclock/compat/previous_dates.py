"""Airflow 2's `prev_ds` and `prev_execution_date`, which it gives only for its own interval timetables."""

from datetime import datetime
from functools import partial
from typing import Any

from airflow_wallclock.compat import AIRFLOW
from airflow_wallclock.moments import utc
from airflow_wallclock.schedule import Schedule


def answer_previous_schedule(dag: Any, schedule: Schedule) -> None:
    if AIRFLOW < (3,):
        dag.previous_schedule = partial(_previous_logical_date, schedule)


def _previous_logical_date(schedule: Schedule, logical_date: datetime) -> datetime | None:
    slot = schedule.slots.last_starting_by(logical_date.timestamp() // 1 - 1)
    return slot and utc(slot.start)
