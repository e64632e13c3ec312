"""What the scheduler is running and will start next. It reads no stored DAG, so it is cheap to poll."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from airflow_wallclock.db.tables import DAG, IS_ACTIVE, StoredRun, active_runs, only, reading


class DagActivity(NamedTuple):
    dag_id: str
    is_paused: bool
    is_active: bool
    has_import_errors: bool
    due: datetime | None  # as its timetable last told the scheduler; in the past while a run is owed
    # Up to 3.1, `due` is blank from reaching max_active_runs until the parse after a run ends.
    window_end: datetime | None  # of the next run or, while `due` is blank, perhaps of the last


def read_activity(dag_ids: Collection[str] | None) -> tuple[dict[str, DagActivity], list[StoredRun]]:
    """The DAGs by id, and their queued and running runs."""
    query = sa.select(
        DAG.dag_id,
        DAG.is_paused,
        IS_ACTIVE,
        DAG.has_import_errors,
        DAG.next_dagrun_create_after,
        DAG.next_dagrun_data_interval_end,
    )
    with reading() as connection:
        # In this order, a run that is created between the two queries shows in both, never in neither.
        dags = {
            row[0]: DagActivity._make(row) for row in connection.execute(only(query, DAG.dag_id, dag_ids))
        }
        return dags, active_runs(connection, dag_ids)
