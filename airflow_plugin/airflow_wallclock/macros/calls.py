"""One object for every way of calling a macro: in a template, as a filter, and from a task's Python."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar

from jinja2 import pass_context
from jinja2.runtime import Context

if TYPE_CHECKING:
    from airflow_wallclock.macros.run_dates import RunDates

# Stands for a None in a template's own text, which asks for the default. Any other None is missing data.
WRITTEN_NONE = object()

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Macro(Generic[Parameters, Result]):
    """Gives a function the current run's dates as its first argument."""

    def __init__(self, function: Callable[Concatenate[RunDates, Parameters], Result]) -> None:
        self._function: Callable[..., Result] = function
        self.__name__ = self.__qualname__ = function.__name__
        self.__doc__, self.__module__ = function.__doc__, function.__module__
        signature = inspect.signature(function)
        self.__signature__ = signature.replace(parameters=list(signature.parameters.values())[1:])
        # As in period_start("month", value).
        self._takes_value_second = list(self.__signature__.parameters)[1:2] == ["value"]
        pass_context(self)

    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        if args and issubclass(type(args[0]), Context):  # isinstance would evaluate a lazy value
            return self._call_in_template(*args, **kwargs)
        return self._call(_task_context(), args, kwargs)

    def _call_in_template(self, context: Any, /, *args: Any, **kwargs: Any) -> Result:
        if hasattr(context.environment, "marks_written_none"):  # see macro_syntax
            if len(args) > 1:
                second = _given_in_template(args[1]) if self._takes_value_second else _unmarked(args[1])
                args = (_given_in_template(args[0]), second, *args[2:])
            elif args:
                args = (_given_in_template(args[0]),)
            if "value" in kwargs:
                kwargs["value"] = _given_in_template(kwargs["value"])
        return self._call(_template_context(context), args, kwargs)

    def _call(self, context: Mapping[str, Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Result:
        try:
            return self._function(_run_dates().of(context), *args, **kwargs)
        except TypeError:
            self._require_arguments_to_fit(args, kwargs)
            raise

    def _require_arguments_to_fit(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """Python's own message counts the run, which the caller does not pass."""
        parameters = self.__signature__.parameters.values()
        signature = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
        try:
            signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{self.__name__}{signature}: {error}.") from None

    # For a missing pair of parentheses where macro_syntax cannot see it: in Python, or without the policy.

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


def empty_value() -> ValueError:
    return ValueError(
        "A date macro was given an empty value (None), as prev_data_interval_start_success is before any run"
        " has succeeded. Test for it with {% if ... %}, or name a fallback, as in"
        " local_ds(prev_data_interval_start_success or data_interval_start)."
    )


def _given_in_template(value: object) -> object:
    if value is None:
        raise empty_value()
    return _unmarked(value)


def _unmarked(value: object) -> object:
    return None if value is WRITTEN_NONE else value


@cache
def _run_dates() -> type[RunDates]:
    # Every DAG has the macros, but only one that calls them should pay for the import.
    from airflow_wallclock.macros.run_dates import RunDates

    return RunDates


def _template_context(context: Context) -> Mapping[str, Any]:
    if "dag" in context.parent:
        return context.parent
    # A file that a template imports is given no context, and a unit test may give only some dates.
    return _task_context() or {**context.parent, "dag": getattr(context.environment, "wallclock_dag", None)}


def _task_context() -> Mapping[str, Any]:
    from airflow_wallclock.macros.current_context import current_context

    return current_context()
