"""Which of Airflow's dates a DAG's tasks read. Templates and functions are read, and never run."""

import inspect
import linecache
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from types import FunctionType, MethodType
from typing import Any

from airflow_wallclock.dags.reads.python import PythonReader, is_plumbing, wrapped_by
from airflow_wallclock.dags.reads.sources import class_of
from airflow_wallclock.dags.reads.templates import TemplateReader
from airflow_wallclock.dags.reads.values import CONTEXT, Use, Value
from airflow_wallclock.dags.tasks import arguments_of, operator_of

_CALLBACKS = tuple(f"on_{event}_callback" for event in ("execute", "success", "failure", "retry", "skipped"))
# A mapped task has the argument's name, and an operator the private one.
_HOOKS = ("pre_execute", "post_execute", "_pre_execute_hook", "_post_execute_hook")
_GET_KEYWORDS = ("response_check", "response_filter", "check_fn", "rows_processor", "_rows_processor")
_ENTRIES = ("execute", "pre_execute", "post_execute", "poke", "choose_branch", "execute_complete", "notify")
_DEEPEST = 12


@dataclass(frozen=True)
class Read:
    task_id: str | None  # None for a callback of the DAG
    place: str  # a template field such as "bash_command", or a function such as "load()"
    value: Value
    is_in_callback: bool = False

    @property
    def is_in_python(self) -> bool:
        return self.place.endswith("()")

    @property
    def changes_when_local(self) -> bool:
        """Whether the task may get something else under `dates="local"` than under `dates="utc"`."""
        value = self.value
        is_same_instant = value.converted and value.use is Use.WHOLE
        return value.is_context or (value.follows_dates and not is_same_instant)

    def __str__(self) -> str:
        who = f"task {self.task_id}" if self.task_id else "the DAG"
        if self.value.is_context:
            return f"{who} hands the context to code that cannot be read, in {self.place}"
        return f"{who} reads {self.value.name} in {self.place}"


def dates_read(dag: Any) -> list[Read]:
    """Task by task. It never raises: what cannot be read counts as code that is handed the context."""
    reader = _DagReader(dag)
    reads = []
    for task in dag.tasks:
        reads += _safely(task.task_id, partial(reader.task, task))
        reads += _safely(task.task_id, partial(reader.callbacks, task), is_in_callback=True)
    return reads + _safely(None, partial(reader.callbacks, dag), is_in_callback=True)


Places = Iterator[tuple[str, set[Value]]]


def _safely(task_id: str | None, places: Callable[[], Places], is_in_callback: bool = False) -> list[Read]:
    reads = []
    try:
        for place, values in places():
            kept = {replace(each, hidden=frozenset()) for each in values if each.is_date or each.is_context}
            reads += [Read(task_id, place, value, is_in_callback) for value in sorted(kept, key=repr)]
    except Exception:  # someone's operator, with a property that raises
        reads.append(Read(task_id, "its operator", CONTEXT))
    return list(dict.fromkeys(reads))


