"""A deploy while a run is on its first task: with nothing, with `guard_deploys`, and behind `quiet`."""

import json
from concurrent.futures import ThreadPoolExecutor

from dev.stack import now
from tests.harness.scheduler_dags import dag_file
from tests.harness.side_by_side import side_by_side
from tests.harness.watched_run import WatchedRun, activate

scenario, as_test = side_by_side()

HEADER = """
import time
from pathlib import Path

from airflow_wallclock import guard_deploys

try:
    from airflow.sdk import BaseOperator, task
except ImportError:
    from airflow.decorators import task
    from airflow.models import BaseOperator

CODE = %r

@task
def first(ti=None):
    ti.xcom_push("began", True)
    while not Path(__file__).with_suffix(".go").exists():
        time.sleep(0.2)
    return CODE

@task
def step(item=None):
    return CODE

second, third = step.override(task_id="second"), step.override(task_id="third")

def own_hook(context):
    context["ti"].xcom_push("hook", CODE)

class OwnMethod(BaseOperator):
    def __init__(self, item=None, **arguments):
        super().__init__(**arguments)

    def pre_execute(self, context):
        self.prepared = CODE

    def execute(self, context):
        return self.prepared
"""
THREE, TWO, ONE = "first() >> second() >> third()", "first() >> second()", "first()"


class Deployment:
    """A DAG whose first run has begun its task `first`, which goes on until `release`."""

    def __init__(self, stack, deploy, dag_id, tasks, *, guarded, **arguments):
        self.stack, self._deploy, self.dag_id = stack, deploy, dag_id
        self._guard, self._arguments = "\nguard_deploys(dag)" * guarded, arguments
        self.path = self.write("old", tasks)
        activate(stack, dag_id)
        self.run = WatchedRun(stack, dag_id)
        self.run.wait_until(lambda: self.run.xcom("first", "began"), "the first task's start")

    def write(self, code, tasks, dag_id=None):
        header = HEADER % code
        arguments = {"dag_id": dag_id or self.dag_id, "catchup": True, **self._arguments}
        return self._deploy(
            self.dag_id, dag_file('"@once"', tasks=tasks + self._guard, header=header, **arguments)
        )

    def deploy(self, code, tasks, dag_id=None):
        self.write(code, tasks, dag_id)
        for _ in range(2):  # the first parse to end may have read the old file
            self.stack.wait_for_parse(dag_id or self.dag_id)

    def release(self):
        self.path.with_suffix(".go").touch()


def quiet(stack, *arguments):
    return stack.run("airflow-wallclock", "quiet", *arguments)


@scenario
def unguarded_an_edit_mixes_code_drops_a_task_and_succeeds(stack, deploy):
    dag = Deployment(stack, deploy, "bare_edit", THREE, guarded=False)
    dag.deploy("new", TWO)
    dag.release()

    assert dag.run.outcome() == "success"
    assert (dag.run.xcom("first"), dag.run.xcom("second")) == ("old", "new")
    assert dag.run.states("third") == ["removed"]


@scenario
def unguarded_a_rename_strands_the_run(stack, deploy):
    dag = Deployment(stack, deploy, "bare_rename", THREE, guarded=False)
    dag.deploy("new", THREE, dag_id="bare_renamed")
    column, gone = ("is_stale", True) if stack.airflow_version >= (3,) else ("is_active", False)
    dag.run.wait_until(lambda: getattr(stack.db.dag("bare_rename"), column) == gone, "the deactivation")
    dag.release()
    dag.run.wait_for("first", "success")
    ended = now()
    dag.run.wait_until(lambda: (now() - ended).seconds >= 5, "some passes of the scheduler")

    assert dag.run.row.state == "running"
    assert dag.run.states("third") == [None]
    answer = quiet(stack, "bare_rename", "--json")
    assert answer.returncode == 0
    assert [run["run_id"] for run in json.loads(answer.stdout)["stranded"]] == [dag.run.run_id]


