"""DAG files for `check`, as Python source, and the command run on them."""

import pendulum
import time_machine

from tests.harness.command import command
from tests.harness.scheduler_dags import dag_file, moment

NOW = pendulum.datetime(2026, 3, 2, 11, 2, 17, 250)  # Monday, 12:02 in Berlin
MORE_IMPORTS = """\
from datetime import datetime
from dateutil.relativedelta import relativedelta
from airflow.timetables import trigger
from airflow_wallclock import WallClockTimetable
"""


def trigger(line, zone="Europe/Berlin", more=""):
    return f"CronTriggerTimetable({line!r}, timezone={zone!r}, {more})"


def interval(line, zone="Europe/Berlin"):
    return f"CronDataIntervalTimetable({line!r}, {zone!r})"


def delta(length):
    return f"DeltaDataIntervalTimetable({length})"


def echo(text):
    return f"BashOperator(task_id='work', bash_command={text!r})"


def dag(schedule, **arguments):
    """One that catches up from a midnight, and so is innocent unless a test makes it otherwise."""
    defaults = {"catchup": True, "start_date": moment("2026-01-01"), "header": MORE_IMPORTS}
    return dag_file(schedule, **defaults | arguments)


def check_in(folder, capfd, *words, now=NOW, **files):
    for name, source in files.items():
        (folder / f"{name}.py").write_text(source)
    with time_machine.travel(now.timestamp()):
        return command(capfd, "check", folder, *words)


def rules(result):
    return [finding["rule"] for finding in result.json]
