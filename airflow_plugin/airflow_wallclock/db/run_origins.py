"""Where a run came from.

These open a connection of their own, since Airflow 2 may be in the midst of using a task's session.
"""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from airflow.models.log import Log
from sqlalchemy.orm import Session

from airflow_wallclock.db.own_runs import borrowing
from airflow_wallclock.db.tables import LOGICAL_DATE, RUN, reading

_RUN_COLUMNS = (
    *(RUN.id, RUN.dag_id, RUN.run_id, RUN.run_type, RUN.conf),
    *(LOGICAL_DATE.label("logical_date"), RUN.data_interval_start, RUN.data_interval_end),
)


def has_run_with_utc_id(dag_id: str, session: Session | None, matches: Callable[[Any], bool]) -> bool:
    """Whether any of the scheduled runs that a stock timetable may have made matches."""
    is_candidate = (RUN.dag_id == dag_id) & (RUN.run_type == "scheduled") & RUN.run_id.endswith("+00:00")
    query = sa.select(*_RUN_COLUMNS).where(is_candidate).order_by(RUN.run_id)
    with borrowing(session) if session else reading() as connection:
        # Nearly always the first one settles it, and a DAG may have a million.
        first = connection.execute(query.limit(1)).first()
        return first is not None and (matches(first) or any(map(matches, connection.execute(query).all())))


def first_producer(run: Any) -> Any:
    """Of the runs whose dataset events triggered this one, that with the earliest window; or None."""
    consumed = sa.table("dagrun_dataset_event", sa.column("dag_run_id"), sa.column("event_id")).c
    event = sa.table("dataset_event", *map(sa.column, ("id", "source_dag_id", "source_run_id"))).c
    query = sa.select(*_RUN_COLUMNS).where(
        consumed.dag_run_id == run.id,
        consumed.event_id == event.id,
        event.source_dag_id == RUN.dag_id,
        event.source_run_id == RUN.run_id,
    )
    with reading() as connection:
        return connection.execute(query.order_by(RUN.data_interval_start).limit(1)).first()


def first_seen(run: Any) -> datetime | None:
    """When the run was created, or soon after. Clearing it resets its own times, but not its tasks' log."""
    log: Any = Log.__table__.c
    query = sa.select(sa.func.min(log.dttm)).where(
        log.dag_id == run.dag_id, log.execution_date == run.logical_date, log.event == "running"
    )
    with reading() as connection:
        return min(filter(None, (connection.scalar(query), run.queued_at, run.start_date)), default=None)
