"""Follows the context, and the dates taken from it, through Python functions and those that they call."""

import ast
import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from types import FunctionType, MethodType
from typing import NamedTuple

from airflow_wallclock.dags.reads.sources import (
    Source,
    attribute,
    class_of,
    closure,
    is_installed,
    last_name,
    sources_of,
)
from airflow_wallclock.dags.reads.values import (
    CONTEXT,
    LOCAL_MACROS,
    OUR_MACRO,
    Arguments,
    Value,
    from_macro,
    keeps_the_zone,
)

# They hand the context on to the user's code, or use its dates as instants.
_PLUMBING = ("airflow.providers.standard.", "airflow.providers.common.", "airflow_wallclock.")
_GIVES_CONTEXT = {"get_current_context", "get_template_context"}
_COPIES = {"dict", "copy", "deepcopy", "cast"}
_ONLY_SHOWS = {"print", "pprint", "pformat", "debug", "info", "warning", "error", "exception", "len", "type"}
_DEEPEST = 12

Place = int | str  # of an argument: its position, its keyword, or "**"


@dataclass
class Found:
    """Where values end. A context among `used` went to code that cannot be read."""

    used: set[Value] = field(default_factory=set)
    returned: set[Value] = field(default_factory=set)


class _Known(NamedTuple):
    found: Found
    owner: object  # kept alive, since its id is in the key


_KNOWN_OF_LIBRARIES: dict[object, _Known] = {}


def is_plumbing(code: object) -> bool:
    module = f"{getattr(code, '__module__', '')}."
    is_core = module.startswith("airflow.") and not module.startswith(
        ("airflow.providers.", "airflow.example_dags.")
    )
    return is_core or module.startswith((*_PLUMBING, "builtins.", "typing.", "abc."))


def is_our_macro(callee: object) -> bool:
    is_ours = str(getattr(callee, "__module__", "")).startswith("airflow_wallclock.")
    return is_ours and bool(OUR_MACRO.fullmatch(getattr(callee, "__name__", "")))


def is_teams_own(callee: object) -> bool:
    """Whether it is a function of the DAG's author, and not of a library."""
    while isinstance(callee, (partial, MethodType)):
        callee = callee.func if isinstance(callee, partial) else callee.__func__
    if not isinstance(callee, FunctionType) or is_plumbing(callee):
        return False
    code = getattr(inspect.unwrap(callee), "__code__", callee.__code__)
    return not is_installed(code.co_filename) or str(callee.__module__).startswith("unusual_prefix_")


class PythonReader:
    """For one DAG, whose tasks often share their functions."""

    def __init__(self) -> None:
        self._known: dict[object, _Known] = {}
        self._depth = 0

    def call(self, callee: object, given: Mapping[Place, Value]) -> Found:
        """What becomes of the values, and of any context that the function fetches for itself."""
        owner, positions, keywords = None, 0, set()
        while isinstance(callee, partial):
            positions += len(callee.args)
            keywords |= set(callee.keywords)
            callee = callee.func
        if not isinstance(callee, (FunctionType, MethodType)):
            callee = attribute(callee, "__init__" if isinstance(callee, type) else "__call__")
        if isinstance(callee, MethodType):
            owner, positions, callee = callee.__self__, positions + 1, callee.__func__
        function = inspect.unwrap(callee) if callable(callee) else None
        if not isinstance(function, FunctionType) or self._depth > _DEEPEST:
            return Found(set(given.values()))
        bound, lost = _bind(function, given, positions, keywords)
        found = self._read(function, owner, bound)
        return Found(found.used | lost, found.returned)

    def _read(self, function: FunctionType, owner: object, bound: dict[str, Value]) -> Found:
        known, is_library = self._known, not is_teams_own(function)
        if is_library:  # a provider's `execute` is long, and the same for all its tasks in every DAG
            known, owner = _KNOWN_OF_LIBRARIES, None if owner is None else class_of(owner)
        key = function, id(owner), frozenset(bound.items())
        if key not in known:
            known[key] = _Known(Found(), owner)  # first, for a function that calls itself
            self._depth += 1
            try:
                known[key] = _Known(self._read_anew(function, owner, bound, is_library), owner)
            except Exception:
                del known[key]
                raise
            finally:
                self._depth -= 1
        return known[key].found

    def _read_anew(
        self, function: FunctionType, owner: object, bound: dict[str, Value], is_library: bool
    ) -> Found:
        code, found = function.__code__, Found()
        sources = sources_of(function, owner)
        for source in sources:
            _Body(self, source, found).read(bound)
        if not sources:
            found.used |= {*bound.values(), *([CONTEXT] if _GIVES_CONTEXT & set(code.co_names) else [])}
        if str(function.__module__).startswith("airflow.providers."):
            # Providers hand it to links, hooks and XCom. Only the dates that they name count.
            found.used = {value for value in found.used if not value.is_context}
        place = f"{code.co_filename}:{code.co_firstlineno}"
        return Found(
            {value.ending_in(place, is_library) for value in found.used},
            {value.ending_in(place, is_library) if value.is_date else value for value in found.returned},
        )


