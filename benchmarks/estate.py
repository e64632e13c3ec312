"""An Airflow database with many DAGs and a week of their runs, for `audit` and the page."""

import json
import random
import sys
import time
import uuid

import sqlalchemy as sa

from dev.local import LocalStack

WEEK = 7 * 86_400
MOST_PARSED = 600  # after these, the file's schedules repeat, so the rest are copied in the database
DAG_FILE = """
from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.timetables.interval import CronDataIntervalTimetable, DeltaDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable

from airflow_wallclock import WallClockTimetable, spread

ZONES = ("UTC", "Europe/Berlin", "America/New_York", "Asia/Shanghai", "Australia/Sydney")

for number in range({first}, {end}):
    zone, minute, hour = ZONES[number // 10 % 5], number * 7 // 10 % 60, number % 24
    name, schedule = f"job{{number:04}}", [
        lambda: WallClockTimetable(f"0:{{minute:02}}", every="1h", timezone=zone, covers="previous hour"),
        lambda: WallClockTimetable(every="1h", timezone=zone, covers="interval", delay=spread(name, "30m")),
        lambda: WallClockTimetable(f"0:{{minute:02}}", every="1h", timezone=zone),
        lambda: CronDataIntervalTimetable(f"{{minute}} * * * *", zone),
        lambda: CronTriggerTimetable(f"{{minute}} * * * *", timezone=zone),
        lambda: DeltaDataIntervalTimetable(timedelta(hours=1)),
        lambda: WallClockTimetable(f"{{hour}}:{{minute:02}}", timezone=zone, covers="previous day"),
        lambda: WallClockTimetable(f"{{hour}}:{{minute:02}}", timezone=zone, calendar="DE"),
        lambda: CronDataIntervalTimetable(f"{{minute}} {{hour}} * * *", zone),
        lambda: CronTriggerTimetable("0 0 * * *", timezone=zone),
    ][number % 10]
    if number % 20 < 2 and number // 20 % 2 == number % 20 and {every_minute}:
        name, schedule = f"a_minute{{number:04}}", [  # first by name, so all are on the first screens
            lambda: WallClockTimetable(every="1m", timezone=zone, delay=spread(name, "50s")),
            lambda: CronDataIntervalTimetable("* * * * *", zone),
        ][number % 20]
    with DAG(name, schedule=schedule(), start_date=pendulum.datetime(2024, 1, 1), catchup=False) as dag:
        extract, load, notify = (BashOperator(task_id=each, bash_command="true") for each in "abc")
        extract >> load >> notify
    globals()[name] = dag
"""


class Estate(LocalStack):
    """No scheduler runs, so the database stays as it was filled. `ui` starts the API server."""

    def _standard_commands(self):
        return {"api-server": super()._standard_commands()["api-server"]} if self.url else {}

    def fill(self, count, *, every_minute=False):
        """Returns the number of runs. With `every_minute`, one DAG in twenty runs that often."""
        parsed = min(count, MOST_PARSED)
        for first in range(0, parsed, 100):
            source = DAG_FILE.format(first=first, end=min(first + 100, parsed), every_minute=every_minute)
            self.write_dag(f"jobs{first}.py", source)
        return self.store(count)

    def store(self, count=0):
        self.airflow("dags", "reserialize")
        result = self.run(sys.executable, "-m", "benchmarks.estate", str(count))
        assert result.returncode == 0, result.stderr
        return int(result.stdout.split()[-1])


