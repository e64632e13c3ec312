"""`guard_deploys`: a check before each task, a first task that notes the code, and a last one."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar, cast

from airflow_wallclock.compat.operators import DAG, BaseOperator, fails_fast
from airflow_wallclock.compat.shapes import Context, Dag, Task, UsersDag
from airflow_wallclock.deploys.pre_execute import run_first
from airflow_wallclock.deploys.record import END, START, CodeRecord

SameDag = TypeVar("SameDag", bound=UsersDag)

_AFTER_FAILURE = ("one_failed", "all_failed")
# The guard's tasks keep the DAG's queue, pool and failure alerts, but none of these `default_args`.
_PLAIN = {
    "depends_on_past": False,
    "wait_for_downstream": False,
    **dict.fromkeys(("pre_execute", "post_execute", "on_execute_callback", "on_success_callback", "outlets")),
}


class DeployGuardStart(BaseOperator):  # type: ignore[misc]
    """Notes which code the run begins with."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.checked_task_ids = {START, END}

    def execute(self, context: Context) -> None:
        CodeRecord(context).begin()


class DeployGuardEnd(BaseOperator):  # type: ignore[misc]
    """Fails the run where no other task is left to: the deploy removed them, or a trigger rule hid it."""

    def execute(self, context: Context) -> None:
        record = CodeRecord(context)
        if record.has_changed() and record.was_affected():
            record.refuse_unless_cleared()


def guard_deploys(dag: SameDag) -> SameDag:
    """Fail a run's next task once the DAG's file has changed since the run began. Returns the DAG.

    Clearing that task accepts the new code for the rest of the run.
    """
    if not isinstance(dag, DAG):
        raise TypeError(
            f"guard_deploys needs a DAG, not {dag!r}. Write `with DAG(...) as dag:` and guard_deploys(dag),"
            " or, for a @dag function, guard_deploys(my_dag())."
        )
    if not _is_guarded(dag):
        _add_own_tasks(dag)
    _cover_tasks(dag)
    guarded: SameDag = dag
    return guarded


def cover_later_tasks(dag: Dag) -> None:
    """For the DAG policy, which comes after the tasks and edges that follow the call to `guard_deploys`."""
    if _is_guarded(dag):
        _cover_tasks(dag)


def _is_guarded(dag: Dag) -> bool:
    return isinstance(dag.task_dict.get(START), DeployGuardStart)


def _cover_tasks(dag: Dag) -> None:
    start, end = cast(DeployGuardStart, dag.task_dict[START]), dag.task_dict[END]
    tasks = [task for task in dag.tasks if task.task_id not in (START, END)]
    for task in tasks:
        if task.task_id not in start.checked_task_ids:
            start.checked_task_ids.add(task.task_id)
            run_first(task, _check)
    _enclose(tasks, start, end)


def _check(context: Context) -> None:
    record, task = CodeRecord(context), context["task"]
    if not record.has_changed():
        return
    if task.is_teardown or task.trigger_rule in _AFTER_FAILURE:
        record.note_new_code()  # clean-up and alerts must still happen
    else:
        record.refuse_unless_cleared()


def _add_own_tasks(dag: Dag) -> None:
    # The tasks' dates bound the DAG's schedule: if all end in June, two endless tasks would keep it running.
    dates = {
        "start_date": _bound(min, [task.start_date for task in dag.tasks]),
        "end_date": _bound(max, [task.end_date for task in dag.tasks]),
    }
    shared = {"dag": dag, "task_group": dag.task_group, **dates, **_PLAIN}
    DeployGuardStart(task_id=START, trigger_rule="all_success", **shared)
    # Both rules hand on the outcome that the run would have had. A fail-fast DAG allows only the first.
    DeployGuardEnd(task_id=END, trigger_rule="all_success" if fails_fast(dag) else "none_failed", **shared)


def _bound(pick: Callable[[list[datetime]], datetime], dates: list[datetime | None]) -> datetime | None:
    """None unless every task has the date."""
    known = [date for date in dates if date]
    return pick(known) if known and len(known) == len(dates) else None


def _enclose(tasks: list[Task], start: Task, end: Task) -> None:
    """Put `start` before the first tasks, and `end` after those that decide the run's state."""
    # All their edges go: `dag.tasks >> watcher` after `guard_deploys` would otherwise make a cycle.
    for edges in (
        start.upstream_task_ids,
        start.downstream_task_ids,
        end.upstream_task_ids,
        end.downstream_task_ids,
    ):
        edges.clear()
    for task in tasks:
        task.upstream_task_ids.difference_update((START, END))
        task.downstream_task_ids.difference_update((START, END))
    deciding = {task.task_id for task in tasks if not task.is_teardown or task.on_failure_fail_dagrun}
    for task in tasks:
        # A successful upstream would make Airflow skip a first task with one of these rules.
        if not task.upstream_task_ids and task.trigger_rule not in (*_AFTER_FAILURE, "all_skipped"):
            start.set_downstream(task)
        # Airflow allows only the rule "all_success" after a setup task.
        if task.task_id in deciding and not task.is_setup and deciding.isdisjoint(task.downstream_task_ids):
            task.set_downstream(end)
    # In a DAG with no tasks, say, nothing else would keep the two in order.
    if not start.downstream_task_ids or not end.upstream_task_ids:
        start.set_downstream(end)
