"""The entry point through which Airflow learns of the timetable and the macros."""

from airflow.plugins_manager import AirflowPlugin

from airflow_wallclock.macros import MACROS
from airflow_wallclock.macros.handed_down import store_handed_down_windows
from airflow_wallclock.policy.install import install
from airflow_wallclock.policy.pin_setting import prepare_for_forks
from airflow_wallclock.timetable import WallClockTimetable
from airflow_wallclock.web import registration


class WallClockPlugin(AirflowPlugin):
    name = "wallclock"
    timetables = [WallClockTimetable]  # noqa: RUF012
    macros = list(MACROS.values())  # noqa: RUF012
    fastapi_apps = registration.FASTAPI_APPS
    fastapi_root_middlewares = registration.MIDDLEWARES
    external_views = registration.EXTERNAL_VIEWS

    @classmethod
    def on_load(cls, *args: object, **kwargs: object) -> None:
        store_handed_down_windows()
        prepare_for_forks()
        install()
