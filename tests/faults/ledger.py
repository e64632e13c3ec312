"""Which declared times were owed a run, by arithmetic on what happened. Nothing here uses the package.

Times are epoch seconds. A DAG with a step of n declares every multiple of n, and covers the n seconds before.
"""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise
from math import floor, inf
from typing import NamedTuple


class Verdict(Enum):
    RAN = "Owed, and ran once"
    LEFT_OUT = "In a pause, and did not run"
    LOST = "Lost"
    DOUBLED = "Doubled"
    FROM_A_PAUSE = "Ran from a pause"
    UNDECLARED = "Ran with a time or window never declared"
    UNSEEN_PAUSE = "Ran from a pause's end, which no parse saw"
    WAITING_AT_PAUSE = "Still waiting when a pause began, and dropped"
    ACROSS_AN_EDIT = "Before an edit, window partly served, did not run"
    PIECE_OF_WAITING = "Ran after an edit, as a piece of the window that was waiting"
    TAKEN_BY_HAND = "Logical date taken by a manual run"


FAULTS = (Verdict.LOST, Verdict.DOUBLED, Verdict.FROM_A_PAUSE, Verdict.UNDECLARED)


class Run(NamedTuple):
    start: float
    end: float  # the declared time
    created: float


class Pause(NamedTuple):
    began: float
    last_parse: float | None  # the last one that saw the DAG paused
    ended: float


class Edit(NamedTuple):
    stored: float
    step: int


@dataclass
class History:
    """What happened to one DAG. The first edit is its deployment, and the first pause its time before use."""

    edits: list[Edit]
    pauses: list[Pause]
    runs: list[Run]
    manual_dates: set[float]


def judge(history, until):
    """A verdict for each time declared from the DAG's first unpausing to `until`, and for each stray run."""
    since = history.pauses[0].ended
    runs = [run for run in history.runs if since < run.end <= until]
    counts = Counter(run.end for run in runs)
    declared = {at: terms for at, *terms in _declared(history, since, until)}
    verdicts = {at: _verdict(history, at, *terms, counts[at]) for at, terms in declared.items()}
    for run in runs:
        # A window may start a microsecond late, where its logical date was in use.
        if counts[run.end] == 1 and (
            run.end not in declared or run.end - floor(run.start) != declared[run.end][0]
        ):
            is_piece = run.end not in declared and _is_piece_of_waiting_window(history, run)
            verdicts[run.end] = Verdict.PIECE_OF_WAITING if is_piece else Verdict.UNDECLARED
        elif counts[run.end] > 1:
            verdicts[run.end] = Verdict.DOUBLED
    return verdicts


def _is_piece_of_waiting_window(history, run):
    """After a pause, the waiting window starts inside it. A shorter step runs all of that window."""
    for old, edit in pairwise(history.edits):
        on_the_new_grid = run.end % edit.step == 0 and run.end - floor(run.start) == edit.step
        if on_the_new_grid and run.end <= edit.stored <= run.created + 1:
            waiting_from = _served_until(history, edit.stored) // old.step * old.step
            return run.end > waiting_from
    return False


def _declared(history, since, until):
    """Each time, its step, and whether an edit cut its window. An edit takes over what has no run yet."""
    for edit, following in pairwise([*history.edits, None]):
        first = max(_served_until(history, edit.stored), since)
        last = min(_served_until(history, following.stored) if following else inf, until)
        for at in range(floor(first / edit.step + 1) * edit.step, floor(last) + 1, edit.step):
            yield at, edit.step, at <= edit.stored and at - edit.step < first


def _served_until(history, instant):
    """How far runs and pauses had dealt with the declared times at that instant."""
    by_runs = [run.end for run in history.runs if run.created < instant]
    by_pauses = [
        min(pause.last_parse, instant)
        for pause in history.pauses
        if pause.last_parse and pause.began < instant
    ]
    return max(by_runs + by_pauses, default=-inf)


def _verdict(history, at, step, is_cut, runs):
    for pause in history.pauses:
        if pause.began < at <= pause.ended:
            if not runs:
                return Verdict.LEFT_OUT
            return (
                Verdict.FROM_A_PAUSE if pause.last_parse and at <= pause.last_parse else Verdict.UNSEEN_PAUSE
            )
    if runs:
        return Verdict.RAN
    if at - step in history.manual_dates:
        return Verdict.TAKEN_BY_HAND
    if any(
        pause.last_parse and _served_until(history, pause.began) < at <= pause.began
        for pause in history.pauses
    ):
        return Verdict.WAITING_AT_PAUSE
    return Verdict.ACROSS_AN_EDIT if is_cut else Verdict.LOST
