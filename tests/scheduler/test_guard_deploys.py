"""`guard_deploys` leaves an undisturbed DAG as it was. tests/live shows what it does in a deploy."""

import copy
import pickle
import zipfile
from types import SimpleNamespace
from unittest import mock

import pytest

from airflow_wallclock import guard_deploys
from airflow_wallclock.compat.operators import AirflowFailException, BaseOperator
from airflow_wallclock.deploys import guard, record
from airflow_wallclock.deploys.pre_execute import run_first
from airflow_wallclock.deploys.record import END, START
from tests.harness.scheduler import AIRFLOW
from tests.harness.scheduler_dags import dag_file, moment, wallclock

HEADER = """
from airflow_wallclock import guard_deploys

def bash(task_id, **arguments):
    return BashOperator(task_id=task_id, bash_command="true", **arguments)
"""


def guarded(tasks, **arguments):
    return dag_file('"@daily"', tasks=f"{tasks}\nguard_deploys(dag)", header=HEADER, **arguments)


def ends(dag):
    return sorted(dag.get_task(START).downstream_task_ids), sorted(dag.get_task(END).upstream_task_ids)


@pytest.mark.parametrize(
    ("tasks", "first", "last"),
    [
        ('bash("a") >> [bash("b"), bash("c")]; bash("d")', ["a", "d"], ["b", "c", "d"]),
        ('bash("a") >> bash("b") >> bash("down").as_teardown()', ["a"], ["b"]),
        ('bash("a") >> bash("down").as_teardown(on_failure_fail_dagrun=True)', ["a"], ["down"]),
        ('bash("up").as_setup() >> bash("down").as_teardown()', [END, "up"], [START]),
        ('bash("a"); bash("odd", trigger_rule="all_failed")', ["a"], ["a", "odd"]),
        ('a = bash("a"); guard_deploys(dag); bash("b") >> a >> bash("c")', ["b"], ["c"]),
    ],
)
def test_its_tasks_enclose_those_that_decide_the_runs_state(scheduler, tasks, first, last):
    scheduler.deploy(guarded(tasks))

    assert ends(scheduler.dag()) == (first, last)


def test_tasks_defined_after_the_call_are_guarded_too(scheduler):
    scheduler.deploy(dag_file(None, tasks='guard_deploys(dag); bash("a") >> bash("b")', header=HEADER))

    assert ends(scheduler.dag()) == (["a"], ["b"])
    assert scheduler.dag().get_task(START).checked_task_ids >= {"a", "b"}


def test_a_watcher_that_follows_all_tasks_makes_no_cycle(scheduler):
    tasks = 'guard_deploys(dag); bash("a"); dag.tasks >> bash("watcher", trigger_rule="one_failed")'
    scheduler.deploy(dag_file(None, tasks=tasks, header=HEADER))

    edges = {task.task_id: task.downstream_task_ids for task in scheduler.dag().tasks}
    assert edges == {START: {"a"}, "a": {"watcher"}, "watcher": {END}, END: set()}


@pytest.mark.parametrize("duplicate", [lambda dag: pickle.loads(pickle.dumps(dag)), copy.deepcopy])
def test_a_dag_with_all_that_we_offer_can_be_pickled_and_stays_guarded(scheduler, monkeypatch, duplicate):
    schedule = wallclock("06:00", calendar="DE", covers="previous business day")
    tasks = """
        latest = latest_run_of(dag.timetable)
        wait = ExternalTaskSensor(task_id="a", external_dag_id="up", execution_date_fn=latest)
        wait >> not_before("12:30") >> chain_dags("child")
        ExternalTaskSensor.partial(task_id="mapped").expand(external_dag_id=["up"])
        guard_deploys(dag)
    """
    header = f"""
        from airflow.{"providers.standard." * (AIRFLOW >= (3, 0))}sensors.external_task import *
        from airflow_wallclock import *
    """
    scheduler.deploy(dag_file(schedule, tasks=tasks, header=header))
    dag = duplicate(scheduler.dag())
    monkeypatch.setattr(guard, "CodeRecord", mock.Mock(side_effect=LookupError("checked")))

    assert dag.timetable == scheduler.dag().timetable
    for task in (dag.get_task("a"), dag.get_task("mapped").unmap({"external_dag_id": "up"})):
        assert task.dag is dag
        with pytest.raises(LookupError, match="checked"):
            (task._pre_execute_hook if AIRFLOW >= (3, 0) else task.pre_execute)({})


