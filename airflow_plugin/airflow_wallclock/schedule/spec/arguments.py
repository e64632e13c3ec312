"""From the arguments that a user writes to a Spec: read each, refuse contradictions, fill in defaults."""

from collections.abc import Mapping
from datetime import timedelta
from functools import lru_cache
from typing import Any

from airflow_wallclock.schedule.calendars.calendar import ROLLS
from airflow_wallclock.schedule.calendars.fiscal import check_period
from airflow_wallclock.schedule.calendars.phrases import BUSINESS_DAYS, phrases_text
from airflow_wallclock.schedule.errors import ScheduleError, bad, either, show
from airflow_wallclock.schedule.parse.covers import Periods
from airflow_wallclock.schedule.parse.cron import looks_like_cron
from airflow_wallclock.schedule.parse.durations import EVERY_DAY
from airflow_wallclock.schedule.parse.text import entries
from airflow_wallclock.schedule.parse.zones import read_zone_name
from airflow_wallclock.schedule.spec import READERS, Spec, with_skip
from airflow_wallclock.schedule.spec.grid import settle_grid
from airflow_wallclock.schedule.spec.moments import read_extra

_EXCLUSIVE = (
    *(("cron", other) for other in ("at", "on", "months", "every", "between", "anchor")),
    ("between", "at"),
    ("between", "anchor"),
)
# Each of these chooses days or times, or has a meaning only for days that are chosen.
_OF_A_PATTERN = {"at", "on", "months", "every", "between", "cron", "calendar", "roll"}


def read_arguments(arguments: Mapping[str, Any]) -> Spec:
    given = {name: value for name, value in arguments.items() if value is not None}
    _move_cron_from_at(given)
    for one, other in _EXCLUSIVE:
        if one in given and other in given:
            raise ScheduleError(
                f"{one}={show(given[one])} and {other}={show(given[other])} both say when to run."
                " Keep one of them."
            )
    read = {name: _read(name, value) for name, value in given.items() if name in READERS}
    spec = settle_grid(with_skip(Spec(read_zone_name(given.get("timezone")), **read), given.get("skip")))
    if spec.on and spec.at and spec.at[0].days:
        raise bad("on", given["on"], "chooses days, and so do the keys of at. Keep one of them.")
    _check_periods(spec)
    if spec.follows_a_market:
        _check_market(spec)
    if spec.calendar is not None:
        spec = _settle_calendar(spec)
        if "week_starts" not in given:
            spec = spec._replace(week_starts=spec.business_days.week_start())
    if "extra" in given:
        spec = _settle_extra(spec, given)
    return spec


def _read(name: str, value: object) -> Any:
    return _read_text(name, value) if type(value) is str else READERS[name](value)


@lru_cache(maxsize=1024)
def _read_text(name: str, text: str) -> Any:
    """Cached, since the DAGs that one file generates differ in few of their arguments."""
    return READERS[name](text)


def _move_cron_from_at(given: dict[str, Any]) -> None:
    if "at" not in given or isinstance(given["at"], Mapping):
        return
    if isinstance(given["at"], timedelta):
        raise bad("at", given["at"], "is a length of time, not a time of day. Give it as every=.")
    listed = entries(given["at"], "at")
    lines = list(filter(looks_like_cron, listed))
    if lines and (len(lines) < len(listed) or "cron" in given):
        raise bad(
            "at", given["at"], "holds a cron line beside other times. Give times, or cron lines, in one list."
        )
    del given["at"]
    given["cron" if lines else "at"] = listed[0] if len(listed) == 1 else listed


def _check_periods(spec: Spec) -> None:
    for period in sorted({phrase.period for phrase in spec.phrases}):
        check_period(period, spec.fiscal)
    if isinstance(spec.covers, Periods) and spec.covers.of_days:
        check_period(spec.covers.of_days, spec.fiscal)


def _check_market(spec: Spec) -> None:
    from airflow_wallclock.schedule.calendars.markets import market_of

    market_of(spec.business_days)


def _settle_calendar(spec: Spec) -> Spec:
    if spec.roll:
        return spec
    phrases = spec.phrases
    step_picks_days = spec.every and not spec.every.seconds and spec.every != EVERY_DAY
    if not phrases and not spec.cron and not step_picks_days:
        return spec._replace(on=(BUSINESS_DAYS,))
    if phrases and all(phrase.gives_business_days for phrase in phrases):
        return spec
    chosen = phrases_text(phrases) or ", ".join(line.text for line in spec.cron) or f"every {spec.every}"
    raise ScheduleError(
        f"With a calendar ({spec.calendar}), {show(chosen)} can fall on a day that is no business day."
        f" Say what happens then with roll={either(ROLLS)}."
    )


def _settle_extra(spec: Spec, given: Mapping[str, Any]) -> Spec:
    has_usual_times = (
        spec.at
        and not spec.at[0].days
        and not spec.follows_a_market
        and not (spec.every and spec.every.seconds)
    )
    extra = read_extra(given["extra"], spec.clock, spec.at[0].clock_times if has_usual_times else ())
    if given.keys() & _OF_A_PATTERN or spec.skip.ranges or spec.skip_times:
        return spec._replace(extra=extra)
    if not extra:
        raise bad(
            "extra", given["extra"], "is empty, and nothing else says when to run. List a run, or add at=."
        )
    return spec._replace(extra=extra, at=())
