"""References for Airflow's `DeadlineAlert`, in a DAG on a `WallClockTimetable`.

    DAG(..., deadline=DeadlineAlert(FINISH_BY, timedelta(0), SyncCallback(page_someone)))

Users' databases hold this module's path and the classes' names, so none may change.
"""

from datetime import datetime
from typing import Any

from airflow_wallclock.compat import PLUGINS_ADD_DEADLINES

if not PLUGINS_ADD_DEADLINES:
    raise ImportError(
        "airflow_wallclock.deadlines needs Airflow 3.3 or later, where plugins can add deadline references."
        " On this Airflow, give the timetable finish_by= and alert on `airflow-wallclock audit`."
    )

from airflow.sdk.definitions.deadline import BaseDeadlineReference

from airflow_wallclock.policy.deadline_alerts import WallClockReference, run_being_created

__all__ = ["DECLARED_TIME", "FINISH_BY"]


class DeclaredTime(BaseDeadlineReference, WallClockReference):
    """A scheduled run's declared time, `delay` left out. A triggered run's trigger time stands in."""

    public_name = "DECLARED_TIME"

    def _evaluate_with(self, **_: Any) -> datetime | None:
        run = run_being_created()
        return run.declared if run and not run.is_backfill else None


class FinishBy(BaseDeadlineReference, WallClockReference):
    """A scheduled run's `finish_by`."""

    public_name = "FINISH_BY"
    needs_finish_by = True

    def _evaluate_with(self, **_: Any) -> datetime | None:
        run = run_being_created()
        return run.finish_by if run else None


DECLARED_TIME = DeclaredTime()
FINISH_BY = FinishBy()
