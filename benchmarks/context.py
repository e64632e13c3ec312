"""What making a task's context local costs, beside Airflow's own building of it."""

import os
import struct
from contextlib import redirect_stdout
from importlib import import_module
from io import StringIO
from pathlib import Path
from pkgutil import resolve_name
from statistics import median
from time import process_time

from airflow import settings

from airflow_wallclock.compat import moved
from airflow_wallclock.policy import task_instances
from benchmarks import samples
from benchmarks.timing import header, micro, row
from tests.harness.scheduler import Scheduler
from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.scheduler_database import Database

PROCESSES, REPEATS = 11, 200


def main():
    Path(settings.DAGS_FOLDER).mkdir(exist_ok=True)
    header("A task's context", "Airflow builds it in", "Making it local", "Share", "Goal")
    with Scheduler(Database()) as scheduler:
        scheduler.deploy(dag_file(wallclock("06:00", timezone=samples.zone(), covers="previous day")))
        with redirect_stdout(StringIO()):  # Airflow 3.4 prints each change of a run's state
            scheduler.run_until("2026-01-02 00:00")
        scheduler.dag()  # as a worker has loaded it
        run, times = scheduler.runs()[0], time_each_context()

        def build():
            with scheduler.inside_task(run):
                return times[-1]

        show("The first in its process, with our import", [in_a_new_process(build) for _ in range(PROCESSES)])
        import_module("airflow_wallclock.policy.local_context")
        show("The first in its process, without", [in_a_new_process(build) for _ in range(PROCESSES)])
        show("Again and again in one process", [build() for _ in range(REPEATS)])


def time_each_context():
    """The list that gets Airflow's time and ours for each context from now on."""
    task_instance, times = resolve_name(moved.TASK_INSTANCE), []
    airflows = task_instance.get_template_context.__wrapped__

    def timed(*arguments, **named):
        start = process_time()
        context = airflows(*arguments, **named)
        built = process_time()
        task_instances._context(lambda: context)
        times.append((built - start, process_time() - built))
        return context

    task_instance.get_template_context = timed
    return times


def in_a_new_process(work):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        os.write(writing, struct.pack("dd", *work()))
        os._exit(0)
    os.waitpid(child, 0)
    os.close(writing)
    with open(reading, "rb") as answer:
        return struct.unpack("dd", answer.read())


def show(case, times):
    airflows, ours = map(median, zip(*times, strict=True))
    row(case, micro(airflows), micro(ours), f"{ours / airflows:.1%}", "5%")
