"""A compiled schedule: its runs as plain seconds, found by their time or by their window."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.engine.instants import LATEST, Instants
from airflow_wallclock.schedule.engine.windows import Window, Windows
from airflow_wallclock.schedule.parse.covers import DAYS_SINCE, INTERVAL, SINCE_LAST_RUN, Periods
from airflow_wallclock.schedule.spec import Spec

_WINDOWS_KEPT = 16


class Slot(NamedTuple):
    """A declared time and its window. With no `covers`, the window is empty and at that time."""

    at: int
    start: int
    end: int


_new_slot = partial(tuple.__new__, Slot)  # half the cost of Slot(), on the path of every question


class Slots:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.instants = Instants(spec)
        self.clock = self.instants.clock
        self.windows = Windows(spec, self.instants)
        self.ends_at_run = spec.covers in (None, INTERVAL, SINCE_LAST_RUN)
        period = spec.covers.period if isinstance(spec.covers, Periods) else None
        self._rolls_elapsed_windows = spec.roll is not None and period in ("minute", "hour")
        self._recent: dict[int, Window] = {}
        self.is_checked = False  # against the refusals, which equal schedules need to pass only once

    def __reduce__(self) -> tuple[Any, ...]:
        return slots_of, (self.spec,)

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
        return self.after(-(-instant // 1) - 1)

    def at_or_before(self, instant: float) -> Slot | None:
        return self.before(instant // 1 + 1)

    def slot_at(self, at: int) -> Slot | None:
        """None if the run before it has taken its logical date, or already covers all its data."""
        if self.ends_at_run:
            return _new_slot((at,) + self.windows.of_run(at))  # noqa: RUF005
        start, end = self.window(at)
        previous = self.instants.before(at)
        if self.spec.covers == DAYS_SINCE:
            return Slot(at, start, end) if start < end or previous is None else None
        if previous is not None:
            taken = self.window(previous)
            if taken[0] >= start or taken[1] >= end:
                return None
        return None if self._rolls_elapsed_windows and self._repeats(at, start) else Slot(at, start, end)

    def _repeats(self, at: int, start: int) -> bool:
        """Whether a time rolled into a fold has had its window in the fold's first pass."""
        changes = self.clock.changes(at - DAY, at + 1)
        rival = self.instants.before(changes[-1].at) if changes else None
        return rival is not None and self.window(rival)[0] >= start

    def first_ending_after(self, instant: float) -> Slot | None:
        return self.after(instant) if self.ends_at_run else self._first_past(instant, 2)

    def first_starting_from(self, instant: float) -> Slot | None:
        return self._first_past(-(-instant // 1) - 1, 1)

    def last_starting_by(self, instant: float) -> Slot | None:
        following = self._first_past(instant, 1)
        return self.before(following.at) if following else self.before(LATEST)

    def earliest_start_within(self, first_at: float) -> float:
        """A bound on window starts that lets in just the runs declared from `first_at` on."""
        first = self.at_or_after(first_at)
        return min(first.start, first_at) if first else first_at

    def latest_start_within(self, last_at: float) -> float:
        """A bound on window starts that lets in just the runs declared up to `last_at`."""
        first_too_late = self.after(last_at)
        return min(first_too_late.start - 1, last_at) if first_too_late else last_at

    def manual_window(self, instant: float) -> tuple[float, float]:
        covers = self.spec.covers
        if isinstance(covers, Periods):
            return self.windows.around(covers, int(instant // 1))
        latest = covers and self.at_or_before(instant)
        return (latest.start, latest.end) if latest else (instant, instant)

    def window(self, at: int) -> Window:
        if (window := self._recent.get(at)) is None:
            if len(self._recent) >= _WINDOWS_KEPT:
                self._recent = {}
            window = self._recent[at] = self.windows.of_run(at)
        return window

    def _first_past(self, instant: float, edge: int) -> Slot | None:
        """The first run whose window's start (`edge` 1) or end (2) is later than the instant."""
        guess = instant
        if isinstance(covers := self.spec.covers, Periods):
            # Windows lag their runs by a nearly constant time, so a few steps from the guess are enough.
            guess += instant - self.windows.around(covers, int(instant))[edge - 1]
        while (earlier := self.at_or_before(guess)) and earlier[edge] > instant:
            guess = earlier.at - 1
        while (slot := self.after(guess)) and slot[edge] <= instant:
            guess = slot.at
        return slot


@lru_cache(maxsize=2_048)
def slots_of(spec: Spec) -> Slots:
    return Slots(spec)
