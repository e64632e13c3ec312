"""Any timetable's declared times in bulk.

Asking one of Airflow's timetables takes some 100 µs a run, a second for a week of minutes. So its cron
and delta timetables are worked out here, and asked only where they have ways of their own.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import timedelta, timezone, tzinfo
from itertools import islice
from typing import Any

import pendulum

from airflow_wallclock.dags.declared import Computed, Times, TooManyTimes, instant, schedule_times
from airflow_wallclock.dags.timetables import (
    Bounds,
    Delta,
    StockForm,
    fixed_length,
    next_run,
    runs_from,
    stock_form,
    zone_of,
)
from airflow_wallclock.schedule import Schedule, ScheduleError
from airflow_wallclock.schedule.clock import clock_for
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.timetable import wallclock_of

Anchor = tuple[float, float]  # the logical date and the window's end of a run that exists, or is due next

_AROUND_A_CHANGE = 2 * 3600


class DeclaredTimes:
    """The runs that start from `start` up to `end`. DAGs that share a timetable share the work."""

    def __init__(self, start: int, end: int, limit: int) -> None:
        self.start, self.end, self.limit = start, end, limit
        self._known: dict[Hashable, Times | TooManyTimes] = {}

    def of(self, timetable: Any, bounds: Bounds, anchors: Sequence[Anchor] = ()) -> Times:
        """`timetable` is a `time_part`. Cut the result to the DAG's dates with `within`.

        A delta timetable has no times of its own, and is counted from `anchors`.
        """
        form = stock_form(timetable)
        if form and form.delta:
            anchors = anchors or _first_anchor(timetable, bounds)
            length = (fixed_length(form.delta) or timedelta()).total_seconds()
            phases = {end % length for _, end in anchors} if length else set()
            if len(phases) != 1:
                return self._counted(form, anchors)
            return self._shared((form, *phases), lambda: self._counted(form, anchors))
        if form:
            return self._shared((form, zone_of(timetable, timezone.utc)), lambda: self._cron(timetable, form))
        if ours := wallclock_of(timetable):
            schedule = ours.schedule
            return self._shared(schedule, lambda: schedule_times(schedule, self.start, self.end, self.limit))
        return self._asked(timetable, bounds)

    def _shared(self, key: Hashable, work: Callable[[], Times]) -> Times:
        if key not in self._known:
            try:
                self._known[key] = work()
            except TooManyTimes as refusal:
                self._known[key] = refusal
        if isinstance(known := self._known[key], TooManyTimes):
            raise known
        return known

    def _cron(self, timetable: Any, form: StockForm) -> Times:
        zone = zone_of(timetable, timezone.utc)
        try:
            schedule = Schedule(cron=list(form.crons), timezone=zone)
        except ScheduleError:  # a sixth field, say
            schedule = None
        if schedule is None or not _pendulum_agrees(zone, self.start, self.end):
            asked = self._asked(timetable, Bounds())
            return _stock_times(form, asked.at, asked.logical_dates)

        ticks = list(schedule_times(schedule, self.start, self.end, self.limit).at)
        previous = schedule.slots.before(self.start)
        logical_dates: list[float] = [previous.at if previous else self.start, *ticks][:-1]
        # Airflow's way through a clock change differs from ours, and between its releases.
        for change in clock_for(zone).changes(self.start - DAY, self.end + _AROUND_A_CHANGE):
            before = bisect_left(ticks, change.at - _AROUND_A_CHANGE)
            start = max(ticks[before - 1] - 1, self.start) if before else self.start  # see `backfill_start`
            self._correct(ticks, logical_dates, timetable, start, change.at + _AROUND_A_CHANGE)
        return _stock_times(form, ticks, logical_dates)

    def _correct(
        self,
        ticks: list[float],
        logical_dates: list[float],
        timetable: Any,
        start: float,
        unsure_until: float,
    ) -> None:
        """Put the timetable's own answers in both lists, from `start` until it and they agree again."""
        asked = {}
        end = len(ticks)
        try:
            for tick, _, logical_date, _ in self._rows(timetable, Bounds(), start):
                asked[tick] = logical_date
                index = bisect_left(ticks, tick)
                if tick >= unsure_until and ticks[index : index + 1] == [tick]:
                    end = index + 1
                    break
        except ValueError:  # some releases get stuck at a change; the line's later times are due all the same
            end = bisect_right(ticks, max(asked, default=start - 1))
        stretch = slice(bisect_left(ticks, start), end)
        ticks[stretch], logical_dates[stretch] = asked.keys(), asked.values()

    def _asked(self, timetable: Any, bounds: Bounds) -> Times:
        return Times.of_rows(self._limited(self._rows(timetable, bounds, self.start)))

    def _rows(
        self, timetable: Any, bounds: Bounds, start: float
    ) -> Iterator[tuple[float, float, float, float]]:
        for run in runs_from(timetable, instant(start), bounds):
            if (at := run.at.timestamp()) >= self.end:
                return
            logical_date, window_end = run.window or (run.at, run.at)
            yield at, at, logical_date.timestamp(), window_end.timestamp()

    def _counted(self, form: StockForm, anchors: Sequence[Anchor]) -> Times:
        windows = self._limited(window for window in self._windows(form, anchors) if window[1] >= self.start)
        return _stock_times(form, [end for _, end in windows], [start for start, _ in windows])

    def _windows(self, form: StockForm, anchors: Sequence[Anchor]) -> Iterator[Anchor]:
        """Each anchor sets the phase until the next, since a pause or an outage can shift it."""
        assert form.delta
        step = _Step(form.delta)
        ends = sorted({end for logical_date, end in anchors if _fits(form, step, logical_date, end)})
        ends = ends or sorted({end for _, end in anchors})[-1:]
        for index, end in enumerate(ends):
            following = ends[index + 1] if index + 1 < len(ends) else None
            end = step.near(end, self.start) if index == 0 or end < self.start else end
            start = step.back(end)
            while end < self.end and (following is None or step.on(end) <= following or end == ends[index]):
                yield start, end
                start, end = end, step.on(end)

    def _limited(self, rows: Iterator[Any]) -> list[Any]:
        if len(listed := list(islice(rows, self.limit + 1))) > self.limit:
            raise TooManyTimes(self.limit)
        return listed


