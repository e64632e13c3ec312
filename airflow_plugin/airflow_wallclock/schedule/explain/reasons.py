"""Why a run is not where the schedule chose it, or is not there at all."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from airflow_wallclock.schedule.calendars.calendar import Calendar
from airflow_wallclock.schedule.calendars.daysets import DaySet
from airflow_wallclock.schedule.calendars.offsets import Offsets, counted_from
from airflow_wallclock.schedule.calendars.phrases import BUSINESS_DAYS, by_offsets
from airflow_wallclock.schedule.days import DAY, WEEKDAY_NAMES, clipped, date_of, weekday_of
from airflow_wallclock.schedule.engine.instants import Instants
from airflow_wallclock.schedule.engine.lines import all_chosen_days, days_before_offsets
from airflow_wallclock.schedule.engine.pattern import Placer, Wanted
from airflow_wallclock.schedule.engine.slots import Slots
from airflow_wallclock.schedule.engine.spans import EARLIEST, LATEST
from airflow_wallclock.schedule.explain.day_phrases import offsets_text
from airflow_wallclock.schedule.parse.dates import time_text
from airflow_wallclock.schedule.spec import NO_DAYS, Spec


class Absence(NamedTuple):
    day: date
    reason: str


class Lack(NamedTuple):
    """An absence, and the instant from which it holds: its day may have runs before that."""

    since: int
    day: int
    reason: str

    @property
    def absence(self) -> Absence:
        return Absence(date_of(self.day), self.reason)


def why_moved(slots: Slots, at: int) -> tuple[str, ...]:
    clock, calendar = slots.clock, slots.spec.business_days
    shown = clock.wall(at)
    is_extra = at in slots.instants.extra
    reasons = ["extra run"] if is_extra and not slots.spec.is_extra_alone else []
    for wall, chosen, placed in sorted(slots.instants.origins(at)):
        if not is_extra:
            reasons += _counted_from(slots, chosen)
        if chosen != placed:
            reasons.append(f"rolled from {date_of(chosen)} ({_why_closed(calendar, chosen)})")
        if wall != shown:
            reasons.append(f"moved from {time_text(wall % DAY)}, which the clock skips")
    if slots.instants.by_the_market:
        for edge, instant, usual in slots.instants.by_the_market.unusual_edges(at):
            when = "early" if instant < usual else "late"
            reasons.append(f"the market {edge}s {when}, at {time_text(clock.wall(instant) % DAY)}")
    first, second = clock.instant(shown), clock.instant(shown, fold="second")
    if first != second:
        reasons.append(
            f"the {'first' if at == first else 'second'} time that the clock shows {time_text(shown % DAY)}"
        )
    return tuple(dict.fromkeys(reasons))


def _counted_from(slots: Slots, day: int) -> Iterator[str]:
    for offsets, days in _with_offsets(slots).items():
        for source in counted_from(day, days, offsets, slots.spec.business_days):
            yield f"{offsets_text(offsets)} {date_of(source)}"


@lru_cache(maxsize=16)
def _with_offsets(slots: Slots) -> dict[Offsets, DaySet]:
    """Cached, since each run of a preview asks, and the phrases may be thousands of dates."""
    groups = by_offsets(slots.spec.phrases)
    return {
        offsets: days_before_offsets(slots.spec, phrases) for offsets, phrases in groups.items() if offsets
    }


def lacks(slots: Slots, start: int, end: int) -> list[Lack]:
    start, end = (min(max(edge, EARLIEST), LATEST) for edge in (start, end))
    clock = slots.clock
    first, last = clock.wall(start) // DAY, clock.wall(end) // DAY
    whole_days = {
        Lack(clock.day_start(day), day, reason) for day, reason in _absent_days(slots.spec, first, last)
    }
    return sorted({*whole_days, *_skipped_times(slots, start, end), *_jumped_times(slots, start, end)})


def _absent_days(spec: Spec, first: int, last: int) -> Iterator[tuple[int, str]]:
    calendar, days = spec.business_days, all_chosen_days(spec)
    unskipped = Placer(spec._replace(skip=NO_DAYS))
    for skipped in clipped(spec.skip.ranges, first, last):
        for day in unskipped.place(days, skipped[0], skipped[-1]).placed:
            yield day, spec.skip.name_of(day) or "listed in skip"
    if spec.roll == "skip":
        closed = set(days(first, last)).difference(calendar.open_days(first, last))
        yield from ((day, _why_closed(calendar, day)) for day in closed)
    if spec.calendar and BUSINESS_DAYS in spec.phrases:
        # The days that would have been business days, had it not been for a holiday.
        for day in all_chosen_days(spec._replace(calendar=calendar.without_holidays()))(first, last):
            if not calendar.is_open(day) and not days(day, day):
                yield day, _why_closed(calendar, day)


def _skipped_times(slots: Slots, start: int, end: int) -> Iterator[Lack]:
    """One for each day on which a timed range of `skip` took a run."""
    if not slots.spec.skip_times:
        return
    clock, unskipped = slots.clock, Instants(slots.spec._replace(skip_times=(), extra=()))
    for timed in slots.spec.skip_times:
        begins, ends = timed.instants(clock)
        since, until = max(begins, start), min(ends, end + 1)
        while since < until and (taken := unskipped.within(since, until, Wanted(1))):
            day = clock.wall(taken[0]) // DAY
            since = max(clock.day_start(day + 1), taken[0] + 1)
            reason = "listed in skip"
            if begins > clock.day_start(day):
                reason += f" from {time_text(clock.wall(begins) % DAY)}"
            if ends < since:
                reason += f" up to {time_text(clock.wall(ends) % DAY)}"
            yield Lack(taken[0], day, reason)


def _jumped_times(slots: Slots, start: int, end: int) -> Iterator[Lack]:
    dropping = [pattern for pattern in slots.instants.by_the_clock if pattern.gap == "skip"]
    for at, before, after in slots.clock.changes(start, end):
        for pattern in dropping if after > before else []:
            if walls := pattern.walls(at + before, at + after, Wanted(1)):
                jump = f"{time_text((at + before) % DAY)} to {time_text((at + after) % DAY)}"
                yield Lack(at, min(walls) // DAY, f"the clock jumps from {jump}")


def _why_closed(calendar: Calendar, day: int) -> str:
    return calendar.holiday_name(date_of(day)) or WEEKDAY_NAMES[weekday_of(day)]
