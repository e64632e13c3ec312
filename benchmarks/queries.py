"""The timetable's three queries, among a million runs in Airflow's own table."""

from datetime import datetime, timezone
from statistics import median
from time import perf_counter

import sqlalchemy as sa
from airflow.models.dagrun import DagRun
from sqlalchemy.orm import Session

from airflow_wallclock.db.own_runs import has_run_id, newest_scheduled_run, run_at
from benchmarks.timing import header, row
from dev.servers import DATABASES, MYSQLD

RUNS = 1_000_000
FIRST = datetime(2024, 1, 1, tzinfo=timezone.utc)
# The oldest 1,000 runs are one DAG's. Of the others, half are another's, and 1,000 DAGs share the rest.
FILL = """
INSERT INTO dag_run
    (id, dag_id, run_id, run_type, state, logical_date, data_interval_start, data_interval_end)
SELECT n + 1, CASE WHEN n < 1000 THEN 'idle' WHEN n % 2 = 0 THEN 'busy' ELSE concat('dag_', n % 2000) END,
    concat('scheduled__', at), 'scheduled', 'success', at, at, at
FROM (
    SELECT n, timestamp '2024-01-01 00:00:00' + {minutes} AS at
    FROM (SELECT a.n * 1000 + b.n AS n FROM thousand a, thousand b) AS numbers ORDER BY n
) AS runs
"""
MINUTES = {"postgresql": "n * interval '1 minute'", "mysql": "INTERVAL n MINUTE"}
ANALYZE = {"postgresql": "ANALYZE dag_run", "mysql": "ANALYZE TABLE dag_run"}
QUERIES = {
    "Newest run of an idle DAG": lambda session: newest_scheduled_run(session, "idle"),
    "... of one with 500,000": lambda session: newest_scheduled_run(session, "busy"),
    "... of one with none": lambda session: newest_scheduled_run(session, "new") is None,
    "The run at a logical date": lambda session: run_at(session, "idle", FIRST),
    "Whether a run id is free": lambda session: not has_run_id(session, "busy", "scheduled__2030"),
}


def main():
    names = [name for name in DATABASES if name != "mysql" or MYSQLD.exists()]
    columns = [measure(name) for name in names]
    header(f"Among {RUNS:,} runs", *names, "Goal")
    for query in QUERIES:
        row(query, *(f"{column[query] * 1000:.1f} ms" for column in columns), "5 ms")


def measure(name):
    with DATABASES[name]() as server:
        engine = sa.create_engine(server.url, poolclass=sa.pool.NullPool)
        with engine.begin() as connection:
            fill(connection)
        with Session(engine) as session:
            return {
                label: median(elapsed(query, session) for _ in range(51)) for label, query in QUERIES.items()
            }


def fill(connection):
    """With Airflow's columns and indexes, and none of its keys to other tables."""
    source, tables = DagRun.__table__, sa.MetaData()
    columns = (sa.Column(each.name, each.type, primary_key=each.primary_key) for each in source.c)
    runs, thousand = (
        sa.Table("dag_run", tables, *columns),
        sa.Table("thousand", tables, sa.Column("n", sa.Integer)),
    )
    tables.create_all(connection)
    connection.execute(thousand.insert(), [{"n": n} for n in range(1000)])
    connection.execute(sa.text(FILL.format(minutes=MINUTES[connection.dialect.name])))
    for key in (
        *source.indexes,
        *(each for each in source.constraints if isinstance(each, sa.UniqueConstraint)),
    ):
        options = key.dialect_kwargs if isinstance(key, sa.Index) else {"unique": True}
        sa.Index(key.name, *(runs.c[each.name] for each in key.columns), **options).create(connection)
    connection.execute(sa.text(ANALYZE[connection.dialect.name]))


def elapsed(query, session):
    start = perf_counter()
    assert query(session)
    return perf_counter() - start
