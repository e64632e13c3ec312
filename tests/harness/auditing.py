"""Histories for `audit` to read, and short forms of what it says."""

import functools
import shlex

import sqlalchemy as sa
from airflow.cli import cli_parser
from airflow.models.dagrun import DagRun
from airflow.models.log import Log
from airflow.utils.session import create_session

from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.version import AIRFLOW

ZONE = "Asia/Shanghai"
SIX = wallclock("06:00", timezone=ZONE)
airflow_parser = functools.cache(cli_parser.get_parser)


def deploy(scheduler, name="dag.py", **schedules):
    scheduler.deploy("".join(dag_file(each, dag_id=dag_id) for dag_id, each in schedules.items()), name)


def outage_until(scheduler, when):
    scheduler.set_clock(when)
    scheduler.run_until(when)


def holes(report):
    """Each as (reason, first, last), with times such as "02T06"."""
    return [(hole["reason"], hole["first"][8:13], hole["last"][8:13]) for hole in report["holes"]]


def by_id(result):
    return {dag["dag_id"]: dag for dag in result.json["dags"]}


def run_airflow(scheduler, line):
    program, *words = shlex.split(line)
    assert program == "airflow"
    arguments = airflow_parser().parse_args(words)
    if AIRFLOW < (3,) and "backfill" in words:  # it would start an executor: tests/live does that
        scheduler.backfill(arguments.start_date.isoformat(), arguments.end_date.isoformat(), arguments.dag_id)
    else:
        arguments.func(arguments)


def log(scheduler, event, dag_id, extra):
    with create_session() as session:
        session.execute(
            sa.insert(Log.__table__).values(dttm=scheduler.now, event=event, dag_id=dag_id, extra=extra)
        )


def lose(dag_id, *runs):
    with create_session() as session:
        for run in runs:
            session.delete(
                session.scalars(sa.select(DagRun).filter_by(dag_id=dag_id, run_id=run.run_id)).one()
            )
