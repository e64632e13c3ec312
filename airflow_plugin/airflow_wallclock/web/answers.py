"""The answers that are about every DAG at once, as JSON. A worker process may run them."""

import json
from collections.abc import Callable, Collection

from airflow_wallclock.dags.declared import instant
from airflow_wallclock.db import overview, tables
from airflow_wallclock.reports.audit.json_form import audit_json
from airflow_wallclock.reports.audit.report import audit

# Up to both, an answer takes a few tenths of a second: less than a worker needs to start.
FEW_DAGS = 200
FEW_RUNS = 20_000


Report = Callable[[Collection[str], int, int], object]  # of these DAGs, from a start up to an end


def audit_report(dag_ids: Collection[str], start: int, end: int) -> object:
    return audit_json(audit(instant(start), instant(end), dag_ids))


def as_json(report: Report, dag_ids: Collection[str], start: int, end: int) -> str:
    return json.dumps(report(dag_ids, start, end), separators=(",", ":"))


def is_quick(dag_ids: Collection[str], start: int, end: int) -> bool:
    if len(dag_ids) > FEW_DAGS:
        return False
    with tables.reading() as connection:
        return not overview.has_more_runs_than(connection, FEW_RUNS, start, end)
