"""An audit as JSON, for the command and the web route. docs/audit.md lists the keys."""

from datetime import datetime
from typing import Any

from airflow_wallclock.reports.audit.excuses import DROPS
from airflow_wallclock.reports.audit.results import Audit, DagAudit, Hole


def audit_json(audit: Audit) -> dict[str, Any]:
    return {
        "from": audit.start.isoformat(),
        "until": audit.end.isoformat(),
        "dags": list(map(_dag_json, audit.dags)),
        "stranded": [
            run._asdict() | {"since": run.since and run.since.isoformat()} for run in audit.stranded
        ],
    }


def _dag_json(dag: DagAudit) -> dict[str, Any]:
    def local(at: float) -> str:
        return datetime.fromtimestamp(at, dag.zone).isoformat()

    def described(hole: Hole) -> dict[str, Any]:
        first, last = local(hole.times[0]), local(hole.times[-1])
        return {"reason": hole.reason, "first": first, "last": last, "count": len(hole.times)}

    late = dag.lateness
    return {
        "dag_id": dag.dag_id,
        "declared": dag.declared,
        "ran": dag.ran,
        "lateness": late and {"median": late.median, "worst": late.worst, "worst_run_id": late.worst_run_id},
        "overdue": [local(each.at) for each in dag.overdue],
        "failed": list(map(local, dag.failed)),
        "missed": [local(at) for hole in dag.holes if hole.is_fault for at in hole.times],
        "dropped": [local(at) for hole in dag.holes if hole.reason in DROPS for at in hole.times],
        "holes": list(map(described, dag.holes)),
        "backfill": dag.backfill,
        "notes": dag.notes,
        "broken": dag.is_broken,
        "problem": dag.problem,
    }
