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
    ACROSS_AN_EDIT = "Before an edit, window partly served, did not run"
    TAKEN_BY_HAND = "Logical date taken by a manual run"


FAULTS = (Verdict.LOST, Verdict.DOUBLED, Verdict.FROM_A_PAUSE, Verdict.UNDECLARED)


class Run(NamedTuple):
    start: float
    end: float  # the declared time
    created: float


class Pause(NamedTuple):
    began: float
    ended: float


class Edit(NamedTuple):
    stored: float
    step: int


@dataclass
class History:
    """What happened to one DAG. The first edit is its deployment, and the first pause its time before use."""

    edits: list[Edit]
    pauses: list[Pause]
    parses: list[float]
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
            verdicts[run.end] = Verdict.UNDECLARED
        elif counts[run.end] > 1:
            verdicts[run.end] = Verdict.DOUBLED
    return verdicts


def _declared(history, since, until):
    """Each time, its step, and whether an edit cut its window. An edit takes over what has no run yet."""
    first = since
    for edit, following in pairwise([*history.edits, None]):
        last = min(_served_until(history, following.stored, first, edit.step) if following else inf, until)
        for at in range(floor(first / edit.step + 1) * edit.step, floor(last) + 1, edit.step):
            yield at, edit.step, at <= edit.stored and at - edit.step < first
        first = last


def _served_until(history, instant, first, step):
    """How far runs and pauses had dealt with the declared times after `first`, just before that instant."""
    runs = [run for run in history.runs if run.created < instant]
    served = max([first, *(run.end for run in runs)])
    asked = max([first, *(run.created for run in runs), *(at for at in history.parses if at < instant)])
    while (at := (served // step + 1) * step) <= asked and _pause_at(history, at):
        served = at
    return served


def _pause_at(history, at):
    return next((pause for pause in history.pauses if pause.began < at <= pause.ended), None)


def _verdict(history, at, step, is_cut, runs):
    if pause := _pause_at(history, at):
        if not runs:
            return Verdict.LEFT_OUT
        # Airflow creates the one run that it has stored without asking the timetable.
        is_seen = any(at <= parse <= pause.ended for parse in history.parses)
        is_first = not any(pause.began < run.end < at for run in history.runs)
        return Verdict.UNSEEN_PAUSE if is_first and not is_seen else Verdict.FROM_A_PAUSE
    if runs:
        return Verdict.RAN
    if at - step in history.manual_dates:
        return Verdict.TAKEN_BY_HAND
    return Verdict.ACROSS_AN_EDIT if is_cut else Verdict.LOST
