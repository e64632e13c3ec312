"""What the database remembers of each DAG's past. Times are epoch seconds."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import groupby, pairwise
from operator import attrgetter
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

_MOVE_NO_TIME = ("finish_by", "dates", "version")  # of our stored form


class Landmarks(NamedTuple):
    """What matters of all a DAG's runs, also those outside the audited range."""

    first_created: float | None = None  # of any run
    first_scheduled: float | None = None  # when a scheduled run was created, here and in the next two
    last_scheduled_before: float | None = None
    last_scheduled: float | None = None
    last_logical_date_before: float | None = None
    last_window_end_before: float | None = None

    def with_runs(self, runs: list[StoredRun]) -> "Landmarks":
        created = [run.created for run in runs]
        scheduled = [run.created for run in runs if run.kind == "scheduled" and not run.cleared]
        known = list(filter(None, (*scheduled, self.first_scheduled, self.last_scheduled)))
        return self._replace(
            first_created=min(filter(None, (*created, self.first_created)), default=None),
            first_scheduled=min(known, default=None),
            last_scheduled=max(known, default=None),
        )


class History(NamedTuple):
    runs: list[StoredRun]  # those that may be for a time in the range, and all active ones
    landmarks: Landmarks
    pause_requests: list[PauseRequest]
    first_stored: float | None
    schedule_edited: float | None  # known on Airflow 3, if it was after the range began
    last_success: float | None  # when the newest successful run ended
    last_heartbeat: float | None  # of any scheduler


class _Version(NamedTuple):
    created: float
    stored: float  # later, if it never ran and was overwritten
    timetable: object


class HistoryReader:
    """Reads at once what does not come by DAG, and the rest for a batch of them at a time."""

    def __init__(
        self, connection: Connection, dag_ids: Collection[str], start: datetime, end: datetime
    ) -> None:
        self.start, self.end = start, end
        self._requests = pause_requests(connection, dag_ids)
        self._heartbeat = _last_heartbeat(connection)

    def histories(self, connection: Connection, dag_ids: Collection[str]) -> Iterator[tuple[str, History]]:
        """One for each DAG, in any order. The connection is busy until the last."""
        landmarks = _landmarks_outside(connection, dag_ids, self.start, self.end)
        successes = _last_successes(connection, dag_ids)
        stored = _first_stored(connection, dag_ids)
        edits = _schedule_edits(connection, dag_ids, self.start) if KEEPS_EARLIER_VERSIONS else {}

        def history(dag_id: str, runs: list[StoredRun]) -> History:
            return History(
                runs=runs,
                landmarks=landmarks.get(dag_id, Landmarks()).with_runs(runs),
                pause_requests=self._requests.get(dag_id, []),
                first_stored=stored.get(dag_id),
                schedule_edited=edits.get(dag_id),
                last_success=successes.get(dag_id),
                last_heartbeat=self._heartbeat,
            )

        without_runs = set(dag_ids)
        wanted = self._may_count() | RUN.state.in_(ACTIVE_STATES) | _is_triggered_ahead(dag_ids, self.start)
        for dag_id, runs in groupby(runs_where(connection, wanted, dag_ids), attrgetter("dag_id")):
            without_runs.discard(dag_id)
            yield dag_id, history(dag_id, list(runs))
        yield from ((dag_id, history(dag_id, [])) for dag_id in without_runs)

    def _may_count(self) -> Any:
        """A run is created after its time, or by hand before it with the date that the time will have."""
        start, end = self.start, self.end
        is_late_enough = (start <= CREATED) | (RUN.data_interval_end >= start) | (start <= LOGICAL_DATE)
        is_early_enough = (end >= LOGICAL_DATE) | (end >= CREATED) | (RUN.data_interval_start <= end)
        return is_late_enough & (is_early_enough | LOGICAL_DATE.is_(None))


