"""Quick questions about many DAGs, for the page. None reads a stored DAG. For Airflow 3."""

from collections.abc import Collection
from datetime import datetime, timezone
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine import Connection

from airflow_wallclock.db.tables import ACTIVE_STATES, DAG, IS_ACTIVE, RUN, is_broken


def declared_dags(connection: Connection) -> dict[str, bool]:
    """Each DAG that a file declares, or did until it broke, and whether that file is broken."""
    query = sa.select(DAG.dag_id, is_broken()).where(IS_ACTIVE | is_broken())
    return {dag_id: bool(broken) for dag_id, broken in connection.execute(query)}


def at_max_active_runs(connection: Connection) -> set[str]:
    """The DAGs that get no scheduled run until one ends. A backfill has a limit of its own."""
    query = (
        sa.select(DAG.dag_id)
        .where((RUN.dag_id == DAG.dag_id) & RUN.state.in_(ACTIVE_STATES) & (RUN.run_type != "backfill"))
        .group_by(DAG.dag_id, DAG.max_active_runs)
        .having(sa.func.count() >= DAG.max_active_runs)
    )
    return set(connection.scalars(query))


def with_failed_runs(connection: Connection, start: int, end: int, but_for: Collection[str]) -> set[str]:
    """The DAGs with a failed run that was due in the range, of a kind that is not in `but_for`."""
    failed = (RUN.state == "failed") & RUN.run_type.not_in(list(but_for))
    return set(connection.scalars(sa.select(RUN.dag_id).where(failed & is_due(start, end)).distinct()))


def has_more_runs_than(connection: Connection, most: int, start: float, end: float) -> bool:
    query = sa.select(RUN.run_after).where(is_due(start, end)).offset(most).limit(1)
    return connection.scalar(query) is not None


def is_due(start: float, end: float) -> Any:
    """SQL for a run that was due from `start` up to `end`."""
    first, last = (datetime.fromtimestamp(each, timezone.utc) for each in (start, end))
    return (RUN.run_after >= first) & (RUN.run_after < last)
