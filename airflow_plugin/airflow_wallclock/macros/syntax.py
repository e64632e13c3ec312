"""The Jinja extension that the policy names in every DAG. It adds the macros, and reads how they are written.

Two things show only in a template's text: whether a None was written there or came from the context, and
whether a macro has its parentheses.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from jinja2 import Environment, nodes, pass_context
from jinja2.ext import Extension
from jinja2.runtime import Context
from jinja2.visitor import NodeTransformer

from airflow_wallclock.macros import MACROS
from airflow_wallclock.macros.calls import WRITTEN_NONE, Macro


class WallClockMacros(Extension):
    def __init__(self, environment: Environment) -> None:
        super().__init__(environment)
        # Airflow adds the DAG's own macros and filters after this, so they win.
        environment.globals.update(MACROS)
        environment.filters.update(MACROS)
        environment.extend(marks_written_none=True)
        generator: Any = environment.code_generator_class  # native templates have their own
        environment.code_generator_class = _rewriting(generator)


@cache
def _rewriting(generator: Any) -> Any:
    class Rewriting(generator):  # type: ignore[misc]
        def visit_Template(self, node: nodes.Template, frame: Any = None) -> None:
            replacements = _for_bare_macros(node) | _for_written_nones(node, self.environment)
            super().visit_Template(_Replacer(replacements).visit(node) if replacements else node, frame)

    return Rewriting


class _Replacer(NodeTransformer):
    """Nodes go by their id, since two that read the same compare equal."""

    def __init__(self, replacements: dict[int, nodes.Expr]) -> None:
        self._replacements = replacements

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        return self._replacements.get(id(node)) or self.generic_visit(node)


def _for_bare_macros(template: nodes.Template) -> dict[int, nodes.Expr]:
    """{{ local_ds }} renders as {{ ds }} does. Anywhere else, a macro needs its parentheses."""
    used = {id(call.node) for call in template.find_all(nodes.Call)}
    used |= {id(test.node) for test in template.find_all(nodes.Test)}  # as in `local_ds is defined`
    printed = {
        id(outcome)
        for output in template.find_all(nodes.Output)
        for expression in output.nodes
        for outcome in _outcomes(expression)
    }
    return {
        id(node): _through(call_if_macro if id(node) in printed else refuse_if_macro, node)
        for node in template.find_all((nodes.Name, nodes.Getattr))
        if _names_a_macro(node) and id(node) not in used
    }


def _for_written_nones(template: nodes.Template, environment: Environment) -> dict[int, nodes.Expr]:
    found: dict[int, nodes.Expr] = {}
    for node in template.find_all((nodes.Call, nodes.Filter)):
        mark: nodes.Expr
        values: list[nodes.Expr | None]
        if isinstance(node, nodes.Call) and _names_a_macro(node.node):
            values = [*node.args[:1], *(given.value for given in node.kwargs if given.key == "value")]
            mark = _through(none_for, node.node)
        elif isinstance(node, nodes.Filter) and type(environment.filters.get(node.name)) is Macro:
            values, mark = [node.node], nodes.ImportedName(f"{__name__}.WRITTEN_NONE")
        else:
            continue
        for value in values:
            found |= {id(outcome): mark for outcome in _outcomes(value) if outcome == nodes.Const(None)}
    return found


def _names_a_macro(node: nodes.Node) -> bool:
    match node:
        case nodes.Name(name=name, ctx="load"):
            return name in MACROS
        case nodes.Getattr(node=nodes.Getattr(node=nodes.Name(name="macros"), attr="wallclock"), attr=name):
            return name in MACROS
    return False


def _outcomes(node: nodes.Node | None) -> Iterator[nodes.Node | None]:
    """The parts that may become the whole expression's value, without being tested first."""
    match node:
        case nodes.CondExpr(expr1=one, expr2=other):
            yield from _outcomes(one)
            yield from _outcomes(other)
        case nodes.Or(right=fallback):
            yield from _outcomes(fallback)
        case _:
            yield node


def _through(function: Callable[..., Any], node: nodes.Expr) -> nodes.Expr:
    callee = nodes.ImportedName(f"{__name__}.{function.__name__}")
    return nodes.Call(callee, [node], [], None, None, lineno=node.lineno)


# Compiled templates call these. Only then is it known whether the name is our macro or someone's variable.


@pass_context
def call_if_macro(context: Context, value: Any) -> Any:
    return value(context) if type(value) is Macro else value


def refuse_if_macro(value: Any) -> Any:
    if type(value) is Macro:
        raise value.not_called()
    return value


def none_for(callee: Any) -> object:
    return WRITTEN_NONE if type(callee) is Macro else None
