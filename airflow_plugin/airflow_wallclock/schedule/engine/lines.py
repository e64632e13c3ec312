"""Every way to write a schedule, as lines that answer "which times on this day?"."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from airflow_wallclock.schedule.calendars import daysets
from airflow_wallclock.schedule.calendars.offsets import counted_from, moved
from airflow_wallclock.schedule.calendars.periods import MONTHS
from airflow_wallclock.schedule.calendars.phrases import Phrase, Phrases, by_offsets, unmoved_days
from airflow_wallclock.schedule.days import DAY, Period, number_of, wall_of, weekday_of
from airflow_wallclock.schedule.parse.cron import Cron, CronDays
from airflow_wallclock.schedule.spec import Spec
from airflow_wallclock.schedule.spec.times import ClockSpan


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
        yield Line(_cron_days(days), _merged(times), is_frequent)


def _cron_days(fields: CronDays) -> daysets.DaySet:
    by_month: daysets.DaySet = daysets.every_day
    if fields.nearest:
        by_month = daysets.nearest_weekday(fields.nearest)
    elif fields.days:
        by_month = daysets.counted(daysets.every_day, fields.days, MONTHS)
    counted = [
        daysets.counted(daysets.on_weekdays([each.weekday]), [each.position], MONTHS)
        for each in fields.counted
    ]
    by_week = daysets.any_of(counted or [daysets.on_weekdays(fields.weekdays or range(7))])
    days = daysets.any_of([by_month, by_week]) if fields.is_either else daysets.both(by_month, by_week)
    return daysets.in_months(days, fields.months)


@lru_cache(maxsize=256)
def _cron_times(hours: tuple[int, ...], minutes: tuple[int, ...]) -> Sequence[int]:
    return array("i", [hour * 3600 + minute * 60 for hour in hours for minute in minutes])


def _declared_lines(spec: Spec) -> Iterator[Line]:
    step = spec.every.seconds if spec.every else 0
    is_frequent = 0 < step <= 3600
    if isinstance(spec.between, ClockSpan):
        first, last = spec.between
        times = range(first, (last if last > first else last + DAY) + 1, step)
        yield Line(chosen_days(spec, spec.on), times, is_frequent)
    elif isinstance(spec.anchor, datetime):
        yield Line(chosen_days(spec, spec.on), range(0, DAY, step), is_frequent, step, wall_of(spec.anchor))
    for each in spec.at:
        if step:
            grids = [range(phase, DAY, step) for phase in {seconds % step for seconds in each.clock_times}]
            yield Line(chosen_days(spec, each.days or spec.on), _merged(grids), is_frequent)
        elif each.clock_times:
            yield Line(chosen_days(spec, each.days or spec.on), each.clock_times)


def _merged(times: Sequence[Sequence[int]]) -> Sequence[int]:
    return times[0] if len(times) == 1 else array("i", sorted(set().union(*times)))


def all_chosen_days(spec: Spec) -> daysets.DaySet:
    """Those of every line, before `roll` and `skip`."""
    if spec.is_extra_alone:
        return daysets.listed([])
    if spec.cron:
        return daysets.any_of([line.days for line in _cron_lines(spec.cron)])
    return chosen_days(spec, spec.phrases)


def chosen_days(spec: Spec, phrases: Phrases) -> daysets.DaySet:
    groups = by_offsets(phrases) or {(): []}
    return daysets.any_of(
        [
            moved(days_before_offsets(spec, alike), offsets, spec.business_days)
            for offsets, alike in groups.items()
        ]
    )


def days_before_offsets(spec: Spec, phrases: list[Phrase]) -> daysets.DaySet:
    """The days of phrases that share their offsets, as `every` and `months` thin them.

    That comes first, so "4 days after 4th thu" with months="nov" runs each year, in some on 1 December.
    """
    every = spec.every
    days = unmoved_days(phrases, spec.business_days, spec.division) if phrases else daysets.every_day
    if every and every.unit != "second":
        if not phrases:
            days = _day_in_period(spec, every.unit)
        if spec.anchor and every.size > 1:
            anchor, periods = number_of(spec.anchor), spec.division(every.unit)
            # The anchor is one run's date. That of 30 April, two days before a Saturday in May, picks May.
            sources = counted_from(anchor, days, phrases[0].offsets if phrases else (), spec.business_days)
            phase = periods.number_of(sources[0] if sources else anchor) % every.size
            days = daysets.within(days, periods, lambda number: number % every.size == phase)
    return daysets.in_months(days, spec.months)


def _day_in_period(spec: Spec, period: Period) -> daysets.DaySet:
    """The anchor's place in a period; with no anchor, the period's first day."""
    if period == "day":
        return daysets.every_day
    if period == "week":
        return daysets.on_weekdays([weekday_of(number_of(spec.anchor)) if spec.anchor else spec.week_starts])
    anchor = spec.anchor or date(2000, 1, 1)
    monthly = daysets.counted(daysets.every_day, [anchor.day], MONTHS, clamp=True)
    return daysets.in_months(monthly, [anchor.month]) if period == "year" and not spec.months else monthly
