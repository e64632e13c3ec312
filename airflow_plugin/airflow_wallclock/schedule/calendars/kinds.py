"""The kinds of day that a phrase can count."""

from typing import Literal, TypeAlias

from airflow_wallclock.schedule.calendars import daysets
from airflow_wallclock.schedule.calendars.calendar import Calendar

Kind: TypeAlias = Literal["day", "weekday", "business day", "mon", "tue", "wed", "thu", "fri", "sat", "sun"]
SHORT_WEEKDAYS: tuple[Kind, ...] = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def days_of_kind(kind: Kind, calendar: Calendar) -> daysets.DaySet:
    if kind == "day":
        return daysets.every_day
    if kind == "business day":
        return calendar.open_days
    return daysets.on_weekdays(range(5) if kind == "weekday" else [SHORT_WEEKDAYS.index(kind)])
