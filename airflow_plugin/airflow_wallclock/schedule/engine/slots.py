"""A compiled schedule: its runs as plain seconds, found by their time or by their window."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import pairwise
from math import ceil, floor
from typing import Literal, NamedTuple

from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.engine.instants import Instants
from airflow_wallclock.schedule.engine.pattern import Wanted
from airflow_wallclock.schedule.engine.spans import LATEST
from airflow_wallclock.schedule.engine.windows import Window, Windows
from airflow_wallclock.schedule.parse.covers import DAYS_SINCE, INTERVAL, SINCE_LAST_RUN, Periods
from airflow_wallclock.schedule.spec import Spec

_WINDOWS_KEPT = 16


class Slot(NamedTuple):
    """A declared time and its window. With no `covers`, the window is empty and at that time."""

    at: int
    start: int
    end: int


class Slots:
    """What the rest of the package asks of a schedule, as `schedule.slots`. Times are epoch seconds.

    Facts:
        clock           turns instants into local times, and back
        covers          None, `Periods`, or one of INTERVAL, SINCE_LAST_RUN and DAYS_SINCE
        delay           seconds from a declared time to the run's start
        week_starts     0 is Monday
        fiscal          the company's year, or None
        ends_at_run     each window ends at its declared time (so does the empty one of no `covers`)
        has_own_data    a run that is left out leaves its data out: any `covers` but "since last run"
        joins_last_run  `covers` is "since last run"
    Runs by declared time:
        after, before, at_or_after, at_or_before, times_between, first_of_latest
    Runs by window:
        first_ending_after, first_starting_from, last_starting_by, earliest_start_within, latest_start_within
    Of a declared time, or a trigger time:
        window, wall_as_written, manual_window

    `spec` and `instants` are for the schedule package alone: not every one of `instants` is a run.
    """

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.instants = Instants(spec)
        self.clock = self.instants.clock
        self.covers = spec.covers
        self.delay = spec.delay
        self.week_starts, self.fiscal = spec.week_starts, spec.fiscal
        self.ends_at_run = spec.covers in (None, INTERVAL, SINCE_LAST_RUN)
        self.has_own_data = spec.covers not in (None, SINCE_LAST_RUN)
        self.joins_last_run = spec.covers == SINCE_LAST_RUN
        self._windows = Windows(spec, self.instants)

    @cached_property
    def window(self) -> Callable[[int], Window]:
        """Of a declared time. A question needs its neighbours', which the one before it has just had."""
        return lru_cache(_WINDOWS_KEPT)(self._windows.of_run)

    def __reduce__(self) -> tuple[Callable[[Spec], "Slots"], tuple[Spec]]:
        return slots_of, (self.spec,)

    # Which runs exist

    def slot_at(self, at: int) -> Slot | None:
        """The run at one of `instants`; None if the run before it has its logical date, or all its data.

        With ["02:30", "03:15"] and "previous hour", Berlin's spring change moves 02:30 to 03:30. Both runs
        then cover the same hour, and only the first stands.
        """
        if self.covers is None:
            return Slot(at, at, at)
        previous = self.instants.before(at)
        if self.ends_at_run:
            return Slot(at, at if previous is None else previous, at)
        start, end = self.window(at)
        if previous is None:
            return Slot(at, start, end)
        if self.covers == DAYS_SINCE:
            return Slot(at, start, end) if start < end else None
        taken = self.window(previous)
        if taken.start >= start or taken.end >= end or self._repeats_in_a_fold(at, start):
            return None
        return Slot(at, start, end)

    def _repeats_in_a_fold(self, at: int, start: int) -> bool:
        """Friday's 02:20, rolled to a Sunday that shows 02:20 twice, covers Friday's minutes only once."""
        if not self._windows.are_rolled_minutes_or_hours:
            return False
        changes = self.clock.changes(at - DAY, at + 1)
        rival = self.instants.before(changes[-1].at) if changes else None
        return rival is not None and self.window(rival).start >= start

    def standing(self, instants: list[int]) -> list[int]:
        """Those of some neighbouring `instants`, earliest first, that `slot_at` lets stand."""
        if self.ends_at_run or not instants:
            return instants
        # Runs that lie an hour apart cannot share a "previous hour", so a week of them needs no windows.
        apart = self._windows.sure_to_differ(instants[0], instants[-1])
        pairs = pairwise([instants[0], *instants])
        return [at for previous, at in pairs if at - previous >= apart or self.slot_at(at)]

    # Runs by declared time

    def after(self, instant: float) -> Slot | None:
        while (at := self.instants.after(instant)) is not None:
            if slot := self.slot_at(at):
                return slot
            instant = at
        return None

    def before(self, instant: float) -> Slot | None:
        while (at := self.instants.before(instant)) is not None:
            if slot := self.slot_at(at):
                return slot
            instant = at
        return None

    def at_or_after(self, instant: float) -> Slot | None:
        return self.after(ceil(instant) - 1)

    def at_or_before(self, instant: float) -> Slot | None:
        return self.before(floor(instant) + 1)

    def times_between(self, start: int, end: int, most: int) -> list[int]:
        """The first `most` declared times from `start` up to `end`."""
        found: list[int] = []
        while (missing := most - len(found)) > 0:
            instants = self.instants.within(start, end, Wanted(missing))
            found += self.standing(instants)
            if len(instants) < missing:
                break
            start = instants[-1] + 1
        return found

    def first_of_latest(self, count: int, first: int, last: int) -> Slot | None:
        """The earliest of the latest `count` runs that are declared from `first` to `last`, both included."""
        end = last + 1
        while count > 0:
            instants = self.instants.within(first, end, Wanted(count, from_end=True))
            if len(instants) < count:
                end = first
                break
            count, end = count - len(self.standing(instants)), instants[0]
        slot = self.at_or_after(end)
        return slot if slot and slot.at <= last else None

    # Runs by window

    def first_ending_after(self, instant: float) -> Slot | None:
        return self.after(instant) if self.ends_at_run else self._first_past(instant, "end")

    def first_starting_from(self, instant: float) -> Slot | None:
        return self._first_past(ceil(instant) - 1, "start")

    def last_starting_by(self, instant: float) -> Slot | None:
        following = self._first_past(instant, "start")
        return self.before(following.at if following else LATEST)

    def earliest_start_within(self, first_at: float) -> float:
        """A bound on window starts that lets in just the runs declared from `first_at` on."""
        first = self.at_or_after(first_at)
        return min(first.start, first_at) if first else first_at

    def latest_start_within(self, last_at: float) -> float:
        """A bound on window starts that lets in just the runs declared up to `last_at`."""
        first_too_late = self.after(last_at)
        return min(first_too_late.start - 1, last_at) if first_too_late else last_at

    def _first_past(self, instant: float, edge: Literal["start", "end"]) -> Slot | None:
        """The first run that has this edge of its window later than the instant."""
        guess = instant
        if isinstance(self.covers, Periods):
            # Windows lag their runs by a nearly constant time, so a few steps from the guess are enough.
            guess += instant - getattr(self._windows.around(self.covers, int(instant)), edge)
        while (earlier := self.at_or_before(guess)) and getattr(earlier, edge) > instant:
            guess = earlier.at - 1
        while (slot := self.after(guess)) and getattr(slot, edge) <= instant:
            guess = slot.at
        return slot

    # Of one time

    def wall_as_written(self, at: int) -> int:
        """What the clock was meant to show: 02:30, for a run that a clock change moved to 03:30."""
        return min((origin.wall for origin in self.instants.origins(at)), default=self.clock.wall(at))

    def manual_window(self, instant: float) -> tuple[float, float]:
        """The start and end of what `covers` gives for a run that is triggered at this instant."""
        if isinstance(self.covers, Periods):
            return self._windows.around(self.covers, floor(instant))
        latest = self.at_or_before(instant) if self.covers else None
        return (latest.start, latest.end) if latest else (instant, instant)


@lru_cache(maxsize=2_048)
def slots_of(spec: Spec) -> Slots:
    return Slots(spec)
