"""A schedule's declared times in bulk, as columns of epoch seconds. No Airflow here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timezone
from functools import cached_property
from typing import Any, NamedTuple

from airflow_wallclock.schedule import Schedule


class TooManyTimes(ValueError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"it has more than {limit:,} runs in this range; choose a shorter one")


class Times(NamedTuple):
    """One entry for each run, in order."""

    at: Sequence[float]
    starts: Sequence[float]  # `at` plus the delay
    logical_dates: Sequence[float]
    window_ends: Sequence[float]
    positions: Sequence[float]  # what a DAG's dates and a backfill's range are compared with

    @classmethod
    def of_rows(cls, rows: Iterable[tuple[float, float, float, float]]) -> "Times":
        at, starts, logical_dates, window_ends = list(zip(*rows, strict=True)) or [()] * 4
        return cls(at, starts, logical_dates, window_ends, logical_dates)


class Computed(Sequence[float]):
    """A column that is worked out as it is read: the timeline reads only a few of the windows."""

    def __init__(self, function: Callable[[Any], float], source: Sequence[float]) -> None:
        self._function, self._source = function, source

    def __len__(self) -> int:
        return len(self._source)

    def __iter__(self) -> Iterator[float]:
        return iter(self._whole)

    @cached_property
    def _whole(self) -> list[float]:
        return list(map(self._function, self._source))

    def __getitem__(self, index: Any) -> Any:
        return self._whole[index] if isinstance(index, slice) else self._function(self._source[index])


def instant(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, timezone.utc)


def schedule_times(schedule: Schedule, start: int, end: int, limit: int) -> Times:
    """The runs that start from `start` up to `end`."""
    slots = schedule.slots
    delay = slots.delay
    at = slots.times_between(start - delay, end - delay, limit + 1)
    if len(at) > limit:
        raise TooManyTimes(limit)
    starts = [each + delay for each in at] if delay else at
    if slots.covers is None or not at:
        return Times(at, starts, at, at, at)
    if slots.ends_at_run:
        previous = [slots.window(at[0]).start, *at[:-1]]
        return Times(at, starts, previous, at, previous)
    logical_dates = Computed(lambda each: slots.window(each).start, at)
    return Times(at, starts, logical_dates, Computed(lambda each: slots.window(each).end, at), logical_dates)
