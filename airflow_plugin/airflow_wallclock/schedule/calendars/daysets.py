"""Sets of days. Each is a function that lists its days from a first to a last one, in order."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import pairwise

from airflow_wallclock.schedule.calendars.periods import DAYS, MONTHS, Division
from airflow_wallclock.schedule.days import first_day_of, period_of, weekday_of

DaySet = Callable[[int, int], Sequence[int]]


def every_day(first: int, last: int) -> Sequence[int]:
    return range(first, last + 1)


def listed(days: Collection[int]) -> DaySet:
    ordered = sorted(days)
    return lambda first, last: ordered[bisect_left(ordered, first) : bisect_right(ordered, last)]


def on_weekdays(weekdays: Collection[int]) -> DaySet:
    if len(weekdays) == 7:
        return every_day

    def days(first: int, last: int) -> Sequence[int]:
        each = [range(first + (weekday - weekday_of(first)) % 7, last + 1, 7) for weekday in weekdays]
        return each[0] if len(each) == 1 else sorted([day for series in each for day in series])

    return days


def counted(among: DaySet, positions: Collection[int], periods: Division, *, clamp: bool = False) -> DaySet:
    """The 1st, 2nd, ... or last (-1), ... of some days in each period.

    With `clamp`, a period that has too few gives its last.
    """
    indexes = [position - 1 if position > 0 else position for position in positions]

    # Every month has days 1 to 28, so they need no search. This is the commonest monthly schedule.
    if among is every_day and periods is MONTHS and all(0 <= index < 28 for index in indexes):
        return _in_every_month(sorted(set(indexes)))

    def days(first: int, last: int) -> Sequence[int]:
        starts = periods.starts(first, last)
        candidates = among(starts[0], starts[-1] - 1)
        # Each period's own candidates lie from one cut up to the next.
        if among is every_day:
            cuts = list(pairwise([start - starts[0] for start in starts]))
        else:
            cuts = list(pairwise([bisect_left(candidates, start) for start in starts]))
        places: set[int] = set()
        for index in indexes:
            if index < 0:
                places.update([high + index for low, high in cuts if high + index >= low])
            else:
                places.update([low + index for low, high in cuts if low + index < high])
                places.update([high - 1 for low, high in cuts if low + index >= high] if clamp else [])
        found = [candidates[place] for place in sorted(places)]
        return found[bisect_left(found, first) : bisect_right(found, last)]

    return days


def _in_every_month(indexes: list[int]) -> DaySet:
    def days(first: int, last: int) -> Sequence[int]:
        years = range(period_of(first, "year"), period_of(last, "year") + 1)
        found = [start + index for year in years for start in _month_starts(year) for index in indexes]
        return found[bisect_left(found, first) : bisect_right(found, last)]

    return days


@lru_cache(maxsize=512)
def _month_starts(year: int) -> list[int]:
    return [first_day_of(year * 12 + month, "month") for month in range(12)]


def nearest_weekday(day_of_month: int) -> DaySet:
    """Cron's W, which never leaves the month."""

    def pick(start: int, end: int) -> int:
        day = min(start + day_of_month - 1, end)
        if weekday_of(day) == 5:
            return day + 2 if day == start else day - 1
        if weekday_of(day) == 6:
            return day - 2 if day == end else day + 1
        return day

    def days(first: int, last: int) -> Sequence[int]:
        picked = (pick(start, following - 1) for start, following in pairwise(MONTHS.starts(first, last)))
        return [day for day in picked if first <= day <= last]

    return days


def within(days: DaySet, periods: Division, wanted: Callable[[int], bool]) -> DaySet:
    """Only those days whose period has a wanted running number."""

    def kept(first: int, last: int) -> Sequence[int]:
        if periods is DAYS:
            return list(filter(wanted, days(first, last)))
        return [
            day
            for number, (start, following) in enumerate(
                pairwise(periods.starts(first, last)), periods.number_of(first)
            )
            if wanted(number)
            for day in days(max(start, first), min(following - 1, last))
        ]

    return kept


def in_months(days: DaySet, months: Collection[int]) -> DaySet:
    return within(days, MONTHS, lambda number: number % 12 + 1 in months) if 0 < len(months) < 12 else days


def any_of(sets: Sequence[DaySet]) -> DaySet:
    if len(sets) == 1:
        return sets[0]
    return lambda first, last: sorted(set().union(*[days(first, last) for days in sets]))


def both(one: DaySet, other: DaySet) -> DaySet:
    if every_day in (one, other):
        return other if one is every_day else one
    return lambda first, last: sorted(set(one(first, last)).intersection(other(first, last)))
