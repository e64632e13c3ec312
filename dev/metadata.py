"""Airflow's metadata database, read without importing Airflow, in one shape for every version."""

import json
from datetime import datetime, timezone
from functools import cached_property
from threading import Lock
from types import SimpleNamespace

import sqlalchemy as sa


class Metadata:
    """Rows come back as objects with one attribute for each column; times are aware."""

    def __init__(self, url):
        # No pool, so that a restarted database server leaves no dead connection behind.
        self.engine = sa.create_engine(url, poolclass=sa.pool.NullPool)
        self._tables = sa.MetaData()
        self._reflecting = Lock()  # another thread would see a table before its columns

    def table(self, name):
        with self._reflecting:
            return sa.Table(name, self._tables, autoload_with=self.engine, resolve_fks=False)

    def rows(self, table_name, **equal):
        table = self.table(table_name)
        return self._fetch(table.select().where(*(table.c[name] == value for name, value in equal.items())))

    def dag(self, dag_id):
        """The DAG's row, or None before its first parse."""
        return next(iter(self.rows("dag", dag_id=dag_id)), None)

    def runs(self, dag_id, **equal):
        """The DAG's runs in order of creation. Each has `logical_date`, on Airflow 2 as well."""
        runs = sorted(self.rows("dag_run", dag_id=dag_id, **equal), key=lambda run: run.id)
        for run in runs:
            if hasattr(run, "execution_date"):
                run.logical_date = run.execution_date
        return runs

    def task_instances(self, dag_id, run_id):
        """The latest attempt of each task, by task id, or by (task id, index) for a mapped one."""
        by_task = {}
        for row in self.rows("task_instance", dag_id=dag_id, run_id=run_id):
            if getattr(row, "working_set", True):  # from 3.4, earlier attempts stay in the table
                index = row.map_index if hasattr(row, "map_index") else row.region_index
                by_task[row.task_id if index < 0 else (row.task_id, index)] = row
        return by_task

    def xcom(self, dag_id, run_id, task_id, key="return_value"):
        """The value that an unmapped task pushed, or None."""
        if self._keeps_xcoms_by_attempt:
            attempt = self.task_instances(dag_id, run_id)[task_id]
            rows = self.rows("xcom_v2", task_instance_id=attempt.id, key=key)
        else:
            rows = self.rows("xcom", dag_id=dag_id, run_id=run_id, task_id=task_id, key=key)
        if not rows:
            return None
        value = rows[0].value
        return json.loads(value) if isinstance(value, bytes) else value

    def import_errors(self):
        """The traceback of each DAG file that failed to load, by the file's base name."""
        return {row.filename.rpartition("/")[2]: row.stacktrace for row in self.rows("import_error")}

    def set_paused(self, dag_id, paused):
        """Write what `airflow dags pause` writes, without its seconds of start-up."""
        dag, log = self.table("dag"), self.table("log")
        event = "cli_dag_pause" if paused else "cli_dag_unpause"
        with self.engine.begin() as connection:
            changed = connection.execute(dag.update().where(dag.c.dag_id == dag_id).values(is_paused=paused))
            connection.execute(
                log.insert().values(dttm=datetime.now(timezone.utc), event=event, dag_id=dag_id)
            )
        if not changed.rowcount:
            raise LookupError(f"Airflow has not parsed a DAG named {dag_id!r}; call wait_for_parse first")

    @cached_property
    def _keeps_xcoms_by_attempt(self):
        return sa.inspect(self.engine).has_table("xcom_v2")

    def _fetch(self, query):
        with self.engine.connect() as connection:
            return [
                SimpleNamespace(**{name: _aware(value) for name, value in row._mapping.items()})
                for row in connection.execute(query)
            ]


def _aware(value):
    # SQLite stores UTC with no offset.
    if isinstance(value, datetime) and value.tzinfo is None:
        return value.replace(tzinfo=timezone.utc)
    return value
