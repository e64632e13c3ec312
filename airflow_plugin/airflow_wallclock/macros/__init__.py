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

from airflow_wallclock.macros import process  # noqa: F401 (it must be imported before any task runs)
from airflow_wallclock.macros.calls import Macro, empty_value
from airflow_wallclock.scheduler.moments import as_pendulum, seconds

if TYPE_CHECKING:
    from airflow_wallclock.macros.run_dates import RunDates
    from airflow_wallclock.schedule.calendars.calendar import Calendar, CalendarLike
    from airflow_wallclock.schedule.calendars.fiscal import FiscalLike

Value: TypeAlias = date | str | None
Zone: TypeAlias = tzinfo | str | None

# What an Airflow 3 run without dates leaves undefined, and the edge of the window that stands in for each.
_WINDOW_EDGE = {"logical_date": 0, "data_interval_start": 0, "data_interval_end": 1}
_TS_NODASH = re.compile(r"(\d{8}T\d\d)(\d\d)(\d\d(?:\.\d+)?)(?P<zone>Z|[+-][\d:]+)?")


@Macro
def local(run: RunDates, value: Value = None, tz: Zone = None) -> pendulum.DateTime:
    """The instant, on the local clock."""
    return as_pendulum(_local(run, value, tz))


@Macro
def local_dt(run: RunDates, value: Value = None, fmt: str = "%Y-%m-%d %H:%M:%S", tz: Zone = None) -> str:
    """The local date and time, in a strftime format."""
    if isinstance(value, str) and "%" in value:
        raise ValueError(f"value={value!r} is a format, not a date. Write local_dt(fmt={value!r}).")
    if not isinstance(fmt, str) or "%" not in fmt:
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
    instant = _local(run, value, timezone.utc if is_instant else None)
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
    return _calendar(run, calendar).is_business_day(_on_clock(_read(run, value), run.zone))


@Macro
def add_business_days(
    run: RunDates, value: Value, days: int, calendar: CalendarLike | None = None
) -> pendulum.DateTime | pendulum.Date:
    """The same local time so many business days later, or earlier if negative. A date gives a date."""
    given = _read(run, value)
    start = _on_clock(given, run.zone)
    day = _calendar(run, calendar).add_business_days(start, days)
    if not isinstance(given, datetime):
        return pendulum.Date(day.year, day.month, day.day)
    return as_pendulum(_on_clock(datetime.combine(day, start.time()), run.zone))


@Macro
def period_start(
    run: RunDates, period: str, value: Value = None, tz: Zone = None, fiscal: FiscalLike | None = None
) -> pendulum.DateTime:
    """The first instant of the day, week, month, quarter, year or fiscal period that holds the value."""
    return as_pendulum(_period(run, period, value, tz, fiscal)[0])


@Macro
def period_end(
    run: RunDates, period: str, value: Value = None, tz: Zone = None, fiscal: FiscalLike | None = None
) -> pendulum.DateTime:
    """The first instant after that period, as `data_interval_end` is after its window."""
    return as_pendulum(_period(run, period, value, tz, fiscal)[1])


MACROS: dict[str, Macro[..., Any]] = {name: it for name, it in globals().items() if isinstance(it, Macro)}


def _local(run: RunDates, value: object, tz: Zone) -> datetime:
    zone = run.zone if tz is None else _zone(tz)
    if isinstance(value, str) and run.is_misleading_ds(value, zone):
        raise ValueError(
            f"value={value!r} is Airflow's ds, a UTC date, and not this run's date in {zone}. A date has no"
            " time to convert, so give logical_date instead."
        )
    return _on_clock(_read(run, value), zone)


def _on_clock(moment: date, zone: tzinfo) -> datetime:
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
            raise empty_value()
        return _read(run, value.__wrapped__)
    if value is None:
        return run.window[0]
    if isinstance(value, Undefined):
        if value._undefined_obj is not missing or value._undefined_name not in _WINDOW_EDGE:
            value._fail_with_undefined_error()
        return run.window[_WINDOW_EDGE[value._undefined_name]]
    if isinstance(value, str):
        return _read_text(value)
    raise ValueError(f"value={value!r} is of type {type(value).__name__}. Give a datetime, a date or text.")


def _read_text(value: str) -> date:
    from airflow_wallclock.schedule.parse.dates import read_moment

    text = value
    if compact := _TS_NODASH.fullmatch(value.strip()):
        if not compact["zone"]:
            raise ValueError(
                f"value={value!r} has no zone: it is UTC if it came from ts_nodash, and local if from"
                " local_ts_nodash. Give logical_date, ts, ts_nodash_with_tz or local_ts() instead."
            )
        text = compact.expand(r"\1:\2:\3\g<zone>")
    if fraction := re.search(r"(?<=:\d\d:\d\d)\.\d+", text):
        return read_moment(text.replace(fraction[0], "", 1), "value") + timedelta(seconds=float(fraction[0]))
    return read_moment(text, "value")


@lru_cache(maxsize=256)
def _zone(tz: tzinfo | str) -> tzinfo:
    from airflow_wallclock.schedule.parse.zones import read_zone

    return read_zone(tz, "tz")


def _calendar(run: RunDates, given: CalendarLike | None) -> Calendar:
    from airflow_wallclock.schedule.calendars.calendar import read_calendar

    return run.schedule.calendar if given is None and run.schedule else read_calendar(given)


def _period(
    run: RunDates, period: object, value: object, tz: Zone, fiscal: object
) -> tuple[datetime, datetime]:
    from airflow_wallclock.macros.periods import edges, names_a_period

    if names_a_period(value):  # a filter puts its value first: logical_date | period_start("month")
        period, value = value, period
    moment = _local(run, value, tz)
    return edges(period, moment, moment.tzinfo or run.zone, run.schedule, fiscal)


def _neighbour(run: RunDates, *, later: bool) -> pendulum.DateTime:
    found = run.neighbour(later=later)
    if found is None:
        # Not None, which an imported macro would take for this run's own date.
        raise ValueError(f"The DAG's schedule has no run {'after' if later else 'before'} this one.")
    return as_pendulum(found)
