"""Runs counted by the database, since a page cannot wait for a week of every-minute runs one by one.

For Airflow 3, which stores when each run was due.
"""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.engine import Connection

from airflow_wallclock.db.overview import is_due
from airflow_wallclock.db.tables import RUN, epoch


class RunGroup(NamedTuple):
    dag_id: str
    bin: int
    kind: str
    state: str
    runs: int
    first: float  # when it was due
    last: float
    lateness: float | None  # the worst among scheduled runs that were never cleared
    run_id: str  # of one of them


def run_groups(
    connection: Connection, dag_ids: Collection[str], start: int, end: int, size: int, now: float
) -> list[RunGroup]:
    """The runs due from `start` up to `end`, by DAG, bin of `size` seconds, kind and state."""
    due = epoch(connection, RUN.run_after)
    bins = (due - start) / size
    # A cast rounds down only on SQLite, which may have been built without floor().
    number = sa.cast(bins if connection.dialect.name == "sqlite" else sa.func.floor(bins), sa.Integer)
    started = sa.case((RUN.state == "queued", now), else_=epoch(connection, RUN.start_date))
    lateness = sa.case(((RUN.run_type == "scheduled") & (RUN.clear_number == 0), started - due))
    query = (
        sa.select(
            RUN.dag_id,
            number.label("bin_number"),
            RUN.run_type,
            RUN.state,
            sa.func.count(),
            epoch(connection, sa.func.min(RUN.run_after)),
            epoch(connection, sa.func.max(RUN.run_after)),
            sa.func.max(lateness),
            sa.func.max(RUN.run_id),
        )
        .where(RUN.dag_id.in_(list(dag_ids)))
        .where(is_due(start, end))
        .group_by(RUN.dag_id, sa.literal_column("bin_number"), RUN.run_type, RUN.state)
    )
    return list(map(RunGroup._make, connection.execute(query)))
