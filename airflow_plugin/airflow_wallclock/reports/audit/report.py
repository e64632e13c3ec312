"""Did everything run when it should have? Declared times against the runs in the metadata database."""

import time
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime, timezone, tzinfo
from itertools import groupby
from math import ceil
from statistics import median
from typing import NamedTuple

from airflow_wallclock.compat import KEEPS_EARLIER_VERSIONS
from airflow_wallclock.dags.declared import Times, instant
from airflow_wallclock.dags.declared_stock import Anchor, DeclaredTimes, backfill_start, within
from airflow_wallclock.dags.stored import StoredDag, stored_dags
from airflow_wallclock.dags.timetables import Bounds, follows_the_clock, time_part, zone_of
from airflow_wallclock.db import tables
from airflow_wallclock.db.history import History, read_histories
from airflow_wallclock.db.tables import ACTIVE_STATES
from airflow_wallclock.reports.audit import backfill
from airflow_wallclock.reports.audit.excuses import (
    COVERED,
    DROPS,
    FAULTS,
    MISSED,
    TAKEN,
    Excuse,
    drops,
    excuses,
    first_record,
)
from airflow_wallclock.reports.audit.matching import Matching, match
from airflow_wallclock.reports.wording import moment, refuse_unknown_dags
from airflow_wallclock.schedule.parse.zones import read_zone
from airflow_wallclock.timetable import wallclock_of

MOST_TIMES = 1_000_000  # of one DAG
_MOST_NAMED = 3
_SILENCE = 300  # seconds without a heartbeat, after which the scheduler is taken to be down

Progress = Callable[[Sequence[StoredDag]], Iterable[StoredDag]]


class Hole(NamedTuple):
    """Consecutive declared times, as epoch seconds, that have no run for one reason."""

    reason: str
    times: Sequence[float]


class Lateness(NamedTuple):
    """Seconds from when a scheduled run was due until it started."""

    median: float
    worst: float
    worst_run_id: str


@dataclass
class DagAudit:
    dag_id: str
    zone: tzinfo = timezone.utc
    declared: int = 0
    ran: int = 0  # of the declared times, those that have a run of any kind, in any state
    lateness: Lateness | None = None
    holes: list[Hole] = field(default_factory=list)
    backfill: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: str | None = None  # why it could not be audited

    @property
    def missed(self) -> int:
        return sum(len(hole.times) for hole in self.holes if hole.reason in FAULTS)


class Stranded(NamedTuple):
    """An unfinished run of a DAG that no file declares any more."""

    dag_id: str
    run_id: str
    state: str
    since: datetime | None
    file: str
    now_in_file: list[str]  # the DAGs that its file declares now: after a rename, its new id


class Audit(NamedTuple):
    start: datetime
    end: datetime
    dags: list[DagAudit]
    stranded: list[Stranded]


def audit(
    start: datetime,
    end: datetime,
    dag_ids: Collection[str] | None = None,
    grace: int = 60,
    reading: AbstractContextManager[None] | None = None,
    progress: Progress = iter,
) -> Audit:
    """Of the runs due from `start` up to `end`. The newest has `grace` seconds to appear."""
    now = time.time()
    with reading or nullcontext(), tables.reading() as connection:
        stored = stored_dags(connection)
        chosen = _chosen(stored, dag_ids)
        histories = read_histories(connection, [dag.dag_id for dag in chosen], dag_ids is None, start, end)
    declared = DeclaredTimes(ceil(start.timestamp()), ceil(end.timestamp()), MOST_TIMES)
    reports = []
    for dag in progress(chosen):
        try:
            report = _audit_dag(dag, histories[dag.dag_id], declared, now, grace)
        except Exception as error:  # one DAG's timetable must not end the audit of the others
            report = DagAudit(dag.dag_id, problem=str(error) or type(error).__name__)
        reports += [report] if report else []
    return Audit(start, end, reports, list(_stranded(chosen, stored, histories)))


def _chosen(stored: list[StoredDag], dag_ids: Collection[str] | None) -> list[StoredDag]:
    if dag_ids is None:
        return stored
    by_id = {dag.dag_id: dag for dag in stored}
    refuse_unknown_dags(dag_ids, by_id)
    return [by_id[dag_id] for dag_id in sorted(set(dag_ids))]


