"""Our references for Airflow's `DeadlineAlert`. tests/live shows the callback."""

import pytest
from airflow.utils.session import create_session
from sqlalchemy import select

from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.version import AIRFLOW

ZONE = "Asia/Shanghai"
HEADER = """
from airflow_wallclock import WallClockTimetable
from airflow_wallclock.deadlines import DECLARED_TIME, FINISH_BY
from airflow.sdk import AsyncCallback, DeadlineAlert
"""
needs_3_3 = pytest.mark.skipif(AIRFLOW < (3, 3), reason="plugins add references from Airflow 3.3")


def deploy(scheduler, schedule, reference, minutes=0, name="dag.py"):
    alert = f'DeadlineAlert({reference}, timedelta(minutes={minutes}), AsyncCallback("asyncio.sleep"))'
    scheduler.deploy(dag_file(schedule, dag_id=name[:-3], header=HEADER, deadline=alert), name)


def deadlines(scheduler, dag_id):
    from airflow.models import DagRun
    from airflow.models.deadline import Deadline

    of_dag = select(Deadline.deadline_time).join(DagRun).where(DagRun.dag_id == dag_id)
    with create_session() as session:
        return sorted(map(scheduler.show, session.scalars(of_dag)))


@needs_3_3
def test_they_count_from_the_declared_time_however_late_the_run(scheduler):
    scheduler.set_clock("2026-12-10 12:00", ZONE)
    schedule = wallclock("06:00", timezone=ZONE, covers="previous day", delay="20m", finish_by="08:00")
    deploy(scheduler, schedule, "FINISH_BY", -10, "finish.py")
    deploy(scheduler, schedule, "DECLARED_TIME", 90, "declared.py")
    scheduler.set_clock("2026-12-12 06:45")
    scheduler.run_until("2026-12-12 06:45", finish=False)
    for dag_id in ("finish", "declared"):
        scheduler.trigger(dag_id)
        assert scheduler.backfill("2026-12-01 00:00", "2026-12-02 00:00", dag_id)

    assert deadlines(scheduler, "finish") == ["2026-12-11 07:50", "2026-12-12 07:50"]
    assert deadlines(scheduler, "declared") == ["2026-12-11 07:30", "2026-12-12 07:30", "2026-12-12 08:15"]


@needs_3_3
def test_a_deadline_that_could_never_fall_is_refused(scheduler):
    deploy(scheduler, wallclock("06:00"), "FINISH_BY", name="no_finish_by.py")
    deploy(scheduler, '"0 6 * * *"', "DECLARED_TIME", name="stock.py")

    errors = scheduler.import_errors()

    assert 'such as finish_by="08:00"' in errors["no_finish_by.py"]
    assert "'stock' has a deadline on DECLARED_TIME, which its schedule does not give" in errors["stock.py"]


@pytest.mark.skipif(AIRFLOW >= (3, 3), reason="they work")
def test_an_earlier_airflow_is_told_what_to_use(scheduler):
    deploy(scheduler, wallclock("06:00", finish_by="08:00"), "FINISH_BY")

    assert "needs Airflow 3.3 or later" in scheduler.import_errors()["dag.py"]
