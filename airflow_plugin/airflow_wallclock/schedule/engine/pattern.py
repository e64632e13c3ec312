"""What the clock shows at each run: the lines' days, rolled and skipped, with their times."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from airflow_wallclock.schedule.clock import Stretch
from airflow_wallclock.schedule.days import DAY, FIRST_DAY, LAST_DAY, clipped
from airflow_wallclock.schedule.engine.lines import Line
from airflow_wallclock.schedule.spec import Spec

_FEW_TIMES = 8
_END = itemgetter(1)


class Wanted(NamedTuple):
    """How many values of a sorted range are asked for: its first ones, or its last."""

    most: int
    from_end: bool = False

    def of(self, low: int, high: int) -> slice:
        """Their place, if the range goes from index `low` up to `high`."""
        if self.from_end:
            return slice(max(low, high - self.most), high)
        return slice(low, min(high, low + self.most))


class Pattern:
    """Lines that treat a clock change alike."""

    def __init__(self, spec: Spec, lines: list[Line]) -> None:
        is_frequent = lines[0].is_frequent
        self.gap = spec.gap or ("skip" if is_frequent else "shift")
        self.fold = spec.fold or ("both" if is_frequent else "first")
        self.lines = lines
        self._calendar, self._roll, self._skip = spec.business_days, spec.roll, spec.skip

    def walls(self, first: int, end: int, wanted: Wanted) -> list[int]:
        """Walls from `first` up to `end`. The wanted ones are among them."""
        return self.instants([(first, end, 0, None)], wanted)

    def instants(self, stretches: list[Stretch], wanted: Wanted) -> list[int]:
        """The instants of the walls in these stretches. The wanted ones are among them."""
        found: list[int] = []
        if not stretches:
            return found
        lowest, highest = min(stretches)[0], max(map(_END, stretches)) - 1
        for line in self.lines:
            times = line.times
            chosen, placed = self.place(line, lowest // DAY - (times[-1] >= DAY), highest // DAY)
            if len(times) <= _FEW_TIMES and not line.drift:
                found += _time_by_time(times, placed if placed is chosen else sorted(set(placed)), stretches)
                continue
            days = list(zip(placed, chosen, strict=True))
            days.sort(reverse=wanted.from_end)
            for first, end, offset, pinned in stretches:
                taken = _day_by_day(line, days, first, end, wanted, offset)
                found += taken if pinned is None else [pinned] * bool(taken)
        return found

    def days_chosen_for(self, wall: int) -> Iterator[tuple[int, int]]:
        """Each day whose times give this wall, as chosen and as placed."""
        for line in self.lines:
            days = self.place(line, wall // DAY - (line.times[-1] >= DAY), wall // DAY)
            for chosen, placed in zip(*days, strict=True):
                times, time = line.times_on(chosen), wall - placed * DAY
                if (index := bisect_left(times, time)) < len(times) and times[index] == time:
                    yield chosen, placed

    def place(self, line: Line, first: int, last: int) -> tuple[Sequence[int], Sequence[int]]:
        """The days that end up from `first` to `last`: as chosen, and as placed after `roll`."""
        first, last = max(first, FIRST_DAY), min(last, LAST_DAY)
        if first > last:
            return (), ()
        if not self._roll and not self._skip:
            days = line.days(first, last)
            return days, days
        skipped = {day for days in clipped(self._skip, first, last) for day in days}
        if not self._roll:
            days = [day for day in line.days(first, last) if day not in skipped]
            return days, days
        calendar = self._calendar
        open_days = set(calendar.open_days(first, last))
        wanted = open_days - skipped
        if self._roll == "skip" or not wanted:
            days = [day for day in line.days(first, last) if day in wanted]
            return days, days
        # A day rolls no further than the business days on either side of it.
        candidates = line.days(calendar.step(first, -1) + 1, calendar.step(last, 1) - 1)
        rolled = {day: day if day in open_days else calendar.roll(day, self._roll) for day in candidates}
        kept = {day: placed for day, placed in rolled.items() if placed in wanted}
        return list(kept), list(kept.values())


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
                found += [pinned] * bool(taken)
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


def _day_by_day(
    line: Line, days: list[tuple[int, int]], first: int, end: int, wanted: Wanted, offset: int
) -> list[int]:
    """A busy line's instants, taken until there are enough. Days that rolled together count once."""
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
            missing -= len(taken) - (taken[-1] == DAY)  # 24:00 may be the next day's first run as well
        previous = placed
    return found
