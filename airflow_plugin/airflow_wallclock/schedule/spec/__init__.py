"""A schedule's arguments in normal form, and that form as stored JSON."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, NamedTuple
from zoneinfo import ZoneInfoNotFoundError

from airflow_wallclock.schedule.calendars.calendar import (
    MONDAY_TO_FRIDAY,
    ROLLS,
    Calendar,
    RollRule,
    read_calendar,
)
from airflow_wallclock.schedule.calendars.fiscal import Fiscal, read_fiscal
from airflow_wallclock.schedule.calendars.own_days import OwnDays
from airflow_wallclock.schedule.calendars.periods import Division, division
from airflow_wallclock.schedule.calendars.phrases import Phrases, phrases_text
from airflow_wallclock.schedule.clock import FOLDS, GAPS, Clock, FoldRule, GapRule, clock_for
from airflow_wallclock.schedule.days import Period
from airflow_wallclock.schedule.errors import ScheduleError, bad, show
from airflow_wallclock.schedule.parse.covers import Covers, read_covers
from airflow_wallclock.schedule.parse.cron import Cron, read_crons
from airflow_wallclock.schedule.parse.dates import read_moment
from airflow_wallclock.schedule.parse.durations import Step, read_seconds, read_step, short_duration
from airflow_wallclock.schedule.parse.names import read_months, read_weekdays, short_weekday
from airflow_wallclock.schedule.parse.text import read_choice
from airflow_wallclock.schedule.parse.zones import zone_named
from airflow_wallclock.schedule.spec.moments import TimedRange, read_skip
from airflow_wallclock.schedule.spec.on import read_phrases
from airflow_wallclock.schedule.spec.times import ClockSpan, DayTimes, MarketSpan, read_at, read_between

VERSION = 1
NEWEST_VERSION = 2  # of a form with anything that 0.1.0 lacks, so that it refuses the form by name
NO_DAYS = OwnDays()


class Spec(NamedTuple):
    """Equal specs mean the same schedule. Every default that depends on other arguments is filled in."""

    timezone: str
    at: tuple[DayTimes, ...] = ()
    on: Phrases = ()
    months: tuple[int, ...] = ()
    every: Step | None = None
    between: ClockSpan | MarketSpan | None = None
    anchor: date | None = None  # a datetime only where it sets the phase of a step in seconds
    cron: tuple[Cron, ...] = ()
    week_starts: int = 0
    fiscal: Fiscal | None = None
    calendar: Calendar | None = None
    roll: RollRule | None = None
    skip: OwnDays = NO_DAYS
    skip_times: tuple[TimedRange, ...] = ()  # written and stored among `skip`
    extra: tuple[str, ...] = ()
    covers: Covers = None
    delay: int = 0
    gap: GapRule | None = None
    fold: FoldRule | None = None

    def arguments(self) -> dict[str, Any]:
        """Plain JSON that `Schedule` takes as it is.

        Airflow sorts lists of text before it hashes a DAG, so no list here has a meaning in its order.
        """
        by_days = {phrases_text(each.days): each.texts() for each in self.at}
        arguments = {
            "timezone": self.timezone,
            "at": by_days.get("", by_days),
            "on": list(map(str, self.on)),
            "months": list(self.months),
            "every": self.every and str(self.every),
            "between": self.between and str(self.between),
            "anchor": self.anchor and self.anchor.isoformat(),
            "cron": [line.text for line in self.cron],
            # With a calendar, Monday may not be the default.
            "week_starts": (self.week_starts or self.calendar) and short_weekday(self.week_starts),
            "fiscal": self.fiscal and self.fiscal.serialize(),
            "roll": self.roll,
            "skip": [*map(str, self.skip_times), *self.skip.serialize()],
            "extra": list(self.extra),
            "covers": self.covers and str(self.covers),
            "delay": self.delay and short_duration(self.delay),
            "gap": self.gap,
            "fold": self.fold,
        }
        given = {name: value for name, value in arguments.items() if value}
        return given if self.calendar is None else {**given, "calendar": self.calendar.serialize()}

    @property
    def stored_version(self) -> int:
        is_new = (
            self.fiscal
            or self.skip_times
            or self.skip.listed
            or self.is_extra_alone
            or self.follows_a_market
            or self.business_days.needs_version_2
            or any(phrase.offsets or phrase.date is not None for phrase in self.phrases)
        )
        return NEWEST_VERSION if is_new else VERSION

    @property
    def clock(self) -> Clock:
        return clock_for(zone_named(self.timezone))

    @property
    def phrases(self) -> Phrases:
        """Those of `on`, and of the keys of `at`."""
        return (*self.on, *(phrase for each in self.at for phrase in each.days))

    @property
    def business_days(self) -> Calendar:
        return self.calendar or MONDAY_TO_FRIDAY

    @property
    def moves_days(self) -> bool:
        return self.roll not in (None, "skip")

    @property
    def follows_a_market(self) -> bool:
        return isinstance(self.between, MarketSpan) or any(each.market_times for each in self.at)

    @property
    def is_extra_alone(self) -> bool:
        return not (self.at or self.cron or self.every)

    @property
    def is_listed(self) -> bool:
        """Whether all its days come from a list of dates, so that it has a first run and a last."""
        phrases = self.phrases
        return bool(phrases) and all(phrase.date is not None for phrase in phrases)

    def division(self, period: Period) -> Division:
        return division(period, self.week_starts, self.fiscal)


def with_skip(spec: Spec, value: object) -> Spec:
    """`skip` is read after the zone, on whose clock its times are."""
    if value is None:
        return spec
    skip = read_skip(value, spec.clock)
    return spec._replace(skip=skip.days, skip_times=skip.times)


def load_spec(stored: Mapping[str, Any]) -> Spec:
    """Open a stored form. What was refused or filled in when it was written is not asked again."""
    if stored.get("version") not in (VERSION, NEWEST_VERSION):
        raise ScheduleError(
            f"The stored schedule has format version {show(stored.get('version'))}, and this"
            f" airflow-wallclock reads versions up to {NEWEST_VERSION}."
            " Install the same, newest release on every Airflow component."
        )
    loaded = {name: _LOADERS[name](stored[name]) for name in _LOADERS.keys() & stored.keys()}
    return with_skip(Spec(**loaded), stored.get("skip"))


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


READERS: dict[str, Callable[[Any], Any]] = {
    "at": read_at,
    "on": lambda value: read_phrases(value, "on"),
    "months": read_months,
    "every": lambda value: read_step(value, "every"),
    "between": read_between,
    "anchor": lambda value: read_moment(value, "anchor"),
    "cron": read_crons,
    "week_starts": _read_week_start,
    "fiscal": read_fiscal,
    "calendar": read_calendar,
    "roll": lambda value: read_choice(value, "roll", ROLLS),
    "covers": read_covers,
    "delay": lambda value: read_seconds(value, "delay"),
    "gap": lambda value: read_choice(value, "gap", GAPS),
    "fold": lambda value: read_choice(value, "fold", FOLDS),
}
_LOADERS: dict[str, Callable[[Any], Any]] = {
    **READERS,
    "timezone": _load_zone_name,
    "calendar": Calendar.deserialize,
    "extra": tuple,
}
