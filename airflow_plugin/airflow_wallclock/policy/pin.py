"""`pin`: put a stock DAG on the `WallClockTimetable` that has the same runs."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar

from airflow_wallclock.compat import HAS_SCHEDULE_INTERVAL
from airflow_wallclock.dags.equal import CannotBeKept, equal_to
from airflow_wallclock.dags.timetables import follows_the_clock, time_part, unwrapped
from airflow_wallclock.errors import WallClockWarning
from airflow_wallclock.policy.bind import replace_timetable
from airflow_wallclock.schedule import ScheduleError
from airflow_wallclock.timetable import wallclock_of

if TYPE_CHECKING:
    from datetime import time

    from typing_extensions import Unpack

    from airflow_wallclock.compat.shapes import Dag
    from airflow_wallclock.schedule import types

_AnyDag = TypeVar("_AnyDag")


class TimetableArguments(TypedDict, total=False):
    """Those of `WallClockTimetable`. None takes away one that `pin` would give."""

    at: types.At | None
    timezone: types.Zone
    on: types.On | None
    months: types.Months | None
    every: types.Duration | None
    between: types.Between | None
    anchor: types.Moment | None
    cron: types.Crons | None
    week_starts: types.Weekday | None
    fiscal: types.FiscalLike | None
    calendar: types.CalendarLike | None
    roll: types.Roll | None
    skip: types.Dates | None
    extra: types.Moments | None
    covers: types.Covers | None
    delay: types.Duration | None
    gap: types.Gap | None
    fold: types.Fold | None
    missed: Literal["all", "latest"] | str | None
    max_delay: types.Duration | None
    max_pause: types.Duration | None
    finish_by: time | types.Duration | None
    dates: Literal["local", "utc"] | str | None
    bounds: Literal["declared times", "logical dates"] | str | None


def pin(dag: _AnyDag, **arguments: Unpack[TimetableArguments]) -> _AnyDag:
    """Put a DAG with a cron line or a `timedelta` on the equal `WallClockTimetable`, and return the DAG.

    It keeps its times, its windows, and its first and last run, and gets `dates="utc"` and
    `missed="latest"`. A `timedelta` takes its times from `start_date`, on that zone's wall clock. A DAG that
    cannot be kept exactly is left alone, and a `WallClockWarning` gives the reason.

    :param dag: The DAG. For a `@dag` function, write `pin(my_dag())`.
    :param arguments: Any of `WallClockTimetable`'s, on top: `pin(dag, calendar="DE", roll="skip")`.
    :raises ScheduleError: If `arguments` are bad, or contradict the DAG's schedule.
    """
    if not hasattr(dag, "task_dict"):
        raise TypeError(f"pin needs a DAG, not {dag!r}. For a @dag function, write pin(my_dag()).")
    checked: Any = dag
    if arguments or not wallclock_of(checked.timetable):
        try:
            _move(checked, dict(arguments))
        except CannotBeKept as reason:
            _say_why_not(checked, str(reason))
    return dag


def pin_for_setting(dag: Dag) -> None:
    """It never raises, since a setting must stop no DAG. One that no clock starts needs no excuse."""
    # Airflow 2 loads a sub-DAG as a DAG of its own, but its parent's task starts its runs.
    if wallclock_of(dag.timetable) or getattr(dag, "parent_dag", None):
        return
    try:
        _move(dag, {})
    except CannotBeKept as reason:
        if _follows_the_clock(dag):
            _say_why_not(dag, str(reason))
    except Exception as error:
        _say_why_not(dag, f"reading its schedule raised {error!r}")


def _follows_the_clock(dag: Dag) -> bool:
    try:
        return follows_the_clock(time_part(dag.timetable))
    except Exception:  # a custom timetable that no plugin lists, which Airflow reports itself
        return True


def _move(dag: Dag, arguments: dict[str, Any]) -> None:
    if wallclock_of(dag.timetable):
        raise CannotBeKept("it is on a WallClockTimetable already. Give the arguments there")
    equal = equal_to(dag)
    try:
        timetable = equal.changed(**arguments).timetable if arguments else equal.timetable
    except ScheduleError as error:
        raise ScheduleError(
            f"{error} pin puts its arguments on top of {equal.call}, for DAG {dag.dag_id!r};"
            " None takes one of those away."
        ) from None
    stock = unwrapped(dag.timetable)
    replace_timetable(dag, stock, timetable)
    # An asset schedule has made its text already, as "Triggered by datasets or At 06:00". The SDK's has none.
    if dag.timetable is not timetable and hasattr(dag.timetable, "description"):
        lead = dag.timetable.description.removesuffix(getattr(stock, "description", ""))
        dag.timetable.description = lead + timetable.description
    if HAS_SCHEDULE_INTERVAL:
        # Where the two differ, Airflow 2 refuses the DAG, or stores the cron line and not the timetable.
        dag.schedule_interval = dag.timetable.summary  # type: ignore[attr-defined]


def _say_why_not(dag: Dag, reason: str) -> None:
    message = f"DAG {dag.dag_id!r} is not pinned, since {reason}."
    warnings.warn_explicit(message, WallClockWarning, dag.fileloc, lineno=0)
