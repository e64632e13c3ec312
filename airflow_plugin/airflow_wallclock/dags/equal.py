"""The `WallClockTimetable` that has a stock DAG's runs: what `pin` builds, and `check` prints.

It is worked out from the stock timetable's arguments, not from the runs that it would give now. So
every process builds the same one, quickly, whatever the time of day.
"""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.dags.cron_changes import NoSuchRule, rules_at_changes
from airflow_wallclock.dags.cron_lines import airflow_reads_otherwise, read_lines, spelled_out
from airflow_wallclock.dags.start_dates import moving_start_date
from airflow_wallclock.dags.timetables import (
    Delta,
    StockForm,
    bounds_of,
    fixed_length,
    plain_utc,
    stock_form,
    unwrapped,
    zone_of,
)
from airflow_wallclock.schedule import Schedule, ScheduleError
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.parse.cron import Cron, read_cron
from airflow_wallclock.schedule.parse.dates import seconds_of, time_text
from airflow_wallclock.schedule.parse.durations import short_duration
from airflow_wallclock.schedule.parse.zones import name_of
from airflow_wallclock.timetable import WallClockTimetable

# Airflow takes these abbreviations and a Schedule does not. In the tz database, each links to this zone.
_SAME_CLOCK = {
    "CET": "Europe/Brussels",
    "EET": "Europe/Athens",
    "EST": "America/Panama",
    "GMT": "UTC",
    "HST": "Pacific/Honolulu",
    "MET": "Europe/Brussels",
    "MST": "America/Phoenix",
    "WET": "Europe/Lisbon",
}
_CHANGES_BY_HALF_AN_HOUR = ("Australia/Lord_Howe", "Australia/LHI")
_STORED_BUT_NO_ARGUMENTS = ("version", "catchup", "end_date")
_PRINTED_LAST = ("bounds", "dates", "missed")
_SHORTEST_MONTH = 28


class CannotBeKept(Exception):
    """No `WallClockTimetable` has this DAG's runs. The text says why, to follow "left alone, since"."""


class Equal(NamedTuple):
    arguments: Mapping[str, Any]
    timetable: WallClockTimetable

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Equal":
        names = sorted(arguments, key=lambda name: name in _PRINTED_LAST)
        given = {name: arguments[name] for name in names if arguments[name] is not None}
        return cls(given, WallClockTimetable(**given))

    @property
    def schedule(self) -> Schedule:
        return self.timetable.schedule

    @property
    def call(self) -> str:
        """Python source that needs no name but `WallClockTimetable`."""
        named = dict(self.arguments)
        first = [_literal(named.pop(name)) for name in ("cron", "at") if name in named]
        rest = (f"{name}={_literal(value)}" for name, value in named.items())
        return f"WallClockTimetable({', '.join((*first, *rest))})"

    def changed(self, **arguments: Any) -> "Equal":
        """With these arguments on top; None takes one away. Bad ones raise ScheduleError."""
        return Equal.of({**self.arguments, **arguments})


def equal_to(dag: Dag, *, counted_from: datetime | None = None) -> Equal:
    """Raises CannotBeKept. `counted_from` gives a `timedelta` its times, in place of `start_date`."""
    stock = unwrapped(dag.timetable)
    form = stock_form(stock)
    if form is None:
        raise CannotBeKept(f"its {type(stock).__name__} is not one of Airflow's cron or timedelta timetables")
    if form.run_immediately:
        raise CannotBeKept("it asks for a run as soon as it is unpaused, with run_immediately")
    if form.lookback and _has_tasks_with_own_dates(dag):
        raise CannotBeKept("its tasks have dates of their own, which interval= sets apart from its runs")
    zone = zone_of(stock, dag.timezone)
    try:
        if form.delta:
            times = _of_delta(form, form.delta, zone, counted_from or _start_of_count(dag, form.delta), dag)
        else:
            times = _of_crons(form, zone)
        # A data-interval DAG's start_date and end_date bound its windows' starts; the others', its runs.
        bounds = "logical dates" if form.covers_interval else None
        return Equal.of({**times, "bounds": bounds, "dates": "utc", "missed": "latest"})
    except NoSuchRule as reason:
        raise CannotBeKept(str(reason)) from None
    except ScheduleError as refusal:
        raise CannotBeKept(f"its schedule is refused: {str(refusal).removesuffix('.')}") from None


def restated(timetable: WallClockTimetable) -> Equal:
    """A `WallClockTimetable`'s own arguments, with its cron lines spelled out."""
    stored = timetable.serialize()
    arguments = {name: value for name, value in stored.items() if name not in _STORED_BUT_NO_ARGUMENTS}
    if crons := read_lines(arguments.get("cron", ())):
        arguments["cron"] = _lines(crons)
    # "*/25 2 * * *" keeps its pace through a clock change unless told otherwise; "0,25,50 2 * * *" does not.
    if any(cron.is_frequent and not read_cron(spelled_out(cron)[0]).is_frequent for cron in crons):
        arguments = {"gap": "skip", "fold": "both"} | arguments
    return Equal.of({**arguments, "bounds": timetable.bounds})


