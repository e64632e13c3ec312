"""Where Airflow creates a run: the one place that every route passes with the logical date in hand."""

from collections.abc import Callable
from datetime import datetime, timedelta
from time import time
from typing import Any

from airflow_wallclock.compat import HAS_SCHEMA_3
from airflow_wallclock.compat.shapes import Dag, Task
from airflow_wallclock.policy.deadline_alerts import counted_from_declared_time
from airflow_wallclock.policy.switch_guard import mark_conf
from airflow_wallclock.schedule.chosen import ScheduleWindows, starts_a_window
from airflow_wallclock.scheduler.manual_runs import InferredInterval, chosen_interval
from airflow_wallclock.timetable import WallClockTimetable

_LOGICAL_DATE = "logical_date" if HAS_SCHEMA_3 else "execution_date"
_ASIDE = timedelta(milliseconds=1)


def create_run(
    create: Callable[..., Any], dag: Dag, timetable: WallClockTimetable, named: dict[str, Any]
) -> Any:
    is_inferred = isinstance(named.get("data_interval"), InferredInterval)
    if is_inferred and named.get(_LOGICAL_DATE) and timetable.dates != "utc":
        _follow_chosen_date(dag, timetable, named)
    mark_conf(dag, timetable, named)
    with counted_from_declared_time(timetable, named):
        return create(**named)


def _follow_chosen_date(dag: Dag, timetable: WallClockTimetable, named: dict[str, Any]) -> None:
    slots, chosen = timetable.schedule.slots, named[_LOGICAL_DATE]
    triggered = max(time(), named["run_after"].timestamp()) if named.get("run_after") else time()
    named["data_interval"] = window = chosen_interval(slots, chosen, triggered)
    # Airflow allows one run for each logical date, and the scheduled run will need this one.
    held = starts_a_window(ScheduleWindows(slots), chosen.timestamp())
    if held and held.end > triggered:
        named[_LOGICAL_DATE] = chosen + _ASIDE
    else:
        named[_LOGICAL_DATE] = _within_dates_of(dag, chosen, window.start)


def _within_dates_of(dag: Dag, chosen: datetime, start: datetime) -> datetime:
    """Airflow leaves out a task whose dates do not hold the logical date, and calls the empty run a success.

    In New York, the DAG's first day typed as a plain date is 19:00 on the day before.
    """
    holders: list[Dag | Task] = [dag, *dag.tasks]
    if any(each.start_date and chosen < each.start_date <= start for each in holders):
        return start + _ASIDE
    if any(each.end_date and start <= each.end_date < chosen for each in holders):
        return start - _ASIDE
    return chosen
