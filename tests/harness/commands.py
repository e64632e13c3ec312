"""Airflow's own commands, parsed and run in this process on the harness's clock."""

from unittest import mock

from airflow.cli.cli_parser import get_parser

from tests.harness.scheduler import release
from tests.harness.version import AIRFLOW


def airflow(*words):
    arguments = get_parser().parse_args(words)
    with mock.patch("sys.argv", ["airflow", *words]), mock.patch("signal.signal"):
        arguments.func(arguments)


def trigger(scheduler, date, dag_id="dag"):
    """`airflow dags trigger` with this text as the date. Returns the run."""
    airflow("dags", "trigger", dag_id, "--logical-date" if AIRFLOW >= (3,) else "--exec-date", date)
    return scheduler.runs(dag_id)[-1]


def backfill(scheduler, first, last, *options):
    """The backfill command with these texts as its dates. Returns the DAG's backfill runs."""
    if AIRFLOW >= (3,):
        airflow("backfill", "create", "--dag-id", "dag", "--from-date", first, "--to-date", last, *options)
    else:
        with mock.patch("airflow.models.dag.DAG.run", _create_runs):  # which would execute the tasks too
            airflow("dags", "backfill", "dag", "--start-date", first, "--end-date", last, *options)
    return scheduler.runs(kind="backfill")


def _create_runs(dag, start_date, end_date, **_):
    release.backfill(dag, start_date, end_date)
