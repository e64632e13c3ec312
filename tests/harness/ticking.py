"""A DAG that runs every few seconds on a live Airflow, and the times at which it is due."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from tests.harness.scheduler_dags import dag_file, wallclock

STEP = timedelta(seconds=5)

HEADER = """
from airflow_wallclock import WallClockTimetable

try:
    from airflow.providers.standard.operators.empty import EmptyOperator
    from airflow.sdk import task
except ImportError:
    from airflow.decorators import task
    from airflow.operators.empty import EmptyOperator
"""
NO_WORK = 'EmptyOperator(task_id="nothing")'


def ticking_dag(dag_id, zone="Asia/Shanghai", tasks=NO_WORK):
    schedule = wallclock(every=f"{STEP.seconds}s", covers="interval", timezone=zone)
    return dag_file(schedule, dag_id=dag_id, tasks=tasks, header=HEADER)


def idle_daily_dag(dag_id, zone="Asia/Shanghai", tasks=NO_WORK):
    """A DAG that covers the previous day, and whose declared time is half a day away."""
    at = datetime.now(ZoneInfo(zone)) + timedelta(hours=12)
    schedule = wallclock(f"{at:%H:%M}", covers="previous day", timezone=zone)
    return dag_file(schedule, dag_id=dag_id, tasks=tasks, header=HEADER)


def tick_after(instant):
    """The first declared time later than `instant`, worked out without the package."""
    return instant + STEP - (instant - datetime(2020, 1, 1, tzinfo=timezone.utc)) % STEP


def ticks(first, last):
    return [first + n * STEP for n in range((last - first) // STEP + 1)]


def scheduled_runs(stack, dag_id):
    return sorted(stack.db.runs(dag_id, run_type="scheduled"), key=lambda run: run.data_interval_end)


def wait_for_success_at(stack, dag_id, tick):
    """Wait until the run at `tick`, or a later one, and all before it have ended. Returns those runs."""

    def ended():
        runs = scheduled_runs(stack, dag_id)
        for count, run in enumerate(runs, 1):
            if run.state not in ("success", "failed"):
                return None
            if run.data_interval_end >= tick:
                return runs[:count]

    runs = stack.wait_until(ended, f"the runs of {dag_id} up to {tick}", timeout=180)
    assert [run.run_id for run in runs if run.state != "success"] == []
    return runs
