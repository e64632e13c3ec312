"""The one module that turns what a clock shows into an instant.

Instants are seconds since the epoch. A `wall` is what the clock shows, counted in the same way.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias, get_args

from airflow_wallclock.schedule.days import DAY

GapRule: TypeAlias = Literal["shift", "next", "skip"]  # for a time that the clock skips
FoldRule: TypeAlias = Literal["first", "second", "both"]  # for a time that it shows twice
GAPS: tuple[GapRule, ...] = get_args(GapRule)
FOLDS: tuple[FoldRule, ...] = get_args(FoldRule)

# zoneinfo does not list its changes, so they are found by probing. No zone changes twice in three days.
_PROBE = 1 << 18
_CHUNK = _PROBE * 32


class Change(NamedTuple):
    """The UTC offset goes from `before` to `after` at the instant `at`."""

    at: int
    before: int
    after: int


class Stretch(NamedTuple):
    """The walls from `first` up to `end`: each `offset` ahead of its instant, or all at `pinned`."""

    first: int
    end: int
    offset: int
    pinned: int | None = None


class Clock:
    def __init__(self, zone: tzinfo) -> None:
        self.zone = zone

    def offset(self, instant: float) -> int:
        offset, changes = _chunk(self, int(instant // _CHUNK))
        for change in changes:
            if change.at <= instant:
                offset = change.after
        return offset

    def wall(self, instant: int) -> int:
        return instant + self.offset(instant)

    def changes(self, start: int, end: int) -> list[Change]:
        """Those from `start` up to `end`."""
        return [
            change
            for number in range(start // _CHUNK, (end - 1) // _CHUNK + 1)
            for change in _chunk(self, number)[1]
            if start <= change.at < end
        ]

    def stretches(self, start: int, end: int, gap: GapRule, fold: FoldRule) -> Iterator[Stretch]:
        """The walls whose instants lie from `start` up to `end`, under these rules for clock changes."""
        # No change is larger than a day, so none further off can move a wall into the range.
        offset = self.offset(start - DAY - 1)
        first = start + offset
        for at, before, after in self.changes(start - DAY, end + DAY):
            # The walls in question lie between at + before and at + after: Berlin's 02:00 to 03:00.
            if after > before:  # in spring they keep the old offset ("shift"), or have none
                old_offset_ends, new_offset_begins = at + (after if gap == "shift" else before), at + after
            else:  # in autumn they have the old offset, the new one, or both
                old_offset_ends = at + (after if fold == "second" else before)
                new_offset_begins = at + (before if fold == "first" else after)
            if first < (stop := min(old_offset_ends, end + before)):
                yield Stretch(first, stop, before)
            if after > before and gap == "next" and start <= at < end:
                yield Stretch(at + before, at + after, before, pinned=at)
            first, offset = max(new_offset_begins, start + after), after
        if first < end + offset:
            yield Stretch(first, end + offset, offset)

    def instant(self, wall: int, gap: GapRule = "shift", fold: FoldRule = "first") -> int:
        """The one instant of a wall. Here "skip" counts as "shift", and "both" as "first"."""
        early, late = self.offset(wall - DAY), self.offset(wall + DAY)
        if early == late:
            return wall - early
        at, before, after = self.changes(wall - DAY + 1, wall + DAY + 1)[0]
        if wall < at + min(before, after):
            return wall - before
        if wall >= at + max(before, after):
            return wall - after
        if after > before:
            return at if gap == "next" else wall - before
        return wall - (after if fold == "second" else before)

    def day_start(self, day: int) -> int:
        """A day's earliest instant, so that days follow each other without a hole."""
        return self.instant(day * DAY, gap="next")

    def floor(self, instant: int, unit: int) -> int:
        """The latest instant, up to this one, at which the clock showed a whole minute or hour."""
        while ahead := self.wall(instant) % unit:
            changes = self.changes(instant - ahead + 1, instant + 1)
            instant = changes[-1].at - 1 if changes else instant - ahead
        return instant

    def ceiling(self, instant: int, unit: int) -> int:
        while behind := -self.wall(instant) % unit:
            changes = self.changes(instant + 1, instant + behind + 1)
            instant = changes[0].at if changes else instant + behind
        return instant

    def local(self, instant: float) -> datetime:
        return datetime.fromtimestamp(instant, self.zone)


@lru_cache(maxsize=1024)
def clock_for(zone: tzinfo) -> Clock:
    return Clock(zone)


@lru_cache(maxsize=16_384)
def _chunk(clock: Clock, number: int) -> tuple[int, tuple[Change, ...]]:
    """The offset just before a chunk of time, and the changes inside it."""

    def offset_at(instant: int) -> int:
        return int((clock.local(instant).utcoffset() or timedelta()).total_seconds())

    probes = range(number * _CHUNK - 1, (number + 1) * _CHUNK, _PROBE)
    offsets = list(map(offset_at, probes))
    changes = []
    for old, before, after in zip(probes, offsets, offsets[1:], strict=False):
        if before != after:
            new = old + _PROBE
            while new - old > 1:
                middle = (old + new) // 2
                old, new = (middle, new) if offset_at(middle) == before else (old, middle)
            changes.append(Change(new, before, after))
    return offsets[0], tuple(changes)