def wrapped_by(hook: object) -> Iterator[object]:
    """The user's functions inside a hook that Airflow or this package made, as for `@task.run_if`."""
    if isinstance(hook, partial):
        inside = [*hook.args, *hook.keywords.values()]
    elif isinstance(hook, FunctionType):
        inside = list(closure(hook).values())
    else:
        inside = list(getattr(hook, "__dict__", {}).values())
    yield from (each for each in inside if callable(each) and not isinstance(each, type))


def _bind(
    function: FunctionType, given: Mapping[Place, Value], positions: int, keywords: set[str]
) -> tuple[dict[str, Value], set[Value]]:
    """The parameters that get a value, and the values that get no parameter of their own."""
    code = function.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    has_kwargs = code.co_flags & inspect.CO_VARKEYWORDS
    kwargs = code.co_varnames[len(names) + bool(code.co_flags & inspect.CO_VARARGS)] if has_kwargs else None
    bound: dict[str, Value] = {}
    lost = set()
    for place, value in given.items():
        if place == "**":
            hidden = value.hidden | keywords | set(names[:positions])
            context = replace(value, hidden=hidden)
            bound |= {name: each for name in names if (each := context.member(name))}
            bound |= {kwargs: replace(value, hidden=hidden | set(names))} if kwargs else {}
        elif isinstance(place, int) and positions + place < code.co_argcount:
            bound[names[positions + place]] = value
        elif place in names:
            bound[str(place)] = value
        else:
            lost.add(value)
    return bound, lost


