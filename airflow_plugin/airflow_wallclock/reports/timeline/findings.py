"""What needs someone, and why a time has no run: the audit's answers, in the page's form."""

from collections.abc import Collection, Iterable

from airflow_wallclock.dags.declared import instant
from airflow_wallclock.db import overview, tables
from airflow_wallclock.reports.audit.excuses import BEFORE_DAG, BEFORE_EDIT
from airflow_wallclock.reports.audit.report import audit
from airflow_wallclock.reports.audit.results import DagAudit
from airflow_wallclock.reports.timeline.forms import Explained, Finding, Findings
from airflow_wallclock.reports.timeline.lanes import series
from airflow_wallclock.reports.timeline.stored import KINDS

_NEVER_DECLARED = (BEFORE_DAG, BEFORE_EDIT)  # drawn, they would hide the real misses among them


def findings(dag_ids: Collection[str], start: int, end: int) -> Findings:
    audited = {dag.dag_id: dag for dag in audit(instant(start), instant(end), dag_ids).dags}
    with tables.reading() as connection:
        # The audit is of declared times, but the page also draws manual and asset runs.
        failed = overview.with_failed_runs(connection, start, end, but_for=KINDS)
    found = {
        dag_id: _finding(audited.get(dag_id) or DagAudit(dag_id), dag_id in failed) for dag_id in dag_ids
    }
    return Findings(
        dags={dag_id: finding for dag_id, finding in found.items() if any(finding.values())},
        audited=len(dag_ids),
    )


def _finding(dag: DagAudit, has_failed_triggered_run: bool) -> Finding:
    def explained(reason: str, is_fault: bool, times: Iterable[float]) -> Explained:
        return Explained(reason=reason, is_fault=is_fault, starts=series([at + dag.delay for at in times]))

    overdue: dict[str, list[float]] = {}
    for at, cause in dag.overdue:
        overdue.setdefault(cause, []).append(at)
    return Finding(
        overdue=[explained(cause, True, times) for cause, times in overdue.items()],
        holes=[
            explained(hole.reason, hole.is_fault, hole.times)
            for hole in dag.holes
            if hole.reason not in _NEVER_DECLARED
        ],
        failed=bool(dag.failed) or has_failed_triggered_run,
        notes=dag.notes,
        problem=dag.problem,
    )
