"""The names of Airflow's context that a DAG's tasks read."""

import inspect
from collections.abc import Iterator
from typing import Any

from airflow_wallclock.dags.templates import names_used


def names_read(dag: Any) -> set[str]:
    return names_used(dag) | {name for task in dag.tasks for name in _names_in_callable(task)}


def _names_in_callable(task: Any) -> Iterator[str]:
    """Parameters that Airflow fills in, and the keys in `context["ds"]`."""
    given = getattr(task, "partial_kwargs", None) or vars(task)
    function = inspect.unwrap(given.get("python_callable"))
    if not inspect.isfunction(function):
        return
    code = function.__code__
    op_args, op_kwargs = given.get("op_args"), given.get("op_kwargs")
    passed = len(op_args) if isinstance(op_args, (list, tuple)) else 0
    parameters = code.co_varnames[passed : code.co_argcount + code.co_kwonlyargcount]
    yield from (name for name in parameters if not isinstance(op_kwargs, dict) or name not in op_kwargs)
    if code.co_flags & inspect.CO_VARKEYWORDS or "get_current_context" in code.co_names:
        yield from (constant for constant in code.co_consts if isinstance(constant, str))
