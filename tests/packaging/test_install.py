"""The package as users get it: installed with pip into an existing Airflow, outside the checkout."""

import os
import shutil
import sys

import pytest

from airflow_wallclock import __version__
from dev.environments import RELEASES, Environment, find_python, output_of, uv
from dev.stack import CHECKOUT
from tests.harness.scheduler_dags import dag_file, wallclock

OLDEST, *_, NEWEST = RELEASES

WRITE_DATE = """
from pathlib import Path
from airflow_wallclock.macros import local_ds

BashOperator(
    task_id="load",
    bash_command="echo {{ local_ds() }} > $AIRFLOW_HOME/loaded",
    on_success_callback=lambda _: Path("reported").write_text(local_ds()),
)
"""


def pip(environment, *arguments):
    return output_of(sys.executable, "-m", "pip", "--python", environment.python, *arguments)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", folder)  # by way of the source distribution, which this tests too
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(CHECKOUT / "airflow_plugin", folder / "airflow_plugin")
    for name in (".gitignore", "pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / name, folder)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    isolated = {"PATH": os.environ["PATH"]}  # from the developer's hooks, signing keys and GIT_DIR
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Snapshot"]):
        output_of(*git, *arguments, cwd=folder, env=isolated)
    return f"git+{folder.as_uri()}"


@pytest.fixture(scope="module")
def newest_airflow(tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("newest"), NEWEST)


@pytest.fixture(scope="module", params=["wheel", "git_url"])
def installed(request, newest_airflow):
    """Installs the package for a while, and gives what the environment held before."""
    before = newest_airflow.frozen()
    pip(newest_airflow, "install", "--no-compile", request.getfixturevalue(request.param))
    yield before
    uv("pip", "uninstall", "--python", newest_airflow.python, "airflow-wallclock")


def test_installing_changes_nothing_that_was_there(installed, newest_airflow):
    assert installed < newest_airflow.frozen()


@pytest.mark.usefixtures("installed")
def test_it_ships_its_type_marker(newest_airflow):
    assert list(newest_airflow.folder.glob("lib/*/site-packages/airflow_wallclock/py.typed"))


@pytest.mark.usefixtures("installed")
def test_it_registers_itself_and_runs_a_dag(newest_airflow, tmp_path):
    (tmp_path / "dags").mkdir()
    schedule = wallclock("06:00", timezone="Asia/Shanghai", covers="previous day")
    (tmp_path / "dags" / "sales.py").write_text(dag_file(schedule, dag_id="sales", tasks=WRITE_DATE))
    env = {"PATH": os.defpath, "AIRFLOW_HOME": str(tmp_path), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    airflow = newest_airflow.folder / "bin" / "airflow"

    assert output_of(airflow, "wallclock", "--version", cwd=tmp_path, env=env).split()[-1] == __version__
    output_of(airflow, "db", "migrate", cwd=tmp_path, env=env)
    # Storing the DAG needs the plugin, and the bare macro needs the policy.
    output_of(airflow, "dags", "test", "sales", "2024-03-05T06:00:00+08:00", cwd=tmp_path, env=env)

    assert (tmp_path / "loaded").read_text() == "2024-03-05\n"  # the chosen date, which is the 4th in UTC
    assert (tmp_path / "reported").read_text() == "2024-03-05"


def test_with_pins_the_oldest_airflow_only_gains_packages(wheel, tmp_path):
    interpreter = find_python(OLDEST.oldest_python) or find_python(OLDEST.newest_python)
    if interpreter is None:
        pytest.skip(f"Airflow {OLDEST.name} needs Python {OLDEST.oldest_python} or {OLDEST.newest_python}")
    environment = Environment(tmp_path, OLDEST, interpreter)
    before = environment.frozen()

    pip(environment, "install", "--no-compile", wheel, *environment.pin_installed())

    assert before < environment.frozen()
