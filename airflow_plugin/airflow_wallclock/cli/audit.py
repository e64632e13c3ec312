"""Did everything run when it should have? Compares each DAG's declared times with its runs.

Exits 1 if a time was missed, a run is stranded, or a DAG cannot be audited. Times that fell in a pause
or before the DAG existed, or were dropped on purpose, are listed apart. Reads Airflow's metadata database,
and changes nothing in it.
"""

from __future__ import annotations

import argparse
import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from functools import partial
from typing import TYPE_CHECKING, Any

from airflow_wallclock.cli.output import FINDINGS, FINE, print_json, progress, working
from airflow_wallclock.errors import UsageError
from airflow_wallclock.reports.wording import moment
from airflow_wallclock.schedule.errors import ScheduleError
from airflow_wallclock.schedule.parse.dates import read_datetime
from airflow_wallclock.schedule.parse.durations import read_seconds

if TYPE_CHECKING:
    from airflow_wallclock.reports.audit.report import DagAudit, Hole

EXAMPLES = """\
airflow-wallclock audit
airflow-wallclock audit sales_report --from 30d
airflow-wallclock audit --from 2027-01-01T00:00+08:00 --until 2027-02-01T00:00+08:00 --json
airflow-wallclock audit --from 24h --max-lateness 10m || ./page-someone.sh
"""
DEFAULT_LENGTH = timedelta(days=7)
LONGEST = timedelta(days=3660)
_DATE = re.compile(r"\s*(\d{8}|\d+[-/.]\d+[-/.]\d)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dag_ids", nargs="*", metavar="DAG_ID", help="the DAGs to audit (default: all)")
    add(
        "--from",
        "--since",
        dest="start",
        metavar="TIME",
        help="how long ago, or a time, in UTC unless it has an offset (default: 7 days before the end)",
    )
    add("--until", metavar="TIME", help="the end, which is left out; given in the same way (default: now)")
    add(
        "--grace",
        default="1m",
        metavar="DURATION",
        help="how long the newest run may take to appear (default: 1m)",
    )
    add("--max-lateness", metavar="DURATION", help="also exit 1 if a run started later than this")


@contextmanager
def _without_collections() -> Iterator[None]:
    """Airflow's modules and the runs live to the end, so a search for garbage only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@_without_collections()
def run(arguments: argparse.Namespace) -> int:
    start, end = _range(arguments)
    grace = read_seconds(arguments.grace, "--grace")
    limit = None if arguments.max_lateness is None else read_seconds(arguments.max_lateness, "--max-lateness")

    with working("Loading Airflow"):
        from airflow_wallclock.reports.audit.report import audit  # slow, so not for --help or bad arguments

    report = audit(
        start,
        end,
        arguments.dag_ids or None,
        grace,
        reading=working("Reading runs"),
        progress=partial(progress, description="Auditing"),
    )
    too_late = {
        dag.dag_id for dag in report.dags if limit is not None and dag.lateness and dag.lateness.worst > limit
    }
    if arguments.json:
        dags = [_dag_json(dag) for dag in report.dags]
        print_json(
            {
                "from": start,
                "until": end,
                "dags": dags,
                "stranded": [run._asdict() for run in report.stranded],
            }
        )
    else:
        from airflow_wallclock.cli.audit_table import print_audit

        print_audit(report, too_late)
    return (
        FINDINGS
        if too_late or report.stranded or any(dag.missed or dag.problem for dag in report.dags)
        else FINE
    )


def _range(arguments: argparse.Namespace) -> tuple[datetime, datetime]:
    now = datetime.now(timezone.utc)
    end = now if arguments.until is None else min(now, _read_time(arguments.until, "--until", now))
    start = end - DEFAULT_LENGTH if arguments.start is None else _read_time(arguments.start, "--from", now)
    shown = f"The range from {moment(start, timezone.utc)} to {moment(end, timezone.utc)}"
    if start >= end:
        raise UsageError(f"{shown} is empty. Give a --from that is in the past, and before --until.")
    if end - start > LONGEST:
        raise UsageError(f"{shown} is longer than ten years. Give a later --from.")
    return start, end


def _read_time(text: str, name: str, now: datetime) -> datetime:
    if text.strip().lower() == "now":
        return now
    if _DATE.match(text):
        value = read_datetime(text, name)
        return value if value.tzinfo else value.replace(tzinfo=timezone.utc)
    try:
        return now - timedelta(seconds=read_seconds(text.strip().removesuffix("ago"), name))
    except ScheduleError as error:
        raise UsageError(
            f"{name} {text!r} is neither a time nor a length of time. "
            "Write 2027-01-31, 2027-01-31T06:00+08:00, 12h or 30d."
        ) from error


def _dag_json(dag: DagAudit) -> dict[str, Any]:
    from airflow_wallclock.reports.audit.excuses import DROPS, FAULTS

    def local(at: float) -> datetime:
        return datetime.fromtimestamp(at, dag.zone)

    def described(hole: Hole) -> dict[str, Any]:
        first, last = local(hole.times[0]), local(hole.times[-1])
        return {"reason": hole.reason, "first": first, "last": last, "count": len(hole.times)}

    return {
        "dag_id": dag.dag_id,
        "declared": dag.declared,
        "ran": dag.ran,
        "lateness": dag.lateness and dag.lateness._asdict(),
        "missed": [local(at) for hole in dag.holes if hole.reason in FAULTS for at in hole.times],
        "dropped": [local(at) for hole in dag.holes if hole.reason in DROPS for at in hole.times],
        "holes": list(map(described, dag.holes)),
        "backfill": dag.backfill,
        "notes": dag.notes,
        "problem": dag.problem,
    }
