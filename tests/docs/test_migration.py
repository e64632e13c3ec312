"""The examples of docs/migration.md that are no DAG files: YAML, and the company's recipes."""

import json
import os
import subprocess
import sys
from datetime import datetime
from itertools import islice
from pathlib import Path

import pendulum
import pytest
from airflow.sdk import DAG

from tests.docs.test_pages import ROOT, blocks

PAGE = ROOT / "docs" / "migration.md"
# Beside the environment's packages, not among them: its plugin would add a listener to every other test.
DAG_FACTORY = Path(sys.prefix, "dag-factory")
LOADER = """
from pathlib import Path
from dagfactory import load_yaml_dags  # for airflow

load_yaml_dags(globals(), config_filepath=str(Path(__file__).with_suffix(".yml")))
"""
STOCK = """
{name}:
  start_date: {start_date}
  timezone: Europe/Berlin
  catchup: false
  schedule: {{__type__: datetime.timedelta, days: 7}}
  tasks:
    - {{task_id: load, operator: airflow.providers.standard.operators.empty.EmptyOperator}}
"""


@pytest.mark.skipif(not DAG_FACTORY.exists(), reason="`make test-quick` installs dag-factory")
def test_dag_factory_builds_the_yaml_and_the_setting_pins_its_stock_dags(tmp_path):
    (example,) = blocks(PAGE, "yaml")
    files = {
        "example": example,
        "bare_on": example.replace('"on"', "on"),
        "bare_time": example.replace('"18:00"', "18:00"),
        "fixed": STOCK.format(name="fixed", start_date="2026-06-03 11:30:00"),
        "moving": STOCK.format(name="moving", start_date="2 days"),
    }
    for name, text in files.items():
        (tmp_path / f"{name}.yml").write_text(text)
        (tmp_path / f"{name}.py").write_text(LOADER)
    path = os.pathsep.join(filter(None, [str(DAG_FACTORY), os.environ.get("PYTHONPATH")]))
    env = os.environ | {"PYTHONPATH": path, "DO_NOT_TRACK": "1", "AIRFLOW__WALLCLOCK__PIN": "*"}
    words = [
        sys.executable,
        "-m",
        "airflow_wallclock.cli",
        "preview",
        tmp_path,
        "--from=2027-01-02",
        "--json",
    ]
    result = subprocess.run([*words, "--count=1"], env=env, capture_output=True, text=True, check=False)

    runs = {run["dag_id"]: run for run in json.loads(result.stdout)}
    assert runs["sales_report"]["at"] == "2027-01-04T18:00:00+01:00"
    assert runs["sales_report"]["window"][0] == "2027-01-01T00:00:00+01:00"
    assert runs["fixed"]["at"] == "2027-01-06T11:30:00+01:00"
    assert "T00:00:00" not in runs["moving"]["at"]  # left alone, so it still counts from this moment
    assert "bare_on.py fails to import: TypeError: keywords must be strings" in result.stderr
    assert "at=1080" in result.stderr


def recipe(word):
    names = {}
    exec(next(source for source in blocks(PAGE, "python") if word in source), names)
    return names


def days_after(timetable, moment):
    runs = timetable.schedule.after(datetime.fromisoformat(moment))
    return [f"{run.at:%m-%d %H:%M %Z}" for run in islice(runs, 2)]


def test_the_companys_calendar():
    schedule = recipe("office_days")["schedule"]

    assert days_after(schedule, "2027-12-23T00:00+00:00") == ["12-23 06:00 CET", "01-03 06:00 CET"]


def test_the_companys_policy():
    dag = DAG("stock", schedule="0 6 * * *", start_date=pendulum.datetime(2026, 1, 1), tags=["office"])
    recipe("dag_policy")["dag_policy"](dag)

    assert days_after(dag.timetable, "2027-01-05T00:00+00:00") == ["01-05 06:00 CET", "01-07 06:00 CET"]
