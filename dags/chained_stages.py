"""Three stages in order, every day from 11:30 in Berlin.

This replaces three DAGs at 11:30, 12:30 and 13:30 that only the clock kept in order: there, a slow or
failed extract let the transform start on old data. Unpause it at any moment and nothing runs until 11:30.
The transform also needs a file that arrives by 12:30, so it waits for that time as well as for the extract.
"""

import pendulum

from airflow_wallclock import WallClockTimetable, not_before

try:
    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.sdk import DAG
except ImportError:  # Airflow 2
    from airflow import DAG
    from airflow.operators.bash import BashOperator

with DAG(
    "chained_stages",
    schedule=WallClockTimetable("11:30", timezone="Europe/Berlin"),
    start_date=pendulum.datetime(2024, 1, 1, tz="Europe/Berlin"),
    catchup=False,
    doc_md=__doc__,
):
    extract = BashOperator(task_id="extract", bash_command="echo extract {{ ds }}")
    transform = BashOperator(task_id="transform", bash_command="echo transform {{ ds }}")
    publish = BashOperator(task_id="publish", bash_command="echo publish {{ ds }}")

    extract >> not_before("12:30") >> transform >> publish
