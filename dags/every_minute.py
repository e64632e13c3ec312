"""Each minute, the minute that has just ended, shown in China Standard Time.

The 20:57 run prints 20:56 with the offset +08:00, where `logical_date` alone would print 12:56 in UTC.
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
    "every_minute",
    schedule=WallClockTimetable(every="1m", timezone="Asia/Shanghai", covers="interval"),
    start_date=pendulum.datetime(2020, 1, 1, tz="Asia/Shanghai"),
    catchup=False,
    doc_md=__doc__,
):
    BashOperator(task_id="collect", bash_command="echo collect {{ cst(logical_date) }}")