@pytest.mark.parametrize(
    ("state", "fail_fast", "end", "outcome"),
    [
        ("failed", False, "upstream_failed", "failed"),
        ("skipped", False, "scheduled", "success"),
        ("skipped", True, "skipped", "success"),
    ],
)
def test_the_last_task_still_decides_the_runs_state(scheduler, state, fail_fast, end, outcome):
    arguments = {"fail_fast" if AIRFLOW >= (3, 0) else "fail_stop": fail_fast}
    scheduler.deploy(guarded('bash("a")', **arguments).replace('"@daily"', "None"))
    scheduler.trigger()
    scheduler.schedule()
    scheduler.set_task_state(scheduler.runs()[0], START, "success")
    scheduler.set_task_state(scheduler.runs()[0], "a", state)
    scheduler.schedule()

    assert scheduler.runs()[0].tasks[END] == end
    scheduler.settle()
    assert scheduler.runs()[0].state == outcome


def test_the_tasks_own_dates_still_bound_the_schedule(scheduler):
    task = f'bash("a", end_date={moment("2026-02-28", "UTC")})'
    scheduler.deploy(guarded(task, catchup=True, start_date=moment("2026-02-27", "UTC")))
    scheduler.run_until("2026-03-02 13:00")

    assert scheduler.logical_dates() == ["2026-02-27 01:00", "2026-02-28 01:00"]


def test_default_args_that_would_hold_or_skip_its_tasks_do_not_reach_them(scheduler):
    defaults = '{"depends_on_past": True, "pre_execute": print, "trigger_rule": "all_done", "queue": "gpu"}'
    scheduler.deploy(guarded('bash("a")', default_args=defaults))

    for task in map(scheduler.dag().get_task, (START, END)):
        assert (task.depends_on_past, task._pre_execute_hook, task.queue) == (False, None, "gpu")
    assert scheduler.dag().get_task(END).trigger_rule == "none_failed"


def test_the_stored_dag_is_the_same_at_each_parse(scheduler):
    scheduler.deploy(guarded('bash("a") >> BashOperator.partial(task_id="b").expand(bash_command=["true"])'))
    hashes = scheduler.dag_hashes()
    scheduler.set_clock("2026-03-02 12:20")
    scheduler.parse()

    assert len(hashes) == 1
    assert scheduler.dag_hashes() == hashes


def test_something_other_than_a_dag_is_refused():
    with pytest.raises(TypeError, match=r"needs a DAG, not 'sales'.*guard_deploys\(my_dag\(\)\)"):
        guard_deploys("sales")


@pytest.mark.skipif(AIRFLOW < (3, 0), reason="Airflow 3 calls the hook itself")
def test_a_hook_that_yields_is_still_iterated():
    from airflow.sdk.execution_time.callback_runner import create_executable_runner

    def own(context):
        context.append("own")
        yield from ()

    task, calls = BaseOperator(task_id="a", pre_execute=own), []
    run_first(task, lambda context: context.append("guard"))
    create_executable_runner(task._pre_execute_hook, {}, logger=mock.Mock()).run(calls)

    assert calls == ["guard", "own"]


@pytest.mark.parametrize("zipped", [False, True])
def test_clearing_accepts_one_deploy_and_only_through_the_task_that_it_failed(tmp_path, monkeypatch, zipped):
    xcoms = {}
    monkeypatch.setattr(record, "read_xcom", lambda context, task_id, key: xcoms.get(key))
    monkeypatch.setattr(record, "write_xcom", lambda context, task_id, key, value: xcoms.update({key: value}))

    def seen_by(task_id, code, map_index=-1):
        if zipped:
            with zipfile.ZipFile(tmp_path / "dags.zip", "w") as archive:
                archive.writestr("dag.py", code)
        else:
            (tmp_path / "dag.py").write_bytes(code)
        dag = SimpleNamespace(fileloc=str(tmp_path / ("dags.zip/dag.py" if zipped else "dag.py")), tasks=[])
        ti = SimpleNamespace(task_id=task_id, map_index=map_index, run_id="run")
        return record.CodeRecord({"dag": dag, "ti": ti, "task": mock.Mock()})

    assert not seen_by("a", b"no record yet").has_changed()
    seen_by(START, b"\xff first").begin()
    assert not seen_by("a", b"\xff first").has_changed()
    for code, map_index in [(b"second", 0), (b"second", 1), (b"third", 0)]:
        with pytest.raises(AirflowFailException, match=r"dag\.py has changed"):
            seen_by("a", code, map_index).refuse_unless_cleared()
    seen_by("a", b"third", 0).refuse_unless_cleared()
    assert not seen_by("b", b"third").has_changed()
    assert seen_by("b", b"\xff first").has_changed()
