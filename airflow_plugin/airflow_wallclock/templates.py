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
    suspects = (text for text in _templates(dag) if re.search(r"\bds(_nodash)?\b", text))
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
        names = list(Environment(extensions=["jinja2.ext.do"]).parse(text).find_all(nodes.Name))
        assigned = {name.name for name in names if name.ctx != "load"}
        return frozenset(name.name for name in names) - assigned
    return frozenset()
