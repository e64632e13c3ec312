"""Every way to write a schedule, as lines that answer "which times on this day?"."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from airflow_wallclock.schedule import daysets
from airflow_wallclock.schedule.calendars.phrases import Phrases, day_set
from airflow_wallclock.schedule.days import DAY, number_of, period_of, wall_of, weekday_of
from airflow_wallclock.schedule.parse.cron import Cron, CronDays
from airflow_wallclock.schedule.spec import Spec


class Line(NamedTuple):
    """Some days, and the times on them in seconds after midnight. A night shift's times pass 24 hours."""

    days: daysets.DaySet
    times: Sequence[int]
    is_frequent: bool = False
    drift: int = 0  # a step that runs on across midnight, through `phase`; `times` are then a sample
    phase: int = 0

    def times_on(self, day: int) -> Sequence[int]:
        return range((self.phase - day * DAY) % self.drift, DAY, self.drift) if self.drift else self.times


def lines_of(spec: Spec) -> list[Line]:
    return list(_cron_lines(spec.cron) if spec.cron else _declared_lines(spec))


def _cron_lines(crons: Sequence[Cron]) -> Iterator[Line]:
    alike: dict[tuple[CronDays, bool], list[Sequence[int]]] = defaultdict(list)
    for cron in crons:
        alike[cron.days, cron.is_frequent].append(_cron_times(cron.hours, cron.minutes))
    for (days, is_frequent), times in alike.items():
        yield Line(days.day_set(), _merged(times), is_frequent)


@lru_cache(maxsize=256)
def _cron_times(hours: tuple[int, ...], minutes: tuple[int, ...]) -> Sequence[int]:
    return array("i", [hour * 3600 + minute * 60 for hour in hours for minute in minutes])


def _declared_lines(spec: Spec) -> Iterator[Line]:
    step = spec.every.size if spec.every and spec.every.unit == "second" else 0
    is_frequent = 0 < step <= 3600
    if spec.between:
        first, last = spec.between
        yield Line(_days(spec, spec.on), range(first, last + DAY * (last < first) + 1, step), is_frequent)
    elif isinstance(spec.anchor, datetime):
        yield Line(_days(spec, spec.on), range(0, DAY, step), is_frequent, step, wall_of(spec.anchor))
    for phrases, times in spec.at:
        days = _days(spec, phrases or spec.on)
        if step:
            grids = [range(phase, DAY, step) for phase in {seconds % step for seconds in times}]
            yield Line(days, _merged(grids), is_frequent)
        else:
            yield Line(days, times)


def _merged(times: Sequence[Sequence[int]]) -> Sequence[int]:
    return times[0] if len(times) == 1 else array("i", sorted(set().union(*times)))


def _days(spec: Spec, phrases: Phrases) -> daysets.DaySet:
    days = day_set(phrases, spec.business_days, spec.week_starts)
    if spec.every and spec.every.unit != "second":
        size, period = spec.every
        if not phrases:
            days = _day_in_period(spec, period)
        if spec.anchor and size > 1:
            phase = period_of(number_of(spec.anchor), period, spec.week_starts) % size
            days = daysets.within(days, period, lambda number: number % size == phase, spec.week_starts)
    return daysets.in_months(days, spec.months)


def _day_in_period(spec: Spec, period: str) -> daysets.DaySet:
    """The anchor's place in a period; with no anchor, the period's first day."""
    if period == "day":
        return daysets.every_day
    if period == "week":
        return daysets.on_weekdays([weekday_of(number_of(spec.anchor)) if spec.anchor else spec.week_starts])
    anchor = spec.anchor or date(2000, 1, 1)
    monthly = daysets.counted(daysets.every_day, [anchor.day], "month", clamp=True)
    return daysets.in_months(monthly, [anchor.month]) if period == "year" and not spec.months else monthly
