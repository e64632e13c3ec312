"""A private seam: the scheduler as it creates the stored run, and asks the timetable only for an id."""

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any, NoReturn

from airflow_wallclock.compat import SURVIVES_RUN_ID_ERRORS
from airflow_wallclock.schedule.late.facts import Asker, Due, PastRun
from airflow_wallclock.scheduler import frames, run_ids
from airflow_wallclock.scheduler.moments import utc
from airflow_wallclock.scheduler.row import JUST_CREATED, DagRow

_NEAREST, _FURTHEST = 3, 16
_CHANGES = "wallclock_changes"  # in the session's `info`


class StaleRunError(Exception):
    """Raised to stop Airflow from creating a run that is too late."""


@dataclass
class _Changes:
    """What is done to the new run as it is stored."""

    dag_id: str
    run_id: str = ""
    conf: dict[str, Any] | None = None
    is_catchup: bool = False
    is_failed: bool = False


class Creation:
    can_be_stopped = SURVIVES_RUN_ID_ERRORS  # else an exception would end the scheduler

    def __init__(self, dag: Any, row: DagRow, stored: Due, session: Any) -> None:
        self.dag, self.row, self.stored = dag, row, stored
        self._session = session
        self._changes = _Changes(row.model.dag_id)

    def name(self, declared: datetime, *, is_unlike_stock: bool) -> str:
        """An id that Airflow accepts and that is free: one in use would end the scheduler."""
        start, parsed = utc(self.stored.start), self.row.model.last_parsed_time
        run_id = run_ids.scheduled_run_id(declared, is_unlike_stock=is_unlike_stock)
        # Only an edit can declare a time again, and an edit has to be parsed: most runs need no query.
        may_be_taken = parsed is None or parsed.timestamp() >= declared.timestamp()
        if may_be_taken and run_ids.is_allowed(run_id) and self._is_taken(run_id, if_unknown=True):
            run_id = run_ids.second_run_id(run_id, start)
        if not run_ids.is_allowed(run_id):
            run_id = self._name_as_stock(declared)
        self._change_when_added(run_id)
        return run_id

    def note(self, now: float, *, is_catchup: bool) -> None:
        """Leave word for the question that follows, and on a catch-up's run for later ones too."""
        run = PastRun(self.stored.start, self.stored.end, created=now, may_be_catchup=is_catchup)
        setattr(self.row.model, JUST_CREATED, run)
        self._changes.is_catchup = is_catchup

    def fail(self) -> None:
        """Let the run be created, but with no task started."""
        self._changes.is_failed = True

    def stop(self, following: Due | None) -> NoReturn:
        # Store the next run first, or the scheduler would try this one on every loop until the next parse.
        model = self.row.model
        start, end, run_after = (None if each is None else utc(each) for each in following or (None,) * 3)
        model.next_dagrun = model.next_dagrun_data_interval_start = start
        model.next_dagrun_data_interval_end, model.next_dagrun_create_after = end, run_after
        raise StaleRunError(f"{model.dag_id}: {self._changes.run_id} is too late, and is not created.")

    def _name_as_stock(self, declared: datetime) -> str:
        # By the logical date, and never later: a stock timetable may want a later id after a switch back.
        named = datetime.fromtimestamp(self.stored.start // 1, timezone.utc)
        while self._is_taken(run_ids.stock_run_id(named), if_unknown=False):
            named -= timedelta(seconds=1)
        self._changes.conf = run_ids.conf_declaring(declared)
        return run_ids.stock_run_id(named)

    def _is_taken(self, run_id: str, *, if_unknown: bool) -> bool:
        from sqlalchemy.exc import SQLAlchemyError

        from airflow_wallclock.db.own_runs import has_run_id

        try:
            return has_run_id(self._session, self.row.model.dag_id, run_id)
        except SQLAlchemyError:
            return if_unknown

    def _change_when_added(self, run_id: str) -> None:
        from sqlalchemy import event

        if _CHANGES not in self._session.info:
            event.listen(self._session, "before_flush", _change_new_run)
        self._changes.run_id = run_id
        self._session.info[_CHANGES] = self._changes


def find_creation() -> Creation | None:
    frame = frames.frame_of(frames.CREATING, _NEAREST, _FURTHEST)
    if frame is None:
        return None
    names = frame.f_locals
    try:
        dag, row = names.get("serdag") or names["dag"], DagRow(names["dag_model"], Asker.RUN_END)
        return row.stored and Creation(dag, row, row.stored, names["session"])
    except (KeyError, AttributeError):
        return None


def _change_new_run(session: Any, *_: object) -> None:
    changes: _Changes = session.info[_CHANGES]
    if not (changes.conf or changes.is_catchup or changes.is_failed):
        return
    for new in session.new:
        if hasattr(new, "run_type") and (new.dag_id, new.run_id) == (changes.dag_id, changes.run_id):
            new.conf = {**(new.conf or {}), **(changes.conf or {})}
            if changes.is_catchup:
                # Airflow writes this column and never reads it, so its sign is a mark that no user meets.
                new.creating_job_id = -abs(new.creating_job_id or 1)
            if changes.is_failed:
                new.set_state("failed")
            session.info[_CHANGES] = _Changes(changes.dag_id)
