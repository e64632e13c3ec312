"""Starting and watching another DAG's run from a task.

These are the calls that TriggerDagRunOperator makes. The operator itself waits only in a worker slot or on
a triggerer, and on Airflow 3 its trigger ends the task, so a rescheduling sensor cannot use it.
"""

from abc import ABC, abstractmethod
from datetime import datetime
from http import HTTPStatus
from importlib import import_module
from typing import Any, Literal, Protocol, cast

from airflow_wallclock.compat import HAS_TASK_SDK, SUPERVISOR_HAS_SEND, TASKS_CAN_ASK_FOR_DAGS
from airflow_wallclock.compat.shapes import Context
from airflow_wallclock.db.from_task import stored_values, task_states

RunState = Literal["queued", "running", "success", "failed"]


class NoSuchDagError(LookupError):
    """No file that Airflow can load declares the DAG."""


class ChildRun(ABC):
    """A run of another DAG, at the logical date of the task's own run. It need not exist yet."""

    def __init__(self, context: Context, dag_id: str, run_id: str) -> None:
        self._context = context
        self.dag_id = dag_id
        self.run_id = run_id
        self.logical_date: datetime | None = context["dag_run"].logical_date

    def has_tasks(self) -> bool:
        return bool(task_states(self._context, self.dag_id, self.run_id))

    @abstractmethod
    def state(self) -> RunState | None:
        """None if the run does not exist."""

    @abstractmethod
    def dag_is_paused(self) -> bool | None:
        """None where Airflow does not tell a task."""

    @abstractmethod
    def dag_is_running(self) -> bool:
        """Whether any of its runs is."""

    @abstractmethod
    def date_is_taken(self) -> bool:
        """Whether some run of the DAG has the logical date."""

    @abstractmethod
    def create(self, conf: dict[str, Any]) -> None: ...

    @abstractmethod
    def clear(self) -> None: ...


class _ThroughDatabase(ChildRun):
    def state(self) -> RunState | None:
        return next(iter(self._states(run_id=self.run_id)), None)

    def dag_is_paused(self) -> bool | None:
        usable = {"is_active": True, "has_import_errors": False}
        paused = stored_values("DagModel", "is_paused", dag_id=self.dag_id, **usable)
        if not paused:
            raise NoSuchDagError
        return bool(paused[0])

    def dag_is_running(self) -> bool:
        return bool(self._states(state="running"))

    def date_is_taken(self) -> bool:
        return bool(self._states(execution_date=self.logical_date))

    def create(self, conf: dict[str, Any]) -> None:
        import_module("airflow.api.common.trigger_dag").trigger_dag(
            self.dag_id, self.run_id, conf, execution_date=self.logical_date, replace_microseconds=False
        )

    def clear(self) -> None:
        dag = import_module("airflow.models.serialized_dag").SerializedDagModel.get_dag(self.dag_id)
        dag.clear(start_date=self.logical_date, end_date=self.logical_date)

    def _states(self, **equal: object) -> list[RunState]:
        return stored_values("DagRun", "state", dag_id=self.dag_id, **equal)


class _AsksTheApi(Protocol):
    """Airflow 3's task instance."""

    def get_dagrun_state(self, dag_id: str, run_id: str) -> object: ...

    def get_dr_count(self, dag_id: str, **filters: object) -> int: ...


class _ThroughTaskApi(ChildRun):
    def state(self) -> RunState | None:
        if not self._count(run_ids=[self.run_id]):
            return None
        state = self._ti.get_dagrun_state(self.dag_id, self.run_id)
        return cast(RunState, getattr(state, "value", state))  # an enum or text, by the version

    def dag_is_paused(self) -> bool | None:
        if not TASKS_CAN_ASK_FOR_DAGS:
            return None
        return bool(self._send("GetDag", dag_id=self.dag_id).is_paused)

    def dag_is_running(self) -> bool:
        return bool(self._count(states=["running"]))

    def date_is_taken(self) -> bool:
        return bool(self.logical_date and self._count(logical_dates=[self.logical_date]))

    def create(self, conf: dict[str, Any]) -> None:
        self._trigger(conf=conf)

    def clear(self) -> None:
        self._trigger(reset_dag_run=True)

    @property
    def _ti(self) -> _AsksTheApi:
        return cast(_AsksTheApi, self._context["ti"])

    def _count(self, **filters: object) -> int:
        return int(self._ti.get_dr_count(self.dag_id, **filters))

    def _trigger(self, **fields: object) -> None:
        self._send(
            "TriggerDagRun", dag_id=self.dag_id, run_id=self.run_id, logical_date=self.logical_date, **fields
        )

    def _send(self, message: str, **fields: object) -> Any:
        supervisor = import_module("airflow.sdk.execution_time.task_runner").SUPERVISOR_COMMS
        request = getattr(import_module("airflow.sdk.execution_time.comms"), message)(**fields)
        try:
            if SUPERVISOR_HAS_SEND:
                return supervisor.send(request)
            supervisor.send_request(log=import_module("structlog").get_logger(), msg=request)
            return supervisor.get_message()
        except import_module("airflow.sdk.exceptions").AirflowRuntimeError as error:
            answer = error.error.detail or {}
            # The API answers 404 for an unknown DAG, and names the reason if its file is broken.
            if answer.get("status_code") == HTTPStatus.NOT_FOUND or "'import_errors'" in str(answer):
                raise NoSuchDagError from error
            raise


def child_run(context: Context, dag_id: str, run_id: str) -> ChildRun:
    return (_ThroughTaskApi if HAS_TASK_SDK else _ThroughDatabase)(context, dag_id, run_id)
