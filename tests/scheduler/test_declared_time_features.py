"""Airflow's features that assume a run starts when its window ends."""

import logging

import pytest
from airflow import settings
from airflow.utils.session import create_session
from sqlalchemy import select

from airflow_wallclock.compat import moved
from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.version import AIRFLOW

SHANGHAI = "Asia/Shanghai"
OURS = "from airflow_wallclock import WallClockTimetable\n"


def deploy(scheduler, header="", covers="previous day", on=None, **dag):
    scheduler.set_clock("2026-12-10 12:00", SHANGHAI)  # a Thursday
    schedule = wallclock("06:00", timezone=SHANGHAI, covers=covers, on=on)
    scheduler.deploy(dag_file(schedule, header=OURS + header, **dag))


@pytest.mark.parametrize(
    "covers", [None, "previous day", "2 days ago", "last 7 days", "current day", "interval"]
)
def test_latest_only_passes_the_latest_run_alone(scheduler, covers):
    tasks = 'LatestOnlyOperator(task_id="gate") >> BashOperator(task_id="work", bash_command="true")'
    deploy(scheduler, f"from {moved.LATEST_ONLY} import LatestOnlyOperator", covers, tasks=tasks)

    def passed():
        for run in scheduler.runs():
            with scheduler.inside_task(run, "gate") as context:
                yield context["task"].choose_branch(context) == ["work"]

    scheduler.run_until("2026-12-11 06:00")
    assert list(passed()) == [True]
    scheduler.set_clock("2026-12-12 05:59")
    assert list(passed()) == [True]
    scheduler.run_until("2026-12-12 06:00")
    scheduler.set_clock("2026-12-12 06:01")
    scheduler.trigger()
    assert list(passed()) == [False, True, True]


@pytest.mark.skipif(AIRFLOW >= (3,), reason="Airflow 3 has no SLAs")
@pytest.mark.parametrize("covers", [None, "previous day", "last 7 days"])
def test_an_sla_counts_from_the_declared_time(scheduler, monkeypatch, covers):
    from airflow.dag_processing.processor import DagFileProcessor
    from airflow.models import SlaMiss

    monkeypatch.setattr(settings, "CHECK_SLAS", False)  # the test asks the DAG processor itself
    tasks = 'BashOperator(task_id="work", bash_command="true", sla=timedelta(hours=2))'
    deploy(scheduler, covers=covers, on="mon-fri", tasks=tasks)
    scheduler.run_until("2026-12-11 06:00")

    def misses_at(when):
        scheduler.set_clock(when)
        DagFileProcessor(None, settings.DAGS_FOLDER, logging.getLogger()).manage_slas(
            settings.DAGS_FOLDER, "dag"
        )
        with create_session() as session:
            return [scheduler.show(date) for date in session.scalars(select(SlaMiss.execution_date))]

    assert misses_at("2026-12-14 07:59") == []
    assert misses_at("2026-12-14 08:01") == ["2026-12-14 06:00"]


@pytest.mark.skipif(AIRFLOW < (3, 1), reason="deadlines came with Airflow 3.1")
@pytest.mark.parametrize(("hours", "deadline"), [(3, "2026-12-11 09:00"), (33, "2026-12-11 09:00")])
def test_a_deadline_on_the_logical_date_never_falls_before_its_run(scheduler, hours, deadline):
    from airflow.models.deadline import Deadline

    header = (
        "from airflow.sdk.definitions.deadline import DeadlineAlert, DeadlineReference\n"
        f"from airflow.sdk.definitions.{'callback' if AIRFLOW >= (3, 2) else 'deadline'} import AsyncCallback"
    )
    alert = f'DeadlineReference.DAGRUN_LOGICAL_DATE, timedelta(hours={hours}), AsyncCallback("asyncio.sleep")'
    deploy(scheduler, header, deadline=f"DeadlineAlert({alert})")
    scheduler.run_until("2026-12-11 06:00", finish=False)

    with create_session() as session:
        assert list(map(scheduler.show, session.scalars(select(Deadline.deadline_time)))) == [deadline]


@pytest.mark.skipif(AIRFLOW < (3, 3), reason="before, the triggerer renders nothing")
@pytest.mark.parametrize(
    ("template", "day"), [("{{ local_ds() }}", "2026-12-10"), ("{{ ds }}", "2026-12-10")]
)
def test_the_triggerer_renders_local_dates(scheduler, monkeypatch, template, day):
    from airflow.executors.workloads import TaskInstanceDTO
    from airflow.jobs.triggerer_job_runner import TriggerRunner
    from airflow.models import DagRun
    from airflow.models.serialized_dag import SerializedDagModel
    from airflow.providers.standard.triggers.file import FileTrigger

    monkeypatch.setenv("AIRFLOW_CONN_FS_DEFAULT", "fs://")
    sensor = f'FileSensor(task_id="wait", filepath="{template}", deferrable=True, start_from_trigger=True)'
    deploy(scheduler, "from airflow.providers.standard.sensors.filesystem import FileSensor", tasks=sensor)
    scheduler.run_until("2026-12-11 06:00", finish=False)

    with create_session() as session:
        run = session.scalars(select(DagRun)).one()
        stored = session.scalars(select(SerializedDagModel)).one().data
        sent = TaskInstanceDTO.model_validate(run.task_instances[0], from_attributes=True)
        ti = TriggerRunner.create_runtime_ti(sent, stored, run.dag_run_data.model_dump(exclude_unset=True))
    trigger, context = FileTrigger(template), ti.get_template_context()
    trigger.task_instance = ti
    trigger.render_template_fields(context)

    assert trigger.filepath == day
