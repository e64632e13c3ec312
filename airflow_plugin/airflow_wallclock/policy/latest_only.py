"""`LatestOnlyOperator`, which takes a run for the latest only while the clock is inside the next window."""

import sys
from collections.abc import Callable, Iterable
from time import time
from typing import Any

from airflow_wallclock.compat import moved
from airflow_wallclock.compat.shapes import Context
from airflow_wallclock.macros.run_dates import RunDates
from airflow_wallclock.policy.seams import wrap
from airflow_wallclock.timetable import wallclock_of


def go_by_declared_times() -> None:
    if moved.LATEST_ONLY in sys.modules:  # else no DAG has the operator
        wrap(f"{moved.LATEST_ONLY}:LatestOnlyOperator", "choose_branch", _choose_branch)


def _choose_branch(original: Callable[..., Iterable[str]], task: Any, context: Context) -> Iterable[str]:
    timetable = wallclock_of(context["dag"].timetable)
    if timetable is None:
        return original(task, context)
    dates, slots = RunDates.of(context), timetable.schedule.slots
    following = None if dates.is_manual else slots.after(dates.scheduled_at.timestamp())
    if following and following.at + slots.delay <= time():
        task.log.info("The run of %s is due, so this one is not the latest.", slots.clock.local(following.at))
        return []
    return list(task.get_direct_relative_ids(upstream=False))
