"""What the timetable asks about one DAG's runs, inside the scheduler's own transaction.

Each question walks one of the two unique indexes of `dag_run`, so its cost does not grow with the table.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.engine import Connection
from sqlalchemy.orm import Session

from airflow_wallclock.db.tables import CLEARED, LOGICAL_DATE, RUN


class OwnRun(NamedTuple):
    id: int
    run_id: str
    run_type: str
    conf: dict[str, Any] | None
    data_interval_start: datetime | None
    data_interval_end: datetime | None
    queued_at: datetime | None
    start_date: datetime | None
    clear_number: int
    creating_job_id: int | None


def newest_scheduled_run(session: Session, dag_id: str) -> OwnRun | None:
    """No index holds a DAG's runs in order of creation. These two orders each nearly do.

    A longer `covers` sets logical dates back, and a zone further west sets run ids back.
    """
    scheduled = _select(dag_id, RUN.conf).where(RUN.run_type == "scheduled", LOGICAL_DATE.isnot(None))
    newest = (scheduled.order_by(key.desc()).limit(1).subquery() for key in (LOGICAL_DATE, RUN.run_id))
    return max(_fetch(session, sa.union_all(*map(sa.select, newest))), key=lambda run: run.id, default=None)


def run_at(session: Session, dag_id: str, logical_date: datetime) -> OwnRun | None:
    return next(iter(_fetch(session, _select(dag_id).where(logical_date == LOGICAL_DATE))), None)


def has_run_id(session: Session, dag_id: str, run_id: str) -> bool:
    return bool(_fetch(session, _select(dag_id).where(RUN.run_id == run_id)))


def _select(dag_id: str, conf: Any = None) -> Any:
    """With no conf unless it is asked for: a manual run's can be large, and on Airflow 2 it is a pickle."""
    special = {"conf": sa.null() if conf is None else conf, "clear_number": CLEARED}
    columns = ((special[name] if name in special else RUN[name]).label(name) for name in OwnRun._fields)
    return sa.select(*columns).where(RUN.dag_id == dag_id)


def _fetch(session: Session, query: Any) -> list[OwnRun]:
    with borrowing(session) as connection:
        return list(map(OwnRun._make, connection.execute(query)))


@contextmanager
def borrowing(session: Session) -> Iterator[Connection]:
    connection = session.connection()
    # On PostgreSQL a failed query spoils the whole transaction, and that would end the scheduler.
    with connection.begin_nested() if connection.dialect.name == "postgresql" else nullcontext():
        yield connection
