"""What each argument of a schedule may be, for editors and type checkers.

A choice is also any `str`, since it is read in any letter case and may come from a setting.
"""

from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta, tzinfo
from typing import Any, Literal, TypeAlias

from airflow_wallclock.schedule.calendars.calendar import CalendarLike, Dates, RollRule
from airflow_wallclock.schedule.calendars.fiscal import FiscalLike
from airflow_wallclock.schedule.clock import FoldRule, GapRule

Times: TypeAlias = str | time | Iterable[str | time]
At: TypeAlias = Times | Mapping[Any, Times]  # its keys are phrases, dates or both
Zone: TypeAlias = str | tzinfo
On: TypeAlias = str | date | Iterable[str | date | tuple[str | date, str | date]]
Months: TypeAlias = int | str | Iterable[int | str]
Duration: TypeAlias = str | timedelta
Between: TypeAlias = Literal["session"] | Times
Moment: TypeAlias = str | date
Moments: TypeAlias = Moment | Iterable[Moment]
Crons: TypeAlias = str | Iterable[str]
Weekday: TypeAlias = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"] | str
Roll: TypeAlias = RollRule | str
Covers: TypeAlias = (
    Literal["interval", "since last run", "days since previous run", "previous day", "previous month"] | str
)
Gap: TypeAlias = GapRule | str
Fold: TypeAlias = FoldRule | str

__all__ = [
    "At",
    "Between",
    "CalendarLike",
    "Covers",
    "Crons",
    "Dates",
    "Duration",
    "FiscalLike",
    "Fold",
    "Gap",
    "Moment",
    "Moments",
    "Months",
    "On",
    "Roll",
    "Times",
    "Weekday",
    "Zone",
]
