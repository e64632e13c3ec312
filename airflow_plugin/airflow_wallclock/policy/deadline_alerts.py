"""The times of the run that is being created, for its deadlines. Airflow gives a reference no timetable.

`airflow_wallclock.deadlines` reads them. So does a `DeadlineAlert` on the logical date, which would fall
before a run with a window is even due.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from airflow_wallclock.compat import HAS_DEADLINES, moved
from airflow_wallclock.policy.seams import wrap
from airflow_wallclock.scheduler.moments import utc
from airflow_wallclock.timetable import WallClockTimetable, wallclock_of


class NewRun(NamedTuple):
    declared: datetime  # a manual run's trigger time stands in
    due: datetime
    finish_by: datetime | None  # of a scheduled run alone
    is_backfill: bool  # its times are long past, and each of its runs would raise the alarm


class WallClockReference:
    """A deadline reference that only our timetable can answer."""

    public_name: str
    needs_finish_by = False


_being_created: ContextVar[NewRun | None] = ContextVar("wallclock_run_being_created", default=None)
run_being_created = _being_created.get


def refuse_deadlines_that_never_fall(dag: Any) -> None:
    timetable = wallclock_of(dag.timetable)
    for reference in (alert.reference for alert in dag.deadline):
        if not isinstance(reference, WallClockReference):
            continue
        if timetable is None or (reference.needs_finish_by and not timetable.finish_by):
            from airflow_wallclock.schedule import ScheduleError

            needed = ' with finish_by=, such as finish_by="08:00"' if reference.needs_finish_by else ""
            raise ScheduleError(
                f"DAG {dag.dag_id!r} has a deadline on {reference.public_name}, which its schedule does not"
                f" give, so the alert would never fire. Give it a WallClockTimetable{needed}."
            )


@contextmanager
def counted_from_declared_time(timetable: WallClockTimetable, named: dict[str, Any]) -> Iterator[None]:
    """Around `create_dagrun`, whose arguments are `named`."""
    if not HAS_DEADLINES:
        yield
        return
    wrap(moved.LOGICAL_DATE_DEADLINE, "evaluate_with", _evaluate)
    token = _being_created.set(_new_run(timetable, named["run_type"], named["run_after"]))
    try:
        yield
    finally:
        _being_created.reset(token)


def _new_run(timetable: WallClockTimetable, run_type: str, due: datetime) -> NewRun:
    slots = timetable.schedule.slots
    declared = due - timedelta(seconds=slots.delay) if run_type in ("scheduled", "backfill") else due
    finish_by = None
    if timetable.finish_by and run_type == "scheduled":
        finish_by = utc(timetable.finish_by.of(slots, int(declared.timestamp())))
    return NewRun(declared, due, finish_by, is_backfill=run_type == "backfill")


def _evaluate(original: Callable[..., datetime | None], *arguments: Any, **named: Any) -> datetime | None:
    deadline, run = original(*arguments, **named), run_being_created()
    # One that is late enough, such as 33 hours for 09:00, was written with the window in mind.
    return run.declared + named["interval"] if deadline and run and deadline < run.due else deadline
