"""One object for every way of calling a macro: in a template, as a filter, and from a task's Python."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar

from jinja2 import pass_context
from jinja2.runtime import Context

if TYPE_CHECKING:
    from airflow_wallclock.run_dates import RunDates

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
        raise TypeError(f"{self.__name__} is a macro. Call it: write {self.__name__}() with parentheses.")

    def __repr__(self) -> str:
        return f"{self.__name__}()"

    def __reduce__(self) -> str:
        return self.__name__


@pass_context
def call_bare_macros(context: Context, value: Any) -> Any:
    """Jinja's `finalize`, so that {{ local_ds }} renders as {{ ds }} does."""
    return value(context) if type(value) is Macro else value


@cache
def _run_dates() -> type[RunDates]:
    # The policy gives every DAG the macros, but only one that calls them should pay for the import.
    from airflow_wallclock.run_dates import RunDates

    return RunDates


def _task_context() -> Mapping[str, Any]:
    from airflow_wallclock.compat.context import current_context

    return current_context()
