"""The DAGs in Airflow's database, each with the timetable and bounds of its stored form."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from airflow.timetables.base import DagRunInfo, DataInterval
from sqlalchemy.engine import Connection

from airflow_wallclock.dags.serialized import Scheduling, read_scheduling
from airflow_wallclock.db.stored_forms import unpack
from airflow_wallclock.db.tables import dag_rows


@dataclass(frozen=True)
class StoredDag:
    dag_id: str
    description: str | None
    is_paused: bool
    is_active: bool  # False once no file declares it: removed, or renamed
    has_import_errors: bool  # its file is there and fails; Airflow 3 also makes the DAG inactive
    file: str
    next_run: DagRunInfo | None  # what the scheduler will create next; None too while it is held back
    edited_at: datetime | None  # when its stored form last changed
    scheduling: Scheduling | None  # None if its file is gone, or if there is a `problem`
    problem: str | None  # why its timetable cannot be read here

    def next_window(self) -> list[tuple[float, float]]:
        """The next run's data interval in epoch seconds, as a list of one or of none."""
        interval = self.next_run and self.next_run.data_interval
        return [(interval.start.timestamp(), interval.end.timestamp())] if interval else []


def stored_dags(connection: Connection, dag_ids: Collection[str] | None = None) -> list[StoredDag]:
    """All DAGs or the named ones, inactive ones included, in order of id."""
    return sorted(map(_stored_dag, dag_rows(connection, dag_ids)), key=lambda dag: dag.dag_id)


def _stored_dag(row: Any) -> StoredDag:
    scheduling = problem = None
    if row.is_active or row.has_import_errors:
        try:
            scheduling = read_scheduling(unpack(row.data, row.data_compressed))
        except Exception as error:  # a custom timetable's code, or its absence, must not hide the other DAGs
            problem = f"its timetable cannot be loaded: {error}"
    start, end = row.next_dagrun_data_interval_start, row.next_dagrun_data_interval_end
    next_run = None
    if row.next_dagrun_create_after:
        next_run = DagRunInfo.exact(row.next_dagrun_create_after)._replace(
            data_interval=DataInterval(start, end) if start and end else None
        )
    return StoredDag(
        dag_id=row.dag_id,
        description=row.description,
        is_paused=bool(row.is_paused),
        is_active=bool(row.is_active),
        has_import_errors=bool(row.has_import_errors),
        file=row.fileloc,
        next_run=next_run,
        edited_at=row.last_updated,
        scheduling=scheduling,
        problem=problem,
    )
