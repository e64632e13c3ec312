"""Whether a start date comes from the clock.

Parsing twice would not show it: `days_ago(1)` stands still all day. So the value and the source are read.
"""

import ast
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, tzinfo
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.dags.reads.sources import is_installed, last_name
from airflow_wallclock.dags.timetables import plain_utc

_CLOCK_CALLS = ("now", "utcnow", "today", "yesterday", "tomorrow", "days_ago")
_CLOCK_CALL = re.compile(rf"\b(?:{'|'.join(_CLOCK_CALLS)})\(")
_WRITTEN_DAY = re.compile(r"(\d{4})(?:-|,\s*(?:month=)?)(\d\d?)(?:-|,\s*(?:day=)?)(\d\d?)")
_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import \(?\s*(\w*)|import ([\w.]+))", re.MULTILINE)
_RELATIVE_IN_YAML = re.compile(r"^ *start_date: \d+ ?(?:day|hour|minute|second)", re.MULTILINE)
_TAKES_START_DATE = re.compile(r"(?i)dag|^dict$|^task$|^partial$|(operator|sensor)$")


class MovingStart(NamedTuple):
    date: datetime
    shared_line: str | None  # where it reads the clock, if that is in a module that the DAG's file imports


class _Module(NamedTuple):
    path: str | None  # None for the DAG's own file
    source: str


def moving_start_date(dag: Dag, source: str, latest: Callable[[datetime], datetime]) -> MovingStart | None:
    """`latest` gives the latest that a date may have been before the policy saw it."""
    starts = [dag.start_date, *(task.start_date for task in dag.tasks)]
    for date in sorted({plain_utc(start) for start in starts if start}):
        # A date that is written out stands still, whatever the file's other DAGs do.
        is_written = partial(_is_written, date, latest(date), dag.timezone)
        if is_written([_Module(None, source)]) or is_written(modules := _with_own_imports(source)):
            continue
        if call := _clock_call(modules):
            return MovingStart(date, call.path and f"{call.path}, line {call.line}")
        # dag-factory reads "start_date: 2 days" as two days ago, and shows its YAML in the DAG's docs.
        if date.microsecond or _RELATIVE_IN_YAML.search(getattr(dag, "doc_md", None) or ""):
            return MovingStart(date, None)
    return None


def _is_written(earliest: datetime, latest: datetime, zone: tzinfo, modules: Sequence[_Module]) -> bool:
    first, last = (date.astimezone(zone).timetuple()[:3] for date in (earliest, latest))
    days = (tuple(map(int, day)) for module in modules for day in _WRITTEN_DAY.findall(module.source))
    return any(first <= day <= last for day in days)


@lru_cache(maxsize=1)
def _with_own_imports(source: str) -> tuple[_Module, ...]:
    """A DAG file and the team's modules that it imports, where shared `default_args` live."""
    names = {name for a, b, c in _IMPORT.findall(source) for name in (a, f"{a}.{b}", c)}
    paths = {vars(sys.modules[name]).get("__file__") for name in names if name in sys.modules}
    own = sorted(path for path in paths if path and path.endswith(".py") and not is_installed(path))
    imported = (_Module(path, Path(path).read_text(errors="replace")) for path in own if Path(path).is_file())
    return (_Module(None, source), *imported)


class _Place(NamedTuple):
    path: str | None
    line: int


@lru_cache(maxsize=1)
def _clock_call(modules: tuple[_Module, ...]) -> _Place | None:
    """Where a start date reads the clock, itself or through the variables and functions that it names."""
    if not any(_CLOCK_CALL.search(module.source) for module in modules):
        return None
    path_of = {node: module.path for module in modules for node in ast.walk(ast.parse(module.source))}
    definitions: dict[str, list[ast.AST]] = {}
    for node in path_of:
        for name, value in _definitions(node):
            definitions.setdefault(name, []).append(value)
    waiting = deque(value for node in path_of for value in _start_dates(node))  # the file's own come first
    while waiting:
        for node in ast.walk(waiting.popleft()):
            if isinstance(node, ast.Call) and last_name(node.func) in _CLOCK_CALLS:
                return _Place(path_of[node], node.lineno)
            waiting.extendleft(definitions.pop(last_name(node), []))
    return None


def _start_dates(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Call) and _TAKES_START_DATE.search(last_name(node.func)):
        yield from (keyword.value for keyword in node.keywords if keyword.arg == "start_date")
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if isinstance(key, ast.Constant) and key.value == "start_date":
                yield value


def _definitions(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(node, ast.FunctionDef):
        yield node.name, node
    elif isinstance(node, ast.Assign):
        yield from ((target.id, node.value) for target in node.targets if isinstance(target, ast.Name))
    elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name) and node.value:
        yield node.target.id, node.value
