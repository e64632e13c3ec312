"""What making a task's context local costs, beside Airflow's own building of it."""

from copy import copy
from pathlib import Path

from airflow import settings

from airflow_wallclock.policy.local_context import make_local
from benchmarks import samples
from benchmarks.timing import header, micro, row, seconds
from tests.harness.scheduler import Scheduler
from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.scheduler_database import Database

TASKS = 200


def main():
    Path(settings.DAGS_FOLDER).mkdir(exist_ok=True)
    header("A task's context", "Airflow builds it in", "Making it local", "Share", "Goal")
    with Scheduler(Database()) as scheduler:
        scheduler.deploy(dag_file(wallclock("06:00", timezone=samples.zone(), covers="previous day")))
        scheduler.run_until("2026-01-02 00:00")
        with scheduler.inside_task(scheduler.runs()[0]) as context:
            compare(context["ti"])


def compare(ti):
    build = type(ti).get_template_context.__wrapped__

    def new_task_instances():
        ti._cached_template_context = None  # which Airflow 3 would only refresh
        return [copy(ti) for _ in range(TASKS)]

    def contexts_of_new_runs():
        contexts = list(map(build, new_task_instances()))
        return [{**context, "dag_run": copy(context["dag_run"])} for context in contexts]

    airflows = seconds(lambda tis: list(map(build, tis)), new_task_instances) / TASKS
    ours = seconds(lambda contexts: list(map(make_local, contexts)), contexts_of_new_runs) / TASKS
    row("A scheduled run's", micro(airflows), micro(ours), f"{ours / airflows:.1%}", "5%")
