"""`not_before`: a task that ends at a time of day."""

from datetime import datetime, time, timezone
from typing import Any

from airflow_wallclock.compat.operators import (
    SHORTEST_RESCHEDULE,
    AirflowRescheduleException,
    BaseSensorOperator,
)
from airflow_wallclock.compat.shapes import Context
from airflow_wallclock.macros.run_dates import RunDates
from airflow_wallclock.schedule import Schedule
from airflow_wallclock.schedule.clock import Clock, clock_for
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.finish import next_showing
from airflow_wallclock.schedule.parse.dates import read_time, time_text


def not_before(at: str | time, *, task_id: str | None = None, **task_arguments: Any) -> "NotBefore":
    """A task that holds what follows it until this time on the run's day, in the timetable's zone.

    :param at: a time of day, such as "08:00". One that is earlier than the run's own means the next day.
    :param task_id: by default, such as "not_before_08_00".
    :param task_arguments: for the task, as for any of Airflow's sensors.
    """
    text = time_text(read_time(at, "not_before"))
    return NotBefore(at=text, task_id=task_id or f"not_before_{text.replace(':', '_')}", **task_arguments)


class NotBefore(BaseSensorOperator):  # type: ignore[misc]
    """Hands its wait to the scheduler, so it needs neither a worker slot nor a triggerer."""

    def __init__(self, *, at: str, **arguments: Any) -> None:
        super().__init__(**{**arguments, "mode": "reschedule"})
        self.at = at

    def execute(self, context: Context) -> None:
        dates = RunDates.of(context)
        if dates.is_manual:
            self.log.info("A manual run does not wait for %s.", self.at)
            return
        clock = clock_for(dates.zone)
        declared = int(dates.scheduled_at.timestamp())
        wall = _wall_as_written(clock, dates.schedule, declared)
        release = next_showing(clock, declared, wall, read_time(self.at, "at"))
        self.log.info("Not before %s.", clock.local(release).isoformat())
        if (now := datetime.now(timezone.utc).timestamp()) < release:
            wake = max(release, now + SHORTEST_RESCHEDULE)
            raise AirflowRescheduleException(datetime.fromtimestamp(wake, timezone.utc))


def _wall_as_written(clock: Clock, schedule: Schedule | None, declared: int) -> int:
    """A 02:30 run that a clock change moved to 03:30 must not take 03:00 for tomorrow's."""
    if schedule:
        return schedule.slots.wall_as_written(declared)
    # A stock timetable does not say what it moved, so any run that it may have moved counts as such.
    for at, before, after in clock.changes(declared - DAY, declared + 1):
        if declared < at + after - before:
            return declared + before
    return clock.wall(declared)
