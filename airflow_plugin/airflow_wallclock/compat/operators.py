"""Airflow's base operators and their exceptions, and a way to act just before a task does."""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any

from airflow_wallclock.compat import AIRFLOW

_exceptions = import_module("airflow.sdk.exceptions" if AIRFLOW >= (3, 2) else "airflow.exceptions")

DAG: Any = import_module("airflow.sdk" if AIRFLOW >= (3,) else "airflow.models.dag").DAG
BaseOperator: Any = import_module("airflow.sdk" if AIRFLOW >= (3,) else "airflow.models").BaseOperator
BaseSensorOperator: Any = import_module(
    "airflow.sdk" if AIRFLOW >= (3,) else "airflow.sensors.base"
).BaseSensorOperator
AirflowException: type[Exception] = _exceptions.AirflowException
AirflowFailException: type[Exception] = _exceptions.AirflowFailException  # fails a task without retries
AirflowRescheduleException: type[Exception] = _exceptions.AirflowRescheduleException

# Airflow 3 fails a sensor that comes due again before its executor has reported the last look as ended,
# which can take five seconds on an idle machine.
SHORTEST_RESCHEDULE = 15 if AIRFLOW >= (3,) else 5

Hook = Callable[[Any], None]


def fails_fast(dag: Any) -> bool:
    return bool(dag.fail_fast if AIRFLOW >= (3,) else dag.fail_stop)


def run_first(task: Any, hook: Hook) -> Any:
    """Have `hook(context)` run before the task's own `pre_execute`, however that is given."""
    if hasattr(task, "unmap") and not isinstance(task, BaseOperator):
        # Not through `partial_kwargs`: they are stored with the DAG, and `expand` can override them.
        unmap = task.unmap
        task.unmap = lambda *arguments, **named: run_first(unmap(*arguments, **named), hook)
    elif AIRFLOW >= (3,):
        task._pre_execute_hook = _in_turn(hook, task._pre_execute_hook)
    else:
        # A subclass's own method would hide `_pre_execute_hook`. What executes is a copy of `task`.
        method = type(task).pre_execute
        task.pre_execute = _in_turn(hook, lambda context: method(context["ti"].task, context))
    return task


def _in_turn(first: Hook, second: Callable[[Any], Any] | None) -> Callable[[Any], Any]:
    def call(context: Any) -> Any:
        first(context)
        return second(context) if second else None

    def iterate(context: Any) -> Any:
        return (yield from call(context))

    return iterate if inspect.isgeneratorfunction(second) else call  # a hook may yield asset metadata
