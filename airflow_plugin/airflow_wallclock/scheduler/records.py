"""The DAG's row in Airflow's database, which tells a pause from an outage.

Airflow does not pass the row to a timetable, but the function that asks holds it, a few frames up the stack.
This leans on Airflow's internals; tests/scheduler/test_missed_runs.py fails on a version where they differ.
"""

import sys
from datetime import datetime
from types import FrameType
from typing import Any

from airflow_wallclock.compat import HAS_SCHEMA_3, NEXT_RUN_FOLLOWS_A_RUN, SURVIVES_RUN_ID_ERRORS
from airflow_wallclock.scheduler.moments import seconds
from airflow_wallclock.scheduler.run_ids import declared_time_of

_LOGICAL_DATE = "logical_date" if HAS_SCHEMA_3 else "execution_date"
_DEEPEST = 10
_CREATING = "_create_dag_runs"
_CREATED = "_wallclock_created"  # a note on the row object, which saves a query after each new run
_RESUMING = ("_schedule_dag_run", "_update_dag_next_dagruns", "drop")


class StaleRunError(Exception):
    """Raised to stop Airflow from creating a run that is past its max_delay."""


class Row:
    """The `Records` of schedule/due.py, from inside DagModel.calculate_dagrun_date_fields."""

    def __init__(self, frame: FrameType) -> None:
        self._model = model = frame.f_locals["self"]
        caller = frame.f_back.f_code.co_name if frame.f_back else None
        start, end = model.next_dagrun_data_interval_start, model.next_dagrun_data_interval_end
        self.pending = (seconds(start), seconds(end)) if model.next_dagrun and start and end else None
        self.resumes = caller in _RESUMING
        # The pending run was just created, or another run holds its logical date. From 3.2, Airflow would
        # go on from that other run's interval, whatever it is.
        self.has_served_pending = caller == _CREATING

    @property
    def is_paused(self) -> bool:
        return bool(self._model.is_paused or getattr(self._model, "is_draining", False))

    def last_scheduled(self, skip: int = 0) -> tuple[float, float] | None:
        run = _newest_run(self._model, skip, run_type="scheduled")
        if run is None or run.data_interval_end is None:
            return None
        declared = declared_time_of(run.run_id, run.data_interval_start, run.data_interval_end)
        return (declared or run.data_interval_end).timestamp(), run.data_interval_end.timestamp()

    def pauses(self, since: float) -> list[tuple[float, float]]:
        from sqlalchemy.orm import object_session

        from airflow_wallclock.db.pauses import pause_events, pauses_of

        session, dag_id = object_session(self._model), self._model.dag_id
        # Looking back only to `since` is cheap, and nearly always finds nothing.
        if session is None or not pause_events(session.connection(), [dag_id], since)[dag_id]:
            return []
        # The newest run may have been stored during a pause, and created unasked when it ended.
        scheduled = self.last_scheduled(skip=1) or self.last_scheduled()
        return pauses_of(session.connection(), dag_id, scheduled and scheduled[0], is_paused=self.is_paused)

    def is_displaced(self) -> bool:
        model = self._model
        if not self.has_served_pending or getattr(model, _CREATED, None) == model.next_dagrun:
            return False
        run = _newest_run(model, **{_LOGICAL_DATE: model.next_dagrun})
        return bool(run and run.data_interval_end != model.next_dagrun_data_interval_end)


class Creation:
    """The scheduler, as it creates the pending run."""

    def __init__(self, frame: FrameType) -> None:
        names = frame.f_locals
        self._model, self._session = names["dag_model"], names["session"]
        self._dag = names.get("serdag", names.get("dag"))
        setattr(self._model, _CREATED, self._model.next_dagrun)

    def is_taken(self, run_id: str, declared: datetime) -> bool:
        # Only an edit can declare a time again, and an edit has to be parsed: most runs need no query.
        parsed = self._model.last_parsed_time
        return (parsed is None or parsed >= declared) and bool(_newest_run(self._model, run_id=run_id))

    def drop(self, run_id: str, reason: str) -> None:
        if not SURVIVES_RUN_ID_ERRORS:
            # An exception would end this scheduler, so the run is created, as failed.
            from sqlalchemy import event

            def fail(session: Any, *_: object) -> None:
                for new in session.new:
                    if getattr(new, "run_id", None) == run_id and hasattr(new, "run_type"):
                        new.set_state("failed")

            event.listen(self._session, "before_flush", fail, once=True)
            return
        # Store the next run first, or the scheduler would try this one on every loop until the next parse.
        if not NEXT_RUN_FOLLOWS_A_RUN:
            self._model.calculate_dagrun_date_fields(self._dag, None)
        else:
            name = "last_automated_run" if _takes("last_automated_run", self._model) else "reference_run"
            self._model.calculate_dagrun_date_fields(self._dag, **{name: None})
        raise StaleRunError(f"{self._model.dag_id}: {run_id} is dropped. {reason}")


def find_row() -> Row | None:
    """None where the asker is not storing the DAG's next run: a backfill, the UI, a command."""
    frame = _frame_of("calculate_dagrun_date_fields")
    return frame and Row(frame)


def find_creation() -> Creation | None:
    frame = _frame_of(_CREATING)
    # Should a release rename these, runs must still be created.
    return Creation(frame) if frame and {"dag_model", "session"} <= set(frame.f_locals) else None


def _frame_of(function: str) -> FrameType | None:
    frame: FrameType | None = sys._getframe(2)
    for _ in range(_DEEPEST):
        if frame is None or frame.f_code.co_name == function:
            return frame
        frame = frame.f_back
    return None


def _takes(keyword: str, model: Any) -> bool:
    from inspect import signature

    return keyword in signature(model.calculate_dagrun_date_fields).parameters


def _newest_run(model: Any, skip: int = 0, **columns: object) -> Any:
    from airflow.models.dagrun import DagRun
    from sqlalchemy.orm import object_session

    session = object_session(model)
    if session is None:
        return None
    runs = session.query(DagRun.run_id, DagRun.run_type, DagRun.data_interval_start, DagRun.data_interval_end)
    return runs.filter_by(dag_id=model.dag_id, **columns).order_by(DagRun.id.desc()).offset(skip).first()
