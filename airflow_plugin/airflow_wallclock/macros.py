"""Dates on the DAG's own wall clock, for templates and for tasks.

`value` is a datetime, a date or text, and defaults to the start of the run's data interval. One without a
zone is taken to be local already. `tz` defaults to the timetable's zone, then the DAG's, then Airflow's.
"""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import pendulum
from jinja2 import Undefined
from jinja2.utils import missing

from airflow_wallclock.macro_calls import Macro
from airflow_wallclock.moments import as_pendulum, seconds

if TYPE_CHECKING:
    from airflow_wallclock.run_dates import RunDates
    from airflow_wallclock.schedule.calendars import Calendar, CalendarLike

Value: TypeAlias = date | str | None
Zone: TypeAlias = tzinfo | str | None

# What an Airflow 3 run without dates leaves undefined, and the edge of the window that stands in for each.
_WINDOW_EDGE = {"logical_date": 0, "data_interval_start": 0, "data_interval_end": 1}


@Macro
def local(run: RunDates, value: Value = None, tz: Zone = None) -> pendulum.DateTime:
    """The instant, on the local clock."""
    return as_pendulum(_local(run, value, tz))


@Macro
def local_dt(run: RunDates, value: Value = None, fmt: str = "%Y-%m-%d %H:%M:%S", tz: Zone = None) -> str:
    """The local date and time, in a strftime format."""
    if "%" not in fmt:
        raise ValueError(f"fmt={fmt!r} has no % code. Write one such as '%Y-%m-%d', and a zone as tz=.")
    return _local(run, value, tz).strftime(fmt)


@Macro
def local_ds(run: RunDates, value: Value = None, tz: Zone = None) -> str:
    """The local date, as 2020-06-01."""
    return _local(run, value, tz).date().isoformat()


@Macro
def local_ds_nodash(run: RunDates, value: Value = None, tz: Zone = None) -> str:
    """The local date, as 20200601."""
    return _local(run, value, tz).strftime("%Y%m%d")


@Macro
def local_ts(run: RunDates, value: Value = None, tz: Zone = None) -> str:
    """The local time, as 2020-06-01T06:00:00+08:00."""
    return _local(run, value, tz).isoformat()


@Macro
def local_ts_nodash(run: RunDates, value: Value = None, tz: Zone = None) -> str:
    """The local time, as 20200601T060000."""
    return _local(run, value, tz).strftime("%Y%m%dT%H%M%S")


@Macro
def cst(run: RunDates, value: Value = None, interval: float = 8) -> pendulum.DateTime:
    """The same instant at UTC+`interval` hours: China Standard Time, unless told otherwise."""
    if not isinstance(interval, (int, float)) or not -14 <= interval <= 14:
        raise ValueError(f"interval={interval!r} is not an offset from UTC. Give hours from -14 to 14.")
    moment = _read(run, value)
    is_instant = isinstance(moment, datetime) and moment.tzinfo
    instant = _local(run, moment, timezone.utc if is_instant else None)
    return as_pendulum(instant.astimezone(timezone(timedelta(minutes=round(interval * 60)))))


@Macro
def scheduled_at(run: RunDates) -> pendulum.DateTime:
    """The run's declared time; for a manual run, its trigger time."""
    return as_pendulum(run.scheduled_at)


@Macro
def prev_logical_date(run: RunDates) -> pendulum.DateTime:
    """The logical date of the scheduled run before this one."""
    return _neighbour(run, later=False)


@Macro
def next_logical_date(run: RunDates) -> pendulum.DateTime:
    """The logical date of the scheduled run after this one."""
    return _neighbour(run, later=True)


@Macro
def is_business_day(run: RunDates, value: Value = None, calendar: CalendarLike | None = None) -> bool:
    """Whether the local date is a business day, by the timetable's calendar unless one is given."""
    return _calendar(run, calendar).is_business_day(_local(run, value, None))


@Macro
def add_business_days(
    run: RunDates, value: Value, days: int, calendar: CalendarLike | None = None
) -> pendulum.DateTime | pendulum.Date:
    """The same local time so many business days later, or earlier if negative. A date gives a date."""
    given = _read(run, value)
    start = _local(run, given, None)
    day = _calendar(run, calendar).add_business_days(start, days)
    if not isinstance(given, datetime):
        return pendulum.Date(day.year, day.month, day.day)
    return as_pendulum(_local(run, datetime.combine(day, start.time()), None))


MACROS: dict[str, Macro[..., Any]] = {name: it for name, it in globals().items() if isinstance(it, Macro)}


def _local(run: RunDates, value: object, tz: Zone) -> datetime:
    zone = run.zone if tz is None else _zone(tz)
    moment = _read(run, value)
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    if moment.tzinfo is None:
        moment = datetime.combine(moment.date(), moment.time(), zone)
    return datetime.fromtimestamp(seconds(moment), zone)


def _read(run: RunDates, value: object) -> date:
    if issubclass(type(value), date):
        return value  # type: ignore[return-value]
    if hasattr(value, "__wrapped__"):  # Airflow's lazy proxy, as for prev_data_interval_start_success
        if value.__wrapped__ is None:
            raise ValueError("The value is None: Airflow has no such run yet. Test for it with {% if ... %}.")
        return _read(run, value.__wrapped__)
    if value is None:
        return run.window[0]
    if isinstance(value, Undefined):
        if value._undefined_obj is not missing or value._undefined_name not in _WINDOW_EDGE:
            value._fail_with_undefined_error()
        return run.window[_WINDOW_EDGE[value._undefined_name]]
    from airflow_wallclock.schedule.dates import read_moment

    fraction = re.search(r"(?<=:\d\d:\d\d)\.\d+", value) if isinstance(value, str) else None
    if not fraction:
        return read_moment(value, "value")
    whole = read_moment(fraction.string.replace(fraction[0], "", 1), "value")
    return whole + timedelta(seconds=float(fraction[0]))


@lru_cache(maxsize=256)
def _zone(tz: tzinfo | str) -> tzinfo:
    from airflow_wallclock.schedule.zones import read_zone

    return read_zone(tz, "tz")


def _calendar(run: RunDates, given: CalendarLike | None) -> Calendar:
    from airflow_wallclock.schedule.calendars import read_calendar

    return run.schedule.calendar if given is None and run.schedule else read_calendar(given)


def _neighbour(run: RunDates, *, later: bool) -> pendulum.DateTime:
    found = run.neighbour(later=later)
    if found is None:
        # Not None, which every other macro would take for this run's own date.
        raise ValueError(f"The DAG's schedule has no run {'after' if later else 'before'} this one.")
    return as_pendulum(found)
