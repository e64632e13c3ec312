"""Airflow 2's `prev_ds` and `prev_execution_date`, which it gives only for its own interval timetables."""

from functools import partial

from airflow_wallclock.compat import HAS_NEIGHBOURING_DATES
from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.macros.run_dates import logical_date_before
from airflow_wallclock.schedule import Schedule


def answer_previous_schedule(dag: Dag, schedule: Schedule) -> None:
    if HAS_NEIGHBOURING_DATES:
        vars(dag)["previous_schedule"] = partial(logical_date_before, schedule)
