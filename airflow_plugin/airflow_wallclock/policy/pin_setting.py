"""The setting `[wallclock] pin`. Every DAG passes through here, and only one that it names imports more."""

from __future__ import annotations

import configparser
import os
import re
import warnings
from fnmatch import fnmatchcase
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from airflow_wallclock.errors import WallClockWarning

if TYPE_CHECKING:
    from airflow_wallclock.compat.shapes import Dag

_EXAMPLE = "Write DAG ids, in which * and ? are wildcards, such as: sales_*, billing, !sales_legacy"
_SEPARATORS = re.compile(r"[\s,;\"']+")
_QUOTED_LIST = re.compile(r"""^\s*\[(\s*(?:["'].*)?)\]\s*$""", re.DOTALL)  # as in JSON or Python
_COMMENT = re.compile(r"(?:^|\s)#.*")
_ENTRY = re.compile(r"!?(?:[\w.*?-]|\[[\w.!-]+\])+")
_MEANS_ALL = ("true", "yes", "on", "all", "1", ".*")


class Setting(NamedTuple):
    named: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # the patterns with a "!"
    problems: tuple[str, ...] = ()


_NOT_SET = Setting()


def pin_if_named(dag: Dag) -> None:
    setting = _current()
    for problem in setting.problems:
        _warn(problem)
    if not setting.named or _any_matches(setting.left_out, dag.dag_id):
        return
    if _any_matches(setting.named, dag.dag_id):
        from airflow_wallclock.policy.pin import pin_for_setting

        pin_for_setting(dag)
        return
    for pattern in setting.named:
        if fnmatchcase(dag.dag_id.lower(), pattern.lower()):
            _warn(f"has {pattern!r}, which does not pin DAG {dag.dag_id!r}: the letter case differs.")


def prepare_for_forks() -> None:
    """Airflow parses each file in a fork of the process that loaded the plugin. They share its imports."""
    if _current().named:
        from airflow_wallclock.timetable import WallClockTimetable

        import_module("airflow_wallclock.policy.pin")
        # The first timetable reads the list of zones, and its description imports the sentences.
        str(WallClockTimetable("@daily", timezone="UTC").description)


def _current() -> Setting:
    from airflow.configuration import conf

    # Asking for a setting that is absent takes ten times as long as the rest of the policy.
    if "AIRFLOW__WALLCLOCK__PIN" not in os.environ and not conf.has_section("wallclock"):
        return _NOT_SET
    try:
        return _read(conf.get("wallclock", "pin", fallback="") or "")
    except configparser.Error as error:  # in airflow.cfg, the % of "sales_%" begins a reference
        return Setting(problems=(f"cannot be read, and pins no DAG: {error}. {_EXAMPLE}",))


@lru_cache(maxsize=1)
def _read(text: str) -> Setting:
    named, left_out, problems = [], [], []
    bare = _QUOTED_LIST.sub(r"\1", _COMMENT.sub("", text))
    for entry in filter(None, _SEPARATORS.split(bare)):
        if entry.startswith("!") and not _ENTRY.fullmatch(entry):
            # Going on without it would pin the very DAGs that were to be left out.
            return Setting(
                problems=(f"has {entry!r}, which leaves out no DAG, so none is pinned. {_EXAMPLE}",)
            )
        if entry.lower() in _MEANS_ALL:
            problems.append(f"has {entry!r}, which is read as a DAG's id. To pin every DAG, write *")
        if not _ENTRY.fullmatch(entry):
            problems.append(f"has {entry!r}, which can match no DAG. {_EXAMPLE}")
        elif entry.startswith("!"):
            left_out.append(entry[1:])
        else:
            named.append(entry)
    if left_out and not named:
        problems.append(f"= {text} only leaves DAGs out. To pin all the others, begin it with *")
    return Setting(tuple(named), tuple(left_out), tuple(problems))


def _any_matches(patterns: tuple[str, ...], dag_id: str) -> bool:
    return any(fnmatchcase(dag_id, pattern) for pattern in patterns)


def _warn(problem: str) -> None:
    warnings.warn(f"The setting [wallclock] pin {problem}", WallClockWarning, stacklevel=1)
