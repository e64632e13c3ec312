"""The Jinja extension that the policy names in every DAG. It adds the macros, and reads how they are written.

Two things show only in a template's text: whether a None was written there or came from the context, and
whether a macro has its parentheses.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from jinja2 import Environment, StrictUndefined, nodes, pass_context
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
        environment.extend(marks_written_none=True, wallclock_dag=_dag_in_hand())
        generator: Any = environment.code_generator_class  # native templates have their own
        environment.code_generator_class = _rewriting(generator)


def _dag_in_hand() -> object:
    """The DAG whose `get_template_env` is building this environment, of which Jinja knows nothing."""
    frame = sys._getframe().f_back
    while frame and frame.f_code.co_name != "get_template_env":
        frame = frame.f_back
    owner = frame.f_locals.get("self") if frame else None
    return owner if hasattr(owner, "timetable") else None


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
    """{{ local_ds }} renders as {{ ds }} does. Anywhere else, a name without parentheses is undefined.

    So {{ local | default("remote") }}, written for a variable of that name, works as it does without us.
    """
    called = [call.node for call in template.find_all(nodes.Call) if _names_a_macro(call.node)]
    tested = [test.node for test in template.find_all(nodes.Test)]
    # As in {% if local_ds is defined %}{{ local_ds() }}{% endif %}.
    sure = {id(node) for node in (*called, *tested) if node in called or isinstance(node, nodes.Getattr)}
    printed = {
        id(outcome)
        for output in template.find_all(nodes.Output)
        for expression in output.nodes
        for outcome in _outcomes(expression)
    }
    # An undefined value in a list is printed as "Undefined", with no error.
    containers = template.find_all((nodes.List, nodes.Tuple, nodes.Pair))
    listed = {id(item) for container in containers for item in container.iter_child_nodes()}
    ways = dict.fromkeys(listed, refuse_if_macro) | dict.fromkeys(printed, call_if_macro)
    return {
        id(node): _through(ways.get(id(node), undefined_if_macro), node)
        for node in template.find_all((nodes.Name, nodes.Getattr))
        if _names_a_macro(node) and id(node) not in sure
    }


def _for_written_nones(template: nodes.Template, environment: Environment) -> dict[int, nodes.Expr]:
    found: dict[int, nodes.Expr] = {}
    for node in template.find_all((nodes.Call, nodes.Filter)):
        mark: nodes.Expr
        values: list[nodes.Expr | None]
        if isinstance(node, nodes.Call) and _names_a_macro(node.node):
            values = [*node.args[:2], *(given.value for given in node.kwargs if given.key == "value")]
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
    if type(value) is not Macro:
        return value
    # Where an undefined name prints nothing, {{ cst }} may be someone's optional variable.
    is_lenient = not issubclass(context.environment.undefined, StrictUndefined)
    if is_lenient and not value.__name__.startswith("local_"):
        return undefined_if_macro(context, value)
    return value(context)


@pass_context
def undefined_if_macro(context: Context, value: Any) -> Any:
    if type(value) is not Macro:
        return value
    return context.environment.undefined(str(value.not_called()), name=value.__name__)


def refuse_if_macro(value: Any) -> Any:
    if type(value) is Macro:
        raise value.not_called()
    return value


def none_for(callee: Any) -> object:
    return WRITTEN_NONE if type(callee) is Macro else None
