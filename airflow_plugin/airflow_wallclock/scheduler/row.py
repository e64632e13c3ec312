"""The DAG's row, as the facts that the late-run decision takes."""

from datetime import datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Protocol

from airflow_wallclock.schedule.late.facts import Asker, Due, PastRun
from airflow_wallclock.scheduler import frames
from airflow_wallclock.scheduler.moments import seconds
from airflow_wallclock.scheduler.run_ids import declared_time_of, has_stock_id

if TYPE_CHECKING:
    from airflow_wallclock.db.own_runs import OwnRun

JUST_CREATED = "_wallclock_created"  # a note on the row's object, which saves a query after each new run
# Three frames are ours. On 3.4 an asset schedule and a lazily loaded DAG put four of Airflow's in between.
_NEAREST, _FURTHEST = 4, 11


class DagModel(Protocol):
    dag_id: str
    is_paused: bool
    last_parsed_time: datetime | None
    next_dagrun: datetime | None
    next_dagrun_data_interval_start: datetime | None
    next_dagrun_data_interval_end: datetime | None
    next_dagrun_create_after: datetime | None


class DagRow:
    def __init__(self, model: DagModel, asker: Asker) -> None:
        self.model, self.asker = model, asker
        self.stored: Due | None = None
        start, end = model.next_dagrun_data_interval_start, model.next_dagrun_data_interval_end
        if start and end:
            run_after = model.next_dagrun_create_after
            self.stored = Due(seconds(start), seconds(end), seconds(run_after) if run_after else None)

    @property
    def is_paused(self) -> bool:
        return bool(self.model.is_paused or getattr(self.model, "is_draining", False))

    def last_run(self) -> PastRun | None:
        return self._last_run

    @cached_property
    def _last_run(self) -> PastRun | None:
        from airflow_wallclock.db.own_runs import newest_scheduled_run

        session = self._session()
        return _past_run(session and newest_scheduled_run(session, self.model.dag_id))

    def holder(self) -> PastRun | None:
        from airflow_wallclock.db.own_runs import run_at

        created: PastRun | None = vars(self.model).pop(JUST_CREATED, None)
        if created and self.stored and created.start == self.stored.start:
            return created
        session, logical_date = self._session(), self.model.next_dagrun
        return (
            _past_run(run_at(session, self.model.dag_id, logical_date)) if session and logical_date else None
        )

    def _session(self) -> Any:
        from sqlalchemy.orm import object_session

        return object_session(self.model)


def find_row() -> DagRow | None:
    """None where the asker is not storing the DAG's next run: a backfill, the UI, a command."""
    frame = frames.frame_of(frames.STORING, _NEAREST, _FURTHEST)
    if frame is None:
        return None
    caller = frame.f_back.f_code.co_name if frame.f_back else None
    asker = Asker.CREATION if caller == frames.CREATING else Asker.PARSE
    try:
        return DagRow(frame.f_locals["self"], Asker.RUN_END if caller in frames.ENDING else asker)
    except (KeyError, AttributeError):
        return None


@cache
def can_find_rows() -> bool:
    """False on a release that has renamed what `find_row` looks for."""
    from airflow.models.dag import DagModel as Model

    return all(hasattr(Model, name) for name in (frames.STORING, *DagModel.__annotations__))


def _past_run(run: "OwnRun | None") -> PastRun | None:
    if run is None:
        return None
    start, end, created = (
        moment.timestamp() if moment else 0
        for moment in (run.data_interval_start, run.data_interval_end, run.queued_at or run.start_date)
    )
    declared = declared_time_of(run, None)
    at = declared.timestamp() if declared else None
    # A stock run tells only by its lateness: a whole window more had passed. Clearing a run makes it look so.
    is_late_stock_run = has_stock_id(run) and not run.clear_number and created - end >= end - start
    may_be_catchup = (run.creating_job_id or 0) < 0 or is_late_stock_run
    return PastRun(start, end, at, created, run.run_type == "scheduled", may_be_catchup)