class _Body:
    """One function, with some of its parameters known."""

    def __init__(self, reader: PythonReader, source: Source, found: Found) -> None:
        self._reader, self._source, self._found = reader, source, found

    def read(self, bound: Mapping[str, Value]) -> None:
        for name, value in bound.items():
            loads = list(self._source.loads(name))
            if value.is_date and not loads:  # asked for by name, and perhaps read through `locals()`
                self._found.used.add(value)
            for node in loads:
                self._follow(node, value)
        for call in self._source.nodes:
            if isinstance(call, ast.Call):
                self._start_from(call)

    def _start_from(self, call: ast.Call) -> None:
        name, callee = last_name(call.func), self._source.resolve(call.func)
        if _GIVES_CONTEXT & {name, isinstance(callee, FunctionType) and callee.__name__}:
            self._follow(call, CONTEXT)
        elif name in LOCAL_MACROS and is_our_macro(callee):
            if keeps_the_zone(name, len(call.args), [keyword.arg for keyword in call.keywords]):
                self._follow(call, from_macro(name, self._arguments(call)))
        elif is_teams_own(callee):
            self._enter(call, callee, {})

    def _enter(self, call: ast.Call, callee: object, given: Mapping[Place, Value]) -> None:
        found = self._reader.call(callee, given)
        self._found.used |= found.used
        for value in tuple(found.returned):
            self._follow(call, value)

    def _follow(self, node: ast.AST, value: Value | None) -> None:
        """`node` gives `value`: see what the expression around it does with that."""
        if value is None:
            return
        match parent := self._source.parents[node]:
            case ast.Attribute() | ast.Subscript() if parent.value is node:
                self._take_member(parent, value)
            case ast.Call() | ast.keyword():
                self._pass(node, parent, value)
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                for load in self._source.loads(name, parent):
                    self._follow(load, value)
            case ast.Return() | ast.Lambda():
                is_own = self._function_around(node) is self._source.definition
                (self._found.returned if is_own else self._found.used).add(value)
            case ast.If() | ast.IfExp() | ast.Assert() if parent.test is node:  # only whether there is one
                pass
            case ast.BoolOp() | ast.IfExp() | ast.Await():
                self._follow(parent, value)
            case _:
                self._compute(node, parent, value)

    def _compute(self, node: ast.AST, parent: ast.AST, value: Value) -> None:
        match parent:
            case _ if not value.is_date:
                # `"ds" in context` and f"{context}" take nothing from it; `self.context = context` may.
                if not isinstance(parent, (ast.Compare, ast.UnaryOp, ast.FormattedValue, ast.Expr)):
                    self._found.used.add(value)
            case ast.BinOp(op=ast.Add() | ast.Sub(), left=left, right=right):
                other = right if left is node else left
                length = self._arguments(self._assigned(other))
                value = value.followed_by(self._text(right)) if left is node else value
                self._follow(parent, value.shifted(length, back=isinstance(parent.op, ast.Sub)))
            case ast.FormattedValue(format_spec=ast.JoinedStr(values=[ast.Constant(value=str(form))])):
                self._found.used.add(value.formatted(form))
            case ast.Tuple() if name := self._unpacked_to(node, parent):
                for load in self._source.loads(name, self._source.parents[parent]):
                    self._follow(load, value)
            case ast.List() | ast.Tuple() | ast.ListComp():
                self._follow(parent, value)
            case ast.UnaryOp() | ast.Compare(ops=[ast.Is() | ast.IsNot()]):
                pass
            case _:
                self._found.used.add(value)

    def _unpacked_to(self, node: ast.AST, values: ast.Tuple) -> str:
        """`end` for the second value in `start, end = one, other`."""
        match self._source.parents[values]:
            case ast.Assign(targets=[ast.Tuple(elts=targets)]):
                pairs = zip(targets, values.elts, strict=False)
                return next((getattr(target, "id", "") for target, each in pairs if each is node), "")
        return ""

    def _take_member(self, member: ast.Attribute | ast.Subscript, value: Value) -> None:
        call = self._source.parents[member]
        if isinstance(member, ast.Subscript):
            self._take_item(member, value)
        elif not isinstance(call, ast.Call) or call.func is not member:
            self._follow(member, value.member(member.attr))
        elif not value.is_context:
            self._follow(call, value.member(member.attr, self._arguments(call)))
        elif member.attr in ("get", "pop") and call.args:
            self._take_key(call, call.args[0], value)
        elif member.attr == "copy":
            self._follow(call, value)
        elif member.attr not in ("update", "setdefault", "keys"):
            self._found.used.add(value)

    def _take_item(self, item: ast.Subscript, value: Value) -> None:
        if not isinstance(item.ctx, ast.Load):
            return
        if value.is_context:
            self._take_key(item, item.slice, value)
        elif isinstance(item.slice, ast.Slice):
            self._follow(item, value.sliced(getattr(item.slice.upper, "value", None)))
        else:
            self._follow(item, value)

    def _take_key(self, node: ast.AST, key: ast.AST, context: Value) -> None:
        if name := self._text(key):
            self._follow(node, context.member(name))
        else:
            self._found.used.add(context)

    def _pass(self, node: ast.AST, parent: ast.Call | ast.keyword, value: Value) -> None:
        call = self._source.parents[parent] if isinstance(parent, ast.keyword) else parent
        if not isinstance(call, ast.Call) or call.func is node:
            return
        name, callee = last_name(call.func), self._source.resolve(call.func)
        place = (parent.arg or "**") if isinstance(parent, ast.keyword) else call.args.index(node)  # type: ignore[arg-type]
        if value.is_context:
            self._pass_context(call, callee, place, value)
        elif is_teams_own(callee):
            self._enter(call, callee, {place: value})
        elif is_our_macro(callee) or (callee is None and OUR_MACRO.fullmatch(name)):
            self._found.used.add(value.into_macro())
        elif name in ("str", "instance", "parse", "fromisoformat", "strftime") and value.is_date:
            self._follow(call, value.given_to(name, self._arguments(call)))
        else:
            self._found.used.add(value.given_to(name, Arguments()))

    def _pass_context(self, call: ast.Call, callee: object, place: Place, context: Value) -> None:
        name = last_name(call.func)
        if name in _COPIES:
            self._follow(call, context)
        elif name in _ONLY_SHOWS or name in ("isinstance", "xcom_push", "xcom_pull"):
            pass
        elif callee is None or name.startswith("render"):  # of a template that only the run knows
            self._found.used.add(context)
        elif not (isinstance(callee, (FunctionType, MethodType)) and is_plumbing(callee)):
            written = {keyword.arg for keyword in call.keywords if keyword.arg and place == "**"}
            self._enter(call, callee, {place: replace(context, hidden=context.hidden | written)})

    def _function_around(self, node: ast.AST) -> ast.AST:
        node = self._source.parents[node]
        is_function = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda))
        return node if is_function else self._function_around(node)

    def _assigned(self, node: ast.AST) -> ast.AST:
        """`timedelta(hours=8)` for the `offset` that was set to it."""
        for each in self._source.nodes if isinstance(node, ast.Name) else ():
            if isinstance(each, ast.Assign) and last_name(each.targets[0]) == last_name(node):
                return each.value
        return node

    def _constant(self, node: ast.AST) -> object:
        match node:
            case ast.Constant(value=value):
                return value
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number) | float(number))):
                return -number
        return self._source.resolve(node)

    def _text(self, node: ast.AST) -> str:
        constant = self._constant(self._assigned(node))
        return constant if isinstance(constant, str) else ""

    def _arguments(self, node: ast.AST) -> Arguments:
        if not isinstance(node, ast.Call):
            return Arguments.of_length(self._source.resolve(node))
        keywords = {keyword.arg: self._constant(keyword.value) for keyword in node.keywords if keyword.arg}
        return Arguments.of([self._constant(self._assigned(each)) for each in node.args], keywords)
