"""Whether a start date comes from the clock.

Parsing twice would not show it: `days_ago(1)` stands still all day. So the value and the source are read.
"""

import ast
import re
import sys
import sysconfig
from collections.abc import Callable, Iterator
from datetime import datetime, tzinfo
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from airflow_wallclock.dags.timetables import plain_utc

_CLOCK_CALLS = ("now", "utcnow", "today", "yesterday", "tomorrow", "days_ago")
_CLOCK_CALL = re.compile(rf"\b(?:{'|'.join(_CLOCK_CALLS)})\(")
_WRITTEN_DAY = re.compile(r"(\d{4})(?:-|,\s*(?:month=)?)(\d\d?)(?:-|,\s*(?:day=)?)(\d\d?)")
_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import \(?\s*(\w+)|import ([\w.]+))", re.MULTILINE)
_TAKES_START_DATE = re.compile(r"(?i)dag|^dict$|^task$|^partial$|(operator|sensor)$")
_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def moving_start_date(dag: Any, source: str, latest: Callable[[datetime], datetime]) -> datetime | None:
    """`latest` gives the latest that a date may have been before the policy saw it."""
    dates = {plain_utc(each.start_date) for each in (dag, *dag.tasks) if each.start_date}
    for date in sorted(dates):
        # A date that is written out stands still, whatever the file's other DAGs do.
        is_written = partial(_is_written, date, latest(date), dag.timezone)
        if is_written((source,)) or is_written(sources := _with_own_imports(source)):
            continue
        if date.microsecond or _start_date_reads_clock(sources):
            return date
    return None


def _is_written(earliest: datetime, latest: datetime, zone: tzinfo, sources: tuple[str, ...]) -> bool:
    first, last = (date.astimezone(zone).timetuple()[:3] for date in (earliest, latest))
    days = (tuple(map(int, day)) for source in sources for day in _WRITTEN_DAY.findall(source))
    return any(first <= day <= last for day in days)


@lru_cache(maxsize=1)
def _with_own_imports(source: str) -> tuple[str, ...]:
    """A DAG file and the team's modules that it imports, where shared `default_args` live."""
    names = {name for a, b, c in _IMPORT.findall(source) for name in (a, f"{a}.{b}", c)}
    paths = {vars(sys.modules[name]).get("__file__") for name in names if name in sys.modules}
    own = sorted(path for path in paths if path and path.endswith(".py") and not path.startswith(_INSTALLED))
    return (source, *(Path(path).read_text(errors="replace") for path in own if Path(path).is_file()))


@lru_cache(maxsize=1)
def _start_date_reads_clock(sources: tuple[str, ...]) -> bool:
    if not any(map(_CLOCK_CALL.search, sources)):
        return False
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    definitions: dict[str, list[ast.AST]] = {}
    for node in nodes:
        for name, value in _definitions(node):
            definitions.setdefault(name, []).append(value)
    waiting = [value for node in nodes for value in _start_dates(node)]
    while waiting:
        for node in ast.walk(waiting.pop()):
            if isinstance(node, ast.Call) and _name(node.func) in _CLOCK_CALLS:
                return True
            waiting += definitions.pop(_name(node), [])
    return False


def _start_dates(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Call) and _TAKES_START_DATE.search(_name(node.func)):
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


def _name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