@scenario
def guarded_every_kind_of_task_fails_once_and_clearing_accepts_the_new_code(stack, deploy):
    tasks = """first() >> [
    second.override(pre_execute=own_hook)(),
    step.expand(item=[1]),
    OwnMethod(task_id="classic"),
    OwnMethod.partial(task_id="mapped").expand(item=[1]),
] >> third()"""
    dag = Deployment(stack, deploy, "guarded_edit", tasks, guarded=True, default_args={"retries": 2})
    run, next_tasks = dag.run, ("second", ("step", 0), "classic", ("mapped", 0))
    dag.deploy("new", tasks)
    dag.release()

    assert run.outcome() == "failed"
    assert run.states(*next_tasks) == ["failed"] * 4
    assert {run.tasks[task].try_number for task in next_tasks} == {1}
    assert (run.xcom("second"), run.xcom("second", "hook"), run.xcom("classic")) == (None, None, None)
    assert "guarded_edit.py has changed since run" in run.log("second")
    assert "Clear the task 'second'" in run.log("second")

    run.clear_failed()

    assert run.outcome() == "success"
    assert [run.xcom(task) for task in ("first", "second", "classic", "third")] == ["old"] + ["new"] * 3
    assert run.xcom("second", "hook") == "new"
    assert run.tasks["third"].try_number == 1


@scenario
def guarded_a_deploy_that_only_removes_tasks_fails_and_the_next_run_passes(stack, deploy):
    dag = Deployment(stack, deploy, "guarded_removal", THREE, guarded=True)
    dag.deploy("old", ONE)
    dag.release()

    assert dag.run.outcome() == "failed"
    assert dag.run.states("second", "third", "deploy_guard_end") == ["removed", "removed", "failed"]
    assert "guarded_removal.py has changed since run" in dag.run.log("deploy_guard_end")
    assert WatchedRun(stack, dag.dag_id, stack.trigger(dag.dag_id)).outcome() == "success"


@scenario
def guarded_identical_bytes_and_a_retry_pass(stack, deploy):
    tasks = """first() >> BashOperator(
    task_id="flaky", bash_command="test {{ ti.try_number }} = 2", retries=1, retry_delay=1
)"""
    dag = Deployment(stack, deploy, "guarded_same", tasks, guarded=True)
    dag.deploy("old", tasks)
    dag.release()

    assert dag.run.outcome() == "success"
    assert dag.run.tasks["flaky"].try_number == 2


@scenario
def guarded_a_deploy_during_the_last_task_passes(stack, deploy):
    dag = Deployment(stack, deploy, "guarded_late", ONE, guarded=True)
    dag.deploy("new", ONE)
    dag.release()

    assert dag.run.outcome() == "success"


@scenario
def guarded_an_alert_still_runs_and_does_not_hide_the_mix(stack, deploy):
    tasks = 'first() >> second() >> third.override(trigger_rule="one_failed")()'
    dag = Deployment(stack, deploy, "guarded_alert", tasks, guarded=True)
    dag.deploy("new", tasks)
    dag.release()

    assert dag.run.outcome() == "failed"
    assert dag.run.states("second", "third", "deploy_guard_end") == ["failed", "success", "failed"]


@scenario
def behind_quiet_neither_an_edit_nor_a_rename_harms_the_run(stack, deploy):
    dag = Deployment(stack, deploy, "gated", THREE, guarded=False)

    def deploy_script():
        answer = quiet(stack, "gated", "--for", "10m", "--wait", "--timeout", "4m")
        dag.write("new", TWO, dag_id="gated_renamed")
        return answer

    with ThreadPoolExecutor() as background:
        script = background.submit(deploy_script)
        refusal = quiet(stack, "gated", "--wait", "--timeout", "3s")
        dag.release()

    assert refusal.returncode == 1
    assert f"gated: run {dag.run.run_id}, running" in refusal.stdout
    assert script.result().returncode == 0
    assert f"waiting for gated: run {dag.run.run_id}" in script.result().stderr
    stack.wait_for_parse("gated_renamed")
    assert dag.run.row.state == "success"
    assert [dag.run.xcom(task) for task in ("first", "second", "third")] == ["old"] * 3


test_live = as_test()
