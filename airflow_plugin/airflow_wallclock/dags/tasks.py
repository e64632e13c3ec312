"""What a task was given, whether it is an operator or is mapped over one."""

import inspect
from collections.abc import Mapping
from typing import Any


def operator_of(task: Any) -> object:
    """The task itself; for a mapped one, whose operators do not exist yet, their class."""
    return task.operator_class if hasattr(task, "partial_kwargs") else task


def arguments_of(task: Any) -> Mapping[str, Any]:
    """By name. An argument that a task is mapped over is the list of its values."""
    if not hasattr(task, "partial_kwargs"):
        return dict(vars(task))
    given = {**_defaults(task.operator_class), **task.partial_kwargs, **_mapped(task.expand_input)}
    if hasattr(task, "op_kwargs_expand_input"):  # TaskFlow
        op_kwargs = {**(given.get("op_kwargs") or {}), **_mapped(task.op_kwargs_expand_input)}
        given |= {"python_callable": task.python_callable, "op_kwargs": op_kwargs}
    return given


def _mapped(expand_input: Any) -> dict[str, Any]:
    values = expand_input.value
    if isinstance(values, Mapping):
        return dict(values)
    # `expand_kwargs` takes a list of dictionaries, or another task's output.
    rows = [row for row in values if isinstance(row, Mapping)] if isinstance(values, list) else []
    return {name: [each[name] for each in rows if name in each] for row in rows for name in row}


def _defaults(operator: type) -> dict[str, Any]:
    """Those that are text, since a provider's may be a template."""
    constructors = (
        vars(each)["__init__"] for each in reversed(operator.__mro__[:-1]) if "__init__" in vars(each)
    )
    parameters = (each for init in constructors for each in inspect.signature(init).parameters.values())
    return {each.name: each.default for each in parameters if isinstance(each.default, str)}
