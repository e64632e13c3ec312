"""The audit of one DAG: a reason for each declared time that has no run, and what follows from those."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from statistics import median

from airflow_wallclock.dags.declared import Times
from airflow_wallclock.dags.declared_stock import within
from airflow_wallclock.reports.audit import backfill, excuses
from airflow_wallclock.reports.audit.backfill import Stretch
from airflow_wallclock.reports.audit.excuses import (
    COVERED,
    DROPS,
    FAULTS,
    LEFT_OUT,
    MISSED,
    PAUSED,
    TAKEN,
    Excuse,
)
from airflow_wallclock.reports.audit.matching import Matching
from airflow_wallclock.reports.audit.notes import causes
from airflow_wallclock.reports.audit.overdue import overdue
from airflow_wallclock.reports.audit.results import DagAudit, Hole, Lateness
from airflow_wallclock.reports.audit.subject import Subject


def audit_dag(subject: Subject, grace: int) -> DagAudit:
    dag, times, matching = subject.dag, subject.times, subject.matching
    pauses = list(excuses.pauses(subject))
    unloaded = [each for pause in pauses for each in excuses.left_out(subject, pause)]
    reasons = _reasons(times, [*excuses.drops(subject), *pauses, *unloaded, *excuses.beginnings(subject)])
    lateness = _lateness(subject, reasons)
    _add_other_runs(reasons, matching)

    allowed = range(*within(times, subject.bounds))
    # A time within the grace counts once it has a run.
    ripe = max(bisect_left(times.starts, subject.now - grace), max(matching.filled, default=-1) + 1)
    counted = range(allowed.start, min(allowed.stop, ripe))
    stretches = list(_stretches(reasons, matching, counted))
    failed = sorted(number for number, state in matching.filled.items() if state == "failed")
    report = DagAudit(
        dag.dag_id,
        zone=subject.zone,
        delay=subject.ours.schedule.slots.delay if subject.ours else 0,
        declared=len(counted),
        ran=sum(len(numbers) for reason, numbers in stretches if reason is None),
        lateness=lateness,
        holes=[_hole(times, reason, numbers) for reason, numbers in stretches if reason],
        failed=[times.at[number] for number in failed if number in counted],
        overdue=list(overdue(subject, allowed, reasons, pauses)),
        next_run=None if dag.is_paused or dag.has_import_errors else subject.next_due,
        last_success=subject.history.last_success,
        is_broken=dag.has_import_errors,
    )
    if report.missed:
        _add_remedies(report, subject, stretches)
    return report


def _reasons(times: Times, found: Iterable[Excuse]) -> list[str]:
    """For each time, why it would have no run. Where two excuses overlap, the later is the better."""
    reasons = [MISSED] * len(times.at)
    for start, end, reason in found:
        low, high = bisect_left(times.starts, start), bisect_left(times.starts, end)
        if low < high:
            reasons[low:high] = [reason] * (high - low)
    return reasons


def _add_other_runs(reasons: list[str], matching: Matching) -> None:
    """Where a run for another time has the logical date, or the data."""
    for number in matching.taken:
        if reasons[number] in FAULTS:
            reasons[number] = TAKEN
    for cover in matching.covered:
        for number in cover.numbers:
            if reasons[number] in (*FAULTS, *DROPS):
                reasons[number] = COVERED


def _stretches(reasons: Sequence[str], matching: Matching, counted: range) -> Iterator[Stretch]:
    """The counted times, cut wherever the reason changes."""
    marks: list[str | None] = list(reasons)
    for number in matching.filled:
        marks[number] = None
    first = counted.start
    for reason, alike in groupby(marks[counted.start : counted.stop]):
        yield Stretch(reason, range(first, first := first + len(list(alike))))


def _hole(times: Times, reason: str, numbers: range) -> Hole:
    shown = PAUSED if reason == LEFT_OUT else reason
    return Hole(shown, times.at[numbers.start : numbers.stop], is_fault=reason in FAULTS)


def _lateness(subject: Subject, reasons: Sequence[str]) -> Lateness | None:
    """A run that catches up on a pause, or on the time before the DAG, is late by design and left out."""
    starts, runs = subject.times.starts, subject.matching.scheduled
    delays = {
        number: (run.started or subject.now) - starts[number]
        for number, run in runs.items()
        if (reasons[number] == MISSED or reasons[number] in DROPS) and (run.started or run.state == "queued")
    }
    if not delays:
        return None
    worst = max(reversed(delays), key=delays.__getitem__)
    middle, most, newest = (
        round(max(0.0, each), 3) for each in (median(delays.values()), delays[worst], delays[max(delays)])
    )
    return Lateness(middle, most, runs[worst].run_id, newest)


def _add_remedies(report: DagAudit, subject: Subject, stretches: Sequence[Stretch]) -> None:
    ranges = backfill.ranges_to_fill(subject, stretches)
    if ranges and getattr(subject.timetable, "partitioned", False):
        report.notes.append("Its timetable is partitioned: backfill the partitions of these times.")
    elif ranges:
        report.backfill = [backfill.command_for(subject, numbers) for numbers in ranges]
        report.notes += backfill.cautions(subject, ranges)
    report.notes += causes(subject, stretches)
