"""Every ten minutes in Seoul, with the logical dates of the runs before and after.

The 12:40 run covers 12:30 to 12:40, so it prints 12:20:00, 12:30:00 and 12:40:00.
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
    "neighbouring_runs",
    schedule=WallClockTimetable(every="10m", timezone="Asia/Seoul", covers="interval"),
    start_date=pendulum.datetime(2023, 1, 1, tz="Asia/Seoul"),
    catchup=False,
    doc_md=__doc__,
):
    BashOperator(
        task_id="compare",
        bash_command=(
            "echo previous {{ local_dt(prev_logical_date()) }},"
            " own {{ local_dt(logical_date) }},"
            " next {{ local_dt(next_logical_date()) }}"
        ),
    )
