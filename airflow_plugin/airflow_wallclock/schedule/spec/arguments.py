"""From the arguments that a user writes to a Spec: read each, refuse contradictions, fill in defaults."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import Any

from airflow_wallclock.schedule.calendars.calendar import ROLLS
from airflow_wallclock.schedule.calendars.phrases import BUSINESS_DAYS, phrases_text
from airflow_wallclock.schedule.clock import clock_for
from airflow_wallclock.schedule.days import DAY, datetime_of, number_of, wall_of
from airflow_wallclock.schedule.errors import ScheduleError, bad, either, show
from airflow_wallclock.schedule.parse.cron import looks_like_cron
from airflow_wallclock.schedule.parse.dates import (
    date_entries,
    read_datetime,
    read_moment,
    seconds_of,
    time_text,
)
from airflow_wallclock.schedule.parse.durations import Step
from airflow_wallclock.schedule.parse.text import check_count, entries
from airflow_wallclock.schedule.parse.zones import read_zone_name, zone_named
from airflow_wallclock.schedule.spec import READERS, Spec

_EXCLUSIVE = (
    *(("cron", other) for other in ("at", "on", "months", "every", "between", "anchor")),
    ("between", "at"),
    ("between", "anchor"),
)


def read_arguments(arguments: Mapping[str, Any]) -> Spec:
    given = {name: value for name, value in arguments.items() if value is not None}
    _move_cron_from_at(given)
    for one, other in _EXCLUSIVE:
        if one in given and other in given:
            raise ScheduleError(
                f"{one}={show(given[one])} and {other}={show(given[other])} both say when to run."
                " Keep one of them."
            )
    read = {name: READERS[name](value) for name, value in given.items() if name in READERS}
    spec = _settle_grid(Spec(read_zone_name(given.get("timezone")), **read))
    if spec.on and spec.at and spec.at[0][0]:
        raise bad("on", given["on"], "chooses days, and so do the keys of at. Keep one of them.")
    if spec.calendar is not None:
        spec = _settle_calendar(spec)
        if "week_starts" not in given:
            spec = spec._replace(week_starts=read["calendar"].week_start())
    return spec._replace(extra=_read_extra(given["extra"], spec)) if "extra" in given else spec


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


def _settle_grid(spec: Spec) -> Spec:
    every, anchor = spec.every, spec.anchor
    if spec.between:
        if every is None or every.unit != "second" or every.size > DAY:
            raise ScheduleError(
                f"between={'-'.join(map(time_text, spec.between))!r} needs a step of less than a day,"
                f" and every is {repr(str(every)) if every else 'not given'}. Add one such as every='30m'."
            )
        return spec
    if every is None:
        if anchor:
            raise bad(
                "anchor",
                str(anchor),
                "sets the phase of every=, which is not given. Add it, or use start_date.",
            )
        return spec if spec.at or spec.cron else spec._replace(at=(((), (0,)),))
    # Airflow's users write a date as a datetime at midnight, often in UTC.
    if isinstance(anchor, datetime):
        local = _on_the_clock(anchor, spec, "anchor")
        midnights = [moment.date() for moment in (anchor, local) if not seconds_of(moment)]
        anchor = midnights[0] if midnights and (every.unit != "second" or spec.at) else local
    repeats_daily = every.unit == "second" and DAY % every.size == 0
    if anchor is None and every.size > 1 and not repeats_daily:
        raise bad(
            "every",
            str(every),
            "does not say where its count begins. Add anchor='2027-01-04' (any one run's date or time)"
            + (", or between= to restart it each day." if every.unit == "second" else "."),
        )
    if every.unit == "second" and not repeats_daily:
        assert anchor is not None
        return spec._replace(at=(), anchor=_phase_point(spec, every, anchor))
    at = spec.at or (((), (seconds_of(anchor) if isinstance(anchor, datetime) else 0,)),)
    if isinstance(anchor, datetime):
        cycle = every.size if repeats_daily else DAY
        if all((seconds - seconds_of(anchor)) % cycle for _, times in at for seconds in times):
            raise bad(
                "anchor",
                str(anchor),
                "has a time of day that at= does not pass through. Give its date alone.",
            )
        anchor = anchor.date()
    if repeats_daily:
        phases = [len({seconds % every.size for seconds in times}) for _, times in at]
        check_count(sum(count * DAY // every.size for count in phases if count > 1), "at, repeated by every,")
    return spec._replace(at=at, anchor=None if repeats_daily or every == (1, "day") else anchor)


def _on_the_clock(moment: datetime, spec: Spec, name: str) -> datetime:
    """What the schedule's clock shows at a moment that may have been given in another zone."""
    if not moment.tzinfo:
        return moment
    return read_datetime(moment.astimezone(zone_named(spec.timezone)).replace(tzinfo=None), name)


def _phase_point(spec: Spec, every: Step, anchor: date) -> datetime:
    """The one point from which a step that does not divide the day runs on."""
    midnight = datetime.combine(anchor, time())
    if not spec.at:
        return anchor if isinstance(anchor, datetime) else midnight
    (days, times), *others = spec.at
    point = midnight + timedelta(seconds=times[0])
    if days or others or len(times) > 1 or (isinstance(anchor, datetime) and anchor != point):
        raise bad(
            "every",
            str(every),
            "does not divide the day, so it cannot pass through at= on each day."
            " Drop at=, and put one run's date and time in anchor=.",
        )
    return point


def _settle_calendar(spec: Spec) -> Spec:
    if spec.roll:
        return spec
    phrases = spec.phrases
    step_picks_days = spec.every and spec.every.unit != "second" and spec.every != (1, "day")
    if not phrases and not spec.cron and not step_picks_days:
        return spec._replace(on=BUSINESS_DAYS)
    if phrases and all(phrase.kind == "business day" for phrase in phrases):
        return spec
    chosen = phrases_text(phrases) or ", ".join(line.text for line in spec.cron) or f"every {spec.every}"
    raise ScheduleError(
        f"With a calendar ({spec.calendar}), {show(chosen)} can fall on a day that is no business day."
        f" Say what happens then with roll={either(ROLLS)}."
    )


def _read_extra(value: object, spec: Spec) -> tuple[str, ...]:
    moments: set[str] = set()
    for entry in date_entries(value, "extra"):
        moment = read_moment(entry, "extra")
        if isinstance(moment, datetime):
            moments.add(_extra_text(moment, spec))
        elif spec.at and not spec.at[0][0] and not (spec.every and spec.every.unit == "second"):
            moments.update(datetime_of(number_of(moment) * DAY + t).isoformat() for t in spec.at[0][1])
            check_count(len(moments), "extra")
        else:
            raise bad("extra", entry, f"does not say at what time. Write one such as '{moment} 06:00'.")
    return tuple(sorted(moments))


def _extra_text(moment: datetime, spec: Spec) -> str:
    """On the schedule's clock, with an offset only where it says which pass of a fold is meant."""
    local = _on_the_clock(moment, spec, "extra")
    clock, wall = clock_for(zone_named(spec.timezone)), wall_of(local)
    if moment.tzinfo and clock.instant(wall) != clock.instant(wall, fold="second"):
        return moment.astimezone(clock.zone).isoformat()
    return local.isoformat()
