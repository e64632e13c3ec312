"""Our queries give on PostgreSQL and MySQL what they give on SQLite, where the other tests check them."""

from pathlib import Path

import pytest
import sqlalchemy as sa
from airflow import settings
from airflow.models.base import Base
from sqlalchemy.orm import Session

from airflow_wallclock.db import own_runs, tables
from airflow_wallclock.reports.timeline.stored import past_runs, stored_timeline
from dev.servers import DATABASES, MYSQLD
from tests.harness.command import command
from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.version import AIRFLOW

TABLES = ("dag", "dag_run", "serialized_dag", "log", "import_error", "job")
# A session zone other than UTC must not move any time, and no query may wait long for a lock.
SESSION = {
    "postgresql": {"options": "-c timezone=Asia/Kathmandu -c lock_timeout=200"},
    "mysql": {"init_command": "SET lock_wait_timeout = 1"},
}
LOCK = {"postgresql": "LOCK TABLE dag_run", "mysql": "LOCK TABLES dag_run WRITE"}


@pytest.fixture(scope="module", params=DATABASES)
def engine(request):
    name = request.param
    pytest.importorskip("psycopg2" if name == "postgresql" else "pymysql")
    if not (Path("/usr/lib/postgresql") if name == "postgresql" else MYSQLD).exists():
        pytest.skip(f"{name} is not installed: `make servers mysql` does that")
    with DATABASES[name]() as server:
        yield sa.create_engine(server.url, connect_args=SESSION[name], poolclass=sa.pool.NullPool)


def copy_tables(target):
    """With Airflow's own column types, and none of the keys that lead to other tables."""
    with settings.engine.connect() as source, target.begin() as connection:
        for table in (Base.metadata.tables[name] for name in TABLES):
            copy = sa.Table(table.name, sa.MetaData(), *(sa.Column(each.name, each.type) for each in table.c))
            copy.drop(connection, checkfirst=True)
            copy.create(connection)
            for row in source.execute(table.select()):
                connection.execute(copy.insert().values(dict(row._mapping)))


def test_audit_and_the_timeline_agree_with_sqlite(engine, scheduler, capfd, monkeypatch):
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
    copy_tables(engine)
    monkeypatch.setattr(settings, "engine", engine)

    assert reports() == on_sqlite
    reasons = {hole["reason"] for hole in on_sqlite[0]["dags"][0]["holes"]}
    assert reasons == {"before the DAG existed", "before this schedule", "missed", "paused"}
    if engine.name == "postgresql":
        with pytest.raises(tables.DatabaseError, match="read-only"), tables.reading() as connection:
            connection.execute(sa.text("DELETE FROM dag_run"))


def test_the_timetables_queries_agree_and_one_that_times_out_spoils_no_transaction(engine, scheduler):
    scheduler.set_clock("2026-03-01 12:00", "Asia/Shanghai")
    for day, covers in ((3, "previous day"), (4, "last 7 days")):  # the newest run has the earliest date
        scheduler.deploy(dag_file(wallclock("06:00", timezone="Asia/Shanghai", covers=covers)))
        scheduler.run_until(f"2026-03-0{day} 12:00")
    first, *_, newest = scheduler.runs()
    copy_tables(engine)

    with Session(engine) as session:
        session.execute(sa.text("UPDATE dag SET description = 'what the scheduler had done'"))
        with engine.begin() as other:
            other.execute(sa.text(LOCK[engine.name]))
            with pytest.raises(sa.exc.OperationalError, match=r"(?i)lock.*timeout"):
                own_runs.newest_scheduled_run(session, "dag")

        found = own_runs.newest_scheduled_run(session, "dag")
        assert (found.run_id, found.data_interval_start, found.conf) == (newest.run_id, newest.window[0], {})
        assert own_runs.run_at(session, "dag", first.logical_date).run_id == first.run_id
        assert [own_runs.has_run_id(session, "dag", each) for each in (first.run_id, "other")] == [
            True,
            False,
        ]
        session.commit()
        assert session.scalar(sa.text("SELECT description FROM dag")) == "what the scheduler had done"


def test_audit_reads_two_versions_of_a_large_dag(engine, scheduler, audit, monkeypatch):
    """MySQL cannot sort rows of this size in its default buffer."""
    for day, at in ((2, "06:00"), (4, "07:00")):
        scheduler.deploy(dag_file(wallclock(at, timezone="Asia/Shanghai"), doc_md='"x" * 360_000'))
        scheduler.run_until(f"2026-03-0{day} 12:00")
    on_sqlite = audit("--json").json
    copy_tables(engine)
    monkeypatch.setattr(settings, "engine", engine)

    assert audit("--json").json == on_sqlite
