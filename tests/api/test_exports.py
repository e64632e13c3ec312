"""What `import airflow_wallclock` offers, to a program and to a type checker."""

import importlib.metadata
import subprocess
import sys
from pathlib import Path

import pytest

import airflow_wallclock

ROOT = Path(__file__).parents[2]

IMPORTS = f"""\
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo
from airflow.sdk import DAG
from airflow_wallclock import __version__, {", ".join(airflow_wallclock.__all__)}
from airflow_wallclock.macros import add_business_days, local_ds, local_dt
from airflow_wallclock.testing import render
"""
CORRECT = [
    'DAG("report", schedule=WallClockTimetable("06:00", timezone="Asia/Tokyo", covers="previous day"))',
    'WallClockTimetable(time(6), timezone=ZoneInfo("UTC"), gap="NEXT", max_delay=timedelta(1))',
    'WallClockTimetable({"mon-fri": "06:00"}, timezone="UTC", delay=spread("report", "10m"))',
    'Schedule(every="1h", between=("09:00", "17:00"), timezone="UTC", calendar=["US", Calendar("DE")])',
    'Schedule(timezone="UTC", skip=[date(2027, 1, 1), ("2027-12-24", "2027-12-31")])',
    'first: datetime = next(Schedule(timezone="UTC").after(datetime.now())).at',
    'not_before("12:30", task_id="hold", retries=2) >> chain_dags("a", "b", rerun_finished=True)[0]',
    'guarded: DAG = guard_deploys(DAG("report"))',
    'register(DAG("report"))',
    'pin(DAG("report"), covers="previous day")',
    'chain_dags(DAG("extract"), DAG("publish"))',
    'render(DAG("report"), "load", day="2027-01-01")',
    'latest_run_of(Schedule(timezone="UTC")), all_runs_of(WallClockTimetable(timezone="UTC"))',
    'day: str = local_ds("2027-01-01", tz="UTC")',
    "version: str = __version__",
]
MISTAKES = {
    "from airflow_wallclock import Anything": "attr-defined",
    'WallClockTimetable(timezone="UTC", cover="previous day")': "call-arg",
    'WallClockTimetable(timezone="UTC", gap=3)': "arg-type",
    'WallClockTimetable("06:00")': "call-arg",
    'Schedule(timezone="UTC", cover="previous day")': "call-arg",
    'Schedule(timezone="UTC", missed="all")': "call-arg",
    'Schedule(timezone="UTC", gap=3)': "arg-type",
    'Schedule("06:00")': "call-arg",
    "not_before(1230)": "arg-type",
    'not_before("12:30", task_id=3)': "arg-type",
    'chain_dags("a", rerun_finished="yes")': "arg-type",
    "chain_dags(3)": "arg-type",
    'pin(DAG("report"), cover="previous day")': "call-arg",
    'guard_deploys("report")': "type-var",
    'local_ds(zone="UTC")': "call-arg",
    "local_dt(fmt=3)": "arg-type",
    'add_business_days("2027-01-01")': "call-arg",
    "number: int = local_ds()": "assignment",
}


@pytest.fixture(scope="module")
def complaints(tmp_path_factory):
    """mypy's errors for each line of one program, with the settings and the cache of `make lint`."""
    lines = [*IMPORTS.splitlines(), *CORRECT, *MISTAKES]
    program = tmp_path_factory.mktemp("types") / "users_program.py"
    program.write_text("\n".join(lines))
    result = subprocess.run([sys.executable, "-m", "mypy", program], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 1, result.stdout + result.stderr

    said = result.stdout.splitlines()
    return {
        line: [each for each in said if f"{program.name}:{number}: error" in each]
        for number, line in enumerate(lines, start=1)
    }


def test_mypy_accepts_every_export_and_correct_use(complaints):
    assert [error for line in complaints if line not in MISTAKES for error in complaints[line]] == []


@pytest.mark.parametrize(("line", "code"), MISTAKES.items())
def test_mypy_rejects_a_mistake(line, code, complaints):
    assert [error for error in complaints[line] if error.endswith(f"[{code}]")], complaints[line]


@pytest.mark.parametrize("name", airflow_wallclock.__all__)
def test_an_export_is_there_and_documented(name):
    assert getattr(airflow_wallclock, name).__doc__
    assert name in dir(airflow_wallclock)


def test_an_unknown_name_is_an_import_error():
    with pytest.raises(ImportError, match="Anything"):
        from airflow_wallclock import Anything  # noqa: F401


def test_the_version_is_the_installed_one_and_heads_the_changelog():
    assert airflow_wallclock.__version__ == importlib.metadata.version("airflow-wallclock")
    assert (ROOT / "CHANGELOG.md").read_text().split("\n## ")[1].startswith(airflow_wallclock.__version__)
