"""Airflow's metadata database on SQLite: migrated once, emptied for each test, and on the test's clock."""

import sqlite3
from contextlib import closing
from datetime import datetime, timezone

from airflow import settings
from airflow.utils import db
from sqlalchemy import event


class Database:
    def __init__(self):
        db.initdb()
        settings.Session.remove()
        settings.engine.dispose()
        event.listen(settings.engine, "connect", _prepare_connection)
        self._empty = sqlite3.connect(":memory:")
        with self._connect() as migrated:
            migrated.backup(self._empty)

    def empty(self):
        settings.Session.remove()
        with self._connect() as used:
            self._empty.backup(used)

    def _connect(self):
        return closing(sqlite3.connect(settings.engine.url.database))


def _prepare_connection(connection, _record):
    # The database's clock decides which DAGs are due, and time-machine cannot reach SQLite's own.
    connection.create_function("current_timestamp", 0, _python_time)
    connection.execute("PRAGMA synchronous = OFF")


def _python_time():
    return datetime.now(timezone.utc).strftime("%Y-%m-%d %H:%M:%S.%f")
