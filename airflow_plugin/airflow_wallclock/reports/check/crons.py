"""What is surprising in a cron line, and the same line written without the surprise."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta, timezone
from itertools import islice, takewhile
from typing import Any, NamedTuple

from airflow_wallclock.dags import timetables
from airflow_wallclock.dags.declared import instant
from airflow_wallclock.schedule import Schedule, ScheduleError
from airflow_wallclock.schedule.clock import Change
from airflow_wallclock.schedule.parse.cron import Cron, read_cron

_OPEN_STEP = re.compile(r"(?:\*|(\d+)(?:-(?:59|23))?)/(\d+)")
_FIELDS = (("minute", 0, 59), ("hour", 0, 23), ("day", 1, 31), ("month", 1, 12), ("day", 0, 6))


class UnevenStep(NamedTuple):
    field: int
    unit: str
    step: int
    values: range
    last_gap: int  # from the last value round to the first


class Clash(NamedTuple):
    """A cron line's time that a clock change skips or repeats, and when the timetable runs around it."""

    change: Change
    wall: datetime
    around: tuple[datetime, datetime]
    runs: list[datetime] | None  # None if it stalls


def read_lines(lines: Iterable[str]) -> list[Cron]:
    """Empty if one of them is beyond a `Schedule`, such as a line with seconds."""
    try:
        return list(map(read_cron, lines))
    except ScheduleError:
        return []


def uneven_steps(cron: Cron) -> list[UnevenStep]:
    """Steps that run to the end of their field, and start again there out of pace."""
    days = cron.days
    # A step is only seen to stumble where the next hour, or day, has runs too.
    carries_on = (
        any((hour + 1) % 24 in cron.hours for hour in cron.hours),
        len(days.days) != 1 and len(days.weekdays) != 1 and not days.counted and not days.nearest,
        len(days.months) != 1,
        True,
        True,
    )
    found = []
    for index, (text, (unit, lowest, highest)) in enumerate(zip(cron.text.split(), _FIELDS, strict=True)):
        match = _OPEN_STEP.fullmatch(text)
        if not match or not carries_on[index] or ("-" in text and not text.count(f"-{highest}/")):
            continue
        first, step = int(match[1] or lowest), int(match[2])
        values = range(first, highest + 1, step)
        if step > 1 and first - lowest < step and values:
            last_gap = highest - lowest + 1 - (values[-1] - first)
            if last_gap != step:
                found.append(UnevenStep(index, unit, step, values, last_gap))
    return found


def spelled_out(cron: Cron) -> list[str]:
    """Lines with the same times, in which uneven steps are lists and each day field has a line of its own."""
    fields = cron.text.split()
    for uneven in uneven_steps(cron):
        fields[uneven.field] = ",".join(map(str, uneven.values))
    minute, hour, day, month, weekday = fields
    if cron.days.is_either:
        return [f"{minute} {hour} {day} {month} *", f"{minute} {hour} * {month} {weekday}"]
    return [" ".join(fields)]


def day_matching_one_field(cron: Cron, today: date) -> date | None:
    """The next day that only one of the two day fields chooses."""
    by_day, by_weekday = (
        {run.at.date() for run in islice(_on_walls(line).after(_midnight(today)), 12)}
        for line in (f"0 0 {line.split(maxsplit=2)[2]}" for line in spelled_out(cron))
    )
    return min(by_day ^ by_weekday, default=None)


def clashes(timetable: Any, crons: Sequence[Cron], changes: Iterable[Change]) -> list[Clash]:
    found = []
    for change in changes:
        walls = [wall for cron in crons if (wall := _wall_inside(cron, change))]
        if walls:
            at = instant(change.at)
            size = timedelta(seconds=abs(change.after - change.before))
            start, end = (at, at + size) if change.after > change.before else (at - size, at + size)
            # Asked from a day earlier, as a running DAG would arrive there.
            runs = timetables.runs_from(timetable, start - timedelta(days=1), timetables.Bounds())
            times = takewhile(end.__gt__, (run.at for run in runs))
            try:
                inside = [time for time in times if time >= start]
            except timetables.StalledError:
                inside = None
            found.append(Clash(change, min(walls), (start, end), inside))
    return found


def _wall_inside(cron: Cron, change: Change) -> datetime | None:
    """The line's first time among those that the change skips or repeats, as if it were a UTC time."""
    if len(cron.hours) == 24:  # it keeps its pace, and nobody misses one time of day
        return None
    start, end = (instant(change.at + offset) for offset in sorted(change[1:]))
    if start.hour not in cron.hours and (end - timedelta(seconds=1)).hour not in cron.hours:
        return None
    wall = next(_on_walls(cron.text).after(start - timedelta(seconds=1))).at
    return wall if wall < end else None


def _on_walls(line: str) -> Schedule:
    return Schedule(cron=line, timezone="UTC")


def _midnight(day: date) -> datetime:
    return datetime(day.year, day.month, day.day, tzinfo=timezone.utc)
