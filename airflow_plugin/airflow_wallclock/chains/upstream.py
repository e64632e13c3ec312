"""`latest_run_of`: which run of another schedule a sensor should wait for."""

from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from functools import partial
from typing import Any

from airflow_wallclock.macros.run_dates import RunDates
from airflow_wallclock.schedule import Schedule, ScheduleError
from airflow_wallclock.scheduler.moments import utc
from airflow_wallclock.timetable import wallclock_of


def latest_run_of(schedule: Any) -> Callable[..., datetime]:
    """An `execution_date_fn` for `ExternalTaskSensor`, given the upstream's timetable or its `Schedule`.

    It gives the logical date of the upstream's latest run at or before this run's declared time or, in a
    manual run, its logical date.
    """
    timetable = wallclock_of(schedule)
    upstream = timetable.schedule if timetable else schedule
    if not isinstance(upstream, Schedule):
        raise ScheduleError(
            f"latest_run_of needs the upstream DAG's WallClockTimetable or its Schedule, not {schedule!r}."
            ' Write, for example, latest_run_of(WallClockTimetable("07:00", timezone="Europe/London")).'
        )
    return partial(_latest_logical_date, upstream)


def _latest_logical_date(
    upstream: Schedule, logical_date: datetime, context: Any = None, **_: Any
) -> datetime:
    # With `covers`, the logical date is not the declared time. A manual run has no declared time, and may
    # have been given a logical date long before it was triggered.
    dates = RunDates(context) if context else None  # the sensor always passes its context
    declared = dates.scheduled_at if dates and not dates.is_manual else logical_date
    just_after = datetime.fromtimestamp(declared.timestamp(), timezone.utc) + timedelta(microseconds=1)
    run = next(iter(upstream.before(just_after)), None)
    if run is None:
        raise ScheduleError(f"The upstream schedule has no run at or before {declared}: {upstream}")
    return utc((run.window[0] if run.window else run.at).timestamp())
