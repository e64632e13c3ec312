"""What the policy does for a DAG on our timetable: fit its dates to its windows, and warn of traps."""

import warnings
from copy import copy
from datetime import date, datetime
from functools import cache, partial
from typing import Any

from airflow_wallclock.moments import utc
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.slots import Slots
from airflow_wallclock.templates import utc_dates_used
from airflow_wallclock.timetable import WallClockTimetable

_MARK = "_wallclock_is_bound"
_RUNS_SAMPLED = 48


class WallClockWarning(UserWarning):
    """The DAG works, but probably not as its author expects."""


def bind(dag: Any, timetable: WallClockTimetable) -> None:
    # On the dict that `register` has just copied from the last one: Airflow 3's DAG takes no new attributes.
    if _MARK in dag.user_defined_macros:
        return
    dag.user_defined_macros[_MARK] = True
    slots = timetable.schedule.slots
    if slots.spec.covers:
        _move_dates(dag, slots)
    if dag.catchup and timetable.max_delay:
        _replace_timetable(dag, timetable, timetable.with_catchup())
        _warn(dag, "max_delay has no effect, since with catchup=True every declared time runs.")
    if notice := timetable.schedule.calendar.ending_notice(date.today()):
        _warn(dag, notice)
    if (names := utc_dates_used(dag)) and (example := _date_that_differs(slots)):
        name = min(names)
        _warn(dag, f"{{{{ {name} }}}} is a UTC date: {example}. Write {{{{ local_{name}() }}}}.")


def _move_dates(dag: Any, slots: Slots) -> None:
    """Users bound the declared times. Airflow compares the same dates with logical dates, and drops tasks."""
    defaults = dict(dag.default_args)
    for name, bound in (("start_date", _earliest_logical_date), ("end_date", _latest_logical_date)):
        move = cache(partial(bound, slots))
        for holder in (dag, *dag.tasks):
            if declared := getattr(holder, name):
                setattr(holder, name, utc(move(declared.timestamp())))
        if isinstance(declared := defaults.get(name), datetime):
            defaults[name] = utc(move(declared.timestamp()))
    dag.default_args = defaults
    getattr(dag, "__dict__", {}).pop("_time_restriction", None)


def _earliest_logical_date(slots: Slots, start_date: float) -> float:
    first = slots.at_or_after(start_date)
    return min(first.start, start_date) if first else start_date


def _latest_logical_date(slots: Slots, end_date: float) -> float:
    """As late as keeps the next run out, so that manual runs keep their tasks for as long as they can."""
    first_too_late = slots.after(end_date)
    return min(first_too_late.start - 1, end_date) if first_too_late else end_date


def _replace_timetable(dag: Any, old: WallClockTimetable, new: WallClockTimetable) -> None:
    """Without changing an object that other DAGs may share."""
    if dag.timetable is old:
        dag.timetable = new
    else:
        dag.timetable = copy(dag.timetable)
        dag.timetable.timetable = new


def _date_that_differs(slots: Slots) -> str | None:
    now = datetime.now().timestamp()
    # Through a day in each season, since a zone's offset changes.
    for season in range(4):
        for step in range(_RUNS_SAMPLED):
            slot = slots.after(now + season * 91 * DAY + step * DAY / _RUNS_SAMPLED)
            if slot and slots.clock.wall(slot.start) // DAY != slot.start // DAY:
                return f"it gives {utc(slot.start).date()} for {slots.clock.local(slot.start).date()}"
    return None


def _warn(dag: Any, message: str) -> None:
    warnings.warn_explicit(f"DAG {dag.dag_id!r}: {message}", WallClockWarning, dag.fileloc, lineno=1)
