"""The data that a run covers, as a pair of instants."""

from math import inf
from typing import NamedTuple

from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.engine.instants import Instants
from airflow_wallclock.schedule.parse.covers import DAYS_SINCE, Periods
from airflow_wallclock.schedule.parse.durations import SECONDS_IN
from airflow_wallclock.schedule.spec import Spec


class Window(NamedTuple):
    start: int
    end: int  # excluded


class Windows:
    def __init__(self, spec: Spec, instants: Instants) -> None:
        self._covers = spec.covers
        self._calendar = spec.business_days
        of_days = spec.covers.of_days if isinstance(spec.covers, Periods) else None
        self._division = spec.division(of_days) if of_days else None
        self._instants, self._clock = instants, instants.clock
        self._may_change_day = spec.moves_days or bool(spec.between) or spec.follows_a_market
        self._elapsed_periods = (
            spec.covers if isinstance(spec.covers, Periods) and spec.covers.is_elapsed else None
        )
        self.are_rolled_minutes_or_hours = bool(spec.roll and self._elapsed_periods)

    def of_run(self, at: int) -> Window:
        """Empty, at the run's own time, if the schedule covers nothing."""
        covers = self._covers
        if covers is None:
            return Window(at, at)
        if type(covers) is Periods:
            return self._of_periods(covers, at)
        previous = self._instants.before(at)
        previous = at if previous is None else previous
        if covers == DAYS_SINCE:
            return Window(self._midnight_of(previous), self._midnight_of(at))
        return Window(previous, at)

    def around(self, periods: Periods, instant: int) -> Window:
        """The periods counted from any instant, as for a manual run."""
        if periods.is_elapsed:
            return self._elapsed(periods, instant)
        return self._whole_days(periods, self._clock.wall(instant) // DAY)

    def sure_to_differ(self, first: int, last: int) -> float:
        """Two runs from `first` to `last` that lie this many seconds apart never share a window."""
        periods = self._elapsed_periods
        if periods is None or self.are_rolled_minutes_or_hours:
            return inf
        unit = SECONDS_IN[periods.period]
        changes = self._clock.changes(first - periods.back * unit - DAY, last + DAY)
        # Where the clock changes by half an hour, as on Lord Howe Island, one of its hours lasts 90 minutes.
        return inf if any((change.after - change.before) % unit for change in changes) else unit

    def _is_plain(self, at: int) -> bool:
        """Whether the run is certain to stand on the day that was chosen for it.

        After a jump forward it may not: Nuuk's 23:30 moves to 00:30, and still belongs to the day before.
        """
        return not self._may_change_day and self._clock.offset(at - DAY) >= self._clock.offset(at)

    def _of_periods(self, periods: Periods, at: int) -> Window:
        if (periods.is_elapsed and not self.are_rolled_minutes_or_hours) or self._is_plain(at):
            return self.around(periods, at)
        origins = self._instants.origins(at)
        if periods.is_elapsed:
            # "next" keeps the windows in their runs' order where the chosen day has a gap.
            as_chosen = {
                at if chosen == placed else self._clock.instant(wall + (chosen - placed) * DAY, "next")
                for wall, chosen, placed in origins
            }
            windows = [self._elapsed(periods, instant) for instant in as_chosen]
        else:
            windows = [self._whole_days(periods, day) for day in {origin.chosen_day for origin in origins}]
        starts, ends = zip(*windows, strict=True)
        return Window(min(starts), max(ends))

    def _midnight_of(self, at: int) -> int:
        if self._is_plain(at):
            return self._clock.day_start(self._clock.wall(at) // DAY)
        return self._clock.day_start(max(origin.wall for origin in self._instants.origins(at)) // DAY)

    def _elapsed(self, periods: Periods, instant: int) -> Window:
        # Edges stay on the clock's whole hours even where it changes by half of one, so that no hole opens.
        clock, unit = self._clock, SECONDS_IN[periods.period]
        own = clock.floor(instant, unit)
        if not periods.back:
            return Window(own, clock.ceiling(own + 1, unit))
        start = own - periods.back * unit
        return Window(clock.floor(start, unit), clock.floor(start + periods.length * unit, unit))

    def _whole_days(self, periods: Periods, day: int) -> Window:
        if self._division:
            number = self._division.number_of(day) - periods.back
            first, end = (
                self._division.first_day_of(number),
                self._division.first_day_of(number + periods.length),
            )
        else:  # business days; on a Saturday, the current one is Friday
            first = (
                self._calendar.step(day, -periods.back) if periods.back else self._calendar.step(day + 1, -1)
            )
            end = day if periods.with_closed_days else first + 1
        return Window(self._clock.day_start(first), self._clock.day_start(end))
