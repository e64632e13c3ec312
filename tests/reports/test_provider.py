"""The package as one of Airflow's providers, through Airflow's own command line."""

import json
import os
import subprocess
import sys

import pytest

from airflow_wallclock import __version__
from airflow_wallclock.compat import PROVIDERS_ADD_COMMANDS
from tests.harness.command import Result, command

with_commands = pytest.mark.skipif(not PROVIDERS_ADD_COMMANDS, reason="needs Airflow 3.2")


@pytest.fixture
def airflow(capfd):
    def run(*words):
        from airflow.cli.cli_parser import get_parser

        capfd.readouterr()
        try:
            arguments = get_parser().parse_args(words)
            arguments.func(arguments)
        except SystemExit as end:
            return Result(end.code, *capfd.readouterr())
        return Result(0, *capfd.readouterr())

    return run


def test_it_is_listed(airflow):
    listed = airflow("providers", "list", "--output", "json").json

    assert {each["package_name"]: each["version"] for each in listed}["airflow-wallclock"] == __version__


def test_its_settings_are_documented(airflow):
    shown = airflow(
        "config", "list", "--section", "wallclock", "--include-descriptions", "--color", "off"
    ).out

    assert "# Ids of DAGs on stock schedules" in shown
    assert "pin =" in shown


def test_airflow_starts_with_little_of_ours_and_finds_the_plugin_once():
    program = """
import json, sys
from airflow.cli.cli_parser import get_parser
get_parser()
loaded = [name for name in sys.modules if name.startswith("airflow_wallclock.")]
from airflow import plugins_manager
print(json.dumps([loaded, [plugin["name"] for plugin in plugins_manager.get_plugin_info(["name"])]]))
"""
    env = {**os.environ, "AIRFLOW__CORE__LAZY_DISCOVER_PROVIDERS": "False"}  # which reads providers' plugins
    result = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    loaded, plugins = json.loads(result.stdout.splitlines()[-1])

    assert plugins.count("wallclock") == 1
    assert "already registered" not in result.stdout + result.stderr
    assert not {"airflow_wallclock.schedule", "airflow_wallclock.reports"} & set(loaded)


@with_commands
@pytest.mark.parametrize(
    ("line", "status"),
    [("preview --at 06:00 --timezone -05:00 --from 2027-01-01 --json", 0), ("preview --at 25:00", 2)],
)
def test_airflow_wallclock_is_the_same_command(line, status, airflow, capfd):
    result = airflow("wallclock", *line.split())

    assert result == command(capfd, *line.split())
    assert result.status == status


@with_commands
def test_airflow_wallclock_explains_itself(airflow):
    assert "is it safe to deploy now?" in airflow("wallclock", "--help").out
    assert "--max-lateness" in airflow("wallclock", "audit", "--help").out
    assert airflow("wallclock", "--version").out == f"{__version__}\n"
