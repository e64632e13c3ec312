"""Yesterday's sales, every day at 06:00 in Shanghai.

The first run is on 2 June 2020, the first 06:00 after the start date, and loads 2020-06-01.
A manual run at any time of that day loads the same date.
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
    "sales_report",
    schedule=WallClockTimetable("06:00", timezone="Asia/Shanghai", covers="previous day"),
    start_date=pendulum.datetime(2020, 6, 1, 17, tz="Asia/Shanghai"),
    catchup=False,
    doc_md=__doc__,
):
    BashOperator(task_id="load", bash_command="echo load --day {{ ds }}")
