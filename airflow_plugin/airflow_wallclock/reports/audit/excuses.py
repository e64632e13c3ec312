"""The stretches of time in which a DAG was not meant to run, as far as Airflow's records tell."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from airflow_wallclock.dags.declared import Times
from airflow_wallclock.dags.stored import StoredDag
from airflow_wallclock.db.history import History
from airflow_wallclock.reports.audit.matching import Matching, OwnRun
from airflow_wallclock.schedule.late.facts import Reason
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
_ON_TIME = 300  # seconds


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
    found = list(_pauses(dag, history, matching, now))
    if edited := history.schedule_edited or _edit_shown_by_runs(dag, matching):
        found.append(Excuse(-inf, edited, BEFORE_EDIT))
    return [*found, Excuse(-inf, first_record(history) or now, BEFORE_DAG)]


def drops(dag: StoredDag, times: Times, history: History, matching: Matching, now: float) -> Iterator[Excuse]:
    """The stretches that the timetable has passed over, because its arguments tell it to.

    A drop that is only the default, as on a stock timetable, is no excuse. Nor is one that no scheduler
    has outlived: parsing goes on dropping times for as long as the scheduler is down.
    """
    assert dag.scheduling
    ours = wallclock_of(dag.scheduling.timetable)
    if not ours or dag.scheduling.restriction.catchup:
        return
    rules, slots = ours.late_rules, ours.schedule.slots
    chosen = {Reason.TOO_LATE: TOO_LATE} if rules.max_delay else {}
    if rules.arguments().get("missed") == "latest":
        chosen[Reason.SUPERSEDED] = SUPERSEDED
    if not chosen:
        return
    resumptions = sorted(matching.own, key=lambda run: run.due)
    if dag.next_run:
        resumptions.append(OwnRun(history.last_heartbeat or now, dag.next_run.run_after.timestamp()))
    number = 0  # of the first time after the previous run
    for run in resumptions:
        if number < bisect_left(times.starts, run.due) and (first := slots.at_or_after(times.at[number])):
            # What the timetable decided, as the scheduler came back to create this run.
            for left in rules.thin_out(first, run.created).left_out:
                if left.reason in chosen:
                    end = min(run.due, left.last + slots.delay + 1)
                    yield Excuse(left.first + slots.delay, end, chosen[left.reason])
        number = bisect_right(times.starts, run.due)


def first_record(history: History) -> float | None:
    return min(filter(None, (history.first_stored, history.landmarks.first_created)), default=None)


def _edit_shown_by_runs(dag: StoredDag, matching: Matching) -> float | None:
    """The schedule changed after the last run that it cannot have made, and by the next that it did."""
    if matching.last_foreign is None or dag.edited_at is None:
        return None
    own = (run.due for run in matching.own if run.created > matching.last_foreign)
    return min(dag.edited_at.timestamp(), next(own, inf))


def _pauses(dag: StoredDag, history: History, matching: Matching, now: float) -> Iterator[Excuse]:
    assert dag.scheduling
    since = -inf if dag.scheduling.starts_paused else None
    last_active = -inf
    for at, paused, due in _signs(history, matching):
        if paused:
            since = at if since is None else since
        elif since is None or due is None or at > since + _RACE:
            if since is not None and due is None:
                yield Excuse(since, at, PAUSED)
            elif since is not None and due is not None and _bears_out(dag, since, OwnRun(at, due)):
                yield Excuse(since, due, PAUSED)  # with no unpause logged, the run marks the end
            since, last_active = None, at
    if dag.is_paused:
        yield Excuse(last_active if since is None else since, inf, PAUSED)
    elif since is not None:
        due = min(dag.next_run.run_after.timestamp(), now) if dag.next_run else now
        if _bears_out(dag, since, OwnRun(now, due)):
            yield Excuse(since, due, PAUSED)


def _signs(history: History, matching: Matching) -> list[_Sign]:
    landmarks = history.landmarks
    dues = dict(reversed(matching.own))
    outside = landmarks.first_scheduled, landmarks.last_scheduled_before, landmarks.last_scheduled
    signs = [_Sign(at, False, dues.get(at, at)) for at in {*dues, *filter(None, outside)}]
    signs += [_Sign(*request) for request in history.pause_requests]
    return sorted(signs, key=lambda sign: (sign.at, sign.due or 0))


def _bears_out(dag: StoredDag, since: float, following: OwnRun) -> bool:
    """Whether the DAG went on as it would after a pause, although no request to unpause it is logged.

    Airflow also logs a `dags pause` that was answered "n". An outage that follows it must not be excused.
    """
    assert dag.scheduling
    if since == -inf:
        return True  # no request: the DAG began paused
    ours = wallclock_of(dag.scheduling.timetable)
    # A pause that leaves times out ends with a run on time. A short one leaves none out.
    is_short = ours and ours.late_rules.is_short_pause(since, following.due)
    return following.created - following.due <= _ON_TIME and not is_short
