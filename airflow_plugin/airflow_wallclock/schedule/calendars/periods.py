"""Ways to cut the days into numbered periods: the calendar's, and a company's fiscal ones."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from airflow_wallclock.schedule.calendars.fiscal import Fiscal
from airflow_wallclock.schedule.days import MONTHS_IN, Period, first_day_of, period_of

_CHUNK = 16  # periods whose first days are worked out together


class Division(NamedTuple):
    """All periods of one kind. Neighbours have neighbouring numbers."""

    number_of: Callable[[int], int]  # of the period that holds a day
    first_day_of: Callable[[int], int]

    def starts(self, first: int, last: int) -> list[int]:
        """The first day of each period that holds a day from `first` to `last`, and of the one after them."""
        low, high = self.number_of(first), self.number_of(last) + 1
        days = [day for chunk in range(low // _CHUNK, high // _CHUNK + 1) for day in _starts(self, chunk)]
        return days[low % _CHUNK :][: high - low + 1]


@lru_cache(maxsize=1024)
def _starts(periods: Division, chunk: int) -> list[int]:
    return list(map(periods.first_day_of, range(chunk * _CHUNK, (chunk + 1) * _CHUNK)))


@lru_cache(maxsize=256)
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
