"""The preview of a DAG, whatever its timetable."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta, timezone, tzinfo
from itertools import chain
from typing import NamedTuple

from airflow.timetables.base import Timetable

from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.dags import timetables
from airflow_wallclock.dags.declared import instant
from airflow_wallclock.dags.timetables import PlannedRun
from airflow_wallclock.reports.preview.schedules import (
    Preview,
    Span,
    explain_runs,
    preview_runs,
    with_finish_by,
    with_utc_dates,
)
from airflow_wallclock.reports.wording import clock_change, moment
from airflow_wallclock.schedule import Run, Schedule
from airflow_wallclock.schedule.clock import clock_for
from airflow_wallclock.schedule.runs import DataWindow
from airflow_wallclock.timetable import wallclock_of


class _StockRun(NamedTuple):
    at: datetime
    run_after: datetime
    window: DataWindow | None
    moved: tuple[str, ...]


def preview_dag(dag: Dag, span: Span) -> Preview:
    timetable = timetables.time_part(dag.timetable)
    zone = timetables.zone_of(timetable, dag.timezone)
    if not timetables.follows_the_clock(timetable):
        return Preview(
            dag.dag_id, dag.dag_id, timetable.description, zone, [], ["The clock does not start this DAG."]
        )

    span = span.on_clock(zone)
    bounds = timetables.bounds_of(dag)
    planned = timetables.runs_from(timetable, span.start, bounds)
    if ours := wallclock_of(timetable):
        begun = _since_first_run(span, ours.schedule, bounds)
        preview = preview_runs(dag.dag_id, ours.schedule, _with_reasons(planned, ours.schedule), begun)
        preview = with_finish_by(preview, ours.schedule, ours.finish_by)
    else:
        runs = explain_runs(_with_clock_changes(planned, zone), span, zone, None)
        description = f"{type(timetable).__name__}, {timetable.summary}"
        preview = Preview(
            dag.dag_id, dag.dag_id, description, zone, runs, _stock_notes(timetable, bounds, zone)
        )
    if not ours or ours.dates == "utc":
        preview = with_utc_dates(preview)

    rest = timetables.plain_utc(preview.runs[-1].at) + timedelta(seconds=1) if preview.runs else span.start
    if bounds.latest and next(timetables.runs_from(timetable, rest, bounds), None) is None:
        return replace(preview, notes=[*preview.notes, "Its end_date allows no more runs."], absent_after=())
    return preview


def _since_first_run(span: Span, schedule: Schedule, bounds: timetables.Bounds) -> Span:
    """No run is absent before the DAG begins. The policy has moved start_date back, so that cannot tell."""
    first = bounds.earliest and schedule.slots.first_starting_from(bounds.earliest.timestamp())
    return span._replace(start=max(span.start, instant(first.at))) if first else span


def _with_reasons(runs: Iterator[PlannedRun], schedule: Schedule) -> Iterator[Run]:
    """The schedule's own runs, which know why they moved."""
    if first := next(runs, None):
        own = schedule.after(first.at - timedelta(microseconds=1))
        yield from (run for _, run in zip(chain([first], runs), own, strict=False))


def _with_clock_changes(runs: Iterable[PlannedRun], zone: tzinfo) -> Iterator[_StockRun]:
    """A stock timetable gives no reasons, so say where the clock changed: that is where its times move."""
    clock = clock_for(zone)
    since = None
    for run in runs:
        instant = int(run.at.timestamp())
        changes = clock.changes(since or instant - 3600, instant + 1)
        yield _StockRun(*run, moved=tuple(f"clock change: {clock_change(change)}" for change in changes[-1:]))
        since = instant + 1


def _stock_notes(timetable: Timetable, bounds: timetables.Bounds, zone: tzinfo) -> list[str]:
    notes = []
    first = timetables.next_run(timetable, bounds)
    if first and first.at <= datetime.now(timezone.utc):
        what = "catches up on every run from" if bounds.catchup else "at once starts the run of"
        notes.append(f"Unpaused now for the first time, it {what} {moment(first.at, zone)}.")
    form = timetables.stock_form(timetable)
    if form and form.delta and not bounds.catchup:
        notes.append("Its times can depend on when it is unpaused. These are for unpausing it now.")
    return notes
