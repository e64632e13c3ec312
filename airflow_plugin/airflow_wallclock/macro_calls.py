"""One object for every way of calling a macro: in a template, as a filter, and from a task's Python."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar

from jinja2 import pass_context
from jinja2.runtime import Context

if TYPE_CHECKING:
    from airflow_wallclock.run_dates import RunDates

# A process that a task started, such as a virtualenv's, inherits this and has no way to the DAG.
STARTED_BY_TASK = "AIRFLOW_CTX_DAG_ID" in os.environ

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Macro(Generic[Parameters, Result]):
    """Gives a function the current run's dates as its first argument."""

    def __init__(self, function: Callable[Concatenate[RunDates, Parameters], Result]) -> None:
        self._function: Callable[..., Result] = function
        self.__name__ = self.__qualname__ = function.__name__
        self.__doc__, self.__module__ = function.__doc__, function.__module__
        pass_context(self)

    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        if args and type(args[0]) is Context:
            return self._function(_run_dates()(args[0].parent), *args[1:], **kwargs)
        return self._function(_run_dates()(_task_context()), *args, **kwargs)

    def __str__(self) -> str:
        raise self.not_called()

    def __bool__(self) -> bool:
        raise self.not_called()

    def __eq__(self, other: object) -> bool:
        if isinstance(other, (str, int, date)):
            raise self.not_called()
        return self is other

    __hash__ = object.__hash__

    def not_called(self) -> TypeError:
        return TypeError(f"{self.__name__} is a macro. Call it: write {self.__name__}() with parentheses.")

    def __repr__(self) -> str:
        return f"{self.__name__}()"

    def __reduce__(self) -> str:
        return self.__name__


@pass_context
def call_bare_macros(context: Context, value: Any) -> Any:
    """Jinja's `finalize`, so that {{ local_ds }} renders as {{ ds }} does."""
    if type(value) in (list, tuple, dict):
        for item in value.values() if type(value) is dict else value:
            if type(item) is Macro:
                raise item.not_called()
    return value(context) if type(value) is Macro else value


@cache
def _run_dates() -> type[RunDates]:
    # The policy gives every DAG the macros, but only one that calls them should pay for the import.
    from airflow_wallclock.run_dates import RunDates

    return RunDates


def _task_context() -> Mapping[str, Any]:
    from airflow_wallclock.compat.context import current_context

    return current_context()
