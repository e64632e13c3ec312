"""When a schedule will run and on what data. Imports no Airflow."""

import json
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, timezone, tzinfo
from itertools import islice, takewhile
from typing import NamedTuple, Protocol

from airflow_wallclock.errors import UsageError
from airflow_wallclock.reports.wording import moment
from airflow_wallclock.schedule import Schedule
from airflow_wallclock.schedule.explain.reasons import Absence, Lack, lacks
from airflow_wallclock.schedule.finish import FinishBy
from airflow_wallclock.schedule.runs import DataWindow

MOST_RUNS = 100_000
_TICK = timedelta(microseconds=1)


class AnyRun(Protocol):
    @property
    def at(self) -> datetime: ...
    @property
    def run_after(self) -> datetime: ...
    @property
    def window(self) -> DataWindow | None: ...
    @property
    def moved(self) -> tuple[str, ...]: ...


class SpanError(UsageError):
    """The range of time asked about is backwards, or holds too many runs."""


class Span(NamedTuple):
    """The first `limit` runs from `start` up to `end`. A naive time is on each schedule's own clock."""

    start: datetime
    end: datetime | None
    limit: int | None

    def on_clock(self, zone: tzinfo) -> "Span":
        def instant(value: datetime) -> datetime:
            return _utc(value if value.tzinfo else value.replace(tzinfo=zone))

        start, end = instant(self.start), self.end and instant(self.end)
        if end and end <= start:
            raise SpanError(f"the end, {moment(end, zone)}, is not after the start, {moment(start, zone)}")
        return Span(start, end, self.limit)


@dataclass(frozen=True)
class PreviewRun:
    """Times are in the schedule's zone."""

    at: datetime
    run_after: datetime
    window: DataWindow | None
    ds: date
    local_ds: date
    moved: tuple[str, ...]
    absent_before: tuple[Absence, ...]  # since the previous run
    uncovered_before: DataWindow | None  # between the earlier windows and this one
    finish_by: datetime | None = None


@dataclass(frozen=True)
class Preview:
    key: str  # tells this DAG or schedule from others, the same each time
    dag_id: str | None
    description: str
    zone: tzinfo
    runs: list[PreviewRun]
    notes: list[str]
    absent_after: tuple[Absence, ...] = ()  # from the last run to the end of the span


def preview_schedule(schedule: Schedule, span: Span) -> Preview:
    span = span.on_clock(schedule.zone)
    return preview_runs(None, schedule, schedule.after(span.start - _TICK), span)


def preview_runs(dag_id: str | None, schedule: Schedule, runs: Iterable[AnyRun], span: Span) -> Preview:
    shown = explain_runs(runs, span, schedule.zone, schedule)
    absent_after: list[Absence] = []
    if span.end and len(shown) != span.limit:
        absent_after += schedule.absent(shown[-1].at if shown else span.start, span.end - _TICK)
    last_day = max([datetime.now(schedule.zone).date(), *(run.at.date() for run in shown[-1:])])
    notice = schedule.ending_notice(last_day)
    return Preview(
        key=dag_id or json.dumps(schedule.serialize(), sort_keys=True),
        dag_id=dag_id,
        description=str(schedule),
        zone=schedule.zone,
        runs=shown,
        notes=[notice] if notice else [],
        absent_after=tuple(each for each in absent_after if not shown or each not in shown[-1].absent_before),
    )


def explain_runs(
    runs: Iterable[AnyRun], span: Span, zone: tzinfo, schedule: Schedule | None
) -> list[PreviewRun]:
    """`runs` begin at the start of `span`, which is in UTC. Only a `Schedule` knows why a run is absent."""
    within = takewhile(lambda run: not span.end or _utc(run.at) < span.end, runs)
    chosen = list(islice(within, span.limit or MOST_RUNS + 1))
    if len(chosen) > MOST_RUNS:
        raise SpanError(f"that is more than {MOST_RUNS:,} runs, the limit; give an earlier end or a count")
    waiting = deque(_lacks(schedule, span.start, chosen[-1].at) if schedule and chosen else [])

    explained = []
    covered_until: datetime | None = None
    for run in chosen:
        at = run.at.astimezone(zone)
        absent = []
        while waiting and waiting[0].since <= at.timestamp():
            absent.append(waiting.popleft().absence)
        uncovered = None
        if run.window:
            start, end = map(_utc, run.window)
            uncovered = (covered_until, start) if covered_until and covered_until < start else None
            covered_until = max(covered_until or end, end)
        day = (run.window[0] if run.window else run.at).astimezone(zone).date()
        explained.append(
            PreviewRun(
                at=at,
                run_after=run.run_after.astimezone(zone),
                window=_local(run.window, zone),
                ds=day,
                local_ds=day,
                moved=run.moved,
                absent_before=tuple(absent),
                uncovered_before=_local(uncovered, zone),
            )
        )
    return explained


def with_finish_by(preview: Preview, schedule: Schedule, finish_by: FinishBy | None) -> Preview:
    if finish_by is None:
        return preview
    slots = schedule.slots
    runs = [
        replace(run, finish_by=slots.clock.local(finish_by.of(slots, int(run.at.timestamp()))))
        for run in preview.runs
    ]
    return replace(preview, runs=runs)


def with_utc_dates(preview: Preview) -> Preview:
    """For a DAG whose `ds` is Airflow's own: one on a stock timetable, or with dates="utc"."""
    runs = [replace(run, ds=_utc(run.window[0] if run.window else run.at).date()) for run in preview.runs]
    return replace(preview, runs=runs)


def _lacks(schedule: Schedule, start: datetime, end: datetime) -> list[Lack]:
    return lacks(schedule.slots, int(start.timestamp()), int(end.timestamp()))


def _utc(value: datetime) -> datetime:
    return value.astimezone(timezone.utc)


def _local(window: DataWindow | None, zone: tzinfo) -> DataWindow | None:
    return window and (window[0].astimezone(zone), window[1].astimezone(zone))
