"""`audit` of a week of runs, as a whole process, on SQLite and on PostgreSQL."""

import sys
import tempfile
from contextlib import ExitStack

from benchmarks.commands import COMMAND, measure
from benchmarks.estate import Estate
from benchmarks.timing import header, row
from dev.servers import postgres

SIZES = (100, 1_000)
LIMIT_SECONDS = 5
COUNT_QUERIES = """
import sqlalchemy as sa
from airflow import settings
from airflow_wallclock.cli import main

queries = []
sa.event.listen(settings.engine, "before_cursor_execute", lambda *_: queries.append(1))
main(["audit"])
print(len(queries))
"""


def main():
    header("Database", "DAGs", "Runs", f"Time (limit {LIMIT_SECONDS} s)", "Memory", "Queries")
    growth = []
    for name in ("SQLite", "PostgreSQL"):
        small, large = (_measure(name, count) for count in SIZES)
        time, memory = (more / less for less, more in zip(small, large, strict=True))
        growth.append(
            f"Ten times the input on {name}: {time:.1f} times the time, {memory:.1f} times the memory"
        )
    print("", *growth, sep="\n")


def _measure(name, count):
    with ExitStack() as cleanup:
        home = cleanup.enter_context(tempfile.TemporaryDirectory())
        url = cleanup.enter_context(postgres()).url if name == "PostgreSQL" else None
        estate = cleanup.enter_context(Estate(home, database_url=url))
        runs = estate.fill(count)
        (estate.home / "airflow.cfg").write_text(f"[database]\nsql_alchemy_conn = {estate.database_url}\n")
        cost = measure([*COMMAND, "audit"], home, repeats=3, status=1)
        queries = estate.run(sys.executable, "-c", COUNT_QUERIES).stdout.split()[-1]
    row(name, f"{count:,}", f"{runs:,}", f"{cost.seconds:.2f} s", f"{cost.megabytes:.0f} MB", queries)
    return cost


if __name__ == "__main__":
    main()
