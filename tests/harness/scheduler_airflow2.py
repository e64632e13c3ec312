"""The steps of the harness that Airflow 2 does its own way."""

import logging

from airflow import settings
from airflow.api.common.trigger_dag import trigger_dag
from airflow.dag_processing.processor import DagFileProcessor
from airflow.jobs.backfill_job_runner import BackfillJobRunner
from airflow.jobs.job import Job
from airflow.models.dagbag import DagBag
from airflow.models.taskinstance import set_current_context

__all__ = ["set_current_context"]


def prepare():
    """Airflow 2 needs nothing in its database before the first parse."""


def parse(path):
    processor = DagFileProcessor(None, settings.DAGS_FOLDER, logging.getLogger(__name__))
    processor.process_file(str(path), [])


def load(path):
    return DagBag(str(path), include_examples=False)


def trigger(dag_id, logical_date, **options):
    return trigger_dag(dag_id, execution_date=logical_date, **options).run_id


def backfill(dag, first, last):
    job = BackfillJobRunner(Job(), dag, first, last)
    for info in dag.iter_dagrun_infos_between(first, last):
        # The job, not the scheduler, ends these runs.
        with settings.Session() as session:
            job._get_dag_run(info, dag, session=session).set_state("success")
            session.commit()


def logical_date(run):
    return run.execution_date


def template_context(task_instance, task, session):
    task_instance.task = task
    return task_instance.get_template_context(session=session)
