"""A way to act just before a task does. It leans on how Airflow calls `pre_execute`."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from airflow_wallclock.compat import HAS_TASK_SDK
from airflow_wallclock.compat.operators import BaseOperator

Hook = Callable[[Any], None]


def run_first(task: Any, hook: Hook) -> Any:
    """Have `hook(context)` run before the task's own `pre_execute`, however that is given.

    It uses no closures, so that the task can still be pickled.
    """
    if hasattr(task, "unmap") and not isinstance(task, BaseOperator):
        # Not through `partial_kwargs`: they are stored with the DAG, and `expand` can override them.
        task.unmap = partial(_unmap, task, hook)
    elif HAS_TASK_SDK:
        own = task._pre_execute_hook  # which may yield asset metadata
        in_turn = _iterate_in_turn if inspect.isgeneratorfunction(own) else _call_in_turn
        task._pre_execute_hook = partial(in_turn, hook, own)
    else:
        # A subclass's own method would hide `_pre_execute_hook`.
        task.pre_execute = partial(_call_in_turn, hook, _class_pre_execute)
    return task


def _unmap(task: Any, hook: Hook, /, *arguments: Any, **named: Any) -> Any:
    return run_first(type(task).unmap(task, *arguments, **named), hook)


def _class_pre_execute(context: Any) -> None:
    task = context["ti"].task  # what executes is a copy of the DAG's task
    type(task).pre_execute(task, context)


def _call_in_turn(first: Hook, second: Callable[[Any], Any] | None, context: Any) -> Any:
    first(context)
    return second(context) if second else None


def _iterate_in_turn(first: Hook, second: Callable[[Any], Any], context: Any) -> Any:
    return (yield from _call_in_turn(first, second, context))
