from functools import partial

import pytest


@pytest.fixture(scope="session")
def first_dag_loaded(tmp_path_factory):
    """What a first DAG makes Airflow import takes seconds, and each worker would do it again."""
    from airflow_wallclock.dags.files import load_dag_files
    from tests.harness.checking import dag, trigger

    (path := tmp_path_factory.mktemp("first") / "first.py").write_text(dag(trigger("0 6 * * *")))
    (file,) = load_dag_files([path])
    assert not file.error


@pytest.fixture
def check(capfd, tmp_path, first_dag_loaded):
    """`check("--json", name=source)` writes name.py beside those of earlier calls, and checks them all."""
    from tests.harness.checking import check_in

    return partial(check_in, tmp_path, capfd)


@pytest.fixture
def audit(scheduler, capfd):
    from tests.harness.auditing import ZONE
    from tests.harness.command import command

    scheduler.set_clock("2026-03-01 12:00", ZONE)
    return partial(command, capfd, "audit")
