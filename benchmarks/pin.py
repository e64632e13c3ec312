"""What `[wallclock] pin = *` adds to the parse of a DAG file, beside the same parse without it."""

import gc
import os
import tempfile
from pathlib import Path
from statistics import median
from time import process_time
from typing import NamedTuple

import structlog
from airflow.dag_processing.processor import DagFileParseRequest, DagFileParsingResult, _parse_file
from airflow.listeners.listener import get_listener_manager

from benchmarks.timing import header, row
from tests.harness import scheduler_airflow3 as release
from tests.harness.scheduler_database import Database

FILES = 20
SETTING = "AIRFLOW__WALLCLOCK__PIN"
ZONES = ("UTC", "Europe/Berlin", "America/New_York", "Asia/Shanghai")
DAG = """
from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

start_date = pendulum.datetime(2024, 1, 1, {hour}, 30, tz="{zone}")
with DAG("job_{number}", schedule={schedule}, start_date=start_date, catchup=False):
    for task in range({tasks}):
        BashOperator(task_id=f"task_{{task}}", bash_command="load {{{{ ds }}}}")
"""


class Cost(NamedTuple):
    """CPU seconds."""

    process: float  # that loads the file and serializes its DAGs
    storing: float  # them, with their next runs


def main():
    os.environ |= {SETTING: "*", "AIRFLOW__CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL": "0"}
    Database().empty()
    release.prepare()
    get_listener_manager()  # which loads the plugins, as it does when the DAG processor starts
    header("A file with", "Stock parse", "Pinning adds", "Goal", "Its process alone", "Pinning adds")
    for label, dags, tasks in (("One task", 1, 1), ("20 tasks", 1, 20), ("10 DAGs of 3 tasks", 10, 3)):
        with tempfile.TemporaryDirectory() as folder:
            costs = compare([write(Path(folder), number, dags, tasks) for number in range(FILES)])
        whole = summary([(sum(stock), sum(pinned)) for stock, pinned in costs])
        row(label, *whole, "under 5%", *summary([(stock.process, pinned.process) for stock, pinned in costs]))


def write(folder, file, dags, tasks):
    path = folder / f"jobs_{file}.py"
    path.write_text("".join(source(number, tasks) for number in range(file * dags, (file + 1) * dags)))
    return path


def source(number, tasks):
    hour, minute = number % 24, number * 7 % 60
    lines = (f"'{minute} {hour} * * *'", f"'{minute} {hour} * * 1-5'", f"'{minute} * * * *'")
    schedule = (*lines, "timedelta(days=1)", "'@daily'")[number % 5]
    return DAG.format(number=number, schedule=schedule, hour=hour, zone=ZONES[number % 4], tasks=tasks)


def compare(paths):
    """For each file, the costs of a stock and of a pinned parse that find it unchanged, as most do."""
    os.environ[SETTING] = ""
    load(paths[0])  # Airflow's own imports, which its DAG processor has made
    gc.freeze()  # as that does too
    costs = []
    for number, path in enumerate(paths):
        by_setting = {}
        for setting in ("", "*") if number % 2 else ("*", ""):
            os.environ[SETTING] = setting
            parse(path)
            by_setting[setting] = parse(path)
        costs.append((by_setting[""], by_setting["*"]))
    return costs


def summary(pairs):
    """The median stock time, and the median of what pinning adds to it."""
    added = median(pinned / stock - 1 for stock, pinned in pairs)
    return f"{median(stock for stock, _ in pairs) * 1e3:.0f} ms", f"{added:+.1%}"


def load(path):
    request = DagFileParseRequest(file=str(path), bundle_path=path.parent, bundle_name=release.BUNDLE)
    return _parse_file(request, structlog.get_logger())


def parse(path):
    """As Airflow does it: in a fork, so that no cache of ours outlasts it, and then into the database."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            with open(writer, "w") as pipe:
                pipe.write(load(path).model_dump_json())
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader) as pipe:
        result = DagFileParsingResult.model_validate_json(pipe.read())
    usage = os.wait4(child, 0)[2]
    kinds = {dag.data["dag"]["timetable"]["__type"] for dag in result.serialized_dags}
    assert {kind.endswith("WallClockTimetable") for kind in kinds} == {bool(os.environ[SETTING])}
    start = process_time()
    release.store(path, result)
    return Cost(usage.ru_utime + usage.ru_stime, process_time() - start)
