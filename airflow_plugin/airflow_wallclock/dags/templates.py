"""Which names of the context a DAG's templates read."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes

UTC_DATES = frozenset({"ds", "ds_nodash"})
_DEEPEST = 6


def names_used(dag: Any) -> set[str]:
    return {name for text in _templates(dag) for name in _names_in(text)}


def utc_dates_used(dag: Any) -> set[str]:
    """`names_used` for "ds" and "ds_nodash" alone, which is far quicker."""
    suspects = (text for text in _templates(dag) if re.search(r"\b(ds|ds_nodash|date|strftime)\b", text))
    return {name for text in suspects for name in _names_in(text) & UTC_DATES}


def _templates(dag: Any) -> Iterator[str]:
    for task in dag.tasks:
        mapped = getattr(task, "partial_kwargs", None)
        for field in task.template_fields:
            yield from _texts(mapped.get(field) if mapped else getattr(task, field, None), _DEEPEST)


def _texts(value: object, depth: int) -> Iterator[str]:
    if isinstance(value, str):
        if "{{" in value or "{%" in value:
            yield value
    elif depth and isinstance(value, (Mapping, list, tuple, set)):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(part, depth - 1)


@lru_cache(maxsize=1024)
def _names_in(text: str) -> frozenset[str]:
    with suppress(TemplateSyntaxError):
        template = Environment(extensions=["jinja2.ext.do"]).parse(text)
        names = list(template.find_all(nodes.Name))
        assigned = {name.name for name in names if name.ctx != "load"}
        return frozenset(name.name for name in names).union(_utc_dates_by_hand(template)) - assigned
    return frozenset()


def _utc_dates_by_hand(template: nodes.Template) -> Iterator[str]:
    """`logical_date | ds`, `logical_date.date()` and `logical_date.strftime("%Y%m%d")` are `ds` too."""
    for node in template.find_all((nodes.Filter, nodes.Call)):
        match node:
            case nodes.Filter(node=nodes.Name(name=name), name="ds" | "ds_nodash"):
                pass
            case nodes.Call(node=nodes.Getattr(node=nodes.Name(name=name), attr="date")):
                pass
            case nodes.Call(node=nodes.Getattr(node=nodes.Name(name=name), attr="strftime"), args=[form]):
                if not re.fullmatch(r"[^H]*%d[^H]*", str(getattr(form, "value", ""))):
                    continue
            case _:
                continue
        if name in ("logical_date", "data_interval_start", "execution_date"):
            yield "ds"
