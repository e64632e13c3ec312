"""A report at 06:00 in New York that waits for the prices loaded at 07:00 in London.

The two are four hours apart for most of the year, and three in the weeks when only one of the cities
has changed its clocks, so no fixed `execution_delta` is right. Unpause both.
"""

import pendulum

from airflow_wallclock import WallClockTimetable, latest_run_of

try:
    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
    from airflow.sdk import DAG
except ImportError:  # Airflow 2
    from airflow import DAG
    from airflow.operators.bash import BashOperator
    from airflow.sensors.external_task import ExternalTaskSensor

LONDON = WallClockTimetable("07:00", timezone="Europe/London", covers="previous day")

with DAG(
    "london_prices",
    schedule=LONDON,
    start_date=pendulum.datetime(2024, 1, 1, tz="Europe/London"),
    catchup=False,
    doc_md=__doc__,
):
    BashOperator(task_id="load", bash_command="echo load {{ local_ds() }}")

with DAG(
    "new_york_report",
    schedule=WallClockTimetable("06:00", timezone="America/New_York"),
    start_date=pendulum.datetime(2024, 1, 1, tz="America/New_York"),
    catchup=False,
    doc_md=__doc__,
):
    prices = ExternalTaskSensor(
        task_id="wait_for_prices",
        external_dag_id="london_prices",
        execution_date_fn=latest_run_of(LONDON),
        failed_states=["failed"],
        mode="reschedule",
        timeout=4 * 3600,
    )
    prices >> BashOperator(task_id="report", bash_command="echo report {{ local_ds() }}")