def _is_triggered_ahead(dag_ids: Collection[str], start: datetime) -> Any:
    """A manual run from before the range may hold the logical date of a window that ends inside it."""
    reached = (
        sa.select(RUN.dag_id, sa.func.max(LOGICAL_DATE).label("date"))
        .where(RUN.dag_id.in_(list(dag_ids)) & (RUN.run_type == "scheduled") & (start > CREATED))
        .where(start > LOGICAL_DATE)  # follows from that, but lets the index on dates serve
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


def _landmarks_outside(
    connection: Connection, dag_ids: Collection[str], start: datetime, end: datetime
) -> dict[str, Landmarks]:
    """Of the runs with no logical date in the range. The others are fetched, and need no second reading."""
    scheduled = (RUN.run_type == "scheduled") & (CLEARED == 0)
    before = scheduled & (start > CREATED)
    columns = (
        CREATED.label("created"),
        sa.case((scheduled, CREATED)).label("scheduled"),
        sa.case((before, CREATED)).label("before"),
        sa.case((before, LOGICAL_DATE)).label("date_before"),
        sa.case((before, RUN.data_interval_end)).label("end_before"),
    )
    of_dags = only(sa.select(RUN.dag_id, *columns), RUN.dag_id, dag_ids)
    # As a union, each part is a range of the index on dates.
    parts = map(of_dags.where, (start > LOGICAL_DATE, end < LOGICAL_DATE, LOGICAL_DATE.is_(None)))
    run = sa.union_all(*parts).subquery().c
    firsts = map(sa.func.min, (run.created, run.scheduled))
    lasts = map(sa.func.max, (run.before, run.scheduled, run.date_before, run.end_before))
    query = sa.select(run.dag_id, *(epoch(connection, each) for each in (*firsts, *lasts)))
    return {dag_id: Landmarks(*times) for dag_id, *times in connection.execute(query.group_by(run.dag_id))}


def _last_successes(connection: Connection, dag_ids: Collection[str]) -> dict[str, float]:
    successes = only(sa.select(sa.func.max(RUN.id).label("id")), RUN.dag_id, dag_ids)
    newest = successes.where(RUN.state == "success").group_by(RUN.dag_id).subquery().c
    query = sa.select(RUN.dag_id, epoch(connection, RUN.end_date)).where(RUN.id == newest.id)
    return {row[0]: row[1] for row in connection.execute(query)}


def _first_stored(connection: Connection, dag_ids: Collection[str]) -> dict[str, float]:
    """Airflow 2 overwrites a DAG, so there this is the first parse only of one that was never edited."""
    stored_at = SERIALIZED.created_at if KEEPS_EARLIER_VERSIONS else SERIALIZED.last_updated
    query = sa.select(SERIALIZED.dag_id, epoch(connection, sa.func.min(stored_at))).group_by(
        SERIALIZED.dag_id
    )
    return {row[0]: row[1] for row in connection.execute(only(query, SERIALIZED.dag_id, dag_ids))}


def _schedule_edits(connection: Connection, dag_ids: Collection[str], start: datetime) -> dict[str, float]:
    """When each DAG got its present timetable, from the versions that were replaced since `start`."""
    other = SerializedDagModel.__table__.alias().c
    is_later = (other.dag_id == SERIALIZED.dag_id) & (other.created_at > SERIALIZED.created_at)
    is_earlier = (other.dag_id == SERIALIZED.dag_id) & (other.created_at < SERIALIZED.created_at)
    query = (
        sa.select(
            SERIALIZED.dag_id,
            epoch(connection, SERIALIZED.created_at),
            epoch(connection, SERIALIZED.last_updated),
            SERIALIZED.data,
            SERIALIZED.data_compressed,
        )
        .where(~sa.exists().where(is_later & (other.last_updated < start)))
        .where(
            sa.exists().where(is_later) | (sa.exists().where(is_earlier) & (SERIALIZED.last_updated >= start))
        )
    )
    # Sorted here: MySQL sorts whole rows, and two large DAGs overflow its buffer.
    versions = defaultdict(list)
    for dag_id, created, stored, *form in stream(connection, only(query, SERIALIZED.dag_id, dag_ids)):
        timetable = json.loads(timetable_text(unpack(*form)), object_hook=_what_moves_times)
        versions[dag_id].append(_Version(created, stored, timetable))
    return {
        dag_id: later.stored
        for dag_id, unsorted in versions.items()
        for earlier, later in pairwise(sorted(unsorted, key=attrgetter("created", "stored")))
        if earlier.timetable != later.timetable
    }


def _what_moves_times(stored: dict[str, Any]) -> dict[str, Any]:
    """Adding `finish_by` must not excuse the times that were missed before."""
    return {name: value for name, value in stored.items() if name not in _MOVE_NO_TIME}
