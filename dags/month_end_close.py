"""The month-end close: at 09:00 in New York on the fourth business day, for the month before.

1 January 2027 is a Friday and a holiday, so December is closed on Thursday 7 January, and the
reports are due two business days later, on Monday 11 January.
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
    "month_end_close",
    schedule=WallClockTimetable(
        "09:00", on="4th business day", calendar="US", covers="previous month", timezone="America/New_York"
    ),
    start_date=pendulum.datetime(2021, 1, 1, tz="America/New_York"),
    catchup=False,
    doc_md=__doc__,
):
    close = BashOperator(
        task_id="close",
        bash_command="echo close --from {{ ds }} --before {{ data_interval_end | ds }}",
    )
    report = BashOperator(
        task_id="report",
        bash_command="echo report --due {{ local_ds(add_business_days(scheduled_at(), 2)) }}",
    )
    close >> report
