"""What the database remembers of each DAG's past. Times are epoch seconds."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

import sqlalchemy as sa
from airflow.models.serialized_dag import SerializedDagModel
from sqlalchemy.engine import Connection

from airflow_wallclock.compat import KEEPS_EARLIER_VERSIONS
from airflow_wallclock.db.pauses import PauseRequest, pause_requests
from airflow_wallclock.db.stored_forms import timetable_text, unpack
from airflow_wallclock.db.tables import (
    ACTIVE_STATES,
    CLEARED,
    CREATED,
    LOGICAL_DATE,
    RUN,
    SERIALIZED,
    StoredRun,
    epoch,
    only,
    runs_where,
    stream,
)


class Landmarks(NamedTuple):
    """What matters of the runs outside the audited range."""

    first_created: float | None = None  # of any run
    first_scheduled: float | None = None  # when a scheduled run was created, here and in the next two
    last_scheduled_before: float | None = None
    last_scheduled: float | None = None
    last_logical_date_before: float | None = None
    last_window_end_before: float | None = None


class History(NamedTuple):
    runs: list[StoredRun]  # those that may be for a time in the range, and all active ones
    landmarks: Landmarks
    pause_requests: list[PauseRequest]
    first_stored: float | None
    schedule_edited: float | None  # known on Airflow 3, if it was after the range began
    last_heartbeat: float | None  # of any scheduler


def read_histories(
    connection: Connection, dag_ids: Collection[str], is_all: bool, start: datetime, end: datetime
) -> dict[str, History]:
    named = None if is_all else dag_ids
    # A run is created after its time, or by hand before it, with the logical date that the time will have.
    may_count = ((start <= CREATED) | (RUN.data_interval_end >= start) | (start <= LOGICAL_DATE)) & (
        (end >= LOGICAL_DATE) | (end >= CREATED) | LOGICAL_DATE.is_(None)
    )
    wanted = may_count | RUN.state.in_(ACTIVE_STATES) | _is_triggered_ahead(start)
    runs = defaultdict(list)
    for run in runs_where(connection, wanted, named):
        runs[run.dag_id].append(run)
    landmarks = _landmarks(connection, named, start)
    requests = pause_requests(connection, dag_ids)
    stored = _first_stored(connection, named)
    edits = _schedule_edits(connection, named, start) if KEEPS_EARLIER_VERSIONS else {}
    heartbeat = _last_heartbeat(connection)
    return {
        dag_id: History(
            runs[dag_id],
            landmarks.get(dag_id, Landmarks()),
            requests.get(dag_id, []),
            stored.get(dag_id),
            edits.get(dag_id),
            heartbeat,
        )
        for dag_id in dag_ids
    }


def _is_triggered_ahead(start: datetime) -> Any:
    """A manual run from before the range may hold the logical date of a window that ends inside it."""
    reached = (
        sa.select(RUN.dag_id, sa.func.max(LOGICAL_DATE).label("date"))
        .where((RUN.run_type == "scheduled") & (start > CREATED))
        .group_by(RUN.dag_id)
        .subquery()
        .c
    )
    is_ahead = (RUN.dag_id == reached.dag_id) & (reached.date < LOGICAL_DATE) & (start > LOGICAL_DATE)
    return RUN.id.in_(sa.select(RUN.id).where((RUN.run_type == "manual") & is_ahead).correlate(None))


def _last_heartbeat(connection: Connection) -> float | None:
    job = sa.table("job", sa.column("job_type"), sa.column("latest_heartbeat")).c
    newest = epoch(connection, sa.func.max(job.latest_heartbeat))
    heartbeat: float | None = connection.scalar(sa.select(newest).where(job.job_type == "SchedulerJob"))
    return heartbeat


def _landmarks(
    connection: Connection, dag_ids: Collection[str] | None, start: datetime
) -> dict[str, Landmarks]:
    scheduled = (RUN.run_type == "scheduled") & (CLEARED == 0)
    before = scheduled & (start > CREATED)
    columns = (
        sa.func.min(CREATED),
        sa.func.min(sa.case((scheduled, CREATED))),
        sa.func.max(sa.case((before, CREATED))),
        sa.func.max(sa.case((scheduled, CREATED))),
        sa.func.max(sa.case((before, LOGICAL_DATE))),
        sa.func.max(sa.case((before, RUN.data_interval_end))),
    )
    query = sa.select(RUN.dag_id, *(epoch(connection, column) for column in columns)).group_by(RUN.dag_id)
    return {
        dag_id: Landmarks(*times) for dag_id, *times in connection.execute(only(query, RUN.dag_id, dag_ids))
    }


def _first_stored(connection: Connection, dag_ids: Collection[str] | None) -> dict[str, float]:
    """Airflow 2 overwrites a DAG, so there this is the first parse only of one that was never edited."""
    stored_at = SERIALIZED.created_at if KEEPS_EARLIER_VERSIONS else SERIALIZED.last_updated
    query = sa.select(SERIALIZED.dag_id, epoch(connection, sa.func.min(stored_at))).group_by(
        SERIALIZED.dag_id
    )
    return {row[0]: row[1] for row in connection.execute(only(query, SERIALIZED.dag_id, dag_ids))}


def _schedule_edits(
    connection: Connection, dag_ids: Collection[str] | None, start: datetime
) -> dict[str, float]:
    """When each DAG got its present timetable, from the versions that were replaced since `start`."""
    other = SerializedDagModel.__table__.alias().c
    is_later = (other.dag_id == SERIALIZED.dag_id) & (other.created_at > SERIALIZED.created_at)
    is_earlier = (other.dag_id == SERIALIZED.dag_id) & (other.created_at < SERIALIZED.created_at)
    query = (
        sa.select(
            SERIALIZED.dag_id,
            epoch(connection, SERIALIZED.last_updated),  # a version that never ran is overwritten
            SERIALIZED.data,
            SERIALIZED.data_compressed,
        )
        .where(~sa.exists().where(is_later & (other.last_updated < start)))
        .where(
            sa.exists().where(is_later) | (sa.exists().where(is_earlier) & (SERIALIZED.last_updated >= start))
        )
        .order_by(SERIALIZED.dag_id, SERIALIZED.created_at)
    )
    edits = {}
    for dag_id, versions in groupby(
        stream(connection, only(query, SERIALIZED.dag_id, dag_ids)), lambda row: row[0]
    ):
        previous = None
        for _, stored_at, data, compressed in versions:
            timetable = timetable_text(unpack(data, compressed))
            if previous not in (None, timetable):
                edits[dag_id] = stored_at
            previous = timetable
    return edits
