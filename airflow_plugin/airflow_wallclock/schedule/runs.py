"""A run as users see it."""

from collections.abc import Iterable
from datetime import datetime
from functools import total_ordering
from itertools import repeat

from airflow_wallclock.schedule.engine.slots import Slots

DataWindow = tuple[datetime, datetime]  # end excluded


@total_ordering
class Run:
    """One declared time. Runs compare by elapsed time, unlike the two 01:30s of a fold in Python."""

    __slots__ = ("_instant", "_slots", "at")

    def __init__(self, at: datetime, instant: int, slots: Slots) -> None:
        self.at = at
        self._instant = instant
        self._slots = slots

    @property
    def run_after(self) -> datetime:
        """`at` plus the delay."""
        delay = self._slots.delay
        return self._slots.clock.local(self._instant + delay) if delay else self.at

    @property
    def window(self) -> DataWindow | None:
        """The data that it covers, end excluded."""
        if self._slots.covers is None:
            return None
        start, end = self._slots.window(self._instant)
        return self._slots.clock.local(start), self._slots.clock.local(end)

    @property
    def moved(self) -> tuple[str, ...]:
        """In English, whatever a holiday or a clock change did to it."""
        from airflow_wallclock.schedule.explain.reasons import why_moved

        return why_moved(self._slots, self._instant)

    def _key(self) -> tuple[int, int, tuple[int, ...]]:
        slots = self._slots
        return self._instant, slots.delay, slots.window(self._instant) if slots.covers else ()

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Run) else NotImplemented

    def __lt__(self, other: "Run") -> bool:
        return self._key() < other._key() if isinstance(other, Run) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._instant)

    def __repr__(self) -> str:
        window = self.window and tuple(edge.isoformat() for edge in self.window)
        return f"Run(at={self.at.isoformat()!r}, run_after={self.run_after.isoformat()!r}, window={window})"


def runs_at(slots: Slots, instants: list[int]) -> Iterable[Run]:
    return map(Run, map(datetime.fromtimestamp, instants, repeat(slots.clock.zone)), instants, repeat(slots))
