"""Days that are counted from other days: the "2 days before" of "2 days before 1st sat"."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Literal, NamedTuple

from airflow_wallclock.schedule.calendars import daysets
from airflow_wallclock.schedule.calendars.calendar import LONGEST_CLOSURE, Calendar
from airflow_wallclock.schedule.calendars.kinds import SHORT_WEEKDAYS, Kind, days_of_kind
from airflow_wallclock.schedule.parse.names import ordinal


class Offset(NamedTuple):
    """The `number`th day of a kind, counted from a day that itself counts only if `is_inclusive`."""

    number: int
    kind: Kind
    direction: Literal["before", "after"]
    is_inclusive: bool = False  # "mon on or after"

    def __str__(self) -> str:
        return self.worded(self.kind)

    def worded(self, noun: str) -> str:
        relation = f"on or {self.direction}" if self.is_inclusive else self.direction
        if self.is_a_length:
            return f"{self.number} {noun}{'s' if self.number > 1 else ''} {relation}"
        return f"{ordinal(self.number)} {noun} {relation}" if self.number > 1 else f"{noun} {relation}"

    @property
    def is_a_length(self) -> bool:
        """Whether English says "3 days after", rather than "the 3rd Friday after"."""
        return self.kind not in SHORT_WEEKDAYS and not self.is_inclusive

    @property
    def reach(self) -> int:
        """No day moves further than this."""
        return 7 * self.number + (LONGEST_CLOSURE if self.kind == "business day" else 0)


Offsets = tuple[Offset, ...]  # as they are written, so the last one applies first


def moved(days: daysets.DaySet, offsets: Offsets, calendar: Calendar) -> daysets.DaySet:
    for offset in reversed(offsets):
        days = _moved_once(days, offset, calendar)
    return days


def counted_from(day: int, days: daysets.DaySet, offsets: Offsets, calendar: Calendar) -> list[int]:
    """Those of `days` that the offsets move to this day."""
    first = last = day
    for offset in offsets:
        first, last = _sources(first, last, offset, calendar)
    return [each for each in days(first, last) if moved(daysets.listed([each]), offsets, calendar)(day, day)]


def _sources(first: int, last: int, offset: Offset, calendar: Calendar) -> tuple[int, int]:
    """A first and a last day, outside which none moves to a day from `first` to `last`."""
    is_business = offset.kind == "business day"
    if offset.direction == "after":
        return calendar.step(first, -offset.number) if is_business else first - offset.reach, last
    return first, calendar.step(last, offset.number) if is_business else last + offset.reach


def _moved_once(days: daysets.DaySet, offset: Offset, calendar: Calendar) -> daysets.DaySet:
    among = days_of_kind(offset.kind, calendar)
    # With Fridays as the candidates, "after" a Friday begins at the next one, and "on or after" at itself.
    if offset.direction == "after":
        position, further = bisect_left if offset.is_inclusive else bisect_right, offset.number - 1
    else:
        position, further = bisect_right if offset.is_inclusive else bisect_left, -offset.number

    def found(first: int, last: int) -> Sequence[int]:
        low, high = _sources(first, last, offset, calendar)
        candidates = among(low, high)
        indexes = {position(candidates, day) + further for day in days(low, high)}
        wanted = range(bisect_left(candidates, first), bisect_right(candidates, last))
        return [candidates[index] for index in sorted(indexes) if index in wanted]

    return found