class _DagReader:
    def __init__(self, dag: Any) -> None:
        linecache.checkcache(dag.fileloc)
        self._python = PythonReader()
        self._templates = TemplateReader(dag, self._python)

    def task(self, task: Any) -> Places:
        given, operator = arguments_of(task), operator_of(task)
        for name in (*task.template_fields, "map_index_template"):
            # An operator may keep a field in a property.
            content = given.get(name) if name in given or operator is not task else getattr(task, name, None)
            if isinstance(content, (FunctionType, partial)) and name != "python_callable":
                yield self._call(content, {"context": CONTEXT})
            else:
                yield name, set(self._in_field(content, tuple(task.template_ext), _DEEPEST))
        yield from self._callables(given)
        yield from self._hooks(map(given.get, _HOOKS))
        yield from self._methods(operator)
        if "week_day" in given and (
            given.get("use_task_logical_date") or given.get("use_task_execution_day")
        ):
            yield "use_task_logical_date", {Value("logical_date", Use.DAY)}

    def _in_field(self, content: object, extensions: tuple[str, ...], depth: int) -> Iterator[Value]:
        if isinstance(content, str):
            is_file = content.endswith(extensions) and "\n" not in content
            yield from self._templates.file(content) if is_file else self._templates.text(content)
        elif depth:
            for part in _parts(content):
                yield from self._in_field(part, extensions, depth - 1)

    def _callables(self, given: Mapping[str, Any]) -> Places:
        if function := given.get("python_callable"):
            op_args, op_kwargs = given.get("op_args"), given.get("op_kwargs")
            positional = op_args if isinstance(op_args, (list, tuple)) else ()
            context = replace(CONTEXT, hidden=frozenset(op_kwargs if isinstance(op_kwargs, dict) else ()))
            yield self._call(partial(function, *positional), {"**": context})
        for function in filter(callable, map(given.get, _GET_KEYWORDS)):
            yield self._call(function, {"**": CONTEXT})
        function = given.get("execution_date_fn")
        if function and not is_plumbing(getattr(function, "func", function)):
            found = self._python.call(function, {"**": CONTEXT, 0: Value("logical_date"), "context": CONTEXT})
            # The sensor looks for an instant: `lambda date: date - timedelta(1)` is the same in any zone.
            used = {value for value in found.used if value.is_date}
            yield "execution_date_fn()", used | {value.conversion() for value in found.returned}

    def callbacks(self, holder: object) -> Places:
        """Of a task, mapped or not, or of the DAG."""
        yield from self._hooks(getattr(holder, name, None) for name in _CALLBACKS)

    def _hooks(self, given: Iterable[object]) -> Places:
        for hooks in filter(None, given):
            for hook in hooks if isinstance(hooks, (list, tuple)) else [hooks]:
                yield from self._hook(hook, _DEEPEST)

    def _hook(self, hook: Any, depth: int) -> Places:
        if hasattr(hook, "template_fields"):  # a notifier
            yield type(hook).__name__, set(self._in_field(hook, tuple(getattr(hook, "template_ext", ())), 3))
            yield from self._methods(hook)
        elif not is_plumbing(getattr(hook, "func", hook)):
            yield self._call(hook, {0: CONTEXT})
        elif depth:
            for inner in wrapped_by(hook):
                yield from self._hook(inner, depth - 1)

    def _methods(self, operator: object) -> Places:
        for name in _entries(class_of(operator)):
            method = inspect.getattr_static(class_of(operator), name)
            if isinstance(method, FunctionType) and not is_plumbing(method):
                yield self._call(
                    MethodType(method, operator), {0 if name in _ENTRIES else "context": CONTEXT}
                )

    def _call(self, function: Any, given: Mapping[int | str, Value]) -> tuple[str, set[Value]]:
        found = self._python.call(function, given)
        while isinstance(function, partial):
            function = function.func
        name = getattr(function, "__qualname__", type(function).__name__).rpartition("<locals>.")[2]
        return f"{name}()", found.used | {value for value in found.returned if value.is_date}


@lru_cache(maxsize=256)
def _entries(operator: type) -> list[str]:
    """The methods that Airflow may call with the context, such as one that a deferred task resumes in."""
    methods = (
        (name, inspect.unwrap(method).__code__)
        for each in operator.__mro__
        if not is_plumbing(each)
        for name, method in vars(each).items()
        if isinstance(method, FunctionType) and isinstance(inspect.unwrap(method), FunctionType)
    )
    return sorted(
        {
            name
            for name, code in methods
            if name in _ENTRIES or "context" in code.co_varnames[: code.co_argcount]
        }
    )


def _parts(content: Any) -> list[object]:
    """What Airflow renders inside a value."""
    if isinstance(content, Mapping):
        return list(content.values())
    if isinstance(content, (list, tuple, set)):
        return list(content)
    if hasattr(type(content), "openapi_types"):  # Kubernetes' models, such as a pod's variables
        return [content.to_dict()]
    if type(content).__name__ == "ObjectStoragePath":
        return [str(content)]
    fields = inspect.getattr_static(content, "template_fields", ()) if content is not None else ()
    return [getattr(content, name, None) for name in fields] if isinstance(fields, (list, tuple, set)) else []
