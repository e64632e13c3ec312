"""The `WallClockTimetable(...)` that gives a DAG's present times and data intervals."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta, tzinfo
from itertools import islice, pairwise, takewhile
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

from airflow_wallclock.dags import timetables
from airflow_wallclock.dags.timetables import Bounds, Delta, PlannedRun, StockForm
from airflow_wallclock.reports.check.crons import Clash, spelled_out
from airflow_wallclock.schedule import Schedule, ScheduleError
from airflow_wallclock.schedule.clock import clock_for
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.parse.cron import Cron, read_cron
from airflow_wallclock.schedule.parse.dates import seconds_of, time_text
from airflow_wallclock.schedule.parse.durations import short_duration
from airflow_wallclock.schedule.parse.zones import name_of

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
_NO_ARGUMENTS = ("version", "catchup", "end_date")
_TIMETABLE_ONLY = ("missed", "max_delay")


class Replacement(NamedTuple):
    arguments: Mapping[str, Any]
    schedule: Schedule

    @property
    def call(self) -> str:
        """Python source that needs no name but `WallClockTimetable`."""
        named = dict(self.arguments)
        first = [_literal(named.pop(name)) for name in ("cron", "at") if name in named]
        rest = (f"{name}={_literal(value)}" for name, value in named.items())
        return f"WallClockTimetable({', '.join((*first, *rest))})"

    def changed(self, **arguments: Any) -> "Replacement | None":
        return _build({**self.arguments, **arguments})


def restated(timetable: Any, crons: Sequence[Cron]) -> Replacement | None:
    """A `WallClockTimetable`'s own arguments, with its cron lines spelled out."""
    arguments = {name: value for name, value in timetable.serialize().items() if name not in _NO_ARGUMENTS}
    if crons:
        arguments["cron"] = _lines(crons)
    # A list of minutes has other defaults than the star that it replaces.
    if any(cron.is_frequent and not read_cron(spelled_out(cron)[0]).is_frequent for cron in crons):
        arguments = {"gap": "skip", "fold": "both"} | arguments
    return _build(arguments)


def for_crons(
    timetable: Any,
    form: StockForm,
    zone: tzinfo,
    crons: Sequence[Cron],
    start: datetime,
    clashes: list[Clash],
) -> Replacement | None:
    on_the_hour = all(cron.minutes == (0,) for cron in crons)
    arguments = {"cron": _lines(crons), "timezone": _zone_name(zone)}
    found = _first_that_agrees(timetable, arguments, _windows(form, on_the_hour), start, runs=2)
    for clash in clashes:
        found = found and _as_at_the_clash(found, clash)
    return found


def for_delta(
    timetable: Any, form: StockForm, zone: tzinfo, anchor: datetime, start: datetime
) -> Replacement | None:
    assert form.delta
    local = anchor.astimezone(zone)
    seconds = seconds_of(local)
    point = f"{local:%Y-%m-%d} {time_text(seconds)}"
    length = timetables.fixed_length(form.delta)
    step = int(length.total_seconds()) if length else 0
    arguments: dict[str, Any]
    if not step:
        arguments = {"every": _months(form.delta), "anchor": point}
    elif step == DAY:
        arguments = {"at": time_text(seconds)}
    elif DAY % step:
        arguments = {"every": short_duration(step), "anchor": point}
    else:
        phase = {"at": time_text(seconds % step)} if seconds % step else {}
        arguments = {**phase, "every": short_duration(step)}
    arguments["timezone"] = _zone_name(zone)
    windows = _windows(form, on_the_hour=not seconds % 3600 and not step % 3600)
    # Months differ in length, so a year of them is compared.
    return _first_that_agrees(timetable, arguments, windows, start, runs=2 if step else 14)


def _windows(form: StockForm, on_the_hour: bool) -> list[str | None]:
    """The values of `covers` that may give the timetable's data intervals."""
    if form.covers_interval:
        return ["interval"]
    if not form.lookback:
        return [None]
    length = timetables.fixed_length(form.lookback)
    if length is None:
        return [f"last {_months(form.lookback)}", "interval"]
    size, unit = (3600, "hours") if on_the_hour and not length % timedelta(hours=1) else (60, "minutes")
    exact = f"last {int(length.total_seconds()) // size} {unit}"
    return ["interval"] if form.lookback == form.delta else [exact]


def _months(delta: Delta) -> str:
    months = delta.years * 12 + delta.months if isinstance(delta, relativedelta) else 0
    return f"{months} month{'s' * (months != 1)}"


def _first_that_agrees(
    timetable: Any, arguments: dict[str, Any], windows: Iterable[str | None], start: datetime, runs: int
) -> Replacement | None:
    """No fix is better than a wrong one, so each is tried against the timetable that it would replace."""
    for covers in windows:
        if candidate := _build(arguments | ({"covers": covers} if covers else {})):
            planned = list(islice(timetables.schedule_runs(candidate.schedule, start, Bounds()), runs))
            if all(_follows(timetable, *pair, candidate.schedule.zone) for pair in pairwise(planned)):
                return candidate
    return None


def _follows(timetable: Any, last: PlannedRun, run: PlannedRun, zone: tzinfo) -> bool:
    asked = timetables.next_run(timetable, Bounds(), last)
    if asked is None:
        return False
    # Holding its time of day across a clock change is where a fix may differ.
    changes = clock_for(zone).changes(int(last.logical_date.timestamp()) - DAY, int(run.at.timestamp()) + DAY)
    form = timetables.stock_form(timetable)
    if changes and form and form.crons and not form.lookback:  # older Airflows can land on another day
        return True
    slack = timedelta(seconds=max((abs(change.after - change.before) for change in changes), default=0))
    return max(abs(asked.at - run.at), abs(asked.logical_date - run.logical_date)) <= slack


def _as_at_the_clash(replacement: Replacement, clash: Clash) -> Replacement:
    """With the `gap` or `fold` that does what the timetable does."""
    start, end = clash.around
    is_gap = clash.change.after > clash.change.before
    name, choices = ("gap", ("shift", "next", "skip")) if is_gap else ("fold", ("first", "second", "both"))
    for choice in choices:
        if candidate := replacement.changed(**{name: choice}):
            times = (run.at for run in timetables.schedule_runs(candidate.schedule, start, Bounds()))
            if list(takewhile(end.__gt__, times)) == clash.runs:
                return candidate
    return replacement


def _build(arguments: Mapping[str, Any]) -> Replacement | None:
    try:
        schedule = Schedule(**{name: arguments[name] for name in arguments if name not in _TIMETABLE_ONLY})
    except ScheduleError:
        return None
    return Replacement(arguments, schedule)


def _lines(crons: Sequence[Cron]) -> list[str]:
    """In capitals, since a small L reads as a 1."""
    return [line.upper() for cron in crons for line in spelled_out(cron)]


def _zone_name(zone: tzinfo) -> str:
    name = name_of(zone).removeprefix("UTC") or "UTC"
    return _SAME_CLOCK.get(name, name)


def _literal(value: object) -> str:
    # Text, numbers, lists and dicts are written the same way in JSON and in Python.
    return json.dumps(value[0] if isinstance(value, list) and len(value) == 1 else value, ensure_ascii=False)
