"""What the clock shows at each run: the lines' days, rolled and skipped, with their times."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple, Protocol

from airflow_wallclock.schedule.calendars.daysets import DaySet
from airflow_wallclock.schedule.clock import Stretch
from airflow_wallclock.schedule.days import DAY, FIRST_DAY, LAST_DAY, clipped
from airflow_wallclock.schedule.engine.lines import Line
from airflow_wallclock.schedule.spec import Spec

_FEW_TIMES = 8
_END = attrgetter("end")


class Wanted(NamedTuple):
    """How many values of a sorted range are asked for: its first ones, or its last."""

    most: int
    from_end: bool = False

    def of(self, low: int, high: int) -> slice:
        """Their place, if the range goes from index `low` up to `high`."""
        if self.from_end:
            return slice(max(low, high - self.most), high)
        return slice(low, min(high, low + self.most))


class Origin(NamedTuple):
    """How a run came about: the wall that it was given, and its day before and after `roll`."""

    wall: int
    chosen_day: int
    placed_day: int


class Pattern(Protocol):
    """Runs that come by a rule."""

    runs_a_day: int  # a guess, for the length of a first search

    def instants(self, start: int, end: int, wanted: Wanted) -> list[int]:
        """Instants from `start` up to `end`, in no order. The wanted ones are among them."""

    def origins(self, instant: int) -> Iterator[Origin]: ...


class Placed(NamedTuple):
    """Days as they were chosen, and beside each the day on which it runs."""

    chosen: Sequence[int]
    placed: Sequence[int]


class Placer:
    """Applies `roll`, and the whole days of `skip`."""

    def __init__(self, spec: Spec) -> None:
        self._calendar, self._roll, self._skip = spec.business_days, spec.roll, spec.skip.ranges

    def place(self, chosen: DaySet, first: int, last: int) -> Placed:
        """The days that end up from `first` to `last`."""
        first, last = max(first, FIRST_DAY), min(last, LAST_DAY)
        if first > last:
            return Placed((), ())
        if not self._roll and not self._skip:
            days = chosen(first, last)
            return Placed(days, days)
        skipped = {day for days in clipped(self._skip, first, last) for day in days}
        if not self._roll:
            days = [day for day in chosen(first, last) if day not in skipped]
            return Placed(days, days)
        calendar = self._calendar
        open_days = set(calendar.open_days(first, last))
        wanted = open_days - skipped
        if self._roll == "skip" or not wanted:
            days = [day for day in chosen(first, last) if day in wanted]
            return Placed(days, days)
        # A day rolls no further than the business days on either side of it.
        candidates = chosen(calendar.step(first, -1) + 1, calendar.step(last, 1) - 1)
        rolled = {day: day if day in open_days else calendar.roll(day, self._roll) for day in candidates}
        kept = {day: placed for day, placed in rolled.items() if placed in wanted}
        return Placed(list(kept), list(kept.values()))


class ClockPattern:
    """Lines that treat a clock change alike."""

    def __init__(self, spec: Spec, lines: list[Line]) -> None:
        is_frequent = lines[0].is_frequent
        self.gap = spec.gap or ("skip" if is_frequent else "shift")
        self.fold = spec.fold or ("both" if is_frequent else "first")
        self.lines = lines
        self.runs_a_day = sum(len(line.times) for line in lines)
        self._clock, self._placer = spec.clock, Placer(spec)

    def instants(self, start: int, end: int, wanted: Wanted) -> list[int]:
        return self._instants(list(self._clock.stretches(start, end, self.gap, self.fold)), wanted)

    def walls(self, first: int, end: int, wanted: Wanted) -> list[int]:
        """Walls from `first` up to `end`. The wanted ones are among them."""
        return self._instants([Stretch(first, end, offset=0)], wanted)

    def origins(self, instant: int) -> Iterator[Origin]:
        for first, end, _, _ in self._clock.stretches(instant, instant + 1, self.gap, self.fold):
            # With gap="next", all the walls of the skipped hour share one instant.
            for wall in set(self.walls(first, end, Wanted(end - first))) if end - first > 1 else [first]:
                yield from self._origins_of_wall(wall)

    def _origins_of_wall(self, wall: int) -> Iterator[Origin]:
        for line in self.lines:
            for chosen, placed in zip(*self._days(line, wall, wall), strict=True):
                times, time = line.times_on(chosen), wall - placed * DAY
                if (index := bisect_left(times, time)) < len(times) and times[index] == time:
                    yield Origin(wall, chosen, placed)

    def _days(self, line: Line, first_wall: int, last_wall: int) -> Placed:
        is_night_shift = line.times[-1] >= DAY  # then Friday's line has walls on Saturday
        return self._placer.place(
            line.days, first_wall // DAY - (1 if is_night_shift else 0), last_wall // DAY
        )

    def _instants(self, stretches: list[Stretch], wanted: Wanted) -> list[int]:
        found: list[int] = []
        if not stretches:
            return found
        lowest, highest = min(stretches).first, max(map(_END, stretches)) - 1
        for line in self.lines:
            chosen, placed = self._days(line, lowest, highest)
            if len(line.times) <= _FEW_TIMES and not line.drift:
                found += _time_by_time(
                    line.times, placed if placed is chosen else sorted(set(placed)), stretches
                )
                continue
            days = sorted(zip(placed, chosen, strict=True), reverse=wanted.from_end)
            for stretch in stretches:
                taken = _day_by_day(line, days, stretch, wanted)
                found += taken if stretch.pinned is None or not taken else [stretch.pinned]
        return found


def _time_by_time(times: Sequence[int], days: Sequence[int], stretches: list[Stretch]) -> list[int]:
    """All of a quiet line's instants, in no order."""
    found: list[int] = []
    for time in times:
        for first, end, offset, pinned in stretches:
            taken = days[
                bisect_left(days, -((time - first) // DAY)) : bisect_left(days, -((time - end) // DAY))
            ]
            shift = time - offset
            if pinned is not None:
                found += [pinned] if taken else []
            elif isinstance(taken, range):
                found += range(taken.start * DAY + shift, taken.stop * DAY + shift, taken.step * DAY)
            else:
                for day in taken:
                    found.append(day * DAY + shift)
    return found


def _shifted(values: Sequence[int], shift: int) -> Sequence[int]:
    if isinstance(values, range):
        return range(values.start + shift, values.stop + shift, values.step)
    return [value + shift for value in values]


def _day_by_day(line: Line, days: list[tuple[int, int]], stretch: Stretch, wanted: Wanted) -> list[int]:
    """A busy line's instants, taken until there are enough. Days that rolled together count once.

    `days` are pairs of a placed day and its chosen one, the nearest first.
    """
    first, end, offset, _ = stretch
    found: list[int] = []
    previous, missing = None, wanted.most
    for placed, chosen in days:
        midnight = placed * DAY
        if not first - 2 * DAY < midnight < end:
            continue
        if placed != previous and missing <= 0:
            break
        times = line.times_on(chosen)
        low, high = bisect_left(times, first - midnight), bisect_left(times, end - midnight)
        taken = times[wanted.of(low, high)]
        found += _shifted(taken, midnight - offset)
        if placed != previous and taken:
            missing -= len(taken) - 1 if taken[-1] == DAY else len(taken)  # 24:00 may be the next day's 00:00
        previous = placed
    return found
