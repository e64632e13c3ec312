"""Airflow DAGs that run at their declared wall-clock time, with macros that show local dates."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from airflow_wallclock.chains import all_runs_of as all_runs_of
    from airflow_wallclock.chains import chain_dags as chain_dags
    from airflow_wallclock.chains import latest_run_of as latest_run_of
    from airflow_wallclock.chains import not_before as not_before
    from airflow_wallclock.deploys import guard_deploys as guard_deploys
    from airflow_wallclock.errors import WallClockWarning as WallClockWarning
    from airflow_wallclock.policy import register as register
    from airflow_wallclock.policy.pin import pin as pin
    from airflow_wallclock.schedule import Calendar as Calendar
    from airflow_wallclock.schedule import Run as Run
    from airflow_wallclock.schedule import Schedule as Schedule
    from airflow_wallclock.schedule import ScheduleError as ScheduleError
    from airflow_wallclock.schedule import spread as spread
    from airflow_wallclock.schedule.calendars.fiscal import Fiscal as Fiscal
    from airflow_wallclock.schedule.calendars.holiday_file import HolidayFile as HolidayFile
    from airflow_wallclock.timetable import WallClockTimetable as WallClockTimetable

# Imported on first use: Airflow loads the policy while it is itself only half imported,
# and `Schedule` must work without it.
_MODULE_OF = {
    "Calendar": "schedule",
    "Fiscal": "schedule.calendars.fiscal",
    "HolidayFile": "schedule.calendars.holiday_file",
    "Run": "schedule",
    "Schedule": "schedule",
    "ScheduleError": "schedule",
    "WallClockTimetable": "timetable",
    "WallClockWarning": "errors",
    "all_runs_of": "chains",
    "chain_dags": "chains",
    "guard_deploys": "deploys",
    "latest_run_of": "chains",
    "not_before": "chains",
    "pin": "policy.pin",
    "register": "policy",
    "spread": "schedule",
}

if not TYPE_CHECKING:  # a type checker that saw `__getattr__` would accept any name
    __all__ = list(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULE_OF]
