"""A schedule's arguments in normal form, and that form as stored JSON."""

from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple
from zoneinfo import ZoneInfoNotFoundError

from airflow_wallclock.schedule.calendars.calendar import MONDAY_TO_FRIDAY, ROLLS, Calendar, read_calendar
from airflow_wallclock.schedule.calendars.phrases import Phrases, phrases_text, read_phrases
from airflow_wallclock.schedule.clock import FOLDS, GAPS
from airflow_wallclock.schedule.days import DayRanges
from airflow_wallclock.schedule.errors import ScheduleError, bad, show
from airflow_wallclock.schedule.parse.covers import Covers, read_covers
from airflow_wallclock.schedule.parse.cron import Cron, read_crons
from airflow_wallclock.schedule.parse.dates import day_range_text, read_day_ranges, read_moment, time_text
from airflow_wallclock.schedule.parse.durations import Step, read_seconds, read_step, short_duration
from airflow_wallclock.schedule.parse.names import read_months, read_weekdays, short_weekday
from airflow_wallclock.schedule.parse.text import read_choice
from airflow_wallclock.schedule.parse.zones import zone_named
from airflow_wallclock.schedule.spec.times import TimesByDays, read_at, read_between

VERSION = 1
NEWEST_VERSION = 2  # of a form with anything that 0.1.0 lacks, so that it refuses the form by name


class Spec(NamedTuple):
    """Equal specs mean the same schedule. Every default that depends on other arguments is filled in."""

    timezone: str
    at: TimesByDays = ()
    on: Phrases = ()
    months: tuple[int, ...] = ()
    every: Step | None = None
    between: tuple[int, int] | None = None
    anchor: date | None = None  # a datetime only where it sets the phase of a step in seconds
    cron: tuple[Cron, ...] = ()
    week_starts: int = 0
    calendar: Calendar | None = None
    roll: str | None = None
    skip: DayRanges = ()
    extra: tuple[str, ...] = ()  # ISO text, since Python's aware and naive datetimes do not sort together
    covers: Covers = None
    delay: int = 0
    gap: str | None = None
    fold: str | None = None

    def arguments(self) -> dict[str, Any]:
        """Plain JSON that `Schedule` takes as it is.

        Airflow sorts lists of text before it hashes a DAG, so no list here has a meaning in its order.
        """
        by_days = {phrases_text(days): list(map(time_text, times)) for days, times in self.at}
        arguments = {
            "timezone": self.timezone,
            "at": by_days.get("", by_days),
            "on": list(map(str, self.on)),
            "months": list(self.months),
            "every": self.every and str(self.every),
            "between": self.between and "-".join(map(time_text, self.between)),
            "anchor": self.anchor and self.anchor.isoformat(),
            "cron": [line.text for line in self.cron],
            # With a calendar, Monday may not be the default.
            "week_starts": (self.week_starts or self.calendar) and short_weekday(self.week_starts),
            "roll": self.roll,
            "skip": [day_range_text(*days) for days in self.skip],
            "extra": list(self.extra),
            "covers": self.covers and str(self.covers),
            "delay": self.delay and short_duration(self.delay),
            "gap": self.gap,
            "fold": self.fold,
        }
        given = {name: value for name, value in arguments.items() if value}
        return given if self.calendar is None else {**given, "calendar": self.calendar.serialize()}

    @property
    def phrases(self) -> Phrases:
        """Those of `on`, and of the keys of `at`."""
        return (*self.on, *(phrase for days, _ in self.at for phrase in days))

    @property
    def business_days(self) -> Calendar:
        return self.calendar or MONDAY_TO_FRIDAY


def load_spec(stored: Mapping[str, Any]) -> Spec:
    """Open a stored form. What was refused or filled in when it was written is not asked again."""
    if stored.get("version") not in (VERSION, NEWEST_VERSION):
        raise ScheduleError(
            f"The stored schedule has format version {show(stored.get('version'))}, and this"
            f" airflow-wallclock reads versions up to {NEWEST_VERSION}."
            " Install the same, newest release on every Airflow component."
        )
    return Spec(**{name: _LOADERS[name](stored[name]) for name in _LOADERS.keys() & stored.keys()})


def _read_week_start(value: object) -> int:
    days = read_weekdays(value, "week_starts")
    if len(days) != 1:
        raise bad("week_starts", value, "is not one weekday. Write one such as 'sun'.")
    return min(days)


def _load_zone_name(name: str) -> str:
    try:
        zone_named(name)
    except ZoneInfoNotFoundError:
        raise bad(
            "timezone",
            name,
            "is not in the zone data here. Install the same tzdata on every Airflow component.",
        ) from None
    return name


READERS: dict[str, Any] = {
    "at": read_at,
    "on": lambda value: read_phrases(value, "on"),
    "months": read_months,
    "every": lambda value: read_step(value, "every"),
    "between": read_between,
    "anchor": lambda value: read_moment(value, "anchor"),
    "cron": read_crons,
    "week_starts": _read_week_start,
    "calendar": read_calendar,
    "roll": lambda value: read_choice(value, "roll", ROLLS),
    "skip": lambda value: read_day_ranges(value, "skip"),
    "covers": read_covers,
    "delay": lambda value: read_seconds(value, "delay"),
    "gap": lambda value: read_choice(value, "gap", GAPS),
    "fold": lambda value: read_choice(value, "fold", FOLDS),
}
_LOADERS: dict[str, Any] = {
    **READERS,
    "timezone": _load_zone_name,
    "calendar": Calendar.deserialize,
    "extra": tuple,
}
