"""A cron line's uneven steps, and the same line written without surprises."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from airflow_wallclock.schedule import ScheduleError
from airflow_wallclock.schedule.parse.cron import Cron, read_cron

_OPEN_STEP = re.compile(r"(?:\*|(\d+)(?:-(?:59|23))?)/(\d+)")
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
