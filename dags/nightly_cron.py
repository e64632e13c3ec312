"""A cron line that keeps to its time: 02:00 in Tokyo.

The start date is long past, yet unpausing this in the afternoon starts nothing before 02:00.
"""

import pendulum

from airflow_wallclock import WallClockTimetable

try:
    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.sdk import DAG
except ImportError:  # Airflow 2
    from airflow import DAG
    from airflow.operators.bash import BashOperator

with DAG(
    "nightly_cron",
    schedule=WallClockTimetable("0 2 * * *", timezone="Asia/Tokyo"),
    start_date=pendulum.datetime(2019, 1, 1, tz="Asia/Tokyo"),
    catchup=False,
    doc_md=__doc__,
):
    BashOperator(task_id="clean_up", bash_command="echo clean up at {{ local_dt() }}")
