"""The days that holiday files listed, with their names: all that is left of a file once it is read."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from airflow_wallclock.schedule.days import DayRanges, date_of, first_day_of, merged, number_of
from airflow_wallclock.schedule.parse.dates import day_range_text

_NOTICE = timedelta(days=60)
_NEW_YEAR_DAYS = 7


class NamedDays(NamedTuple):
    first: int
    last: int
    name: str


class ListedDays:
    """`days` are sorted and do not overlap. `until` is the last day that the list speaks for."""

    def __init__(self, days: Iterable[NamedDays], until: int) -> None:
        self.days, self.until = tuple(days), until
        self.ranges = merged((first, last) for first, last, _ in self.days)
        self._lines = tuple(
            f"{day_range_text(first, last)} {name}".rstrip() for first, last, name in self.days
        )
        self._hash = hash((self._lines, until))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ListedDays) and (self.until, self._lines) == (other.until, other._lines)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return ListedDays, (self.days, self.until)  # a hash of text holds in one process only

    def name_of(self, day: int) -> str | None:
        index = bisect_left(self.days, day, key=lambda days: days.last)
        holds = index < len(self.days) and self.days[index].first <= day
        return (self.days[index].name or None) if holds else None

    def ending_notice(self, today: date) -> str | None:
        """For the files of `skip`."""
        ending = ending_soon(date_of(self.until), today)
        return ending and (
            f"The list of days to skip {ending}; no later day is skipped. Add the next year to the file,"
            " or state its end with HolidayFile(known_until=...)."
        )

    def serialize(self) -> dict[str, Any]:
        return {"days": list(self._lines), "known_until": str(date_of(self.until))}

    @staticmethod
    def is_stored(entry: object) -> bool:
        return isinstance(entry, Mapping) and entry.keys() == {"days", "known_until"}

    @staticmethod
    def deserialize(stored: Mapping[str, Any]) -> "ListedDays":
        return _load(tuple(stored["days"]), stored["known_until"])


@lru_cache(maxsize=32)  # many DAGs share one file, and the scheduler opens each of them again and again
def _load(lines: tuple[str, ...], until: str) -> ListedDays:
    days = []
    for line in lines:
        span, _, name = line.partition(" ")
        days.append(NamedDays(_stored_day(span[:10]), _stored_day(span[-10:]), name))
    return ListedDays(without_overlaps(days), _stored_day(until))


def _stored_day(text: str) -> int:
    return number_of(date.fromisoformat(text))


def without_overlaps(days: Iterable[NamedDays]) -> Iterator[NamedDays]:
    """One name for each day, whatever the order of the entries.

    Inside a "Shutdown" from 24 to 31 December, "Christmas Day" keeps its name: the shortest entry wins.
    """
    from heapq import heappop, heappush

    waiting = sorted(set(days), reverse=True)
    begun: list[tuple[bool, int, str, int]] = []  # a heap, with the entry that names the day on top
    day = 0
    while waiting or begun:
        if not begun:
            day = waiting[-1].first
        while waiting and waiting[-1].first <= day:
            first, last, name = waiting.pop()
            heappush(begun, (not name, last - first, name, last))
        *_, name, last = begun[0]
        end = min(last, waiting[-1].first - 1) if waiting else last
        yield NamedDays(day, end, name)
        day = end + 1
        while begun and begun[0][-1] < day:
            heappop(begun)


def end_of_list(ranges: DayRanges) -> int:
    """The last day that a list of holidays speaks for: the end of the last year that it covers."""
    first, last = ranges[-1]
    year = date_of(first).year
    # A list for 2026 often closes with 1 January 2027, and says nothing of the rest of that year.
    new_year = first_day_of(year, "year")
    if first < new_year + _NEW_YEAR_DAYS and ranges[0][0] < new_year:
        return last
    return max(last, number_of(date(year, 12, 31)))


def is_one_day(ranges: DayRanges) -> bool:
    """A single closure, such as a day of mourning, is no list that could run out."""
    return ranges[0][0] == ranges[-1][1]


def ending_soon(end: date, today: date) -> str | None:
    """As in "ends on 2027-12-31", from 60 days before."""
    if today < end - _NOTICE:
        return None
    return f"{'ended' if today > end else 'ends'} on {end}"
