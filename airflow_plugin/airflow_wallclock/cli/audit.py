"""Did everything run when it should have? Compares each DAG's declared times with its runs.

Exits 1 if a time is overdue or was missed, a run is stranded, or a DAG cannot be audited. Times that fell
in a pause or before the DAG existed, or were dropped on purpose, are listed apart. Reads Airflow's metadata
database, and changes nothing in it.
"""

import argparse
import gc
from collections.abc import Iterator
from contextlib import contextmanager

from airflow_wallclock.cli.output import FINDINGS, FINE, answer, print_json, working
from airflow_wallclock.errors import UsageError
from airflow_wallclock.reports.audit.ranges import read_range
from airflow_wallclock.schedule.parse.durations import read_seconds

EXAMPLES = """\
airflow-wallclock audit
airflow-wallclock audit sales_report --from 30d
airflow-wallclock audit --from 2027-01-01T00:00+08:00 --until 2027-02-01T00:00+08:00 --json
airflow-wallclock audit --from 24h --max-lateness 10m || ./page-someone.sh
airflow-wallclock audit --prometheus
"""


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
    add("--prometheus", action="store_true", help="print gauges, and exit 0 whatever they say")


@contextmanager
def _without_collections() -> Iterator[None]:
    """Airflow's modules live to the end, and runs hold no circles, so a search for garbage is wasted."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@_without_collections()
def run(arguments: argparse.Namespace) -> int:
    start, end = read_range(arguments.start, arguments.until)
    grace = read_seconds(arguments.grace, "--grace")
    limit = None if arguments.max_lateness is None else read_seconds(arguments.max_lateness, "--max-lateness")
    if arguments.prometheus and (arguments.json or limit is not None):
        other = "--json" if arguments.json else "--max-lateness"
        raise UsageError(f"--prometheus prints gauges alone, and always exits 0; drop it, or {other}")

    with working("Loading Airflow"):  # slow, so not for --help or bad arguments
        from airflow_wallclock.cli.audit_workers import in_processes
        from airflow_wallclock.reports.audit.report import audit

    report = audit(start, end, arguments.dag_ids or None, grace, sees_all=True, mapper=in_processes)
    if arguments.prometheus:
        from airflow_wallclock.reports.audit.metrics import audit_metrics

        answer().write(audit_metrics(report))
        return FINE  # or `audit --prometheus > new && mv new old` would keep the good news
    too_late = {
        dag.dag_id for dag in report.dags if limit is not None and dag.lateness and dag.lateness.worst > limit
    }
    if arguments.json:
        from airflow_wallclock.reports.audit.json_form import audit_json

        print_json(audit_json(report))
    else:
        from airflow_wallclock.cli.audit_table import print_audit

        print_audit(report, too_late)
    return FINDINGS if too_late or report.has_findings else FINE
