"""The timeline of DAGs, whether loaded from their files or stored in the database."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timezone, tzinfo
from typing import Any

from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.dags.declared_stock import Anchor, DeclaredTimes, within
from airflow_wallclock.dags.timetables import (
    Bounds,
    bounds_of,
    fixed_length,
    follows_the_clock,
    stock_form,
    time_part,
    zone_of,
)
from airflow_wallclock.reports.timeline.forms import Timeline
from airflow_wallclock.reports.timeline.lanes import MOST_STARTS, Lane, timeline, whole_seconds
from airflow_wallclock.schedule.parse.durations import short_duration
from airflow_wallclock.schedule.parse.zones import read_zone
from airflow_wallclock.timetable import wallclock_of


def dags_timeline(dags: Iterable[Dag], start: datetime, end: datetime) -> Timeline:
    """Of DAGs loaded from their files, as if all were unpaused."""
    declared = DeclaredTimes(*whole_seconds(start, end), MOST_STARTS)
    lanes = [
        replace(
            lane_of(dag.dag_id, dag.timetable, dag.timezone, bounds_of(dag), declared),
            description=dag.description,
        )
        for dag in dags
    ]
    return timeline(lanes, declared.start, declared.end)


def lane_of(
    dag_id: str,
    timetable: Any,
    dag_zone: tzinfo,
    bounds: Bounds,
    declared: DeclaredTimes,
    anchors: Sequence[Anchor] = (),
) -> Lane:
    lane = Lane(dag_id, "", timezone.utc)
    try:
        timetable = time_part(timetable)
        ours = wallclock_of(timetable)
        zone = zone_of(timetable, read_zone(dag_zone))
        lane = Lane(dag_id, _summary(timetable, zone), zone)
        if not follows_the_clock(timetable):
            return lane
        times = declared.of(timetable, bounds, anchors)
    except Exception as error:  # one DAG's timetable must not take the others off the page
        return replace(lane, problem=str(error))
    first, end = within(times, bounds)
    lane = replace(lane, calendar=ours.schedule.calendar if ours else None)
    if first == end:
        return lane
    return replace(lane, starts=times.starts, first=int(times.starts[first]), last=int(times.starts[end - 1]))


def _summary(timetable: Any, zone: tzinfo) -> str:
    if ours := wallclock_of(timetable):
        return str(ours.schedule)
    text, form = str(timetable.description or timetable.summary), stock_form(timetable)
    if form and form.delta:
        length = fixed_length(form.delta)
        return f"Every {short_duration(round(length.total_seconds()))}" if length else text
    return f"{text} ({zone})" if form else text
