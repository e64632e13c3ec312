"""Airflow DAGs that run at their declared wall-clock time, with macros that show local dates."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from airflow_wallclock.policy import register as register
    from airflow_wallclock.schedule import Calendar as Calendar
    from airflow_wallclock.schedule import Run as Run
    from airflow_wallclock.schedule import Schedule as Schedule
    from airflow_wallclock.schedule import ScheduleError as ScheduleError
    from airflow_wallclock.schedule import spread as spread
    from airflow_wallclock.timetable import WallClockTimetable as WallClockTimetable

# Imported on first use: Airflow loads the policy while it is itself only half imported,
# and `Schedule` must work without it.
_MODULE_OF = {
    "Calendar": "schedule",
    "Run": "schedule",
    "Schedule": "schedule",
    "ScheduleError": "schedule",
    "WallClockTimetable": "timetable",
    "register": "policy",
    "spread": "schedule",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
