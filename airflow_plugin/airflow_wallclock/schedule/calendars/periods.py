"""Ways to cut the days into numbered periods: the calendar's, and a company's fiscal ones."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from airflow_wallclock.schedule.calendars.fiscal import Fiscal
from airflow_wallclock.schedule.days import MONTHS_IN, Period, first_day_of, period_of


class OnePeriod(NamedTuple):
    number: int
    first: int
    last: int


class Division(NamedTuple):
    """All periods of one kind. Neighbours have neighbouring numbers."""

    number_of: Callable[[int], int]  # of the period that holds a day
    first_day_of: Callable[[int], int]

    def touching(self, first: int, last: int) -> Iterator[OnePeriod]:
        number = self.number_of(first)
        start = self.first_day_of(number)
        while start <= last:
            following = self.first_day_of(number + 1)
            yield OnePeriod(number, start, following - 1)
            number, start = number + 1, following


def division(period: Period, week_start: int = 0, fiscal: Fiscal | None = None) -> Division:
    if not period.startswith("fiscal "):
        return _of_the_calendar(period, week_start if period == "week" else 0)
    assert fiscal, "check_period refuses this"
    size = MONTHS_IN[period.removeprefix("fiscal ")]
    return Division(
        lambda day: fiscal.month_of(day) // size, lambda number: fiscal.first_day_of(number * size)
    )


@cache
def _of_the_calendar(period: Period, week_start: int) -> Division:
    return Division(
        lambda day: period_of(day, period, week_start),
        lambda number: first_day_of(number, period, week_start),
    )


DAYS, MONTHS = division("day"), division("month")
