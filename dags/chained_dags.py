"""Three DAGs in order, every day from 11:30 in Berlin, for teams that keep them apart.

Only the controller has a schedule. Each of the three starts when the one before it has succeeded, and
loads the controller's day. Unpause all four.
"""

import pendulum

from airflow_wallclock import WallClockTimetable, chain_dags

try:
    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.sdk import DAG
except ImportError:  # Airflow 2
    from airflow import DAG
    from airflow.operators.bash import BashOperator

# Well before the controller's: Airflow leaves out the tasks of a run that is dated before their start.
LONG_AGO = pendulum.datetime(2000, 1, 1)

for stage in ("extract", "transform", "publish"):
    with DAG(f"orders_{stage}", schedule=None, start_date=LONG_AGO, catchup=False):
        BashOperator(task_id=stage, bash_command=f"echo {stage} {{{{ ds }}}}")

with DAG(
    "chained_dags",
    schedule=WallClockTimetable("11:30", timezone="Europe/Berlin", covers="previous day"),
    start_date=pendulum.datetime(2024, 1, 1, tz="Europe/Berlin"),
    catchup=False,
    doc_md=__doc__,
):
    chain_dags("orders_extract", "orders_transform", "orders_publish")
