"""The steps of the harness that Airflow 3 does its own way."""

import inspect
from datetime import datetime, timezone
from pathlib import Path

import pendulum
import structlog
from airflow import settings
from airflow.api.common.trigger_dag import trigger_dag
from airflow.api_fastapi.execution_api.datamodels.taskinstance import DagRun as ServedDagRun
from airflow.dag_processing import manager, processor
from airflow.dag_processing.bundles.manager import DagBundlesManager
from airflow.models.backfill import _create_backfill
from airflow.sdk.api.datamodels._generated import DagRun, TIRunContext
from airflow.sdk.execution_time.context import set_current_context
from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance
from airflow.utils.session import create_session
from airflow.utils.types import DagRunTriggeredByType
from sqlalchemy.orm.attributes import set_committed_value

try:
    from airflow.dag_processing.dagbag import DagBag
except ImportError:  # before 3.2
    from airflow.models.dagbag import DagBag

__all__ = ["set_current_context"]

BUNDLE = "dags-folder"


def _call(function, **offered):
    """Pass those of the arguments that this release's function takes."""
    taken = inspect.signature(function).parameters
    return function(**{name: value for name, value in offered.items() if name in taken})


def prepare():
    DagBundlesManager().sync_bundles_to_db()


def parse(path):
    request = processor.DagFileParseRequest(
        file=str(path), bundle_path=Path(settings.DAGS_FOLDER), bundle_name=BUNDLE
    )
    store(path, processor._parse_file(request, structlog.get_logger()))


def store(path, result):
    persist = getattr(
        manager.DagFileProcessorManager, "persist_parsing_result", manager.process_parse_results
    )
    with create_session() as session:
        _call(
            persist,
            self=None,
            parsing_result=result,
            bundle_name=BUNDLE,
            bundle_version=None,
            version_data=None,
            relative_fileloc=path.name,
            run_duration=0.0,
            run_count=0,
            finish_time=datetime.now(timezone.utc),
            session=session,
        )


def load(path):
    return _call(DagBag, dag_folder=str(path), include_examples=False)


def trigger(dag_id, logical_date, **options):
    with create_session() as session:
        return trigger_dag(
            dag_id,
            logical_date=logical_date,
            run_after=pendulum.now("UTC"),  # 3.0's default is a plain datetime, on which stock cron fails
            triggered_by=DagRunTriggeredByType.CLI,
            session=session,
            **options,
        ).run_id


def backfill(dag, first, last):
    _call(
        _create_backfill,
        dag_id=dag.dag_id,
        from_date=first,
        to_date=last,
        max_active_runs=100,
        reverse=False,
        dag_run_conf=None,
        triggering_user_name=None,
    )


def logical_date(run):
    return run.logical_date


def template_context(task_instance, task, session):
    """Build the context as a worker does, from the JSON that the API server would send it."""
    if not task_instance.dag_run.start_date:  # still queued here, which a worker's run never is
        set_committed_value(task_instance.dag_run, "start_date", datetime.now(timezone.utc))
    list(task_instance.dag_run.consumed_asset_events)  # only what is loaded is served
    served = ServedDagRun.model_validate(task_instance.dag_run, from_attributes=True)
    run = DagRun.model_validate_json(served.model_dump_json(include=set(DagRun.model_fields)))
    return RuntimeTaskInstance.model_construct(
        id=task_instance.id,
        dag_id=task_instance.dag_id,
        run_id=task_instance.run_id,
        task_id=task_instance.task_id,
        map_index=task_instance.map_index,
        try_number=1,
        task=task,
        max_tries=0,
        start_date=datetime.now(timezone.utc),
        _ti_context_from_server=TIRunContext(dag_run=run, max_tries=0, should_retry=False),
    ).get_template_context()
