"""What making a task's context local costs, beside Airflow's own building of it."""

import os
import struct
from contextlib import redirect_stdout
from copy import copy
from pathlib import Path
from statistics import median
from time import process_time

from airflow import settings

from airflow_wallclock.policy.local_context import make_local
from benchmarks import samples
from benchmarks.timing import header, micro, row, seconds
from tests.harness.scheduler import Scheduler
from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.scheduler_database import Database

TASKS, PROCESSES = 200, 21


def main():
    Path(settings.DAGS_FOLDER).mkdir(exist_ok=True)
    header("A task's context", "Airflow builds it in", "Making it local", "Share", "Goal")
    with Scheduler(Database()) as scheduler:
        scheduler.deploy(dag_file(wallclock("06:00", timezone=samples.zone(), covers="previous day")))
        with redirect_stdout(None):  # Airflow 3.4 prints each change of a run's state
            scheduler.run_until("2026-01-02 00:00")
        with scheduler.inside_task(scheduler.runs()[0]) as context:
            compare(context["ti"])


def compare(ti):
    build = type(ti).get_template_context.__wrapped__

    def new_task_instances(count=TASKS):
        ti._cached_template_context = None  # which Airflow 3 would only refresh
        return [copy(ti) for _ in range(count)]

    def contexts_of_new_runs():
        return [
            {**context, "dag_run": copy(context["dag_run"])} for context in map(build, new_task_instances())
        ]

    firsts = [in_a_new_process(build, *new_task_instances(1)) for _ in range(PROCESSES)]
    show("In a new process, as a task does", *map(median, zip(*firsts, strict=True)))
    airflows = seconds(lambda tis: list(map(build, tis)), new_task_instances) / TASKS
    ours = seconds(lambda contexts: list(map(make_local, contexts)), contexts_of_new_runs) / TASKS
    show("Again and again in one process", airflows, ours)


def in_a_new_process(build, ti):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        start = process_time()
        context = build(ti)
        built = process_time()
        make_local(context)
        os.write(writing, struct.pack("dd", built - start, process_time() - built))
        os._exit(0)
    os.waitpid(child, 0)
    os.close(writing)
    with open(reading, "rb") as times:
        return struct.unpack("dd", times.read())


def show(case, airflows, ours):
    row(case, micro(airflows), micro(ours), f"{ours / airflows:.1%}", "5%")
