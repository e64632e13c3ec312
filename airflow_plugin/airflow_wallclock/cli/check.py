"""Find the DAGs whose schedules will surprise you, stock ones included. Needs no database.

Exits 1 if there is a finding that is neither a hint nor ignored.
"""

import argparse
import gc
import os
from functools import partial
from itertools import groupby
from pathlib import Path

from airflow_wallclock.cli.output import FINDINGS, FINE, UsageError, print_json, progress, say
from airflow_wallclock.reports.check.findings import RULES, Finding, Ignore, Report

EXAMPLES = """
airflow-wallclock check dags/
airflow-wallclock check dags/ --ignore staggered --ignore-dag "legacy_*"
airflow-wallclock check dags/ --ignore nightly_sync:fires-on-unpause --json
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a DAG file or a folder")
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

    from airflow_wallclock.dags.files import load_dag_files
    from airflow_wallclock.reports.check.run import check_files

    gc.freeze()  # or each collection goes through all of Airflow again
    files = load_dag_files(arguments.paths, partial(progress, description="Checking DAG files"))
    report = check_files(files, ignores)
    if not (report.dags or report.findings or report.ignored):  # in CI, a wrong path must not pass
        raise UsageError(f"found no DAG in {', '.join(map(str, arguments.paths))}")
    if arguments.json:
        print_json(list(map(_as_json, report.findings)))
    else:
        _print_report(report)
    return FINE if all(finding.is_hint for finding in report.findings) else FINDINGS


def _split(values: list[str]) -> list[str]:
    return [word for value in values for word in value.replace(",", " ").split()]


def _as_json(finding: Finding) -> dict[str, str | None]:
    consequence, remedy, fix = finding.problem
    message = f"{consequence} {remedy}" if fix else consequence
    return {"dag_id": finding.dag_id, "rule": finding.rule, "message": message, "fix": fix or remedy}


def _print_report(report: Report) -> None:
    for (path, dag_id), findings in groupby(report.findings, key=lambda each: (each.path, each.dag_id)):
        shown = str(path).removeprefix(os.path.join(os.getcwd(), ""))
        say(f"{dag_id} ({shown})" if dag_id else shown, style="bold")
        fixes = []
        for finding in findings:
            consequence, remedy, fix = finding.problem
            say(f"  {finding.rule}{' (hint)' * finding.is_hint}: {consequence}", style="yellow")
            say(f"    {remedy}")
            fixes += [fix] if fix else []
        if fixes:  # they are all the same, unless one adds a window
            say(f"  fix: {max(fixes, key=len)}", style="green")
        say()
    hints = sum(finding.is_hint for finding in report.findings)
    counts = [_count(len(report.findings) - hints, "finding")]
    counts += [_count(hints, "hint")] * bool(hints) + [f"{report.ignored} ignored"] * bool(report.ignored)
    say(f"Checked {_count(report.dags, 'DAG')}: {', '.join(counts)}.")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
