"""The declared times that are past their `finish_by` with no successful run."""

from collections.abc import Iterator, Sequence

from airflow_wallclock.reports.audit.excuses import (
    BEFORE_DAG,
    BEFORE_EDIT,
    LEFT_OUT,
    MISSED,
    PAUSED,
    Excuse,
)
from airflow_wallclock.reports.audit.results import Overdue
from airflow_wallclock.reports.audit.subject import Subject
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.engine.slots import Slots

WATCHED_IN_A_PAUSE = 7 * DAY  # after that, the DAG is taken to be retired

_BY_STATE = {"failed": "its run failed", "queued": "its run is queued", "running": "its run is still running"}


def overdue(
    subject: Subject, numbers: range, reasons: Sequence[str], pauses: Sequence[Excuse]
) -> Iterator[Overdue]:
    """`reasons` says for each declared time why it would have no run."""
    if not subject.ours or not (finish_by := subject.ours.finish_by):
        return
    slots, times, matching = subject.ours.schedule.slots, subject.times, subject.matching
    states = {number: cover.state for cover in matching.covered for number in cover.numbers} | matching.filled
    watched = [_first_week(slots, pause) for pause in pauses if subject.had_run_by(pause.start)]
    for number in numbers:
        state, reason = states.get(number), reasons[number]
        if state == "success":
            continue
        # A backfill of the year before the DAG existed is not late, however long it takes.
        is_expected = number in matching.scheduled or _was_expected(times.starts[number], reason, watched)
        if is_expected and finish_by.of(slots, int(times.at[number])) <= subject.now:
            yield Overdue(times.at[number], _BY_STATE[state] if state else _why_no_run(subject, reason))


def _first_week(slots: Slots, pause: Excuse) -> Excuse:
    """From the first time that it held up, so that a monthly DAG, paused on the 2nd, is heard of too."""
    first = slots.after(pause.start - slots.delay)
    return pause._replace(end=min(pause.end, first.at + slots.delay + WATCHED_IN_A_PAUSE)) if first else pause


def _was_expected(due: float, reason: str, watched: Sequence[Excuse]) -> bool:
    if reason in (PAUSED, LEFT_OUT):
        return any(pause.start <= due < pause.end for pause in watched)
    return reason not in (BEFORE_DAG, BEFORE_EDIT)


def _why_no_run(subject: Subject, reason: str) -> str:
    if reason in (PAUSED, LEFT_OUT):
        return "the DAG is paused" if subject.dag.is_paused else "the DAG was paused"
    if reason != MISSED:
        return reason
    return "its file fails to import" if subject.dag.has_import_errors else "no run was created"
