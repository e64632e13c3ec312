"""The entry point through which Airflow learns of the timetable and the macros."""

from airflow.plugins_manager import AirflowPlugin

from airflow_wallclock.web import registration


class WallClockPlugin(AirflowPlugin):
    name = "wallclock"
    fastapi_apps = registration.FASTAPI_APPS
    external_views = registration.EXTERNAL_VIEWS
