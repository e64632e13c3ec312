"""Days as numbers (0 is 1 January 1970), and the periods that hold them."""

from bisect import bisect_left
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import Literal, TypeAlias

DAY = 86_400
EPOCH = datetime(1970, 1, 1)
_EPOCH_ORDINAL = EPOCH.toordinal()

WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}

Period: TypeAlias = Literal[
    "day", "week", "month", "quarter", "year", "fiscal month", "fiscal quarter", "fiscal year"
]
DayRanges = tuple[tuple[int, int], ...]  # sorted, apart from each other, both ends included


def number_of(day: date) -> int:
    return day.toordinal() - _EPOCH_ORDINAL


def date_of(day: int) -> date:
    return date.fromordinal(day + _EPOCH_ORDINAL)


def weekday_of(day: int) -> int:
    return (day + 3) % 7


def wall_of(moment: datetime) -> int:
    """What a clock shows, as seconds since it showed the start of 1970."""
    return number_of(moment) * DAY + moment.hour * 3600 + moment.minute * 60 + moment.second


def datetime_of(wall: int) -> datetime:
    return EPOCH + timedelta(seconds=wall)


def period_of(day: int, period: str, week_start: int = 0) -> int:
    """The running number of the day, week, month, quarter or year that holds a day."""
    if period == "day":
        return day
    if period == "week":
        return (day + 3 - week_start) // 7
    held = date.fromordinal(day + _EPOCH_ORDINAL)
    return (held.year * 12 + held.month - 1) // MONTHS_IN[period]


def first_day_of(number: int, period: str, week_start: int = 0) -> int:
    if period == "day":
        return number
    if period == "week":
        return number * 7 - 3 + week_start
    year, month = divmod(number * MONTHS_IN[period], 12)
    return date(year, month + 1, 1).toordinal() - _EPOCH_ORDINAL


def merged(spans: Iterable[tuple[int, int]]) -> DayRanges:
    ranges: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if ranges and first <= ranges[-1][1] + 1:
            ranges[-1] = (ranges[-1][0], max(last, ranges[-1][1]))
        else:
            ranges.append((first, last))
    return tuple(ranges)


def clipped(ranges: DayRanges, first: int, last: int) -> list[range]:
    """The parts of the ranges that lie from `first` to `last`."""
    begin = bisect_left(ranges, first, key=lambda days: days[1])
    overlapping = ranges[begin : bisect_left(ranges, (last + 1,))]
    return [range(max(start, first), min(end, last) + 1) for start, end in overlapping]


# Runs exist between these days. The margins keep every window and search inside Python's dates.
FIRST_DAY = number_of(date(200, 1, 1))
LAST_DAY = number_of(date(9899, 12, 31))
# Stands in for today when arguments are read, so that a file which parses today parses the same tomorrow.
REFERENCE_DAY = number_of(date(2027, 1, 1))
