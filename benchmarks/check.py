"""`check` beside Airflow's own parse of the same folder, each as a whole process.

`python -m benchmarks.check 10000` times that many files, once.
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import COMMAND, measure
from benchmarks.timing import header, row

SIZES = (100, 1_000)
GOAL = "1 at 10,000"
ZONES = ("UTC", "Europe/Berlin", "America/New_York", "Asia/Shanghai", "Australia/Sydney")
PARSE = """
import sys
from airflow.dag_processing.dagbag import DagBag
assert len(DagBag(sys.argv[1]).dags) == int(sys.argv[2])
"""
DAG_FILE = """
from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.timetables.interval import CronDataIntervalTimetable

from airflow_wallclock import WallClockTimetable

ZONE = "{zone}"
START = pendulum.datetime(2024, 1, 1, tz=ZONE)
with DAG("job{number}", schedule={schedule}, start_date=START, catchup=False):
    extract = BashOperator(task_id="extract", bash_command="extract {number} --day {{{{ ds }}}}")
    load = BashOperator(task_id="load", bash_command="load {number} --to {{{{ data_interval_end }}}}")
    extract >> load >> BashOperator(task_id="notify", bash_command="notify {number}")
"""


def schedule(number):
    """No two are alike, so no cache helps; and nine in ten are stock, and get findings and a fix."""
    hour, minute = divmod(number * 7 % 1440, 60)
    return [
        *[f'"{minute} {hour} * * *"'] * 4,
        f'"{minute} {hour} * * 1-5"',
        f'"{minute} {hour} 1 * *"',
        f'"{minute} {hour % 4}-23/5 * * *"',
        f'CronDataIntervalTimetable("{minute} {hour} * * *", ZONE)',
        f"timedelta(minutes={number})",
        f'WallClockTimetable("{hour}:{minute:02}", timezone=ZONE, covers="previous day")',
    ][number % 10]


def write_dags(folder, count):
    for number in range(count):
        source = DAG_FILE.format(number=number, zone=ZONES[number // 10 % 5], schedule=schedule(number))
        (folder / f"job{number}.py").write_text(source)


def cost(words, home, status=0):
    """Elapsed seconds, then CPU seconds with those of its workers, and the largest process's megabytes."""
    before = os.times()
    seconds, megabytes = measure(words, home, status=status)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds, cpu, megabytes


def main(sizes=SIZES, rounds=3):
    header("DAGs", "Airflow's parse", "`check`", f"Elapsed, on {os.cpu_count()} cores (goal {GOAL})")
    for count in sizes:
        with tempfile.TemporaryDirectory() as home:
            folder = Path(home, "dags")
            folder.mkdir()
            write_dags(folder, count)
            pairs = [  # in turn, so that a busy machine slows both
                (
                    cost([sys.executable, "-c", PARSE, folder, count], home),
                    cost([*COMMAND, "check", folder], home, status=1),
                )
                for _ in range(rounds)
            ]
        parse, check = map(min, zip(*pairs, strict=True))
        cells = ("{:.2f} s, {:.2f} s of CPU, {:.0f} MB".format(*each) for each in (parse, check))
        row(f"{count:,}", *cells, f"{check[0] / parse[0]:.2f} times")


if __name__ == "__main__":
    sizes = list(map(int, sys.argv[1:]))
    main(sizes or SIZES, rounds=1 if sizes else 3)
