"""Follows the context's dates through a DAG's templates, the files that they include, and its own macros."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Protocol
from zlib import crc32

from jinja2 import Environment, TemplateError, nodes

from airflow_wallclock.dags.reads.python import Place, PythonReader, is_our_macro, is_teams_own
from airflow_wallclock.dags.reads.sources import attribute
from airflow_wallclock.dags.reads.values import (
    CONTEXT,
    LOCAL_MACROS,
    OUR_MACRO,
    Arguments,
    Value,
    from_macro,
    keeps_the_zone,
)

_OTHER_FILES = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)


class HasTemplates(Protocol):
    user_defined_macros: Mapping[str, object] | None
    user_defined_filters: Mapping[str, object] | None
    jinja_environment_kwargs: Mapping[str, object] | None

    def get_template_env(self) -> Environment: ...


class TemplateReader:
    """For one DAG. A broken template or a missing file fails its task, and so reads nothing."""

    def __init__(self, dag: HasTemplates, python: PythonReader) -> None:
        self._dag, self.python = dag, python
        self.macros = dag.user_defined_macros or {}
        self.filters = dag.user_defined_filters or {}
        settings = dag.jinja_environment_kwargs or {}
        openings = settings.get("variable_start_string", "{{"), settings.get("block_start_string", "{%")
        self._opening = re.compile("|".join(re.escape(str(each)) for each in openings))
        self._known: dict[str, set[Value]] = {}

    @cached_property
    def _environment(self) -> Environment:
        return self._dag.get_template_env()

    def text(self, text: str) -> set[Value]:
        if not self._opening.search(text):
            return set()
        if text not in self._known:
            used = self._known[text] = set()  # first, for a file that includes itself
            with suppress(TemplateError):
                _Template(self, self._environment.parse(text), used).read()
            self._known[text] = {value.ending_in(f"template {crc32(text.encode())}") for value in used}
        return self._known[text]

    def file(self, name: str) -> set[Value]:
        loader = self._environment.loader
        with suppress(TemplateError):
            return self.text(loader.get_source(self._environment, name)[0] if loader else "")
        return set()


class _Template:
    def __init__(self, reader: TemplateReader, template: nodes.Template, used: set[Value]) -> None:
        self._reader, self._used = reader, used
        self._nodes = list(template.find_all(nodes.Node))
        # By id, since two nodes that read the same compare equal.
        self._parents = {
            id(child): node for node in (template, *self._nodes) for child in node.iter_child_nodes()
        }
        self._position = {id(node): position for position, node in enumerate(self._nodes)}

    def read(self) -> None:
        names = {node.name for node in self._nodes if isinstance(node, nodes.Name)}
        for name in names:
            if value := CONTEXT.member(name):
                for load in self._loads(name):
                    self._follow(load, value)
        for node in self._nodes:
            if isinstance(node, _OTHER_FILES):
                self._include(node.template)
            elif isinstance(node, (nodes.Call, nodes.Filter)):
                self._start_from(node)

    def _loads(self, name: str, binding: nodes.Node | None = None) -> Iterator[nodes.Name]:
        """Where the value that a `{% set %}`, or else the context, gave to `name` is read."""
        since = self._end(binding) if binding else -1
        named = [node for node in self._nodes if isinstance(node, nodes.Name) and node.name == name]
        # After `{% set ds = local_ds() %}` it is another value, and likewise in `{% for ds in days %}`.
        stores = (self._parents[id(node)] for node in named if node.ctx != "load")
        scopes = [self._scope(store) for store in stores if self._position[id(store)] > since]
        for node in named:
            position = self._position[id(node)]
            if node.ctx == "load" and position > since and not any(position in each for each in scopes):
                yield node

    def _scope(self, store: nodes.Node) -> range:
        if isinstance(store, (nodes.For, nodes.Macro, nodes.With)) and store.body:
            return range(self._position[id(store.body[0])], self._end(store) + 1)
        around = self._parents[id(store)]
        block = next((each for _, each in around.iter_fields() if _holds(each, store)), [store])
        return range(self._end(store) + 1, self._end(block[-1]) + 1)

    def _end(self, node: nodes.Node) -> int:
        return self._position[id(node)] + sum(1 for _ in node.find_all(nodes.Node))

    def _include(self, names: nodes.Expr) -> None:
        for name in names.items if isinstance(names, (nodes.List, nodes.Tuple)) else [names]:
            self._used |= self._reader.file(name.value) if isinstance(name, nodes.Const) else {CONTEXT}

    def _start_from(self, call: nodes.Call | nodes.Filter) -> None:
        name, callee = self._callee(call)
        if is_teams_own(callee):
            self._enter(call, callee, {0: CONTEXT} if _takes_context(callee) else {})
        elif name in LOCAL_MACROS and keeps_the_zone(name, *_given(call)):
            self._follow(call, from_macro(name, _arguments(call)))

    def _callee(self, call: nodes.Call | nodes.Filter) -> tuple[str, object]:
        """Its last name, and the object if it is one of the DAG's own macros or filters."""
        if isinstance(call, nodes.Filter):
            return call.name, self._reader.filters.get(call.name)
        name = getattr(call.node, "attr", None) or getattr(call.node, "name", "")
        return str(name), self._resolve(call.node)

    def _resolve(self, node: nodes.Node) -> object:
        if isinstance(node, nodes.Getattr):
            return attribute(self._resolve(node.node), node.attr)
        return self._reader.macros.get(node.name) if isinstance(node, nodes.Name) else None

    def _enter(self, call: nodes.Node, callee: object, given: Mapping[Place, Value]) -> None:
        found = self._reader.python.call(callee, given)
        self._used |= found.used
        for value in tuple(found.returned):
            self._follow(call, value)

    def _follow(self, node: nodes.Node, value: Value | None) -> None:
        """`node` gives `value`: see what the expression around it does with that."""
        if value is None:
            return
        match parent := self._parents[id(node)]:
            case nodes.Getattr() | nodes.Getitem() if parent.node is node:
                self._take_member(parent, value)
            case nodes.Call() | nodes.Filter() | nodes.Keyword():
                self._pass(node, parent, value)
            case nodes.Assign(target=nodes.Name(name=name)):
                for load in self._loads(name, parent):
                    self._follow(load, value)
            case _:
                self._compute(node, parent, value)

    def _compute(self, node: nodes.Node, parent: nodes.Node, value: Value) -> None:
        match parent:
            case nodes.Add(left=left, right=right) | nodes.Sub(left=left, right=right):
                length = _arguments(right if left is node else left)
                self._follow(parent, value.shifted(length, back=isinstance(parent, nodes.Sub)))
            case nodes.If(test=test) | nodes.CondExpr(test=test) if test is node:
                pass
            case nodes.Or() | nodes.And() | nodes.CondExpr():
                self._follow(parent, value)
            case nodes.Output(nodes=parts) | nodes.Concat(nodes=parts):
                self._used.add(value.followed_by(_text_after(node, parts)))
            case _ if not isinstance(parent, (nodes.Test, nodes.Not)):  # as in `ds is defined`
                self._used.add(value)

    def _take_member(self, member: nodes.Getattr | nodes.Getitem, value: Value) -> None:
        call = self._parents[id(member)]
        match member:
            case nodes.Getitem(arg=nodes.Slice(stop=stop)):
                self._follow(member, value.sliced(getattr(stop, "value", None)))
            case nodes.Getattr(attr=name) if isinstance(call, nodes.Call) and call.node is member:
                self._follow(call, value.member(name, _arguments(call)))
            case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=str(name))):
                self._follow(member, value.member(name))
            case _:
                self._follow(member, value)

    def _pass(self, node: nodes.Node, parent: nodes.Node, value: Value) -> None:
        call = self._parents[id(parent)] if isinstance(parent, nodes.Keyword) else parent
        if not isinstance(call, (nodes.Call, nodes.Filter)):
            return
        name, callee = self._callee(call)
        is_filtered = isinstance(call, nodes.Filter) and call.node is node
        if is_teams_own(callee):
            self._enter(call, callee, {_place(node, parent, call, callee): value})
        elif is_our_macro(callee) or (callee is None and OUR_MACRO.fullmatch(name)):
            self._used.add(value.into_macro())
        elif is_filtered and name != "replace":  # that filter edits text, unlike the method
            self._follow(call, value.member(name, _arguments(call)))
        else:
            self._follow(call, value.given_to(name, _arguments(call)))


