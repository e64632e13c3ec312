"""A `DeadlineAlert` on `FINISH_BY`, with Airflow's own scheduler and executor calling back."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from dev.stack import now
from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.ticking import HEADER, NO_WORK

ZONE = "Asia/Shanghai"
CALLBACK = """
import os, pathlib, time
from airflow.sdk import DeadlineAlert, SyncCallback
from airflow_wallclock.deadlines import FINISH_BY

def page_someone(context):
    note = pathlib.Path(os.environ["AIRFLOW_HOME"], context["dag_run"]["dag_id"] + ".paged")
    note.write_text(str(time.time()))
"""
TASKS = {"healthy": NO_WORK, "failing": 'BashOperator(task_id="work", bash_command="false")'}


def test_the_callback_fires_at_finish_by_and_not_for_a_healthy_run(stack, deploy):
    if stack.airflow_version < (3, 3):
        pytest.skip("plugins add deadline references from Airflow 3.3")
    # A time just gone, so that the run starts as soon as its file is parsed.
    at = now().astimezone(ZoneInfo(ZONE)).replace(microsecond=0)
    finish_by = at + timedelta(seconds=30)
    schedule = wallclock(f"{at:%T}", timezone=ZONE, covers="previous day", finish_by=f"{finish_by:%T}")
    arguments = {
        "header": HEADER + CALLBACK,
        "deadline": "DeadlineAlert(FINISH_BY, timedelta(0), SyncCallback(page_someone))",
        "start_date": f"pendulum.parse({at.isoformat()!r})",
        "catchup": True,
        "is_paused_upon_creation": False,
    }
    for dag_id, tasks in TASKS.items():
        deploy(dag_id, dag_file(schedule, dag_id=dag_id, tasks=tasks, **arguments))

    def paged(dag_id):
        return stack.run("sh", "-c", f"cat $AIRFLOW_HOME/{dag_id}.paged").stdout

    called_at = float(stack.wait_until(lambda: paged("failing"), "the callback"))

    (healthy,), (failing,) = (stack.db.runs(dag_id) for dag_id in TASKS)
    assert (healthy.state, healthy.end_date < finish_by) == ("success", True)
    assert 0 <= called_at - finish_by.timestamp() < 30
    (deadline,) = [row for row in stack.db.rows("deadline") if row.dagrun_id in (healthy.id, failing.id)]
    assert (deadline.dagrun_id, deadline.deadline_time) == (failing.id, finish_by)
    assert not paged("healthy")
    audit = stack.run("airflow-wallclock", "audit", *TASKS)
    assert (audit.returncode, audit.stdout.count("overdue, its run failed")) == (1, 1)
