"""`audit` of a week of runs, as a whole command, on SQLite and on PostgreSQL."""

import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress

import psutil

from benchmarks.commands import COMMAND, Cost, measure
from benchmarks.estate import Estate
from benchmarks.timing import header, row
from dev.servers import postgres

SIZES = (1_000, 10_000)
GOAL = Cost(seconds=5, megabytes=300)


def main():
    header("Database", "DAGs", "Runs", f"Time (goal {GOAL.seconds} s)", f"Memory (goal {GOAL.megabytes} MB)")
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
        seconds = measure([*COMMAND, "audit"], home, repeats=3, status=1).seconds
        cost = Cost(seconds, _peak_megabytes(estate))
    row(name, f"{count:,}", f"{runs:,}", f"{cost.seconds:.2f} s", f"{cost.megabytes:.0f} MB")
    return cost


def _peak_megabytes(estate):
    """Of the command and its workers together, with what they share counted once. Looking takes time."""
    quiet = subprocess.DEVNULL
    process, peak = psutil.Popen([*COMMAND, "audit"], env=estate.env, stdout=quiet, stderr=quiet), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children()]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        time.sleep(0.05)
    return peak / 2**20


if __name__ == "__main__":
    main()
