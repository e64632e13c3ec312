"""Ids of scheduled runs. They sit in users' databases, so every later release must read them."""

from datetime import datetime
from typing import Any

from airflow_wallclock.compat import STOCK_IDS_NAME_LOGICAL_DATE

_PREFIX = "scheduled__"


def scheduled_run_id(declared: datetime, *, has_window: bool) -> str:
    text = declared.isoformat()
    if has_window:
        # After a switch back, a stock timetable may want the "+00:00" id for a run on another logical date.
        # A run id in use ends the scheduler, and does so again at every start.
        text = text.replace("+00:00", "Z")
    return _PREFIX + text


def second_run_id(run_id: str, logical_date: datetime) -> str:
    """For a declared time that runs again, on other data, after `covers` was edited."""
    return f"{run_id}__{logical_date:%Y%m%dT%H%M%S.%f}"


def declared_time(run_id: str) -> datetime | None:
    if not run_id.startswith(_PREFIX):
        return None
    try:
        declared = datetime.fromisoformat(run_id.split("__")[1].replace("Z", "+00:00"))
    except ValueError:
        return None
    return declared if declared.tzinfo else None


def declared_time_of(run_id: str, start: datetime | None, end: datetime | None) -> datetime | None:
    """That of a scheduled run with this data interval, whether our timetable made it or a stock one."""
    declared = declared_time(run_id)
    if STOCK_IDS_NAME_LOGICAL_DATE and declared == start and run_id.endswith("+00:00"):
        return end
    return declared


def is_stock_run(run: Any, schedule: Any) -> bool:
    """Whether a stock timetable scheduled it."""
    if run.run_type != "scheduled" or not run.run_id.endswith("+00:00"):
        return False
    start, end = run.data_interval_start, run.data_interval_end
    return bool(start != end or schedule.slots.clock.offset(end.timestamp()))
