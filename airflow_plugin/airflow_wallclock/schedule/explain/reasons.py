"""Why a run is not where the schedule chose it, or is not there at all."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from airflow_wallclock.schedule.calendars.calendar import Calendar
from airflow_wallclock.schedule.calendars.phrases import BUSINESS_DAYS
from airflow_wallclock.schedule.days import DAY, WEEKDAY_NAMES, clipped, date_of, weekday_of
from airflow_wallclock.schedule.engine.instants import EARLIEST, LATEST
from airflow_wallclock.schedule.engine.lines import lines_of
from airflow_wallclock.schedule.engine.pattern import Pattern, Wanted
from airflow_wallclock.schedule.engine.slots import Slots
from airflow_wallclock.schedule.parse.dates import time_text


class Absence(NamedTuple):
    day: date
    reason: str


def why_moved(slots: Slots, at: int) -> tuple[str, ...]:
    clock, calendar = slots.clock, slots.spec.business_days
    shown = clock.wall(at)
    reasons = ["extra run"] * (at in slots.instants.extra)
    for wall, chosen, placed in sorted(slots.instants.origins(at)):
        if chosen != placed:
            reasons.append(f"rolled from {date_of(chosen)} ({_why_closed(calendar, chosen)})")
        if wall != shown:
            reasons.append(f"moved from {time_text(wall % DAY)}, which the clock skips")
    first, second = clock.instant(shown), clock.instant(shown, fold="second")
    if first != second:
        reasons.append(
            f"the {'first' if at == first else 'second'} time that the clock shows {time_text(shown % DAY)}"
        )
    return tuple(dict.fromkeys(reasons))


def absences(slots: Slots, start: int, end: int) -> list[Absence]:
    start, end = (min(max(edge, EARLIEST), LATEST) for edge in (start, end))
    first, last = slots.clock.wall(start) // DAY, slots.clock.wall(end) // DAY
    found = {*_absent_days(slots, first, last), *_absent_times(slots, start, end)}
    return [Absence(date_of(day), reason) for day, reason in sorted(found)]


def _absent_days(slots: Slots, first: int, last: int) -> Iterator[tuple[int, str]]:
    spec, calendar = slots.spec, slots.spec.business_days
    lines = lines_of(spec)
    unskipped = Pattern(spec._replace(skip=()), lines)
    for line in lines:
        for days in clipped(spec.skip, first, last):
            yield from ((day, "listed in skip") for day in unskipped.place(line, days[0], days[-1])[1])
        if spec.roll == "skip":
            closed = set(line.days(first, last)).difference(calendar.open_days(first, last))
            yield from ((day, _why_closed(calendar, day)) for day in closed)
    if spec.calendar and BUSINESS_DAYS[0] in spec.phrases:
        # The days that would have been business days, had it not been for a holiday.
        for line in lines_of(spec._replace(calendar=calendar.without_holidays())):
            for day in line.days(first, last):
                if not calendar.is_open(day) and not any(own.days(day, day) for own in lines):
                    yield day, _why_closed(calendar, day)


def _absent_times(slots: Slots, start: int, end: int) -> Iterator[tuple[int, str]]:
    for at, before, after in slots.clock.changes(start, end):
        for pattern in slots.instants.patterns:
            if (
                after > before
                and pattern.gap == "skip"
                and (walls := pattern.walls(at + before, at + after, Wanted(1)))
            ):
                jump = f"{time_text((at + before) % DAY)} to {time_text((at + after) % DAY)}"
                yield min(walls) // DAY, f"the clock jumps from {jump}"


def _why_closed(calendar: Calendar, day: int) -> str:
    return calendar.holiday_name(date_of(day)) or WEEKDAY_NAMES[weekday_of(day)]
