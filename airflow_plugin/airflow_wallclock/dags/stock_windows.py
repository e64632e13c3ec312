"""The windows of a timetable that is not ours, for a date that someone chose."""

from collections.abc import Iterator
from datetime import tzinfo
from typing import Any

from airflow_wallclock.dags.timetables import Bounds, asked_runs, follows_the_clock
from airflow_wallclock.schedule.chosen import Interval
from airflow_wallclock.schedule.clock import clock_for
from airflow_wallclock.scheduler.moments import utc


class StockWindows:
    """A `WindowSource`. A DAG with no schedule has no windows, so each instant stands for itself."""

    def __init__(self, timetable: Any, zone: tzinfo) -> None:
        self._timetable, self.clock = timetable, clock_for(zone)

    def starting_from(self, instant: float) -> Iterator[Interval]:
        if not follows_the_clock(self._timetable):
            return
        for run in asked_runs(self._timetable, Bounds(utc(instant))):
            start, end = run.window or (run.at, run.at)
            if start.timestamp() >= instant:
                yield Interval(start.timestamp(), end.timestamp())

    def holding(self, instant: float) -> Interval:
        # A manual run covers the last whole interval, so the one that holds the instant comes next.
        window = next(self.starting_from(self.at_trigger(instant).end), None)
        return window if window and window.start <= instant < window.end else Interval(instant, instant)

    def at_trigger(self, instant: float) -> Interval:
        start, end = self._timetable.infer_manual_data_interval(run_after=utc(instant))
        return Interval(start.timestamp(), end.timestamp())
