"""The wrappers that a DAG on our timetable needs in the scheduler, the servers and the `airflow` command.

Each one passes any other DAG straight on, and imports its work only for one of ours.
"""

import sys
from collections.abc import Callable
from typing import Any

from jinja2 import Environment

from airflow_wallclock.compat import SCHEDULER_RUNS_BACKFILLS, TRIGGERER_RENDERS, moved
from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.policy import task_instances
from airflow_wallclock.policy.seams import wrap
from airflow_wallclock.timetable import wallclock_of

_BACKFILL_COMMAND = "airflow.cli.commands.dag_command"


def install() -> bool:
    """Whether this Airflow has every seam that local dates need."""
    if TRIGGERER_RENDERS:
        wrap("airflow.triggers.base:BaseTrigger", "get_template_env", _trigger_environment)
    found = [task_instances.install(), wrap(moved.RUN_CREATOR, "create_dagrun", _create_run)]
    if SCHEDULER_RUNS_BACKFILLS:
        found.append(wrap("airflow.models.backfill", "_get_info_list", _backfill_runs))
    elif hasattr(sys.modules.get(_BACKFILL_COMMAND), "dag_backfill"):
        found.append(wrap(_BACKFILL_COMMAND, "_run_dag_backfill", _backfill_command))
    return all(found)


def _create_run(original: Callable[..., Any], dag: Dag, *arguments: Any, **named: Any) -> Any:
    if (timetable := wallclock_of(dag.timetable)) is None:
        return original(dag, *arguments, **named)
    from airflow_wallclock.policy.new_runs import create_run

    return create_run(lambda **changed: original(dag, *arguments, **changed), dag, timetable, named)


def _backfill_runs(original: Callable[..., Any], **named: Any) -> Any:
    from airflow_wallclock.policy.backfills import local_bounds

    named["from_date"], named["to_date"] = local_bounds(named["dag"], named["from_date"], named["to_date"])
    return original(**named)


def _backfill_command(original: Callable[..., None], *arguments: Any) -> None:
    from airflow_wallclock.policy.backfills import run_command

    run_command(original, *arguments)


def _trigger_environment(original: Callable[..., Environment], *arguments: Any, **named: Any) -> Environment:
    """The triggerer renders a `start_from_trigger` task without its DAG's Jinja extensions."""
    environment = original(*arguments, **named)
    environment.add_extension("airflow_wallclock.macros.syntax.WallClockMacros")
    return environment
