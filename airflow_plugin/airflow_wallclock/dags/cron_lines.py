"""A cron line's surprises: uneven steps, and what Airflow's releases read differently."""

import re
from collections.abc import Iterable
from datetime import datetime, timezone
from itertools import islice
from typing import NamedTuple

from airflow.timetables.trigger import CronTriggerTimetable

from airflow_wallclock.dags.timetables import Bounds, asked_runs, schedule_runs
from airflow_wallclock.schedule import Schedule, ScheduleError
from airflow_wallclock.schedule.parse.cron import Cron, read_cron

_OPEN_STEP = re.compile(r"(?:\*|(\d+)(?:-(?:59|23))?)/(\d+)")
_STEP_FROM_A_VALUE = re.compile(r"[^*]/")
_ANY_YEAR = datetime(2026, 1, 1, tzinfo=timezone.utc)
_FIELDS = (("minute", 0, 59), ("hour", 0, 23), ("day", 1, 31), ("month", 1, 12), ("day", 0, 6))


class UnevenStep(NamedTuple):
    field: int
    unit: str
    step: int
    values: range
    last_gap: int  # from the last value round to the first


def read_lines(lines: Iterable[str]) -> list[Cron]:
    """Empty if one of them is beyond a `Schedule`, such as a line with seconds."""
    try:
        return list(map(read_cron, lines))
    except ScheduleError:
        return []


def uneven_steps(cron: Cron) -> list[UnevenStep]:
    """Steps that start again out of pace at their field's end, as */7 does from minute 56 to 0."""
    if "/" not in cron.text:
        return []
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


def airflow_reads_otherwise(cron: Cron) -> bool:
    """Whether this Airflow's croniter finds other times in the line than we do, who follow croniter 8.

    Croniter 2 reads "0 6 1 * 0-6" as monthly, not daily, and croniter 6 loses its step in "22-4/3". Asking
    is slow, so only such fields are tried, each in a line of its own.
    """
    minute, hour, day, month, weekday = cron.text.split()
    lines = (f"{minute} 0 * * *", f"0 {hour} * * *", f"0 0 {day} {month} {weekday}")
    doubtful = {line for line in lines if _STEP_FROM_A_VALUE.search(line)}
    if "*" not in (day, weekday):
        doubtful.add(lines[-1])
    return not all(map(_has_the_same_first_runs, doubtful))


def _has_the_same_first_runs(line: str) -> bool:
    theirs = asked_runs(CronTriggerTimetable(line, timezone="UTC"), Bounds(_ANY_YEAR))
    ours = schedule_runs(Schedule(cron=line, timezone="UTC"), _ANY_YEAR, Bounds())
    return list(islice(theirs, 32)) == list(islice(ours, 32))