def within(times: Times, bounds: Bounds) -> tuple[int, int]:
    """The first index and the end of the runs that a DAG's dates allow."""
    first = bisect_left(times.positions, bounds.earliest.timestamp()) if bounds.earliest else 0
    end = bisect_right(times.positions, bounds.latest.timestamp()) if bounds.latest else len(times.at)
    return first, max(first, end)


def backfill_start(timetable: Any, times: Times, number: int) -> float:
    """Where a range must start to hold this run.

    Up to Airflow 3.2, a cron timetable overlooks a time on the very bound if the clock changes before
    its next one. A second earlier it finds it.
    """
    position, form = times.positions[number], stock_form(timetable)
    if not form or not form.crons:
        return position
    if number + 1 < len(times.at):  # asking is slow, and needless far from a change
        zone, near = zone_of(timetable, timezone.utc), (int(position) - DAY, int(times.at[number + 1]) + DAY)
        if _pendulum_agrees(zone, *near) and not clock_for(zone).changes(*near):
            return position
    first = next_run(timetable, Bounds(instant(position)))
    return position if first and first.at.timestamp() == times.at[number] else position - 1


class _Step:
    """A delta, added as Airflow adds it: in UTC."""

    def __init__(self, delta: Delta) -> None:
        self._delta = delta
        self._seconds = (fixed_length(delta) or timedelta()).total_seconds()

    def on(self, at: float) -> float:
        return at + self._seconds if self._seconds else (instant(at) + self._delta).timestamp()

    def back(self, at: float) -> float:
        return at - self._seconds if self._seconds else (instant(at) - self._delta).timestamp()

    def near(self, at: float, target: float) -> float:
        """The first time in step with `at` that is not before `target`. Months do not count backwards."""
        return at - (at - target) // self._seconds * self._seconds if self._seconds else at


def _pendulum_agrees(zone: tzinfo, start: int, end: int) -> bool:
    """Airflow's timetables use pendulum's zone rules, which in pendulum 2 are those of 2020."""
    name = getattr(zone, "key", None)
    probes = [*range(start, end, 28 * DAY), end]
    return not name or all(
        pendulum.from_timestamp(at, name).offset == clock_for(zone).offset(at) for at in probes
    )


def _fits(form: StockForm, step: _Step, logical_date: float, end: float) -> bool:
    """Whether this timetable could have made the run, rather than an earlier one."""
    return not form.covers_interval or abs(step.on(logical_date) - end) < 1


def _first_anchor(timetable: Any, bounds: Bounds) -> list[Anchor]:
    run = next_run(timetable, bounds._replace(latest=None))
    return [(run.logical_date.timestamp(), run.at.timestamp())] if run else []


def _stock_times(form: StockForm, ticks: Sequence[float], previous: Sequence[float]) -> Times:
    if form.covers_interval:
        return Times(ticks, ticks, previous, ticks, previous)
    # A trigger timetable compares bounds with its ticks, even where `interval` sets the logical date back.
    logical_dates = Computed(_Step(form.lookback).back, ticks) if form.lookback else ticks
    return Times(ticks, ticks, logical_dates, ticks, ticks)
