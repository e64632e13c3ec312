"""Read-only access to the DAGs and runs in Airflow's metadata database, in one shape on every version.

    with reading() as connection:
        dags = list(dag_rows(connection, None))
        runs = active_runs(connection)

Each function makes one query, however many DAGs there are. A run's times are epoch seconds, which the
database works out: building datetimes would take most of the time of an audit.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa
from airflow import settings
from airflow.models.dag import DagModel
from airflow.models.dagrun import DagRun
from airflow.models.serialized_dag import SerializedDagModel
from sqlalchemy.engine import Connection
from sqlalchemy.exc import DBAPIError

from airflow_wallclock.compat import COUNTS_CLEARS, HAS_SCHEMA_3, KEEPS_EARLIER_VERSIONS
from airflow_wallclock.errors import UsageError

DAG: Any = DagModel.__table__.c
RUN: Any = DagRun.__table__.c
SERIALIZED: Any = SerializedDagModel.__table__.c

IS_ACTIVE = ~DAG.is_stale if HAS_SCHEMA_3 else DAG.is_active
LOGICAL_DATE = RUN.logical_date if HAS_SCHEMA_3 else RUN.execution_date
CREATED = sa.func.coalesce(RUN.queued_at, RUN.start_date)  # Airflow 2 never queues a backfill's runs
CLEARED = RUN.clear_number if COUNTS_CLEARS else sa.literal(0)
ACTIVE_STATES = ("queued", "running")
_ROWS_AT_ONCE = 200
_JULIAN_1970 = 210_866_760_000_000  # in milliseconds


class DatabaseError(UsageError):
    """The metadata database cannot be read. The message is one line, with no password in it."""


class StoredRun(NamedTuple):
    dag_id: str
    run_id: str
    kind: str  # "scheduled", "manual", "backfill", ...
    state: str
    logical_date: float | None
    window_start: float | None  # only where it is not the logical date
    window_end: float | None
    run_after: float | None  # only where there is no logical date, as Airflow 3 allows
    created: float | None  # clearing a run resets this and `started`
    started: float | None
    cleared: int  # how often; Airflow 2.7 does not count


@contextmanager
def reading() -> Iterator[Connection]:
    """A connection that is never committed. Open a new one to see newer data."""
    engine = settings.engine
    assert engine is not None
    url = engine.url
    remedy = "Run this where Airflow runs, with the same AIRFLOW_HOME and settings"
    if engine.name == "sqlite" and not Path(url.database or "").is_file():  # connecting would create it
        raise DatabaseError(f"There is no Airflow database at {url.database}. {remedy}.")
    try:
        with engine.connect() as connection:
            # No cache, since Airflow 2.7's JSON column type makes SQLAlchemy warn that it has no cache key.
            yield connection.execution_options(postgresql_readonly=True, compiled_cache=None)
    except DBAPIError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        place = url.set(query={}).render_as_string(hide_password=True)
        raise DatabaseError(f"Cannot read Airflow's database at {place}: {cause}. {remedy}.") from error


def forget_connections() -> None:
    """In a forked process, which must neither use nor close its parent's."""
    assert settings.engine is not None
    settings.engine.dispose(close=False)


def dag_files(connection: Connection, dag_ids: Collection[str] | None) -> dict[str, str | None]:
    """For all DAGs or the named ones, the file that declares it now, if any does."""
    query = sa.select(DAG.dag_id, sa.case((IS_ACTIVE, DAG.fileloc)))
    return {row[0]: row[1] for row in connection.execute(only(query, DAG.dag_id, dag_ids))}


def dag_rows(connection: Connection, dag_ids: Collection[str] | None) -> Iterator[Any]:
    """All DAGs or the named ones, inactive ones included, each with its newest stored form."""
    query = sa.select(
        DAG.dag_id,
        DAG.description,
        DAG.is_paused,
        IS_ACTIVE.label("is_active"),
        is_broken().label("has_import_errors"),
        DAG.fileloc,
        DAG.next_dagrun_data_interval_start,
        DAG.next_dagrun_data_interval_end,
        DAG.next_dagrun_create_after,
        SERIALIZED.last_updated,
        SERIALIZED.data,
        SERIALIZED.data_compressed,
    ).select_from(DagModel.__table__.outerjoin(SerializedDagModel.__table__, _is_newest_version()))
    if not HAS_SCHEMA_3:
        query = query.where(~DAG.is_subdag)  # its parent's task runs it, not the scheduler
    return stream(connection, only(query, DAG.dag_id, dag_ids))


def active_runs(connection: Connection, dag_ids: Collection[str] | None = None) -> list[StoredRun]:
    """The queued and running runs, each DAG's oldest first."""
    return list(runs_where(connection, RUN.state.in_(ACTIVE_STATES), dag_ids))


def runs_where(
    connection: Connection, condition: Any, dag_ids: Collection[str] | None
) -> Iterator[StoredRun]:
    """The runs that meet a condition on `RUN`: DAG by DAG, in order of creation."""
    start, is_undated = RUN.data_interval_start, LOGICAL_DATE.is_(None)
    query = sa.select(
        RUN.dag_id,
        RUN.run_id,
        RUN.run_type,
        RUN.state,
        epoch(connection, LOGICAL_DATE),
        sa.case((is_undated | (start != LOGICAL_DATE), epoch(connection, start))),
        epoch(connection, RUN.data_interval_end),
        sa.case((is_undated, epoch(connection, RUN.run_after))) if HAS_SCHEMA_3 else sa.null(),
        epoch(connection, CREATED),
        epoch(connection, RUN.start_date),
        CLEARED,
    )
    query = only(query.where(condition), RUN.dag_id, dag_ids).order_by(RUN.dag_id, RUN.id)
    return map(StoredRun._make, stream(connection, query))


def epoch(connection: Connection, column: Any) -> Any:
    """SQL for a time column as epoch seconds, to the millisecond or better."""
    if connection.dialect.name == "sqlite":
        # SQLite's round() goes through text, and is slower than all the rest of a query.
        milliseconds = sa.cast(sa.func.julianday(column) * 86_400_000 + 0.5, sa.Integer)
        return (milliseconds - _JULIAN_1970) / sa.literal(1000.0, sa.Float)
    if connection.dialect.name == "postgresql":
        return sa.func.date_part("epoch", column)
    return sa.func.timestampdiff(sa.text("MICROSECOND"), "1970-01-01", column) * sa.text("1e-6")


def only(query: Any, column: Any, dag_ids: Collection[str] | None) -> Any:
    return query if dag_ids is None else query.where(column.in_(list(dag_ids)))


def stream(connection: Connection, query: Any) -> Iterator[Any]:
    """The rows, fetched in batches: a stored DAG can be megabytes long."""
    result = connection.execute(query.execution_options(stream_results=True))
    return chain.from_iterable(result.partitions(_ROWS_AT_ONCE))


def is_broken() -> Any:
    """SQL for whether a DAG's file fails to import. Its own flag stays set after a broken file is deleted."""
    failed_file = sa.table("import_error", sa.column("filename")).c.filename
    names = [DAG.fileloc, DAG.relative_fileloc] if HAS_SCHEMA_3 else [DAG.fileloc]
    return DAG.has_import_errors & sa.exists().where(failed_file.in_(names))


def _is_newest_version() -> Any:
    if not KEEPS_EARLIER_VERSIONS:
        return SERIALIZED.dag_id == DAG.dag_id
    version = SerializedDagModel.__table__.alias().c
    newest = sa.select(version.id).where(version.dag_id == DAG.dag_id)
    return SERIALIZED.id == newest.order_by(version.created_at.desc()).limit(1).scalar_subquery()