def _audit_dag(
    dag: StoredDag, history: History, declared: DeclaredTimes, now: float, grace: int
) -> DagAudit | None:
    """None for a DAG that declares no times."""
    if dag.scheduling is None:
        return DagAudit(dag.dag_id, problem=dag.problem) if dag.problem else None
    timetable, bounds = time_part(dag.scheduling.timetable), Bounds(*dag.scheduling.restriction)
    if not follows_the_clock(timetable):
        return None
    times = declared.of(timetable, bounds, _anchors(history) or dag.next_window())
    matching = match(timetable, times, history, dag.edited_at.timestamp() if dag.edited_at else now)
    found = excuses(dag, history, matching, now)
    reasons = _reasons(times, [*drops(dag, times, history, matching, now), *found])

    first, end = within(times, bounds)
    end = min(end, max(bisect_left(times.starts, now - grace), max(matching.filled, default=-1) + 1))
    stretches = list(_stretches(reasons, matching, first, end))
    report = DagAudit(
        dag.dag_id,
        zone=zone_of(timetable, read_zone(dag.scheduling.timezone)),
        declared=max(0, end - first),
        ran=sum(len(numbers) for reason, numbers in stretches if reason is None),
        lateness=_lateness(times, matching, _reasons(times, found), now),
        holes=[
            Hole(reason, times.at[numbers.start : numbers.stop]) for reason, numbers in stretches if reason
        ],
    )
    taken = [number for reason, numbers in stretches if reason == TAKEN for number in numbers]
    report.notes += (
        f"{matching.taken[number]} has the logical date of {moment(instant(times.at[number]), report.zone)} "
        "and another window, so no backfill can run that time. Delete that run, and audit again."
        for number in taken[:_MOST_NAMED]
    )
    if report.missed > len(taken):
        if getattr(timetable, "partitioned", False):
            report.notes.append("Its timetable is partitioned: backfill the partitions of these times.")
        else:
            _add_backfill(report, dag, times, stretches, now)
        report.notes += _causes(dag, history, report, now, ends_missed=stretches[-1][0] == MISSED)
    return report


def _anchors(history: History) -> list[Anchor]:
    marks = history.landmarks
    windows = [
        (run.logical_date, run.window_end) for run in history.runs if run.kind in ("scheduled", "backfill")
    ]
    windows.append((marks.last_logical_date_before, marks.last_window_end_before))
    return [(start, end) for start, end in windows if start and end]


def _reasons(times: Times, found: Iterable[Excuse]) -> list[str]:
    """For each time, why it would have no run."""
    reasons = [MISSED] * len(times.at)
    for start, end, reason in found:
        low, high = bisect_left(times.starts, start), bisect_left(times.starts, end)
        if low < high:
            reasons[low:high] = [reason] * (high - low)
    return reasons


def _stretches(
    excused: list[str], matching: Matching, first: int, end: int
) -> Iterator[tuple[str | None, range]]:
    """The times from `first` up to `end`, cut wherever the reason changes. None stands for having a run."""
    reasons: list[str | None] = list(excused)
    for number in matching.taken:
        reasons[number] = TAKEN if excused[number] == MISSED else excused[number]
    for numbers in matching.covered:
        for number in numbers:
            reasons[number] = COVERED if excused[number] in (MISSED, *DROPS) else excused[number]
    for number in matching.filled:
        reasons[number] = None
    for reason, alike in groupby(reasons[first:end]):
        numbers = range(first, first := first + len(list(alike)))
        yield reason, numbers


def _lateness(times: Times, matching: Matching, excused: list[str], now: float) -> Lateness | None:
    """A run that catches up on a pause, or on the time before the DAG, is late by design and left out."""
    delays = [
        (max(0.0, (run.started or now) - times.starts[number]), run.run_id)
        for number, run in matching.scheduled.items()
        if excused[number] == MISSED and (run.started or run.state == "queued")
    ]
    if not delays:
        return None
    worst, run_id = max(delays)
    return Lateness(round(median(delay for delay, _ in delays), 3), round(worst, 3), run_id)