def _insert_runs():
    """A run for each time of the last week: one in 200 is missing, and as many fail or are late."""
    from airflow import settings

    from airflow_wallclock.dags.declared import instant
    from airflow_wallclock.dags.declared_stock import DeclaredTimes
    from airflow_wallclock.dags.stored import stored_dags
    from airflow_wallclock.dags.timetables import Bounds, follows_the_clock
    from airflow_wallclock.db import tables

    now, chance, rows = int(time.time()), random.Random(0), []
    declared, long_ago = DeclaredTimes(now - WEEK, now, 100_000), instant(now - 2 * WEEK)
    with tables.reading() as connection:
        dags = [dag for dag in stored_dags(connection) if follows_the_clock(dag.scheduling.timetable)]
    with settings.engine.begin() as connection:
        connection.execute(tables.DAG.dag_id.table.update().values(is_paused=False))
        stored = tables.SERIALIZED.dag_id.table
        connection.execute(stored.update().values(created_at=long_ago, last_updated=long_ago))
        for dag in dags:
            times = declared.of(dag.scheduling.timetable, Bounds(), dag.next_window())
            for _, due, start, end, _ in zip(*times, strict=True):
                fate = chance.randrange(200)
                rows += [
                    {
                        "dag_id": dag.dag_id,
                        "run_id": f"scheduled__{instant(due).isoformat()}",
                        "run_type": "scheduled",
                        "state": "failed" if fate == 1 else "success",
                        "logical_date": instant(start),
                        "data_interval_start": instant(start),
                        "data_interval_end": instant(end),
                        "run_after": instant(due),
                        "queued_at": instant(due + 0.5),
                        "start_date": instant(due + (900 if fate == 2 else 1 + chance.random())),
                        "end_date": instant(due + 960),
                        "log_template_id": 1,
                    }
                ] * (fate != 0)
        rows.sort(key=lambda row: row["run_after"])  # as a scheduler leaves them, not DAG by DAG
        connection.execute(tables.RUN.id.table.insert(), rows)


def _copy_dags(connection, count):
    """Returns each copy's id, and its original's."""
    from airflow.models.base import Base

    from airflow_wallclock.schedule.parse.durations import read_seconds, short_duration

    dags, versions, forms = (Base.metadata.tables[name] for name in ("dag", "dag_version", "serialized_dag"))
    originals = {
        table: {row.dag_id: dict(row._mapping) for row in connection.execute(table.select())}
        for table in (dags, versions, forms)
    }
    by_number = {int(dag_id[-4:]): dag_id for dag_id in originals[dags]}
    copies, rows = {}, {table: [] for table in originals}
    for number in range(MOST_PARSED, count):
        original = by_number[number % MOST_PARSED]
        dag_id, version = f"{original[:-4]}{number:04}", uuid.uuid4()
        copies[dag_id] = original
        data = json.loads(json.dumps(originals[forms][original]["data"]).replace(original, dag_id))
        if delay := (arguments := data["dag"]["timetable"]["__var"]).get("delay"):
            # `spread` gives each DAG a timetable of its own, and an audit must pay for that.
            seconds = read_seconds(delay, "delay")
            arguments["delay"] = short_duration(max(1, seconds - number // MOST_PARSED))
        own = {
            dags: {},
            versions: {"id": version},
            forms: {"id": uuid.uuid4(), "dag_version_id": version, "data": data},
        }
        for table, values in own.items():
            rows[table].append(originals[table][original] | values | {"dag_id": dag_id})
    for table, listed in rows.items():
        connection.execute(table.insert(), listed)
    return copies


def _copy_runs(connection, copies):
    from airflow_wallclock.db.tables import RUN

    names = sa.Table(
        "copies", sa.MetaData(), sa.Column("copy", sa.Text), sa.Column("original", sa.Text, index=True)
    )
    names.create(connection)
    connection.execute(names.insert(), [{"copy": copy, "original": each} for copy, each in copies.items()])
    kept = [column for column in RUN if column.name not in ("id", "dag_id")]
    runs = sa.select(names.c.copy, *kept).where(names.c.original == RUN.dag_id).order_by(RUN.id)
    connection.execute(RUN.id.table.insert().from_select([RUN.dag_id, *kept], runs))
    names.drop(connection)


def _grow_to(count):
    from airflow import settings

    with settings.engine.begin() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA cache_size = -500000")
        if count > MOST_PARSED:
            _copy_runs(connection, _copy_dags(connection, count))
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("ANALYZE")  # as autovacuum would have
        return connection.exec_driver_sql("SELECT count(*) FROM dag_run").scalar()


if __name__ == "__main__":
    _insert_runs()
    print(_grow_to(int(sys.argv[1])))
