"""The entry point through which Airflow learns of the timetable and the macros."""

from airflow.plugins_manager import AirflowPlugin


class WallClockPlugin(AirflowPlugin):
    name = "wallclock"
