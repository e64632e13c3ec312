"""Stops a DAG that has come from a stock timetable from shifting its data by a day unnoticed.

In Shanghai, the last stock run at midnight had ds=2026-12-08, and the next one would have ds=2026-12-10.
"""

from time import time
from types import SimpleNamespace
from typing import Any

from airflow_wallclock.compat import HAS_TASK_SDK
from airflow_wallclock.compat.operators import AirflowFailException
from airflow_wallclock.compat.shapes import Context, Dag, DagRun
from airflow_wallclock.macros.run_dates import RunDates
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.scheduler.run_ids import is_stock_run
from airflow_wallclock.timetable import WallClockTimetable

# An Airflow 3 task cannot search its DAG's runs, so whoever creates the run leaves this key in its conf.
MARK = "wallclock_follows_stock_runs"
_KNOWN_CLEAN = "_wallclock_has_no_stock_runs"


def refuse_unstated_dates(context: Context, timetable: WallClockTimetable) -> None:
    run = context["dag_run"]
    is_marked = _take_mark(context)
    if not _may_shift(timetable) or not RunDates.of(context).has_local_context:
        return
    if HAS_TASK_SDK:
        follows_stock_runs = is_marked or _is_reprocessed_stock_run(run, timetable)
    else:
        follows_stock_runs = _has_stock_runs(run.dag_id, timetable)
    if follows_stock_runs and (read := _date_that_changes(context["dag"])):
        raise AirflowFailException(
            f"The DAG {run.dag_id!r} has runs from a stock timetable, whose dates were in UTC, and {read}."
            f" In {timetable.schedule.zone} that can be another day, so one could be skipped or repeated."
            ' In WallClockTimetable(...), write dates="utc" to keep the dates as they were, or dates="local"'
            " to have them on the local clock. Then clear this run. It has done no work."
        )


def mark_conf(dag: Dag, timetable: WallClockTimetable, named: dict[str, Any]) -> None:
    """`named` are the arguments of `create_dagrun`."""
    if not HAS_TASK_SDK or getattr(dag, _KNOWN_CLEAN, False) or not _may_shift(timetable):
        return
    if _has_stock_runs(dag.dag_id, timetable, named.get("session")):
        named["conf"] = {**(named.get("conf") or {}), MARK: True}
    else:
        setattr(dag, _KNOWN_CLEAN, True)  # this version of the DAG will make none


def _take_mark(context: Context) -> bool:
    """Templates such as {% if dag_run.conf %} must not see it."""
    context["params"].pop(MARK, None)
    return bool((context["dag_run"].conf or {}).pop(MARK, False))


def _may_shift(timetable: WallClockTimetable) -> bool:
    clock = timetable.schedule.slots.clock
    return timetable.dates is None and any(clock.offset(time() + days * DAY) for days in (0, 120, 240))


def _is_reprocessed_stock_run(run: DagRun, timetable: WallClockTimetable) -> bool:
    """A backfill takes over an old run as it is, so that one has no mark."""
    as_it_was: Any = SimpleNamespace(**vars(run) | {"run_type": "scheduled"})
    return run.run_id.startswith("scheduled__") and is_stock_run(as_it_was, timetable.schedule)


def _has_stock_runs(dag_id: str, timetable: WallClockTimetable, session: Any = None) -> bool:
    # Imported here, as Airflow 3 forbids its tasks the database.
    from airflow_wallclock.db.run_origins import has_run_with_utc_id

    return has_run_with_utc_id(dag_id, session, lambda run: is_stock_run(run, timetable.schedule))


def _date_that_changes(dag: Dag) -> str | None:
    # Imported here, since few runs come this far.
    from airflow_wallclock.chains.children import RunDag
    from airflow_wallclock.dags.reads import dates_read

    reads = (str(read) for read in dates_read(dag) if read.changes_when_local)
    chained = (
        f"task {task.task_id} hands them to another DAG" for task in dag.tasks if isinstance(task, RunDag)
    )
    return next(reads, None) or next(chained, None)
