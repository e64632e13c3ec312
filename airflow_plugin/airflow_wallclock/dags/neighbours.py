"""A timetable's runs near a moment, or inside a window."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import takewhile
from typing import TypeAlias

from airflow.timetables.base import Timetable

from airflow_wallclock.dags.timetables import (
    Bounds,
    PlannedRun,
    counts_from_its_start,
    follows_the_clock,
    plain_utc,
    runs_from,
    schedule_runs,
    stock_form,
)
from airflow_wallclock.schedule import Schedule
from airflow_wallclock.scheduler.moments import utc

Times: TypeAlias = Schedule | Timetable  # the `time_part` of a timetable that is not ours

# A timetable only looks forward, so the run before is found by starting further and further back.
_LOOK_BACK = [timedelta(minutes=4**power) for power in range(13)]


def stock_neighbour(
    timetable: Timetable, logical_date: float, *, later: bool, start_date: datetime | None = None
) -> datetime | None:
    """The logical date before or after this one, on a timetable that is not ours."""
    if not follows_the_clock(timetable):
        return None
    own = utc(logical_date)
    form = stock_form(timetable)
    if form and form.delta:
        return own + form.delta if later else own - form.delta
    # A cron line has times before the DAG's first run too.
    bounds = Bounds(start_date if start_date and counts_from_its_start(timetable, start_date) else None)
    if later:
        dates = (run.logical_date for run in runs_from(timetable, own, bounds))
        return next((date for date in dates if date > own), None)
    found = _last_that(lambda run: run.logical_date < own, timetable, own, bounds)
    return found.logical_date if found else None


def latest_run(upstream: Times, at: datetime, earliest: datetime | None = None) -> PlannedRun | None:
    """The last run declared up to `at`.

    `earliest` bounds logical dates, and is where a timetable with no times of its own begins its count.
    """
    at = plain_utc(at)
    if isinstance(upstream, Schedule):
        slot = upstream.slots.at_or_before(at.timestamp())
        run = next(schedule_runs(upstream, utc(slot.at), Bounds())) if slot else None
        return None if run and earliest and run.logical_date < earliest else run
    return _last_that(lambda run: run.at <= at, upstream, at, Bounds(earliest))


def runs_within(
    upstream: Times, start: datetime, end: datetime, earliest: datetime | None = None
) -> Iterator[PlannedRun]:
    """The runs whose window overlaps this one or, if they have none, that are declared inside it."""
    start, end = plain_utc(start), plain_utc(end)
    if isinstance(upstream, Schedule):
        # Found by its window: the run for "current month" is declared weeks before most of that.
        first = upstream.slots.first_ending_after(start.timestamp() - 1)
        runs = schedule_runs(upstream, utc(first.at), Bounds(earliest)) if first else iter(())
    else:
        runs = runs_from(upstream, start, Bounds(earliest))
    begun = takewhile(lambda run: run.logical_date < end, runs)
    return (run for run in begun if (run.window[1] > start if run.window else run.at >= start))


def _last_that(
    is_early_enough: Callable[[PlannedRun], bool], timetable: Timetable, near: datetime, bounds: Bounds
) -> PlannedRun | None:
    for distance in _LOOK_BACK:
        if runs := list(takewhile(is_early_enough, runs_from(timetable, plain_utc(near) - distance, bounds))):
            return runs[-1]
    return None