def _given(call: nodes.Call | nodes.Filter) -> tuple[int, list[str]]:
    """How many arguments go by position, with the value that a filter is applied to; and the keywords."""
    return len(call.args) + isinstance(call, nodes.Filter), [str(each.key) for each in call.kwargs]


def _takes_context(callee: object) -> bool:
    return getattr(getattr(callee, "jinja_pass_arg", None), "name", "") == "context"


def _place(node: nodes.Node, parent: nodes.Node, call: nodes.Call | nodes.Filter, callee: object) -> Place:
    if isinstance(parent, nodes.Keyword):
        return parent.key
    given = [call.node, *call.args] if isinstance(call, nodes.Filter) else call.args
    position = next((index for index, each in enumerate(given) if each is node), len(given))
    return position + 1 if hasattr(callee, "jinja_pass_arg") else position


def _holds(block: object, node: nodes.Node) -> bool:
    return isinstance(block, list) and any(each is node for each in block)


def _text_after(node: nodes.Node, parts: list[nodes.Expr]) -> str:
    position = next(index for index, each in enumerate(parts) if each is node)
    match parts[position + 1 :]:
        case [nodes.TemplateData(data=text) | nodes.Const(value=str(text)), *_]:
            return text
    return ""


def _arguments(node: nodes.Node) -> Arguments:
    if not isinstance(node, (nodes.Call, nodes.Filter)):
        return Arguments()
    keywords = {str(each.key): _constant(each.value) for each in node.kwargs}
    return Arguments.of([_constant(each) for each in node.args], keywords)


def _constant(node: nodes.Node) -> object:
    match node:
        case nodes.Neg(node=nodes.Const(value=int(number) | float(number))):
            return -number
    return node.value if isinstance(node, nodes.Const) else None
