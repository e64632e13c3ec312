"""Find the DAGs whose schedules will surprise you, stock ones included. Needs no database.

Exits 1 for an error: a wrong date, a lost, doubled or drifting run, a flood or a stall. The rest are notes.
"""

import argparse
import gc
import os
from collections.abc import Sequence
from functools import partial
from itertools import chain, groupby, zip_longest
from pathlib import Path

from airflow_wallclock.cli.output import FINDINGS, FINE, print_json, progress, say
from airflow_wallclock.errors import UsageError
from airflow_wallclock.reports.check.findings import RULES, Finding, Ignore, Report, by_cause

EXAMPLES = """
airflow-wallclock check dags/
airflow-wallclock check dags/ --strict --ignore staggered --ignore-dag "legacy_*"
airflow-wallclock check dags/ --ignore nightly_sync:fires-on-unpause --json
"""

_ERRORS_IN_FULL = 10
_NAMES_SHOWN = 3

Group = list[Finding]  # with one cause


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a DAG file or a folder")
    parser.add_argument("--strict", action="store_true", help="list every finding, and exit 1 for notes too")
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="[DAG:]RULE",
        help="leave out a rule, everywhere or for some DAGs; repeat it, or use commas",
    )
    parser.add_argument(
        "--ignore-dag", action="append", default=[], metavar="DAG", help="leave out a DAG; * matches anything"
    )
    parser.add_argument_group("rules", "\n".join(f"{name:<19}{text}" for name, text in RULES.items()))


def run(arguments: argparse.Namespace) -> int:
    ignores = [Ignore.read(text) for text in _split(arguments.ignore)]
    ignores += [Ignore(pattern, None) for pattern in _split(arguments.ignore_dag)]

    from airflow_wallclock.reports.check.run import check_files

    gc.freeze()  # or each worker's collections go through all of Airflow, and copy its memory
    report = check_files(arguments.paths, ignores, partial(progress, description="Checking DAG files"))
    if not (report.dags or report.findings or report.ignored):  # in CI, a wrong path must not pass
        raise UsageError(f"found no DAG in {', '.join(map(str, arguments.paths))}")
    if arguments.json:
        print_json(list(map(_as_json, report.findings)))
    else:
        _print_report(report, arguments.strict)
    return FINDINGS if any(arguments.strict or finding.is_error for finding in report.findings) else FINE


def _split(values: list[str]) -> list[str]:
    return [word for value in values for word in value.replace(",", " ").split()]


def _as_json(finding: Finding) -> dict[str, str | None]:
    problem = finding.problem
    return {
        "dag_id": finding.dag_id,
        "rule": finding.rule,
        "level": problem.level,
        "message": f"{problem.consequence} {problem.remedy}" if problem.fix else problem.consequence,
        "fix": problem.fix or problem.remedy,
    }


def _print_report(report: Report, strict: bool) -> None:
    errors = [finding for finding in report.findings if finding.is_error]
    notes = [finding for finding in report.findings if not finding.is_error]
    groups = by_cause(report.findings if strict else errors)
    shown = groups if strict else _some_of_each_rule(groups)
    for _, of_one_dag in groupby(shown, key=lambda group: (group[0].path, group[0].dag_id)):
        _print_dag(list(of_one_dag))
    left_out = [] if strict else [finding for group in groups if group not in shown for finding in group]
    for rule, findings in _by_rule(left_out).items():
        say(f"error: {rule} also in {', '.join(_names(findings))}", style="red")
    for rule, findings in _by_rule([] if strict else notes).items():
        say(f"note: {rule} in {_some_names(findings)}: {RULES[rule]}", style="yellow")
    if len(mended := _names([each for each in report.findings if _pinning_mends(each)])) > _NAMES_SHOWN:
        say(f"The setting `[wallclock] pin = *` gives {len(mended):,} DAGs their fix, with no file edited.")
    counts = [_count(len(errors), "error"), _count(len(notes), "note")]
    if report.ignored:
        counts.append(f"{report.ignored} ignored")
    more = " --strict lists them all." if left_out or (notes and not strict) else ""
    say(f"Checked {_count(report.dags, 'DAG')}: {', '.join(counts)}.{more}")


def _pinning_mends(finding: Finding) -> bool:
    """A catch-up, which is the error of `fires-on-unpause`, goes on after pinning."""
    is_one_run = finding.rule == "fires-on-unpause" and not finding.is_error
    return bool(finding.problem.fix) and (is_one_run or finding.rule == "drifts")


def _some_of_each_rule(groups: Sequence[Group]) -> list[Group]:
    """Rules take turns, so that fifty of one do not hide the only one of another."""
    indexes: dict[str, list[int]] = {}
    for index, group in enumerate(groups):
        indexes.setdefault(group[0].rule, []).append(index)
    in_turn = [index for index in chain(*zip_longest(*indexes.values())) if index is not None]
    return [groups[index] for index in sorted(in_turn[: max(_ERRORS_IN_FULL, len(indexes))])]


def _print_dag(groups: Sequence[Group]) -> None:
    first = groups[0][0]
    path = str(first.path).removeprefix(os.path.join(os.getcwd(), ""))
    say(f"{first.dag_id} ({path})" if first.dag_id else path, style="bold")
    schedules: dict[str, str] = {}
    for finding, *others in groups:
        problem = finding.problem
        label = finding.rule if finding.is_error else f"{finding.rule} (note)"
        say(f"  {label}: {problem.consequence}", style="red" if finding.is_error else "yellow")
        say(f"    {problem.remedy}")
        if others:
            say(f"    The same in {_some_names(others, 'more ')}.")
        if problem.fix and finding.rule == "sensor-misses":
            say(f"    execution_date_fn={problem.fix}", style="green")
        elif problem.fix:
            schedules[finding.rule] = problem.fix
    if schedules:  # they are all the same, but for these two, which go further
        fix = (
            schedules.get("empty-window") or schedules.get("first-run-late") or next(iter(schedules.values()))
        )
        say(f"  fix: {fix}", style="green")
    say()


def _by_rule(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    return {rule: found for rule in RULES if (found := [each for each in findings if each.rule == rule])}


def _names(findings: Sequence[Finding]) -> list[str]:
    return list(dict.fromkeys(finding.name for finding in findings))


def _some_names(findings: Sequence[Finding], more: str = "") -> str:
    """Such as "38 DAGs (a, b, c, ...)"."""
    names = _names(findings)
    listed = names if len(names) <= _NAMES_SHOWN else [*names[:_NAMES_SHOWN], "..."]
    return f"{_count(len(names), more + ('DAG' if findings[0].dag_id else 'file'))} ({', '.join(listed)})"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
