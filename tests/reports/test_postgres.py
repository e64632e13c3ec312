"""The reports' queries give on PostgreSQL what they give on SQLite, where the other tests check them."""

from pathlib import Path

import pytest
import sqlalchemy as sa
from airflow import settings
from airflow.models.base import Base

from airflow_wallclock.db import tables
from airflow_wallclock.reports.timeline.stored import past_runs, stored_timeline
from dev.servers import postgres
from tests.harness.command import command
from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.version import AIRFLOW

TABLES = ("dag", "dag_run", "serialized_dag", "log", "import_error", "job")


@pytest.fixture
def postgres_engine():
    pytest.importorskip("psycopg2")
    if not Path("/usr/lib/postgresql").exists():
        pytest.skip("PostgreSQL is not installed")
    with postgres() as server:
        # A session zone other than UTC must not move any time.
        engine = sa.create_engine(server.url, connect_args={"options": "-c timezone=Asia/Kathmandu"})
        yield engine
        engine.dispose()


def copy_tables(target):
    """With Airflow's own column types, and none of the keys that lead to other tables."""
    with settings.engine.connect() as source, target.begin() as connection:
        for table in (Base.metadata.tables[name] for name in TABLES):
            copy = sa.Table(table.name, sa.MetaData(), *(sa.Column(each.name, each.type) for each in table.c))
            copy.create(connection)
            for row in source.execute(table.select()):
                connection.execute(copy.insert().values(dict(row._mapping)))


def test_audit_and_the_timeline_agree_with_sqlite(postgres_engine, scheduler, capfd, monkeypatch):
    scheduler.set_clock("2026-03-01 12:00", "Asia/Shanghai")
    scheduler.deploy(dag_file(wallclock("06:00", timezone="Asia/Shanghai")))
    scheduler.run_until("2026-03-02 12:00")
    scheduler.deploy(dag_file(wallclock("07:00", timezone="Asia/Shanghai")))
    for when in ("2026-03-03 07:00:01.250", "2026-03-05 07:45", "2026-03-06 12:00"):
        scheduler.set_clock(when)
        scheduler.run_until(when, finish=False)
    with settings.engine.begin() as connection:
        paused = {"dttm": scheduler.now, "event": "cli_dag_pause", "dag_id": "dag"}
        connection.execute(Base.metadata.tables["log"].insert().values(paused))
    scheduler.pause("dag")
    scheduler.set_clock("2026-03-07 12:00")
    end = int(scheduler.now.timestamp())

    def reports():
        week = end - 7 * 86_400, end
        runs = past_runs(["dag"], *week, 1800) if AIRFLOW >= (3,) else None
        return command(capfd, "audit", "--json").json, stored_timeline(["dag"], *week), runs

    on_sqlite = reports()
    copy_tables(postgres_engine)
    monkeypatch.setattr(settings, "engine", postgres_engine)

    assert reports() == on_sqlite
    reasons = {hole["reason"] for hole in on_sqlite[0]["dags"][0]["holes"]}
    assert reasons == {"before the DAG existed", "before this schedule", "missed", "paused"}
    with pytest.raises(tables.DatabaseError, match="read-only"), tables.reading() as connection:
        connection.execute(sa.text("DELETE FROM dag_run"))
