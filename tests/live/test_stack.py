"""The local stack itself, where a fault would show only as a rare failure of some other test."""

import pytest

# The rival writes between a savepoint's read and its write, or finds that it has to wait.
SAVEPOINT_WITH_A_RIVAL = """
import sqlite3
from contextlib import suppress

from airflow import settings
from sqlalchemy import text

rival = sqlite3.connect(settings.engine.url.database, timeout=1, isolation_level=None)
write = "INSERT INTO log (event) VALUES ('a savepoint with a rival')"
session = settings.Session()
with session.begin_nested():
    session.execute(text("SELECT count(*) FROM log")).all()
    with suppress(sqlite3.OperationalError):
        rival.execute(write)
    session.execute(text(write))
session.commit()
"""


def test_a_savepoint_that_reads_and_then_writes_is_not_locked_out(stack):
    if stack.db.engine.name != "sqlite":
        pytest.skip("only SQLite locks the whole database")

    result = stack.run("python", "-c", SAVEPOINT_WITH_A_RIVAL)

    assert result.returncode == 0, result.stderr
    assert stack.db.rows("log", event="a savepoint with a rival")
