"""Calendar arithmetic. Nothing here imports Airflow."""

from airflow_wallclock.schedule.calendars.calendar import Calendar
from airflow_wallclock.schedule.errors import ScheduleError
from airflow_wallclock.schedule.runs import Run
from airflow_wallclock.schedule.schedule import Schedule
from airflow_wallclock.schedule.spreading import spread

__all__ = ["Calendar", "Run", "Schedule", "ScheduleError", "spread"]
