"""Which code a run began with, and what has been refused or accepted since."""

import hashlib
import json

from airflow.utils.file import open_maybe_zipped

from airflow_wallclock.compat.operators import AirflowFailException
from airflow_wallclock.compat.shapes import Context
from airflow_wallclock.db.from_task import read_xcom, task_states, write_xcom

START, END = "deploy_guard_start", "deploy_guard_end"


class CodeRecord:
    """The run's record, as one of its tasks sees it.

    It is all kept in the XComs of START, because Airflow wipes a task's own at each attempt.
    Clearing START therefore begins a new record.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._dag = context["dag"]
        with open_maybe_zipped(self._dag.fileloc) as file:  # type: ignore[no-untyped-call, unused-ignore]
            self._code = hashlib.sha256(file.buffer.read()).hexdigest()

    def begin(self) -> None:
        self._write("code", self._code)
        self._write("graph", self._graph())

    def has_changed(self) -> bool:
        # There is no record under `airflow tasks test`, or in a run older than the guard.
        return self._read("code") not in (None, self._code)

    def note_new_code(self) -> None:
        self._write("met_new_code", True)

    def was_affected(self) -> bool:
        """False if the change came too late to matter: no task met it, and none was dropped or rewired."""
        return bool(
            self._read("met_new_code")
            or self._read("graph") != self._graph()
            or "removed" in task_states(self._context, self._dag.dag_id, self._context["run_id"])
        )

    def refuse_unless_cleared(self) -> None:
        # A refusal is never retried, so a task that comes back to the same code was cleared.
        ti = self._context["ti"]
        refusal = f"refused.{ti.task_id}.{ti.map_index}"
        if self._read(refusal) == self._code:
            self._context["task"].log.warning("Cleared after a deploy: this run goes on with the new code.")
            self.begin()
            return
        self._write(refusal, self._code)
        self.note_new_code()
        raise AirflowFailException(
            f"{self._dag.fileloc} has changed since run {ti.run_id} began, so the run would mix old and new"
            f" code. Clear the task {ti.task_id!r} to finish the run on the new code, or clear the whole run"
            " to redo it. Run `airflow-wallclock quiet --wait` before a deploy to avoid this."
        )

    def _graph(self) -> str:
        tasks = sorted(
            (task.task_id, task.task_type, task.trigger_rule, sorted(task.downstream_task_ids))
            for task in self._dag.tasks
        )
        return hashlib.sha256(json.dumps(tasks).encode()).hexdigest()

    def _read(self, key: str) -> object:
        return read_xcom(self._context, START, key)

    def _write(self, key: str, value: str | bool) -> None:
        write_xcom(self._context, START, key, value)
