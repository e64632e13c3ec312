"""Whether a date that Airflow hands over was typed as a plain day.

Airflow turns "2026-12-10" into midnight in `core.default_timezone`. Only the arguments of an `airflow`
command still tell that from a written offset, so they are read from the command's frame.
"""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time

import pendulum
from airflow import settings

from airflow_wallclock.schedule.chosen import Chosen, WindowSource, starts_a_window
from airflow_wallclock.schedule.days import number_of


def read_chosen(moment: datetime, source: WindowSource) -> Chosen:
    instant = moment.timestamp()
    shown = datetime.fromtimestamp(instant, settings.TIMEZONE)
    if shown.time() != time():
        return Chosen(instant)
    if written := on_command_line(moment):
        is_day = not _has_offset(written)
    else:
        # An hourly DAG's sensor or REST client that sends 00:00 UTC means that hour.
        is_day = not starts_a_window(source, instant)
    return Chosen(instant, number_of(shown.date()) if is_day else None, is_airflows_midnight=True)


def on_command_line(moment: datetime) -> datetime | None:
    """The argument of the running `airflow` command that gives this instant, as Airflow parsed it."""
    return next((each for each in _command_dates() if each.timestamp() == moment.timestamp()), None)


def _has_offset(written: datetime) -> bool:
    # "+00:00" is parsed to a zone of that name, and "Z" to the same UTC as no offset at all.
    ends_in_z = any(f"{written:%Y-%m-%d}" in word and word.endswith("Z") for word in sys.argv)
    return ends_in_z or getattr(written.tzinfo, "name", None) != settings.TIMEZONE.name


def _command_dates() -> Iterator[datetime]:
    for name, value in vars(_command_arguments()).items():
        if isinstance(value, datetime):
            yield value
        elif name.endswith("_date_or_run_id") and value:  # as in `airflow tasks test`
            with suppress(ValueError):
                if isinstance(parsed := pendulum.parse(value, tz=settings.TIMEZONE), datetime):
                    yield parsed


def _command_arguments() -> Namespace:
    frame = sys._getframe().f_back
    while frame:
        is_command = frame.f_globals.get("__name__", "").startswith("airflow.cli.commands.")
        if is_command and isinstance(arguments := frame.f_locals.get("args"), Namespace):
            return arguments
        frame = frame.f_back
    return Namespace()