def _add_backfill(
    report: DagAudit, dag: StoredDag, times: Times, stretches: list[tuple[str | None, range]], now: float
) -> None:
    assert dag.scheduling
    depends_on_past = dag.scheduling.depends_on_past
    ranges: list[list[int]] = []
    can_extend = False
    for reason, numbers in stretches:
        if reason == MISSED and can_extend:
            ranges[-1][1] = numbers[-1]
        elif reason == MISSED:
            ranges.append([numbers[0], numbers[-1]])
        if reason is not None:
            can_extend = reason == MISSED and backfill.leaves_runs_alone(depends_on_past)
    timetable = time_part(dag.scheduling.timetable)
    for first, last in ranges:
        ends = instant(backfill_start(timetable, times, first)), instant(times.positions[last])
        report.backfill.append(backfill.backfill_command(dag.dag_id, *ends, depends_on_past))

    if backfill.NEEDS_ENDED_WINDOWS and (window_end := times.window_ends[ranges[-1][1]]) >= now:
        report.notes.append(
            f"Airflow backfills only windows that have ended, and the last ends "
            f"{moment(instant(window_end), report.zone)}."
        )
    if backfill.IS_RUN_BY_SCHEDULER and len(ranges) > 1:
        report.notes.append("Airflow runs one backfill of a DAG at a time: let each end before the next.")
    if backfill.IS_RUN_BY_SCHEDULER and dag.is_paused:
        report.notes.append("The DAG is paused, and a backfill waits until it is unpaused.")


def _causes(
    dag: StoredDag, history: History, report: DagAudit, now: float, ends_missed: bool
) -> Iterator[str]:
    assert dag.scheduling
    missed = [hole.times for hole in report.holes if hole.reason == MISSED]
    ours = wallclock_of(dag.scheduling.timetable)
    has_moved_on = len(missed) > 1 or not ends_missed
    if has_moved_on and ours and ours.missed == "latest" and not dag.scheduling.restriction.catchup:
        yield 'Of several late times, its timetable runs only the newest. With missed="all" each would run.'
    if getattr(dag.scheduling.timetable, "asset_gated", False):
        yield "Its runs also wait for assets, which may not have come."
    if dag.has_import_errors:
        yield f"Its file, {dag.file}, fails to import, so nothing is scheduled. Mend that first."
    elif ends_missed and history.last_heartbeat and history.last_heartbeat < now - _SILENCE:
        yield (
            f"No scheduler has run since {moment(instant(history.last_heartbeat), report.zone)}. "
            "Start one, and audit again before a backfill."
        )
    elif not dag.is_paused and ends_missed and _is_behind(dag, now):
        yield (
            "The scheduler has not got this far: it is down, or the DAG is at max_active_runs. "
            "It may yet run some of these, so audit again before a backfill."
        )
    edited_at = dag.edited_at.timestamp() if dag.edited_at else 0
    if not KEEPS_EARLIER_VERSIONS and edited_at > max(missed[0][0], first_record(history) or 0):
        yield (
            f"The DAG was edited {moment(instant(edited_at), report.zone)}, and Airflow 2 keeps no earlier "
            "version. If that changed the schedule, the times before it were not missed."
        )


def _is_behind(dag: StoredDag, now: float) -> bool:
    if dag.next_run:
        return dag.next_run.run_after.timestamp() <= now
    end_date = dag.scheduling and dag.scheduling.restriction.latest
    return not end_date or end_date.timestamp() > now  # held back, rather than ended


def _stranded(
    chosen: list[StoredDag], stored: list[StoredDag], histories: dict[str, History]
) -> Iterator[Stranded]:
    in_file: dict[str, list[str]] = {}
    for dag in stored:
        if dag.is_active:
            in_file.setdefault(dag.file, []).append(dag.dag_id)
    for dag in chosen:
        if dag.is_active or dag.has_import_errors:
            continue
        for run in histories[dag.dag_id].runs:
            if run.state in ACTIVE_STATES:
                since = instant(run.created) if run.created else None
                yield Stranded(dag.dag_id, run.run_id, run.state, since, dag.file, in_file.get(dag.file, []))
