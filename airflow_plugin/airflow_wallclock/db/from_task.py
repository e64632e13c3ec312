"""What a running task can learn and store: through the database on Airflow 2, the task API on 3."""

from datetime import datetime
from importlib import import_module
from typing import Any

from airflow_wallclock.compat import HAS_TASK_SDK, moved


def task_states(context: Any, dag_id: str, run_id: str) -> list[str | None]:
    """The state of each task instance in a run."""
    if HAS_TASK_SDK:
        return list(context["ti"].get_task_states(dag_id=dag_id, run_ids=[run_id]).get(run_id, {}).values())
    return stored_values("TaskInstance", "state", dag_id=dag_id, run_id=run_id)


def waiting_since(context: Any) -> datetime | None:
    """When this attempt of a rescheduling sensor first ran; None if that is now."""
    ti = context["ti"]
    if HAS_TASK_SDK:
        since: datetime | None = ti.get_first_reschedule_date(context)
        return since
    attempt = {name: getattr(ti, name) for name in ("dag_id", "run_id", "task_id", "map_index", "try_number")}
    return min(stored_values("TaskReschedule", "start_date", **attempt), default=None)


def read_xcom(context: Any, task_id: str, key: str) -> Any:
    """The value held by an unmapped task of this run, or None."""
    return _xcom().get_one(key=key, task_id=task_id, map_index=-1, **_this_run(context))


def write_xcom(context: Any, task_id: str, key: str, value: Any) -> None:
    """Store a value with an unmapped task of this run, which need not be the calling one."""
    _xcom().set(key=key, value=value, task_id=task_id, map_index=-1, **_this_run(context))


def stored_values(model_name: str, column: str, **equal: Any) -> list[Any]:
    """One column of the matching rows. Only Airflow 2 lets a task ask."""
    from airflow.utils.session import create_session

    model = getattr(import_module("airflow.models"), model_name)
    with create_session() as session:
        return [value for (value,) in session.query(getattr(model, column)).filter_by(**equal)]


def _xcom() -> Any:
    return import_module(moved.XCOM).XCom


def _this_run(context: Any) -> dict[str, str]:
    return {"dag_id": context["ti"].dag_id, "run_id": context["ti"].run_id}
