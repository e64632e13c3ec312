"""Which stored run is for which declared time."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple

from airflow_wallclock.dags.declared import Times, instant
from airflow_wallclock.dags.timetables import Bounds, PlannedRun, runs_from
from airflow_wallclock.db.history import History
from airflow_wallclock.db.tables import StoredRun
from airflow_wallclock.schedule.late.position import declared_for, joins_windows
from airflow_wallclock.timetable import wallclock_of


class OwnRun(NamedTuple):
    """A scheduled run for one of the declared times."""

    created: float
    due: float


class _Stranger(NamedTuple):
    """A scheduled run from before the last edit that is for none of them."""

    created: float
    logical_date: float
    window_end: float


@dataclass
class Matching:
    """Numbers are positions in the `Times`. A cleared run has lost its times, and is only in `filled`."""

    filled: set[int] = field(default_factory=set)  # by a run of any kind
    taken: dict[int, str] = field(default_factory=dict)  # a run for another window has the logical date
    scheduled: dict[int, StoredRun] = field(default_factory=dict)
    own: list[OwnRun] = field(default_factory=list)
    covered: list[range] = field(default_factory=list)  # by a later run's longer window
    last_foreign: float | None = None  # when an earlier schedule last made a run


def match(timetable: Any, times: Times, history: History, edited_at: float) -> Matching:
    ours = wallclock_of(timetable)
    is_joined = bool(ours and joins_windows(ours.schedule.slots))
    logical_dates, window_ends = (
        (list(times.logical_dates), list(times.window_ends)) if history.runs else ([], [])
    )
    cleared = _cleared(history.runs)
    matching = Matching()
    strangers: list[_Stranger] = []
    for run in history.runs:
        number = _find(logical_dates, run.logical_date)
        is_exact = number is not None and int(window_ends[number]) == int(run.window_end or 0)
        if run.logical_date is None and run.kind in ("scheduled", "backfill"):  # a partitioned timetable's
            number, is_exact = _find(times.starts, run.run_after), True
        elif is_joined and run.logical_date and run.window_end and run.kind in ("scheduled", "backfill"):
            # After an edit or a break, such a window starts where the last one ended.
            number, is_exact = _find(window_ends, run.window_end), run.logical_date < run.window_end
            matching.covered.append(
                range(bisect_right(window_ends, run.logical_date), bisect_left(window_ends, run.window_end))
            )
        if number is not None:
            # What the present timetable made is its run for that date, wherever it ended the window.
            is_own = run.kind == "scheduled" and (run.created or 0) > edited_at
            if is_exact or is_own or logical_dates[number] == window_ends[number]:
                matching.filled.add(number)
            else:
                matching.taken[number] = run.run_id
        if run.kind != "scheduled" or run.run_id in cleared or run.created is None:
            continue
        if number is not None and is_exact:
            matching.scheduled[number] = run
            matching.own.append(OwnRun(run.created, times.starts[number]))
        elif run.created <= edited_at and run.logical_date and run.window_end:
            strangers.append(_Stranger(run.created, run.logical_date, run.window_end))
    matching.last_foreign = _last_foreign(timetable, logical_dates, strangers, history, edited_at)
    return matching


def _find(column: Sequence[float], value: float | None) -> int | None:
    """To the second: a window may have been started a microsecond late, to give it an unused date."""
    if value is None:
        return None
    number = bisect_left(column, int(value))
    return number if number < len(column) and int(column[number]) == int(value) else None


def _cleared(runs: Sequence[StoredRun]) -> set[str]:
    """Airflow 2.7 does not count clearings, but they leave a run newer than the one after it."""
    found, following = set(), inf
    for run in reversed(runs):
        if run.kind == "scheduled" and run.created is not None:
            if run.cleared or run.created > following + 60:  # schedulers' clocks may differ a little
                found.add(run.run_id)
            following = min(following, run.created)
    return found


def _last_foreign(
    timetable: Any,
    logical_dates: Sequence[float],
    strangers: list[_Stranger],
    history: History,
    edited_at: float,
) -> float | None:
    """A stranger inside the range is foreign. Of those outside it, the newest is put to the timetable."""
    low, high = (logical_dates[0], logical_dates[-1]) if logical_dates else (inf, inf)
    foreign = [created for created, logical_date, _ in strangers if low <= logical_date <= high]
    marks = history.landmarks
    created, start, end = max(strangers, default=None) or (
        marks.last_scheduled_before,
        marks.last_logical_date_before,
        marks.last_window_end_before,
    )
    if created and start and end and created <= edited_at and not _can_make(timetable, start, end):
        foreign.append(created)
    return max(foreign, default=None)


def _can_make(timetable: Any, start: float, end: float) -> bool:
    if ours := wallclock_of(timetable):
        return declared_for(ours.schedule.slots, start, end) is not None
    stored = PlannedRun(instant(end), instant(end), (instant(start), instant(end)))
    run = next(runs_from(timetable, instant(int(end)), Bounds(), stored), None)
    return run is not None and int(run.logical_date.timestamp()) == int(start)