def _of_crons(form: StockForm, zone: tzinfo) -> dict[str, Any]:
    written = list(map(read_cron, form.crons))
    if odd := next(filter(airflow_reads_otherwise, written), None):
        raise CannotBeKept(f'this Airflow reads "{odd.text}" otherwise than newer ones do. List its values')
    lines = _lines(written)
    crons = list(map(read_cron, lines))
    starts_months = all(
        (cron.minutes, cron.hours, cron.days.days, cron.days.weekdays) == ((0,), (0,), (1,), ())
        for cron in crons
    )
    on_the_hour = all(cron.minutes == (0,) for cron in crons)
    covers = _covers(form, zone, 3600 if on_the_hour else 60, starts_months)
    return {"cron": lines, "timezone": _zone_name(zone), "covers": covers, **rules_at_changes(crons, zone)}


def _of_delta(form: StockForm, delta: Delta, zone: tzinfo, start: datetime, dag: Dag) -> dict[str, Any]:
    # In the DAG's own zone object, whose rules turned the author's 11:30 into this instant.
    local = plain_utc(start).astimezone(dag.timezone)
    seconds, length = seconds_of(local), fixed_length(delta)
    if length is None:
        times = _of_months(delta, local)
    elif length.microseconds:
        raise CannotBeKept(f"its step of {length} is not in whole seconds")
    else:
        times = _of_step(int(length.total_seconds()), local)
    step = length.total_seconds() if length else 0
    unit = next(unit for unit in (3600, 60, 1) if not seconds % unit and not step % unit)
    covers = _covers(form, zone, unit, starts_months=not length and (local.day, seconds) == (1, 0))
    return {**times, "timezone": _zone_name(zone), "covers": covers}


def _of_step(step: int, local: datetime) -> dict[str, str | None]:
    seconds = seconds_of(local)
    if step == DAY:
        return {"at": time_text(seconds)}
    if not DAY % step:  # every six hours from 13:30 is from 01:30 too
        return {"at": time_text(seconds % step) if seconds % step else None, "every": short_duration(step)}
    if not step % DAY:
        return {"at": time_text(seconds), "every": short_duration(step), "anchor": f"{local:%Y-%m-%d}"}
    return {"every": short_duration(step), "anchor": f"{local:%Y-%m-%d} {time_text(seconds)}"}


def _of_months(delta: Delta, local: datetime) -> dict[str, str | None]:
    if not (months := _months(delta)):
        raise CannotBeKept(f"its step, {delta!r}, is neither a fixed length nor whole months")
    # Airflow adds months in UTC, where the 1st at midnight in Berlin is the 31st.
    day = max(local.day, local.astimezone(timezone.utc).day)
    if day > _SHORTEST_MONTH:
        raise CannotBeKept(f"it counts months from day {day}, and so slips to an earlier day after February")
    return {"at": time_text(seconds_of(local)), "every": months, "anchor": f"{local:%Y-%m-%d}"}


def _covers(form: StockForm, zone: tzinfo, unit: int, starts_months: bool) -> str | None:
    """`unit` is the longest of an hour, a minute and a second on which every run falls."""
    if form.covers_interval or (form.lookback and form.lookback == form.delta):
        return "interval"
    if not form.lookback:
        return None
    if length := fixed_length(form.lookback):
        seconds = length.total_seconds()
        if unit == 3600 and not seconds % 3600 and name_of(zone) not in _CHANGES_BY_HALF_AN_HOUR:
            return f"last {seconds // 3600:.0f} hours"
        if unit >= 60 and not seconds % 60:
            return f"last {seconds // 60:.0f} minutes"
    elif (months := _months(form.lookback)) and starts_months and _zone_name(zone) == "UTC":
        return f"last {months}"
    raise CannotBeKept(f"no covers= gives the windows of interval={form.lookback!r}")


def _start_of_count(dag: Dag, delta: Delta) -> datetime:
    # Before its first task, a DAG may have the date only in its default_args.
    start = bounds_of(dag).earliest or dag.default_args.get("start_date")
    if not isinstance(start, datetime):
        raise CannotBeKept("it has a timedelta, and no start_date to take its times from")
    length = fixed_length(delta)
    # Each day's days_ago(1) gives a daily DAG the same midnight, but a weekly one another weekday.
    is_any_midnight_as_good = length and not timedelta(days=1) % length
    is_midnight = not seconds_of(plain_utc(start).astimezone(dag.timezone))
    if start.microsecond or (not (is_midnight and is_any_midnight_as_good) and _start_date_moves(dag)):
        raise CannotBeKept("it has a timedelta, and its start_date comes from the clock. Write a fixed one")
    return start


def _start_date_moves(dag: Dag) -> bool:
    path = Path(dag.fileloc)
    source = path.read_text(errors="replace") if path.suffix == ".py" and path.is_file() else ""
    return moving_start_date(dag, source, lambda date: date) is not None


def _has_tasks_with_own_dates(dag: Dag) -> bool:
    return len({(task.start_date, task.end_date) for task in dag.tasks}) > 1


def _months(delta: Delta) -> str | None:
    """None unless it is months and years alone."""
    months = delta.years * 12 + delta.months if isinstance(delta, relativedelta) else 0
    return f"{months} month{'s' * (months != 1)}" if delta == relativedelta(months=months) else None


def _lines(crons: Sequence[Cron]) -> list[str]:
    """In capitals, since a small L reads as a 1."""
    return [line.upper() for cron in crons for line in spelled_out(cron)]


def _zone_name(zone: tzinfo) -> str:
    name = name_of(zone).removeprefix("UTC") or "UTC"
    return _SAME_CLOCK.get(name, name)


def _literal(value: object) -> str:
    # Text, numbers, lists and dicts are written the same way in JSON and in Python.
    return json.dumps(value[0] if isinstance(value, list) and len(value) == 1 else value, ensure_ascii=False)
