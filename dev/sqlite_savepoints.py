"""Makes Airflow's savepoints wait their turn on SQLite. A local stack's processes import this module.

In a savepoint, Airflow reads and then writes, as when it creates a backfill. If another process wrote in
between, SQLite answers "database is locked" at once, whatever the timeout. A transaction that begins with
a write waits for the lock instead.
"""

import sqlite3


class _Cursor(sqlite3.Cursor):
    def execute(self, statement, parameters=()):
        super().execute(statement, parameters)
        if statement.startswith("SAVEPOINT"):
            super().execute("PRAGMA user_version = 0")  # a write that changes nothing
        return self


class _Connection(sqlite3.Connection):
    def cursor(self, factory=_Cursor):
        return super().cursor(factory)


CONNECT_ARGS = {"factory": _Connection}
