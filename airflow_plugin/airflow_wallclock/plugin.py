"""The entry point through which Airflow learns of the timetable and the macros."""

from airflow.plugins_manager import AirflowPlugin

from airflow_wallclock.compat import PLUGINS_ADD_DEADLINES
from airflow_wallclock.macros import MACROS
from airflow_wallclock.macros.handed_down import store_handed_down_windows
from airflow_wallclock.policy.install import install
from airflow_wallclock.policy.pin_setting import prepare_for_forks
from airflow_wallclock.timetable import WallClockTimetable
from airflow_wallclock.web import registration


def _deadline_references() -> list[type]:
    if not PLUGINS_ADD_DEADLINES:
        return []
    from airflow_wallclock.deadlines import DeclaredTime, FinishBy

    return [DeclaredTime, FinishBy]


class WallClockPlugin(AirflowPlugin):
    name = "wallclock"
    timetables = [WallClockTimetable]  # noqa: RUF012
    macros = list(MACROS.values())  # noqa: RUF012
    deadline_references = _deadline_references()
    fastapi_apps = registration.FASTAPI_APPS
    fastapi_root_middlewares = registration.MIDDLEWARES
    external_views = registration.EXTERNAL_VIEWS

    @classmethod
    def on_load(cls, *args: object, **kwargs: object) -> None:
        store_handed_down_windows()
        prepare_for_forks()
        install()
