"""What the clock shows at each run: the lines' days, rolled and skipped, with their times."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from airflow_wallclock.schedule.days import DAY, FIRST_DAY, LAST_DAY, clipped
from airflow_wallclock.schedule.lines import Line
from airflow_wallclock.schedule.spec import Spec

_FEW_TIMES = 8


def nearest(values: list[int], most: int) -> list[int]:
    """The first `most` values, or the last if `most` is negative."""
    return values[:most] if most > 0 else values[most:]


class Pattern:
    """Lines that treat a clock change alike."""

    def __init__(self, spec: Spec, lines: list[Line]) -> None:
        is_frequent = lines[0].is_frequent
        self.gap = spec.gap or ("skip" if is_frequent else "shift")
        self.fold = spec.fold or ("both" if is_frequent else "first")
        self.lines = lines
        self._calendar, self._roll, self._skip = spec.business_days, spec.roll, spec.skip

    def walls(self, first: int, end: int, most: int) -> list[int]:
        """Walls from `first` up to `end`, in no order. The `nearest` `most` are among them."""
        found: list[int] = []
        for line in self.lines:
            times = line.times
            chosen, placed = self.place(line, first // DAY - (times[-1] >= DAY), (end - 1) // DAY)
            if len(times) <= _FEW_TIMES and not line.drift:
                found += [
                    wall for day in placed for time in times if first <= (wall := day * DAY + time) < end
                ]
            else:
                found += _cut_walls(
                    line, sorted(zip(placed, chosen, strict=True), reverse=most < 0), first, end, most
                )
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


def _cut_walls(line: Line, days: list[tuple[int, int]], first: int, end: int, most: int) -> set[int]:
    """A busy line's walls, taken day by day until there are enough."""
    found: set[int] = set()
    previous = None
    for placed, chosen in days:
        if len(found) >= abs(most) and placed != previous:
            break
        times, midnight, previous = line.times_on(chosen), placed * DAY, placed
        low, high = bisect_left(times, first - midnight), bisect_left(times, end - midnight)
        low, high = (low, min(high, low + most)) if most > 0 else (max(low, high + most), high)
        found.update([midnight + time for time in times[low:high]])
    return found
