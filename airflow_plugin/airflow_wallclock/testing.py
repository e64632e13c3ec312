"""A DAG's scheduled runs in a unit test, with no database."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from importlib import import_module
from itertools import islice
from types import SimpleNamespace
from typing import Any, cast

from airflow.timetables.base import DataInterval
from airflow.utils.types import DagRunType

from airflow_wallclock.compat import HAS_NEIGHBOURING_DATES, HAS_TASK_SDK, moved
from airflow_wallclock.compat.shapes import Dag, Task, UsersDag
from airflow_wallclock.dags.stock_windows import StockWindows
from airflow_wallclock.dags.tasks import arguments_of
from airflow_wallclock.dags.timetables import (
    Bounds,
    PlannedRun,
    follows_the_clock,
    runs_from,
    time_part,
    zone_of,
)
from airflow_wallclock.macros.run_dates import RunDates
from airflow_wallclock.policy import register
from airflow_wallclock.policy.local_context import make_local
from airflow_wallclock.schedule import ScheduleError
from airflow_wallclock.schedule.chosen import starting_on
from airflow_wallclock.schedule.days import number_of
from airflow_wallclock.schedule.errors import bad, did_you_mean
from airflow_wallclock.schedule.parse.dates import read_moment
from airflow_wallclock.scheduler.moments import utc

__all__ = ["render", "run_context"]


@dataclass
class _Run:
    """Stands in for the `dag_run` of the context."""

    dag_id: str
    run_id: str
    logical_date: datetime
    data_interval_start: datetime
    data_interval_end: datetime
    run_after: datetime
    conf: dict[str, Any]
    run_type: DagRunType = DagRunType.SCHEDULED


def render(
    dag: UsersDag,
    task_id: str,
    *,
    day: str | date | None = None,
    at: str | datetime | None = None,
    conf: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """The task's template fields by name, rendered for one scheduled run. The task itself does not change.

    Another task's output stays as the reference that it is. The other arguments are those of `run_context`.
    """
    with run_context(dag, task_id, day=day, at=at, conf=conf) as context:
        task, environment = context["task"], context["dag"].get_template_env()
        given = arguments_of(task)
        fields = {
            name: given[name] if name in given else getattr(task, name, None) for name in task.template_fields
        }
        return {name: _rendered(task, value, context, environment) for name, value in fields.items()}


@contextmanager
def run_context(
    dag: UsersDag,
    task_id: str | None = None,
    *,
    day: str | date | None = None,
    at: str | datetime | None = None,
    conf: Mapping[str, Any] | None = None,
) -> Iterator[Any]:
    """Be inside one scheduled run, so that the macros and `get_current_context()` work. Gives the context.

    :param task_id: the context's task; by default the DAG's first.
    :param day: picks the run whose window starts on this local day.
    :param at: picks the run that is declared for this time, which is local unless it has an offset.
    :param conf: the run's `conf`, which also overrides `params`.
    """
    register(dag)
    whole = cast(Dag, dag)
    run = _scheduled_run(whole, day, at, dict(conf or {}))
    context = _airflows_context(whole, _task_of(whole, task_id), run)
    make_local(context)
    with import_module(moved.SET_CONTEXT).set_current_context(context):
        yield context


def _task_of(dag: Dag, task_id: str | None) -> Task | None:
    if task_id is None:
        return next(iter(dag.tasks), None)
    if not isinstance(task_id, str):
        raise TypeError(f"task_id={task_id!r} is not text. Give the task's id, such as task.task_id.")
    if task_id not in dag.task_dict:
        raise ValueError(
            f"The DAG {dag.dag_id!r} has no task {task_id!r}.{did_you_mean(task_id, dag.task_dict)}"
        )
    return dag.task_dict[task_id]


def _scheduled_run(dag: Dag, day: object, at: object, conf: dict[str, Any]) -> _Run:
    timetable = time_part(dag.timetable)
    if (day is None) == (at is None):
        raise TypeError('Pick the run with one of day="2026-12-10" and at="2026-12-11 06:00".')
    if not follows_the_clock(timetable):
        raise ScheduleError(f"The DAG {dag.dag_id!r} has no scheduled runs. Give it a schedule by the clock.")
    zone = zone_of(timetable, dag.timezone)
    run = _declared_at(timetable, zone, at) if day is None else _starting_on(timetable, zone, day)
    start, end = (utc(edge.timestamp()) for edge in run.window or (run.at, run.at))
    run_after = utc(run.run_after.timestamp())
    dates = {"run_after": run_after} if HAS_TASK_SDK else {"logical_date": start}
    run_id = timetable.generate_run_id(
        run_type=DagRunType.SCHEDULED, data_interval=DataInterval(start, end), **dates
    )
    return _Run(dag.dag_id, run_id, start, start, end, run_after, conf)


def _declared_at(timetable: Any, zone: tzinfo, at: object) -> PlannedRun:
    moment = read_moment(at, "at")
    if not isinstance(moment, datetime):
        raise bad("at", at, "has no time of day. Add one, or pick the run with day=.")
    moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
    run = next(runs_from(timetable, moment, Bounds()), None)
    if run is None or run.at.timestamp() != moment.timestamp():
        following = f" The next one is {run.at.astimezone(zone):%Y-%m-%d %H:%M:%S}." if run else ""
        raise bad("at", at, f"is not a declared time of this DAG.{following}")
    return run


def _starting_on(timetable: Any, zone: tzinfo, day: object) -> PlannedRun:
    chosen = read_moment(day, "day")
    if isinstance(chosen, datetime):
        raise bad("day", day, "has a time of day. Give the date alone, or a declared time as at=.")
    windows = list(islice(starting_on(StockWindows(timetable, zone), number_of(chosen)), 2))
    if len(windows) != 1:
        how_many = "several windows" if windows else "no window"
        raise bad("day", day, f"starts {how_many} of this DAG. Pick a run by its declared time, with at=.")
    start = utc(windows[0].start)
    return next(runs_from(timetable, start, Bounds(start)))


def _airflows_context(dag: Any, task: Any, run: _Run) -> dict[str, Any]:
    """As Airflow builds it, in UTC, for a DAG that has had no earlier run."""
    import_module(moved.MACRO_PLUGINS).integrate_macros_plugins()
    accessors, ts = import_module(moved.CONTEXT_ACCESSORS), run.logical_date.isoformat()
    ti = SimpleNamespace(dag_id=dag.dag_id, run_id=run.run_id, task=task, try_number=1, map_index=-1)
    ti.task_id, ti.xcom_pull = task and task.task_id, _no_xcom
    context = {
        "dag": dag,
        "task": task,
        "dag_run": run,
        "run_id": run.run_id,
        "ti": ti,
        "task_instance": ti,
        "params": (task or dag).params.dump() | run.conf,
        "macros": accessors.MacrosAccessor() if HAS_TASK_SDK else import_module("airflow.macros"),
        "var": {
            name: accessors.VariableAccessor(deserialize_json=name == "json") for name in ("json", "value")
        },
        "conn": accessors.ConnectionAccessor(),
        "logical_date": run.logical_date,
        "data_interval_start": run.data_interval_start,
        "data_interval_end": run.data_interval_end,
        "prev_data_interval_start_success": None,
        "prev_data_interval_end_success": None,
        "ts": ts,
        "ts_nodash": f"{run.logical_date:%Y%m%dT%H%M%S}",
        "ts_nodash_with_tz": ts.replace("-", "").replace(":", ""),
        **_day_names("ds", run.logical_date),
    }
    return context | _airflow_2s_names(context) if HAS_NEIGHBOURING_DATES else context


def _no_xcom(*_: object, default: object = None, **__: object) -> object:
    return default


def _airflow_2s_names(context: dict[str, Any]) -> dict[str, Any]:
    own, dates = context["logical_date"], RunDates(context)
    names = {"execution_date": own, "prev_execution_date_success": None}
    names |= _day_names("yesterday_ds", own - timedelta(days=1)) | _day_names(
        "tomorrow_ds", own + timedelta(days=1)
    )
    for side in ("prev", "next"):
        found = dates.neighbour(later=side == "next")
        moment = found and utc(found.timestamp())
        names |= {f"{side}_execution_date": moment, **_day_names(f"{side}_ds", moment)}
    return names


def _day_names(name: str, moment: datetime | None) -> dict[str, Any]:
    return {name: moment and f"{moment:%Y-%m-%d}", f"{name}_nodash": moment and f"{moment:%Y%m%d}"}


def _rendered(task: Any, value: Any, context: Any, environment: Any) -> Any:
    if type(value).__name__.endswith("XComArg"):
        return value
    if type(value) in (list, tuple, set):
        return type(value)(_rendered(task, item, context, environment) for item in value)
    if type(value) is dict:
        return {key: _rendered(task, item, context, environment) for key, item in value.items()}
    if callable(value) and not hasattr(value, "template_fields"):
        return value(context=context, jinja_env=environment)
    # Airflow renders an object with fields of its own in place.
    return task.render_template(
        deepcopy(value) if hasattr(value, "template_fields") else value, context, environment
    )
