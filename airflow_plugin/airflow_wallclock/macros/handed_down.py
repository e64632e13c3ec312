"""The dates that a chain's controller hands down to a child's run, in that run's `conf`."""

from datetime import datetime
from typing import Any, NamedTuple

RUN_ID_PREFIX = "chained__"
CONF_KEY = "wallclock"


class HandedDown(NamedTuple):
    zone: str
    schedule: dict[str, Any] | None  # its stored form
    is_manual: bool
    scheduled_at: datetime
    start: datetime
    end: datetime
    has_local_context: bool

    def as_conf(self) -> dict[str, Any]:
        times = {name: getattr(self, name).isoformat() for name in _TIMES}
        return {CONF_KEY: self._asdict() | times}


_TIMES = ("scheduled_at", "start", "end")


def handed_down(run: Any) -> HandedDown | None:
    """None unless a chain started the run: one triggered by hand with that conf has its own dates."""
    try:
        given = run.conf[CONF_KEY]
        if not run.run_id.startswith(RUN_ID_PREFIX) and given["run_id"] != run.run_id:
            return None
        times = {name: datetime.fromisoformat(given[name]) for name in _TIMES}
        is_local = bool(given.get("has_local_context"))  # 0.1.0 wrote none
        return HandedDown(
            given["zone"], given["schedule"], given["is_manual"], has_local_context=is_local, **times
        )
    except (AttributeError, LookupError, TypeError, ValueError):  # no run, or someone else's
        return None


def store_handed_down_windows() -> None:
    """From now on, a child's run that this process creates has its controller's data interval.

    A task cannot pass one to Airflow, which would ask the child's timetable and get an empty interval.
    """
    from airflow.models.dagrun import DagRun
    from sqlalchemy import event

    if not event.contains(DagRun, "before_insert", _set_window):
        event.listen(DagRun, "before_insert", _set_window)


def _set_window(mapper: Any, connection: Any, run: Any) -> None:
    # Airflow 3 allows no interval in a run without a logical date.
    if (dates := handed_down(run)) and run.logical_date:
        run.data_interval_start, run.data_interval_end = dates.start, dates.end
