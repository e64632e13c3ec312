"""What the scheduler gets for a stored timetable that it cannot open, as when it lacks the zone."""

from contextlib import suppress
from typing import Any

from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction, Timetable
from pendulum import DateTime

from airflow_wallclock.schedule.errors import ScheduleError
from airflow_wallclock.schedule.parse.durations import read_seconds
from airflow_wallclock.scheduler.creation import find_creation
from airflow_wallclock.scheduler.dispatch import as_info, leave_to_next_parse, name_unexamined
from airflow_wallclock.scheduler.row import find_row


class UnreadableTimetable(Timetable):
    """Creates each run that the DAG processor has stored, and leaves the next to it."""

    def __init__(self, stored: dict[str, Any], error: Exception) -> None:
        self._error = error
        self._delay = 0
        with suppress(ScheduleError):
            self._delay = read_seconds(stored.get("delay", "0s"), "delay")

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        return self._next_info()

    def _next_info(self) -> DagRunInfo | None:
        row = find_row()  # from as deep as the timetable asks
        return as_info(leave_to_next_parse(row, self._error)) if row else None

    def infer_manual_data_interval(self, *, run_after: DateTime) -> DataInterval:
        return DataInterval.exact(run_after)

    def generate_run_id(self, *, run_type: Any, data_interval: DataInterval | None, **extra: Any) -> str:
        if run_type == "scheduled" and (creation := find_creation()):
            return name_unexamined(creation, self._delay, self._error)
        return super().generate_run_id(run_type=run_type, data_interval=data_interval, **extra)
