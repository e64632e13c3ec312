"""A way to act just before a task does. It leans on how Airflow calls `pre_execute`."""

import inspect
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

from airflow_wallclock.compat import HAS_TASK_SDK
from airflow_wallclock.compat.operators import BaseOperator
from airflow_wallclock.compat.shapes import Context

Hook = Callable[[Context], None]
AirflowsOperator = Any  # what is used of it here is private, and differs between versions


def run_first(task: AirflowsOperator, hook: Hook) -> None:
    """Have `hook(context)` run before the task's own `pre_execute`, however that is given.

    It uses no closures, so that the task can still be pickled.
    """
    if hasattr(task, "unmap") and not isinstance(task, BaseOperator):
        # Not through `partial_kwargs`: they are stored with the DAG, and `expand` can override them.
        task.unmap = partial(_unmap, task, hook)
    elif HAS_TASK_SDK:
        own = task._pre_execute_hook  # which may yield asset metadata
        if inspect.isgeneratorfunction(own):
            task._pre_execute_hook = partial(_iterate_in_turn, hook, own)
        else:
            task._pre_execute_hook = partial(_call_in_turn, hook, own)
    else:
        # A subclass's own method would hide `_pre_execute_hook`.
        task.pre_execute = partial(_call_in_turn, hook, _class_pre_execute)


def _unmap(task: AirflowsOperator, hook: Hook, /, *arguments: object, **named: object) -> AirflowsOperator:
    unmapped = type(task).unmap(task, *arguments, **named)
    run_first(unmapped, hook)
    return unmapped


def _class_pre_execute(context: Context) -> None:
    task: AirflowsOperator = context["ti"].task  # what executes is a copy of the DAG's task
    type(task).pre_execute(task, context)


def _call_in_turn(first: Hook, second: Callable[[Context], object] | None, context: Context) -> object:
    first(context)
    return second(context) if second else None


def _iterate_in_turn(
    first: Hook, second: Callable[[Context], Generator[object, None, object]], context: Context
) -> Generator[object, None, object]:
    first(context)
    return (yield from second(context))
