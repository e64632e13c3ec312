"""The `airflow` command that backfills a range, and what it does on this version."""

import shlex
from datetime import datetime

from airflow_wallclock.compat import SCHEDULER_RUNS_BACKFILLS

# Airflow 2's command runs the tasks itself, and would run again the failed runs in its range.
IS_RUN_BY_SCHEDULER = SCHEDULER_RUNS_BACKFILLS
NEEDS_ENDED_WINDOWS = SCHEDULER_RUNS_BACKFILLS


def leaves_runs_alone(depends_on_past: bool) -> bool:
    """Whether one command may span runs that exist."""
    return IS_RUN_BY_SCHEDULER and not depends_on_past


def backfill_command(dag_id: str, first: datetime, last: datetime, depends_on_past: bool) -> str:
    """Both ends count. They carry their offset, since Airflow would read a bare date in its default zone."""
    if not IS_RUN_BY_SCHEDULER:
        dates = ["--start-date", first.isoformat(), "--end-date", last.isoformat()]
        return shlex.join(["airflow", "dags", "backfill", *dates, *["--"] * dag_id.startswith("-"), dag_id])
    dag = [f"--dag-id={dag_id}"] if dag_id.startswith("-") else ["--dag-id", dag_id]
    dates = ["--from-date", first.isoformat(), "--to-date", last.isoformat()]
    reprocess = "failed" if depends_on_past else "none"  # with depends_on_past, Airflow refuses "none"
    return shlex.join(["airflow", "backfill", "create", *dag, *dates, "--reprocess-behavior", reprocess])
