"""The stretches of time in which a DAG was not meant to run, as far as Airflow's records tell."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from airflow_wallclock.dags.stored import StoredDag
from airflow_wallclock.db.history import History
from airflow_wallclock.reports.audit.matching import Matching
from airflow_wallclock.timetable import wallclock_of

MISSED = "missed"
PAUSED = "paused"
BEFORE_DAG = "before the DAG existed"
BEFORE_EDIT = "before this schedule"
COVERED = "covered by a later run"
TAKEN = "logical date taken"
TOO_LATE = "dropped by max_delay"
SUPERSEDED = 'dropped by missed="latest"'

FAULTS = (MISSED, TAKEN)
DROPS = (TOO_LATE, SUPERSEDED)

_RACE = 10  # a scheduler may still create a run this many seconds after a pause is logged


class Excuse(NamedTuple):
    start: float
    end: float
    reason: str


class _Sign(NamedTuple):
    """Evidence of whether the DAG was paused: a logged event, or the creation of a scheduled run."""

    at: float
    paused: bool
    due: float | None = None  # a run's


def excuses(dag: StoredDag, history: History, matching: Matching, now: float) -> list[Excuse]:
    """Where two overlap, the later in the list is the better reason."""
    found = [Excuse(start, end, PAUSED) for start, end in _pauses(dag, history, matching, now)]
    if edited := history.schedule_edited or _edit_shown_by_runs(dag, matching):
        found.append(Excuse(-inf, edited, BEFORE_EDIT))
    return [*found, Excuse(-inf, first_record(history) or now, BEFORE_DAG)]


def drops(dag: StoredDag, history: History, matching: Matching, now: float) -> Iterator[Excuse]:
    """The stretches that the timetable has passed over, because its arguments tell it to.

    A drop that is only the default, as on a stock timetable, is no excuse. Nor is one that no scheduler
    has outlived: parsing goes on dropping times for as long as the scheduler is down.
    """
    assert dag.scheduling
    ours = wallclock_of(dag.scheduling.timetable)
    if not ours or dag.scheduling.restriction.catchup:
        return
    skips_by_choice = ours.serialize().get("missed") == "latest"
    if not skips_by_choice and not ours.max_delay:
        return
    resumptions = sorted((due, created) for created, due in matching.own)
    if dag.next_run:
        resumptions.append((dag.next_run.run_after.timestamp(), history.last_heartbeat or now))
    since = -inf
    for due, resumed in resumptions:
        if skips_by_choice:
            yield Excuse(since, min(due, resumed), SUPERSEDED)
        if ours.max_delay:
            yield Excuse(since, min(due, resumed - ours.max_delay.total_seconds()), TOO_LATE)
        since = due


def first_record(history: History) -> float | None:
    return min(filter(None, (history.first_stored, history.landmarks.first_created)), default=None)


def _edit_shown_by_runs(dag: StoredDag, matching: Matching) -> float | None:
    """The schedule changed after the last run that it cannot have made, and by the next that it did."""
    if matching.last_foreign is None or dag.edited_at is None:
        return None
    own = (due for created, due in matching.own if created > matching.last_foreign)
    return min(dag.edited_at.timestamp(), next(own, inf))


def _pauses(
    dag: StoredDag, history: History, matching: Matching, now: float
) -> Iterator[tuple[float, float]]:
    assert dag.scheduling
    landmarks = history.landmarks
    dues = dict(reversed(matching.own))
    outside = landmarks.first_scheduled, landmarks.last_scheduled_before, landmarks.last_scheduled
    signs = [_Sign(at, False, dues.get(at, at)) for at in {*dues, *filter(None, outside)}]
    signs += [_Sign(at, paused) for at, paused in history.pause_events]

    since = -inf if dag.scheduling.starts_paused else None
    last_active = -inf
    for at, paused, due in sorted(signs, key=lambda sign: (sign.at, sign.due or 0)):
        if paused:
            since = at if since is None else since
        elif since is None or due is None or at > since + _RACE:
            if since is not None:
                yield since, at if due is None else due  # with no unpause logged, the run marks the end
            since, last_active = None, at
    if dag.is_paused:
        yield last_active if since is None else since, inf
    elif since is not None:
        yield since, min(dag.next_run.run_after.timestamp(), now) if dag.next_run else now
