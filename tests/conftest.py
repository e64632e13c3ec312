"""Fixtures for every suite. Airflow is imported only once a test asks for one of them."""

import os
import tempfile
from pathlib import Path

import pytest

AIRFLOW_CFG = """\
[core]
load_examples = False
dags_are_paused_at_creation = True
min_serialized_dag_update_interval = 0
min_serialized_dag_fetch_interval = 0

[database]
load_default_connections = False

[logging]
logging_level = WARNING
"""


def pytest_configure(config):
    """Point Airflow at a scratch folder before anything imports it, never at the developer's own database."""
    home = tempfile.TemporaryDirectory(prefix="wallclock-tests-")
    config.add_cleanup(home.cleanup)
    Path(home.name, "airflow.cfg").write_text(AIRFLOW_CFG)
    Path(home.name, "dags").mkdir()
    for name in [name for name in os.environ if name.startswith(("AIRFLOW__", "AIRFLOW_CONFIG"))]:
        del os.environ[name]
    os.environ["AIRFLOW_HOME"] = home.name


@pytest.fixture(scope="session")
def metadata_database():
    from tests.harness.scheduler_database import Database

    return Database()


@pytest.fixture
def scheduler(metadata_database):
    """An Airflow with no DAGs and a stopped clock: see tests/harness/scheduler.py."""
    from tests.harness.scheduler import Scheduler

    with Scheduler(metadata_database) as scheduler:
        yield scheduler
