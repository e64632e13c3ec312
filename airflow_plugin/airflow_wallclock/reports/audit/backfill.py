"""The `airflow` commands that run a DAG's missed times, and no others."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from airflow_wallclock.compat import SCHEDULER_RUNS_BACKFILLS
from airflow_wallclock.dags.declared import instant
from airflow_wallclock.dags.declared_stock import backfill_start
from airflow_wallclock.reports.audit.excuses import TO_BACKFILL
from airflow_wallclock.reports.audit.subject import Subject
from airflow_wallclock.reports.wording import moment
from airflow_wallclock.schedule.chosen import Chosen, ScheduleWindows, backfill_range


class Stretch(NamedTuple):
    """Consecutive declared times, by their numbers."""

    reason: str | None  # None if they have runs
    numbers: range


def ranges_to_fill(subject: Subject, stretches: Sequence[Stretch]) -> list[range]:
    # Airflow 2's command would run the failed runs in its range again, as must 3's with depends_on_past.
    spares_runs = SCHEDULER_RUNS_BACKFILLS and not subject.scheduling.depends_on_past
    ranges: list[range] = []
    can_extend = False
    for reason, numbers in stretches:
        if reason in TO_BACKFILL:
            ranges.append(range(ranges.pop().start, numbers.stop) if can_extend else numbers)
            can_extend = True
        elif reason or not spares_runs or not subject.matching.undated.isdisjoint(numbers):
            can_extend = False
    return ranges


def command_for(subject: Subject, numbers: range) -> str:
    """Both ends count. They carry an offset, since a plain date would mean a whole day."""
    dag_id = subject.dag.dag_id
    first, last = (instant(end).isoformat() for end in _ends(subject, numbers))
    if not SCHEDULER_RUNS_BACKFILLS:
        dates = ["--start-date", first, "--end-date", last]
        return shlex.join(["airflow", "dags", "backfill", *dates, *["--"] * dag_id.startswith("-"), dag_id])
    dag = [f"--dag-id={dag_id}"] if dag_id.startswith("-") else ["--dag-id", dag_id]
    dates = ["--from-date", first, "--to-date", last]
    reprocess = "failed" if subject.scheduling.depends_on_past else "none"  # Airflow refuses "none" then
    return shlex.join(["airflow", "backfill", "create", *dag, *dates, "--reprocess-behavior", reprocess])


def _ends(subject: Subject, numbers: range) -> tuple[float, float]:
    first = backfill_start(subject.timetable, subject.times, numbers[0])
    last = subject.times.positions[numbers[-1]]
    if subject.ours and subject.ours.dates != "utc":
        # From 06:00:00 to the next day's 05:59:59 would be read as a whole day, sent by a browser at -06:00.
        windows = ScheduleWindows(subject.ours.schedule.slots)
        if backfill_range(windows, Chosen(first), Chosen(last)) != (first, last):
            return first - 0.5, last
    return first, last


def cautions(subject: Subject, ranges: Sequence[range]) -> Iterator[str]:
    if not SCHEDULER_RUNS_BACKFILLS:
        return
    if (window_end := subject.times.window_ends[ranges[-1][-1]]) >= subject.now:
        ends = moment(instant(window_end), subject.zone)
        yield f"Airflow backfills only windows that have ended, and the last ends {ends}."
    if len(ranges) > 1:
        yield "Airflow runs one backfill of a DAG at a time: let each end before the next."
    if subject.dag.is_paused:
        yield "The DAG is paused, and a backfill waits until it is unpaused."
