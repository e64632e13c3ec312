"""Costs that have no peer: distance, density, memory, imports, and the policy on other people's DAGs."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from datetime import datetime, timedelta, timezone
from pathlib import Path

from airflow.dag_processing.dagbag import DagBag

from airflow_wallclock import Schedule, WallClockTimetable, register
from benchmarks import samples
from benchmarks.calls import NO_CATCHUP, ask
from benchmarks.timing import forget, header, micro, row, seconds

IMPORTING = """
import time
import airflow.sdk, airflow.timetables.trigger
from airflow.sdk import DAG
start = time.process_time()
from airflow_wallclock import WallClockTimetable
WallClockTimetable("06:00", timezone="Europe/Berlin", covers="previous day")
print(time.process_time() - start)
"""
STOCK_DAG = """
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
with DAG("stock", schedule="0 6 * * *"):
    BashOperator(task_id="work", bash_command="echo {{ ds }}")
"""


def main():
    header("Cost", "Measured", "Goal")
    row("A question a day from the anchor, and a century", f"{question(1)}, {question(36_525)}", "the same")
    row('Building a daily job, and `every="1s"`', f"{build(at='06:00')}, {build(every='1s')}", "the same")
    row("10,000 different timetables, each asked once", f"{memory(10_000) / 1e6:.0f} MB", "under 100 MB")
    row("Import and first build, with Airflow loaded", f"{importing() * 1e3:.0f} ms", "under 30 ms")
    row("The policy's share in parsing a one-task stock DAG", f"{policy_share():.2%}", "under 1%")


def question(days):
    anchor = datetime(2027, 1, 4, 9, tzinfo=timezone.utc)

    def fresh():
        forget("slots")
        return Schedule(every="7m", anchor=anchor, timezone="America/Denver")

    return micro(seconds(lambda schedule: next(schedule.after(anchor + timedelta(days))), fresh))


def build(**arguments):
    return micro(seconds(lambda _: Schedule(timezone="America/Denver", **arguments), forget))


def memory(count):
    lines = samples.crons(count // len(samples.CRON_SHAPES) + 1)[:count]
    forget()
    tracemalloc.start()
    kept = [WallClockTimetable(line, timezone=zone, delay=f"{n}s") for n, (line, zone) in enumerate(lines)]
    for timetable in kept:
        ask(WallClockTimetable.deserialize(timetable.serialize()), None, NO_CATCHUP)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def importing():
    """With bytecode, as pip installs it: the first run writes it."""
    with tempfile.TemporaryDirectory() as folder:
        env = {**os.environ, "PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        outputs = [subprocess.check_output([sys.executable, "-c", IMPORTING], env=env) for _ in range(4)]
    return min(float(output.split()[-1]) for output in outputs)


def policy_share():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stock.py")
        path.write_text(STOCK_DAG)
        parsing = seconds(lambda: [DagBag(str(path)) for _ in range(20)]) / 20
        dag = DagBag(str(path)).dags["stock"]
    return seconds(lambda: [register(dag) for _ in range(1000)]) / 1000 / parsing
