"""The logical dates on either side of a run, on a timetable that is not ours."""

from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any

from airflow_wallclock.dags.timetables import Bounds, asked_runs, follows_the_clock, stock_form
from airflow_wallclock.scheduler.moments import utc

# A timetable only looks forward, so the run before is found by starting further and further back.
_LOOK_BACK = [timedelta(minutes=4**power) for power in range(13)]


def stock_neighbour(timetable: Any, logical_date: float, *, later: bool) -> datetime | None:
    if not follows_the_clock(timetable):
        return None
    own = utc(logical_date)
    form = stock_form(timetable)
    if form and form.delta:
        return own + form.delta if later else own - form.delta
    if later:
        dates = (run.logical_date for run in asked_runs(timetable, Bounds(own)))
        return next((date for date in dates if date > own), None)
    for distance in _LOOK_BACK:
        dates = (run.logical_date for run in asked_runs(timetable, Bounds(own - distance)))
        if earlier := list(takewhile(lambda date: date < own, dates)):
            return earlier[-1]
    return None
