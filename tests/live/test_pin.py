"""`[wallclock] pin`, which the stack sets to `pinned_*`, and `all_runs_of`."""

import re
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from dev.local import LocalStack
from dev.stack import now
from tests.harness.pinned_estate import assert_they_wait, unedited_dags
from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.harness.side_by_side import side_by_side
from tests.harness.watched_run import WatchedRun, activate

scenario, as_test = side_by_side()

HEADER = """
from airflow_wallclock import WallClockTimetable, all_runs_of

try:
    from airflow.providers.standard.operators.empty import EmptyOperator
    from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
except ImportError:
    from airflow.operators.empty import EmptyOperator
    from airflow.sensors.external_task import ExternalTaskSensor
"""
DAILY = wallclock("06:00", covers="previous day")


@scenario
def unedited_dags_wait_for_their_times(stack, deploy):
    if not isinstance(stack, LocalStack):
        pytest.skip("docker-compose.yaml does not have the setting")
    due = (now() + timedelta(seconds=35)).astimezone(ZoneInfo("Asia/Tokyo")).replace(microsecond=0)
    soon = dag_file(
        "timedelta(days=1)",
        dag_id="pinned_soon",
        header="",
        start_date=moment(f"2020-06-01 {due:%H:%M:%S}", "Asia/Tokyo"),
        tasks='BashOperator(task_id="show", bash_command="echo {{ data_interval_end.isoformat() }}")',
    )
    deploy("pinned_soon", soon + unedited_dags())
    activate(stack, "pinned_soon")
    assert_they_wait(stack)
    run = WatchedRun(stack, "pinned_soon")

    assert run.outcome() == "success"
    assert run.row.queued_at >= due
    assert run.xcom("show") == due.astimezone(ZoneInfo("UTC")).isoformat()


def waits_for_all(stack, deploy, name, upstream, first, last, schedule, due):
    """The sensor starts before the upstream does. Returns how many runs it waited for."""
    up, task = f"{name}_parts", 'EmptyOperator(task_id="part")'
    sensor = f"external_dag_id={up!r}, execution_date_fn=all_runs_of({upstream}), poke_interval=2"
    common = {"header": HEADER, "catchup": True}
    deploy(
        name,
        dag_file(upstream, dag_id=up, tasks=task, start_date=moment(first), end_date=moment(last), **common)
        + dag_file(
            schedule,
            dag_id=name,
            tasks=f'ExternalTaskSensor(task_id="wait", {sensor})',
            start_date=moment(due),
            end_date=moment(due),
            **common,
        ),
    )
    activate(stack, name)
    run = WatchedRun(stack, name)
    activate(stack, up)

    assert run.outcome() == "success"
    parts = stack.db.runs(up)
    asked = re.search(rf"Poking for DAG '{up}' on (\S+)", run.log("wait"))[1]
    assert asked.split(",") == [part.logical_date.isoformat() for part in parts]
    assert run.tasks["wait"].end_date >= max(part.end_date for part in parts)
    return len(parts)


@scenario
def the_spring_day_waits_for_23_hours(stack, deploy):
    hourly = wallclock(every="1h", covers="previous hour")
    parts = hourly, "2024-03-31 01:00", "2024-04-01 00:00"
    assert waits_for_all(stack, deploy, "spring_day", *parts, DAILY, "2024-04-01 06:00") == 23


@scenario
def a_plain_day_waits_for_24_hours_that_have_no_windows(stack, deploy):
    parts = wallclock(every="1h"), "2024-06-01 00:00", "2024-06-01 23:00"
    assert waits_for_all(stack, deploy, "plain_day", *parts, DAILY, "2024-06-02 06:00") == 24


@scenario
def the_autumn_day_waits_for_25_hours_of_a_stock_dag(stack, deploy):
    parts = 'CronDataIntervalTimetable("@hourly", "Europe/Berlin")', "2024-10-27 00:00", "2024-10-27 23:00"
    assert waits_for_all(stack, deploy, "autumn_day", *parts, DAILY, "2024-10-28 06:00") == 25


@scenario
def a_month_waits_for_its_dailies(stack, deploy):
    monthly = wallclock("08:00", on="day 1", covers="previous month")
    parts = DAILY, "2024-02-02 06:00", "2024-03-01 06:00"
    assert waits_for_all(stack, deploy, "leap_month", *parts, monthly, "2024-03-01 08:00") == 29


test_live = as_test()
