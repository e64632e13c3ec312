"""A `DeadlineAlert` on the logical date, which would fall before a run with a window is even due."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from airflow_wallclock.compat import HAS_DEADLINES, moved
from airflow_wallclock.policy.seams import wrap
from airflow_wallclock.timetable import WallClockTimetable


class _Times(NamedTuple):
    declared: datetime
    due: datetime


_being_created: ContextVar[_Times | None] = ContextVar("wallclock_run_being_created", default=None)


@contextmanager
def counted_from_declared_time(timetable: WallClockTimetable, named: dict[str, Any]) -> Iterator[None]:
    """Around `create_dagrun`, whose arguments are `named`. A manual run's trigger time stands in."""
    if not (HAS_DEADLINES and wrap(moved.LOGICAL_DATE_DEADLINE, "evaluate_with", _evaluate)):
        yield
        return
    delay = timetable.schedule.slots.delay if named["run_type"] in ("scheduled", "backfill") else 0
    token = _being_created.set(_Times(named["run_after"] - timedelta(seconds=delay), named["run_after"]))
    try:
        yield
    finally:
        _being_created.reset(token)


def _evaluate(original: Callable[..., datetime | None], *arguments: Any, **named: Any) -> datetime | None:
    deadline, times = original(*arguments, **named), _being_created.get()
    # One that is late enough, such as 33 hours for 09:00, was written with the window in mind.
    return times.declared + named["interval"] if deadline and times and deadline < times.due else deadline
