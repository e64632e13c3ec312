"""Which stored run is for which declared time."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from math import inf
from typing import Any, NamedTuple

from airflow.timetables.base import Timetable

from airflow_wallclock.dags.declared import Times, instant
from airflow_wallclock.dags.timetables import Bounds, PlannedRun, runs_from
from airflow_wallclock.db.history import History, Landmarks
from airflow_wallclock.db.tables import StoredRun
from airflow_wallclock.schedule.late.position import declared_for, joins_windows
from airflow_wallclock.scheduler.run_ids import declared_time_of
from airflow_wallclock.timetable import wallclock_of

PLANNED = ("scheduled", "backfill")  # the kinds of run whose dates a timetable chooses
_BEST_FIRST = ("success", "running", "queued", "failed")
_SAME_DATE = 0.00075  # a manual run that leaves a date to the scheduled one stands a millisecond aside
_CLOCKS_DIFFER = 60  # seconds, between schedulers


class OwnRun(NamedTuple):
    """A scheduled run for one of the declared times."""

    created: float
    due: float


class Cover(NamedTuple):
    """The times whose data a later run's longer window took, and that run's state."""

    numbers: range
    state: str


class _Stranger(NamedTuple):
    """A scheduled run from before the last edit that is for none of the declared times."""

    created: float
    logical_date: float
    window_end: float


class _ById(NamedTuple):
    """A stored run, as `declared_time_of` reads one."""

    run_id: str
    run_type: str
    data_interval_start: datetime
    data_interval_end: datetime
    conf: dict[str, Any] | None = None


@dataclass
class Matching:
    """Numbers are positions in the `Times`. A cleared run has lost its times, and is not in `scheduled`."""

    filled: dict[int, str] = field(default_factory=dict)  # the best state among its runs of any kind
    undated: set[int] = field(default_factory=set)  # filled, but a backfill would find its logical date free
    taken: dict[int, str] = field(default_factory=dict)  # the run for another window with its logical date
    scheduled: dict[int, StoredRun] = field(default_factory=dict)
    covered: list[Cover] = field(default_factory=list)
    last_foreign: float | None = None  # when an earlier schedule last made a run

    def own(self, times: Times) -> list[OwnRun]:
        """In the order of their times."""
        runs = sorted(self.scheduled.items())
        return [OwnRun(run.created or 0, times.starts[number]) for number, run in runs]


def match(timetable: Timetable, times: Times, history: History, edited_at: float) -> Matching:
    matcher = _Matcher(timetable, times, history.runs, edited_at)
    others = matcher.add_usual(history.runs)
    # Triggered runs last, since they stand in only where they are needed.
    for run in sorted(others, key=lambda run: run.kind not in PLANNED):
        if run.kind in PLANNED:
            matcher.add_planned(run)
        else:
            matcher.add_by_hand(run)
    matcher.matching.last_foreign = matcher.last_foreign(history.landmarks)
    return matcher.matching


class _Matcher:
    """Times are compared to the second: a window may start a microsecond late, to have an unused date."""

    def __init__(self, timetable: Timetable, times: Times, runs: Sequence[StoredRun], edited: float) -> None:
        self.matching = Matching()
        self._timetable, self._times, self._edited_at = timetable, times, edited
        self._ours = wallclock_of(timetable)
        self._is_joined = bool(self._ours and joins_windows(self._ours.schedule.slots))
        # Windows take time to work out, and a DAG with no runs needs none.
        self._dates = list(times.logical_dates) if runs else []
        self._ends = list(times.window_ends) if runs else []
        self._cleared = _cleared(runs)
        self._strangers: list[_Stranger] = []

    def add_usual(self, runs: Sequence[StoredRun]) -> list[StoredRun]:
        """Takes the scheduled runs that have a time's very window, as nearly all do. Returns the others."""
        numbers: dict[object, int] = dict(zip(zip(self._dates, self._ends, strict=True), count()))
        filled, scheduled, others = self.matching.filled, self.matching.scheduled, []
        for run in runs:
            number = numbers.get((run.logical_date, run.window_end))
            if number is None or run.kind != "scheduled" or not run.created or run.run_id in self._cleared:
                others.append(run)
            else:
                filled[number], scheduled[number] = run.state, run
        return others

    def add_planned(self, run: StoredRun) -> None:
        date, end = run.logical_date, run.window_end or 0
        if date is None:  # a partitioned timetable's
            number, is_exact = _find(self._times.starts, run.run_after), True
        elif self._is_joined:
            number, is_exact = self._joined(run.state, date, end), date < end
        else:
            number = _find(self._dates, date)
            is_exact = number is not None and int(self._ends[number]) == int(end)

        if number is None or not is_exact:
            self._add_misfit(run, number)
            return
        self._fill(number, run.state)
        if run.kind == "scheduled" and run.created is not None and run.run_id not in self._cleared:
            self.matching.scheduled[number] = run

    def _joined(self, state: str, start: float, end: float) -> int | None:
        """After an edit or a break, such a window starts where the last one ended, so its end names it."""
        number = _find(self._ends, end)
        if number is None or int(self._dates[number]) != int(start):
            passed = range(bisect_right(self._ends, start), bisect_left(self._ends, end))
            self.matching.covered.append(Cover(passed, state))
            self.matching.undated.update([] if number is None else [number])
        return number

    def _add_misfit(self, run: StoredRun, number: int | None) -> None:
        """Its window is no time's. `number` is the time with its logical date."""
        is_scheduled = run.kind == "scheduled"
        is_since_edit = (run.created or 0) > self._edited_at
        if number is not None:
            # What the present timetable made is its run for that date, wherever it ended the window.
            self._hold_date(number, run, is_its_run=is_scheduled and is_since_edit)
        if not (is_scheduled and run.logical_date and run.window_end):
            return
        if number is None and self._ours:
            # New holiday data may have moved the "previous business day" of a time that has run.
            named = _ById(run.run_id, run.kind, instant(run.logical_date), instant(run.window_end))
            at = declared_time_of(named, self._ours.schedule)
            if (number := _find(self._times.at, at.timestamp() if at else None)) is not None:
                self._fill(number, run.state)
                self.matching.undated.add(number)
        if run.created and not is_since_edit and run.run_id not in self._cleared:
            self._strangers.append(_Stranger(run.created, run.logical_date, run.window_end))

    def add_by_hand(self, run: StoredRun) -> None:
        """A triggered run stands in for the time that has its window, whatever its logical date."""
        number, held = self._with_window_of(run), self._with_date_of(run)
        # Yesterday's reload at 05:00 may have come before the data that 06:00 waits for.
        if number is not None and (run.created or inf) >= self._times.at[number]:
            if number not in self.matching.filled and number != held:
                self.matching.undated.add(number)
            self._fill(number, run.state)
        if held is not None and held not in self.matching.filled:
            self._hold_date(held, run, is_its_run=held == number)

    def _with_date_of(self, run: StoredRun) -> int | None:
        if run.logical_date is None or (number := _find(self._dates, run.logical_date)) is None:
            return None
        return number if abs(self._dates[number] - run.logical_date) < _SAME_DATE else None

    def _with_window_of(self, run: StoredRun) -> int | None:
        start, end = run.window_start or run.logical_date, run.window_end
        if end is None and run.run_after and run.kind == "manual" and self._ours:
            # Airflow 3 stores no window for a run with no date, but its tasks are given this one.
            start, end = self._ours.schedule.slots.manual_window(run.run_after)
        number = _find(self._dates, start)
        return number if number is not None and int(self._ends[number]) == int(end or 0) else None

    def _hold_date(self, number: int, run: StoredRun, *, is_its_run: bool) -> None:
        if is_its_run or self._dates[number] == self._ends[number]:  # with no window, the date is all
            self._fill(number, run.state)
        else:
            self.matching.taken[number] = run.run_id

    def _fill(self, number: int, state: str) -> None:
        filled = self.matching.filled
        filled[number] = min(filled[number], state, key=_BEST_FIRST.index) if number in filled else state

    def last_foreign(self, marks: Landmarks) -> float | None:
        """A stranger inside the range is foreign. Of those outside, the newest is put to the timetable."""
        low, high = (self._dates[0], self._dates[-1]) if self._dates else (inf, inf)
        foreign = [run.created for run in self._strangers if low <= run.logical_date <= high]
        created, start, end = max(self._strangers, default=None) or (
            marks.last_scheduled_before,
            marks.last_logical_date_before,
            marks.last_window_end_before,
        )
        if created and start and end and created <= self._edited_at and not self._can_make(start, end):
            foreign.append(created)
        return max(foreign, default=None)

    def _can_make(self, start: float, end: float) -> bool:
        if self._ours:
            return declared_for(self._ours.schedule.slots, start, end) is not None
        stored = PlannedRun(instant(end), instant(end), (instant(start), instant(end)))
        run = next(runs_from(self._timetable, instant(int(end)), Bounds(), stored), None)
        return run is not None and int(run.logical_date.timestamp()) == int(start)


def _find(column: Sequence[float], value: float | None) -> int | None:
    if value is None:
        return None
    number = bisect_left(column, int(value))
    return number if number < len(column) and int(column[number]) == int(value) else None


def _cleared(runs: Sequence[StoredRun]) -> set[str]:
    """Airflow 2.7 does not count clearings, but they leave a run newer than the one after it."""
    found, following = set(), inf
    for run in reversed(runs):
        if run.kind == "scheduled" and (created := run.created) is not None:
            if run.cleared or created > following + _CLOCKS_DIFFER:
                found.add(run.run_id)
            if created < following:
                following = created
    return found
