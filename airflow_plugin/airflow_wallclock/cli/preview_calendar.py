"""The flags of `preview` that build a Calendar, or name a holiday file."""

import os
from inspect import signature
from pathlib import Path
from typing import Any

from airflow_wallclock.errors import UsageError
from airflow_wallclock.schedule import Calendar, ScheduleError
from airflow_wallclock.schedule.calendars.holiday_file import HolidayFile
from airflow_wallclock.schedule.calendars.own_days import SUFFIXES

CALENDAR_FLAGS = {
    "holidays": "a file (ICS, CSV, XLSX, text), a date or a range",
    "workdays": "likewise",
    "weekend": "fri,sat",
    "categories": "bank; more of --calendar's days",
    "file_option": "an argument of HolidayFile for each file: order='day first', column=Observed",
}
_OF_CALENDAR = ("holidays", "workdays", "weekend", "categories")
_OF_DATES = ("holidays", "workdays", "skip")


def with_calendar(flags: dict[str, Any]) -> dict[str, Any]:
    """The arguments of a Schedule, with files read and the calendar's flags joined."""
    given = {name: value for name, value in flags.items() if name != "file_option"}
    options = _file_options(_listed(flags.get("file_option", [])))
    files = [value for name in _OF_DATES for value in _listed(given.get(name, [])) if _is_file(value)]
    if options and not files:
        raise UsageError("--file-option is for a file after --holidays, --workdays or --skip; give one")
    for name in _OF_DATES:
        if any(value in files for value in _listed(given.get(name, []))):
            given[name] = [_file(each, options) if each in files else each for each in _listed(given[name])]
    if own := {name: given.pop(name) for name in _OF_CALENDAR if name in given}:
        given["calendar"] = Calendar(given.get("calendar"), **own)
    return given


def in_flags(error: ScheduleError) -> ScheduleError:
    """A file's message speaks of Python."""
    if "HolidayFile(" not in str(error):
        return error
    return ScheduleError(f"{error} Here, give each argument of HolidayFile as --file-option NAME=VALUE.")


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _is_file(value: str) -> bool:
    return value.lower().endswith(SUFFIXES) or os.path.isfile(value)


def _file(path: str, options: dict[str, Any]) -> HolidayFile:
    return HolidayFile(Path(path).expanduser().absolute(), **options)


def _file_options(pairs: list[str]) -> dict[str, Any]:
    known = list(signature(HolidayFile).parameters)[1:] if pairs else []
    values: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        name = name.strip().replace("-", "_")
        if not equals or name not in known:
            raise UsageError(f"--file-option {pair} is not NAME=VALUE with a name of {', '.join(known)}")
        values.setdefault(name, []).append(value)
    options: dict[str, Any] = {name: each if each[1:] else each[0] for name, each in values.items()}
    if "whole_days" in options:
        text = options["whole_days"]
        options["whole_days"] = {"true": True, "false": False}.get(str(text).lower(), text)
    return options
