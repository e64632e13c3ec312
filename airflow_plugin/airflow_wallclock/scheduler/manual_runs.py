"""The window of a manual run."""

import sys
from datetime import datetime
from time import time

from airflow.timetables.base import DataInterval

from airflow_wallclock.schedule.chosen import ScheduleWindows, chosen_window
from airflow_wallclock.schedule.engine.slots import Slots
from airflow_wallclock.scheduler.moments import utc
from airflow_wallclock.scheduler.typed_dates import on_command_line, read_chosen

_TASK_COMMAND = "airflow.cli.commands.task_command"


class InferredInterval(DataInterval):
    """One that nobody gave by hand, so that a logical date may still decide it when the run is created."""

    __slots__ = ()


def inferred_interval(slots: Slots, run_after: datetime, *, follows_chosen_dates: bool) -> DataInterval:
    """Airflow passes the trigger time or the logical date, by route and version, and does not say which."""
    # `airflow tasks render` creates no run, so its date has to count here.
    if follows_chosen_dates and _TASK_COMMAND in sys.modules and on_command_line(run_after):
        return InferredInterval(*chosen_interval(slots, run_after, time()))
    return InferredInterval(*map(utc, slots.manual_window(run_after.timestamp())))


def chosen_interval(slots: Slots, logical_date: datetime, triggered: float) -> DataInterval:
    source = ScheduleWindows(slots)
    return DataInterval(*map(utc, chosen_window(source, read_chosen(logical_date, source), triggered)))
