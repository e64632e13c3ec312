"""The macros on a Celery worker, which gets nothing from the scheduler but a message through Redis."""

from dev.local import LocalStack
from dev.servers import postgres, redis
from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.harness.ticking import HEADER
from tests.harness.watched_run import WatchedRun, activate

WORKER = ("celery", "worker", "--concurrency", "1", "--skip-serve-logs")
RENDER = """
@task
def render(rendered):
    import os
    from airflow_wallclock.macros import local_ds
    return {**rendered, "imported": local_ds(), "process": os.environ["PROCESS_NAME"]}

render({
    "call": "{{ local_ds() }}",
    "filter": "{{ data_interval_start | local_ds }}",
    "plugin": "{{ macros.wallclock.local_ds(data_interval_start) }}",
    "scheduled_at": "{{ scheduled_at().isoformat() }}",
    "next": "{{ local_ds(next_logical_date()) }}",
})
"""


def test_macros_give_local_dates_on_a_celery_worker(tmp_path):
    schedule = wallclock("06:00", timezone="Asia/Shanghai", covers="previous day")
    bounds = {
        "start_date": moment("2020-06-01 17:00", "Asia/Shanghai"),
        "end_date": moment("2020-06-02 12:00"),
    }
    with postgres() as database, redis() as broker:
        config = {"core.executor": "CeleryExecutor", "celery.broker_url": broker.url}
        with LocalStack(tmp_path, database_url=database.url, config=config) as stack:
            stack.env["PROCESS_NAME"] = "worker"
            stack.start("worker", WORKER)
            stack.write_dag("dag.py", dag_file(schedule, tasks=RENDER, header=HEADER, catchup=True, **bounds))
            activate(stack, "dag")
            run = WatchedRun(stack, "dag")

            assert run.outcome() == "success"
            assert run.xcom("render") == dict.fromkeys(
                ["call", "filter", "plugin", "imported"], "2020-06-01"
            ) | {
                "scheduled_at": "2020-06-02T06:00:00+08:00",
                "next": "2020-06-02",
                "process": "worker",
            }
