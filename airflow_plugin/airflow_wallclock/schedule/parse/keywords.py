"""Keywords that are misspelt, misplaced or missing.

A signature with neither `**kwargs` nor a default zone lets a type checker find these. But Python's own
TypeError names no remedy, so they are looked for before the call.
"""

from collections.abc import Callable, Collection
from functools import wraps
from typing import ParamSpec

from airflow_wallclock.schedule.errors import ScheduleError, did_you_mean, show
from airflow_wallclock.schedule.parse.zones import read_zone_name

_P = ParamSpec("_P")
_OF_THE_TIMETABLE = ("missed", "max_delay", "max_pause", "dates", "finish_by")
_OF_THE_DAG = ("catchup", "start_date", "end_date", "max_active_runs")
_OF_THE_CALENDAR = ("holidays", "workdays", "weekend", "categories")


def explains_keywords(init: Callable[_P, None]) -> Callable[_P, None]:
    @wraps(init)
    def checked(*arguments: _P.args, **keywords: _P.kwargs) -> None:
        check_keywords(init, keywords)
        init(*arguments, **keywords)

    return checked


def check_keywords(init: Callable[..., None], given: Collection[str]) -> None:
    known = init.__code__.co_varnames[1 : init.__code__.co_argcount + init.__code__.co_kwonlyargcount]
    for name in given:
        if name not in known:
            raise ScheduleError(f"{show(name)} is not an argument of a schedule.{_hint(name, known)}")
    if "timezone" not in given:
        read_zone_name(None)  # says that it is required


def _hint(name: str, known: Collection[str]) -> str:
    if name in _OF_THE_TIMETABLE:
        return f" It is about a DAG's runs, so give it to the timetable: WallClockTimetable(..., {name}=...)."
    if name in _OF_THE_DAG:
        return f" Give it to the DAG: DAG(..., {name}=...)."
    if name in _OF_THE_CALENDAR:
        return f" Give it to a calendar: calendar=Calendar({name}=...)."
    return did_you_mean("timezone" if name == "tz" else name, known)
