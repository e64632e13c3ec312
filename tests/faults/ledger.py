"""What became of each declared time, by arithmetic on what happened. Nothing here uses the package.

Times are epoch seconds. A DAG with a step of n declares every multiple of n. If it has windows, each of those
times stands for the n seconds before it.
"""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise
from math import floor
from typing import NamedTuple


class Verdict(Enum):
    RAN = "Ran once, or its window did"
    LOST = "Lost"
    DOUBLED = "Doubled"
    OVERLAPPED = "Overlapped"
    UNDECLARED = "Ran with a time or window never declared"
    FROM_A_PAUSE = "No window: ran from a pause"
    LEFT_OUT = "No window: left out by a pause"
    EDITED_AWAY = "No window: late, and removed by an edit"
    UNSEEN_PAUSE = "No window: ran from a pause's end, which no parse saw"
    TAKEN_BY_HAND = "No window: a manual run took its place"


FAULTS = (Verdict.LOST, Verdict.DOUBLED, Verdict.OVERLAPPED, Verdict.UNDECLARED, Verdict.FROM_A_PAUSE)


class Run(NamedTuple):
    start: int  # to the second: a window may start a microsecond late, where its logical date was in use
    end: int  # the declared time
    created: float


class Pause(NamedTuple):
    began: float
    ended: float


class Parse(NamedTuple):
    """The timetable read the clock between these two."""

    began: float
    stored: float


class Edit(NamedTuple):
    stored: float
    step: int


@dataclass
class History:
    """What happened to one DAG. The first edit is its deployment."""

    has_windows: bool
    edits: list[Edit]
    pauses: list[Pause]
    paused_parses: list[Parse]
    runs: list[Run]  # the scheduled ones, in order of creation
    manual_runs: dict[float, Run]  # by logical date


def judge(history, since, until):
    """A verdict for each time declared after `since` and up to `until`, and for each stray run."""
    verdict_of = _of_window if history.has_windows else _of_instant
    verdicts = {at: verdict_of(history, at, step) for at, step in _declared(history, since, until)}
    for last, run in pairwise(history.runs):
        if since < run.end <= until and not _is_declared(history, last, run):
            verdicts[run.end] = Verdict.UNDECLARED
    return verdicts


def _declared(history, since, until):
    """Each time with its step, by the schedule that was stored as the time passed."""
    for edit, following in pairwise([*history.edits, Edit(until, 0)]):
        first, last = max(since, edit.stored), min(until, following.stored)
        for at in range(floor(first / edit.step + 1) * edit.step, floor(last) + 1, edit.step):
            yield at, edit.step


def _is_declared(history, last, run):
    edit = max(edit for edit in history.edits if edit.stored < run.created)
    # Only the first run after an edit may have a window of another length, to meet the one before.
    is_right_length = run.end - run.start == (edit.step if history.has_windows else 0)
    return run.end % edit.step == 0 and (
        is_right_length or (history.has_windows and last.created < edit.stored)
    )


def _of_window(history, at, step):
    runs = [run for run in history.runs if run.start < at and run.end > at - step]
    if max(Counter((run.start, run.end) for run in runs).values(), default=0) > 1:
        return Verdict.DOUBLED
    loads = [sum(run.start <= second < run.end for run in runs) for second in range(at - step, at)]
    if max(loads) > 1:
        return Verdict.OVERLAPPED
    # A manual run for the very window, made once that has ended, takes the scheduled one's place.
    by_hand = history.manual_runs.get(at - step)
    is_taken = by_hand and by_hand[:2] == (at - step, at) and by_hand.created >= at
    return Verdict.RAN if min(loads) or is_taken else Verdict.LOST


def _of_instant(history, at, _step):
    """With missed="all", so that a time with no run always needs a reason."""
    count = sum(run.end == at for run in history.runs)
    if count > 1:
        return Verdict.DOUBLED
    if count:
        return _of_instant_that_ran(history, at)
    # The time stopped being owed when a later one got its run.
    passed_over = min((run.created for run in history.runs if run.end > at), default=float("inf"))
    if any(at <= parse.stored < passed_over for parse in history.paused_parses):
        return Verdict.LEFT_OUT
    if any(at <= edit.stored < passed_over and at % edit.step for edit in history.edits):
        return Verdict.EDITED_AWAY
    return Verdict.TAKEN_BY_HAND if at in history.manual_runs else Verdict.LOST


def _of_instant_that_ran(history, at):
    created = next(run.created for run in history.runs if run.end == at)
    if any(at < parse.began < created for parse in history.paused_parses):
        return Verdict.FROM_A_PAUSE
    return (
        Verdict.UNSEEN_PAUSE if any(began < at <= ended for began, ended in history.pauses) else Verdict.RAN
    )
