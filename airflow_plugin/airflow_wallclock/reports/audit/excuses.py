"""The stretches of time in which a DAG was not meant to run, as far as Airflow's records tell."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from airflow_wallclock.reports.audit.matching import OwnRun
from airflow_wallclock.reports.audit.subject import Subject
from airflow_wallclock.schedule.late.facts import Reason

MISSED = "missed"
PAUSED = "paused"
LEFT_OUT = "left out by a pause"  # reported as PAUSED, but a fault
BEFORE_DAG = "before the DAG existed"
BEFORE_EDIT = "before this schedule"
COVERED = "covered by a later run"
TAKEN = "logical date taken"
TOO_LATE = "dropped by max_delay"
SUPERSEDED = 'dropped by missed="latest"'

TO_BACKFILL = (MISSED, LEFT_OUT)
FAULTS = (*TO_BACKFILL, TAKEN)
DROPS = (TOO_LATE, SUPERSEDED)

_RACE = 10  # a scheduler may still create a run this many seconds after a pause is logged
_ON_TIME = 30  # seconds


class Excuse(NamedTuple):
    """For the runs due from `start` up to `end`."""

    start: float
    end: float
    reason: str


class _Sign(NamedTuple):
    """Evidence of whether the DAG was paused: a logged request, or the creation of a scheduled run."""

    at: float
    paused: bool
    due: float | None = None  # a run's


def beginnings(subject: Subject) -> Iterator[Excuse]:
    if edited := subject.history.schedule_edited or _edit_shown_by_runs(subject):
        yield Excuse(-inf, edited, BEFORE_EDIT)
    yield Excuse(-inf, subject.first_record, BEFORE_DAG)


def _edit_shown_by_runs(subject: Subject) -> float | None:
    """The schedule changed after the last run that it cannot have made, and by the next that it did."""
    if (last_foreign := subject.matching.last_foreign) is None:
        return None
    own = (run.due for run in subject.own_runs if run.created > last_foreign)
    return min(subject.edited_at, next(own, inf))


def drops(subject: Subject) -> Iterator[Excuse]:
    """The stretches that the timetable has passed over, because its arguments tell it to.

    A drop that is only the default, as on a stock timetable, is no excuse. Nor is one that no scheduler
    has outlived: parsing goes on dropping times for as long as the scheduler is down.
    """
    if not subject.ours or not (chosen := _chosen_drops(subject)):
        return
    rules, slots, times = subject.ours.late_rules, subject.ours.schedule.slots, subject.times
    resumptions = list(subject.own_runs)
    if subject.next_due:
        resumptions.append(OwnRun(subject.history.last_heartbeat or subject.now, subject.next_due))
    number = 0  # of the first time after the previous run
    for run in resumptions:
        if number < bisect_left(times.starts, run.due) and (first := slots.at_or_after(times.at[number])):
            # What the timetable decided, as the scheduler came back to create this run.
            for left in rules.thin_out(first, run.created).left_out:
                if left.reason in chosen:
                    end = min(run.due, left.last + slots.delay + 1)
                    yield Excuse(left.first + slots.delay, end, chosen[left.reason])
        number = bisect_right(times.starts, run.due)


def _chosen_drops(subject: Subject) -> dict[Reason, str]:
    if not subject.ours or subject.bounds.catchup:
        return {}
    rules = subject.ours.late_rules
    chosen = {Reason.TOO_LATE: TOO_LATE} if rules.max_delay else {}
    return chosen | ({Reason.SUPERSEDED: SUPERSEDED} if rules.arguments().get("missed") == "latest" else {})


def left_out(subject: Subject, pause: Excuse) -> Iterator[Excuse]:
    """The windows of an ended pause that nothing will load. A new DAG that waits paused loses none."""
    if subject.dag.is_paused or not subject.had_run_by(pause.start) or not _has_own_data(subject):
        return
    ours = subject.ours
    if ours and _chosen_drops(subject) and ours.late_rules.is_short_pause(pause.start, pause.end):
        return  # they would have run, but for `missed` or `max_delay`
    # Just after the unpause, the scheduler still has these before it.
    still_owed = subject.next_due or max((run.due for run in subject.own_runs), default=-inf)
    yield Excuse(pause.start, min(pause.end, still_owed), LEFT_OUT)


def _has_own_data(subject: Subject) -> bool:
    if subject.ours:
        return subject.ours.schedule.slots.has_own_data
    times = subject.times
    return bool(times.at) and times.logical_dates[0] < times.window_ends[0]


def pauses(subject: Subject) -> Iterator[Excuse]:
    since = -inf if subject.scheduling.starts_paused else None
    last_active = -inf
    for at, paused, due in _signs(subject):
        if paused:
            since = at if since is None else since
        elif since is None or due is None or at > since + _RACE:
            if since is not None and due is None:
                yield Excuse(since, at, PAUSED)
            elif since is not None and due is not None and _bears_out(subject, since, OwnRun(at, due)):
                yield Excuse(since, due, PAUSED)  # with no unpause logged, the run marks the end
            since, last_active = None, at
    if subject.dag.is_paused:
        yield Excuse(last_active if since is None else since, inf, PAUSED)
    elif since is not None and _awaits_its_next_run(subject, since):
        yield Excuse(since, min(subject.next_due or inf, subject.now), PAUSED)


def _signs(subject: Subject) -> list[_Sign]:
    marks, requests = subject.history.landmarks, subject.history.pause_requests
    outside = set(filter(None, (marks.first_scheduled, marks.last_scheduled_before, marks.last_scheduled)))
    # With no request to test, only the first run and the last matter.
    dues = {
        run.created: subject.times.starts[number]
        for number, run in reversed(subject.matching.scheduled.items())
        if run.created and (requests or run.created in outside)
    }
    signs = [_Sign(at, False, dues.get(at, at)) for at in {*dues, *outside}]
    signs += [_Sign(request.at, request.paused) for request in requests]
    return sorted(signs, key=lambda sign: (sign.at, sign.due or 0))


def _awaits_its_next_run(subject: Subject, since: float) -> bool:
    """Of a DAG that is not paused, although the log says so, and that has had no run since."""
    if since > -inf and subject.scheduler_stopped:
        return False
    return _bears_out(subject, since, OwnRun(subject.now, min(subject.next_due or inf, subject.now)))


def _bears_out(subject: Subject, since: float, following: OwnRun) -> bool:
    """Whether the DAG went on as it would after a pause, although no request to unpause it is logged.

    Airflow also logs a `dags pause` that was answered "n". An outage that follows it must not be excused.
    """
    if since == -inf:
        return True  # no request: the DAG began paused
    # A pause that leaves times out ends with a run on time. A short one leaves none out.
    is_short = subject.ours and subject.ours.late_rules.is_short_pause(since, following.due)
    return following.created - following.due <= _ON_TIME and not is_short
