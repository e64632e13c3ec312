"""The text of DAG files that load on every Airflow version."""

from pathlib import Path
from textwrap import dedent, indent

EXAMPLES = Path(__file__).parents[2] / "dags"

IMPORTS = """\
from datetime import timedelta

import pendulum
from airflow.timetables.interval import CronDataIntervalTimetable, DeltaDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable

try:
    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.sdk import DAG
except ImportError:
    from airflow import DAG
    from airflow.operators.bash import BashOperator
"""


def wallclock(*at, timezone="Europe/Berlin", **arguments):
    """The source of a WallClockTimetable with these arguments."""
    listed = [*map(repr, at), *(f"{name}={value!r}" for name, value in arguments.items())]
    return f"WallClockTimetable({', '.join(listed)}, timezone={timezone!r})"


def moment(text, timezone="Europe/Berlin"):
    """The source of an aware datetime, for `start_date` and `end_date`."""
    return f"pendulum.parse({text!r}, tz={timezone!r})"


def dag_file(
    schedule,
    *,
    dag_id="dag",
    tasks='BashOperator(task_id="work", bash_command="true")',
    header="from airflow_wallclock import WallClockTimetable",
    **arguments,
):
    """One DAG. Each value is Python source: `dag_file('WallClockTimetable(...)', max_active_runs=1)`."""
    arguments = {"start_date": "pendulum.datetime(2020, 1, 1)", "catchup": False, **arguments}
    listed = ", ".join(f"{name}={value}" for name, value in arguments.items())
    return (
        f"{IMPORTS}\n{dedent(header)}\n\n"
        f"with DAG({dag_id!r}, schedule={schedule}, {listed}) as dag:\n{indent(dedent(tasks), '    ')}\n"
    )
