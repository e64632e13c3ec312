"""Reading times of day, dates and ranges of dates."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timezone
from typing import Any

from airflow_wallclock.schedule.days import LAST_DAY, DayRanges, date_of, merged, number_of
from airflow_wallclock.schedule.errors import ScheduleError, advice, bad, show
from airflow_wallclock.schedule.parse.names import MONTHS
from airflow_wallclock.schedule.parse.text import entries, tidy
from airflow_wallclock.schedule.parse.zones import read_zone

_TIME_EXAMPLE = "'06:00', '6:00:30' or '6pm'"
_DATE_EXAMPLE = "'2027-03-04' or '2027-03-04 06:00'"
_TIME = re.compile(r"(\d\d?)(?:[:.h](\d\d)(?::(\d\d)(?:\.0+)?)?)? ?(?:([ap])\.? ?m\.?)?")
_NAMED_TIMES = {"midnight": 0, "noon": 12 * 3600, "midday": 12 * 3600}
_AT_ADVICE = {
    r"\b(mon|tue|wed|thu|fri|sat|sun|week)": "Days go in on=.",
    r"^every|ly$|^\d+ ?(m|min|minutes|hours)$": "A repeat goes in every=.",
    r"(z|utc|gmt|\b[a-z]{2,3}t|\+[\d:]+|\w/\w+)$": "The zone goes in timezone=.",
    r"\w ?(-|to) ?\d": "A range goes in between=, with every=.",
}
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_TIME_AND_ZONE = r"(?:(?:t|,? (?:at )?)(?P<time>.+?) ?(?P<zone>z|utc|[+-]\d\d(?::?\d\d)?)?)?"
_DATE_FORMS = (
    r"(?P<year>\d{4})[-/.\u5e74](?P<month>\d\d?)[-/.\u6708](?P<day>\d\d?)\u65e5?",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    _DAY + r"\.?[ -]?(?:of )?(?P<month>[a-z]{3,9})\.?,?[ -]?(?P<year>\d{4})",
    r"(?P<month>[a-z]{3,9})\.? " + _DAY + r",? (?P<year>\d{4})",
    r"(?P<either>(?P<day>\d\d?)[-/.](?P<month>\d\d?))[-/.](?P<year>\d{4})",
)
_DATE_RANGE_SEPARATOR = r" ?\.\. ?| (?:-|to|through) |(?<=\d{4}-\d\d-\d\d)[/-](?=\d{4}-)"
_DATE_LIST_SEPARATOR = r"[,;]? ?\r?\n|[,;] ?(?=\d+[-/.]\d+[-/.]\d|$)"
_LAST_YEAR = date_of(LAST_DAY).year


def read_time(value: object, name: str) -> int:
    """Seconds after midnight."""
    if isinstance(value, time):
        if value.tzinfo or value.microsecond:
            raise bad(name, value, "has a zone or a fraction of a second. Give a plain time, and timezone=.")
        return seconds_of(value)
    text = tidy(value, name, _TIME_EXAMPLE)
    if text in _NAMED_TIMES:
        return _NAMED_TIMES[text]
    found = _TIME.fullmatch(text)
    if not found or not (found[2] or found[4]):
        hint = advice(text, _AT_ADVICE) if name == "at" else ""
        raise bad(name, value, f"is not a time of day.{hint} Write one such as {_TIME_EXAMPLE}.")
    hour, minute, second = int(found[1]), int(found[2] or 0), int(found[3] or 0)
    if found[4]:
        if not 1 <= hour <= 12:
            raise bad(name, value, "has am or pm, with which hours go from 1 to 12. Drop the am or pm.")
        hour = hour % 12 + 12 * (found[4] == "p")
    if hour > 23 or minute > 59 or second > 59:
        raise bad(name, value, "is not on the clock, which goes from 00:00 (midnight) to 23:59:59.")
    return hour * 3600 + minute * 60 + second


def seconds_of(moment: time | datetime) -> int:
    return moment.hour * 3600 + moment.minute * 60 + moment.second


def time_text(seconds: int) -> str:
    text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}"
    return f"{text}:{seconds % 60:02}" if seconds % 60 else text


def read_moment(value: object, name: str, last_year: int = _LAST_YEAR) -> date | datetime:
    """A plain date or, if a time is given too, a plain datetime: aware only if it was given so."""
    if isinstance(value, datetime):
        if value.microsecond:
            raise bad(name, value, "has a fraction of a second, as if it came from now(). Give a fixed time.")
        offset = value.utcoffset()
        zone = None if offset is None else timezone(offset)
        moment: date = datetime(*value.timetuple()[:6], tzinfo=zone)
    elif isinstance(value, date):
        moment = date(value.year, value.month, value.day)
    else:
        moment = as_stored(value) or _parse_moment(value, name)
    if not 1000 <= moment.year <= last_year:
        raise bad(
            name, value, f"is outside the years 1000 to {last_year}. Check the year, and write it in full."
        )
    return moment


def read_datetime(value: object, name: str) -> datetime:
    moment = read_moment(value, name)
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time())


def date_entries(value: object, name: str) -> list[Any]:
    """As `entries`, and one text may list dates. Blank ones are dropped, since files have such lines."""
    listed = re.split(_DATE_LIST_SEPARATOR, value) if isinstance(value, str) else value
    found = entries(listed, name, may_be_empty=True)
    return [entry for entry in found if not isinstance(entry, str) or entry.strip()]


def read_day_ranges(value: object, name: str) -> DayRanges:
    """Dates and (first, last) pairs, as sorted ranges of day numbers that do not touch."""
    given = [_read_range(entry, name) for entry in date_entries(value, name)]
    is_bare_pair = isinstance(value, tuple) and len(value) == 2 and not any(map(_is_range, value))
    if is_bare_pair and all(first == last for first, last in given):
        raise bad(
            name, value, "may mean two days or a range. Write [(first, last)] for a range, or [one, other]."
        )
    return merged(given)


def day_range_text(first: int, last: int) -> str:
    return f"{date_of(first)}..{date_of(last)}" if last > first else str(date_of(first))


def _is_range(entry: object) -> bool:
    return isinstance(entry, (tuple, list))


def range_ends(entry: Any, name: str) -> Sequence[object]:
    """The one or two ends of a date, a pair, or a text such as "2027-12-24..2027-12-26", still unread."""
    if isinstance(entry, Mapping):
        raise bad(name, entry, "is a mapping. If its keys are the dates, give list(...) of it.")
    if _is_range(entry):
        ends = entry
    elif isinstance(entry, date):
        ends = [entry]
    else:
        ends = re.split(_DATE_RANGE_SEPARATOR, tidy(entry, name, _DATE_EXAMPLE))
    if not 1 <= len(ends) <= 2:
        raise bad(name, entry, "is neither a date nor a (first, last) pair of dates.")
    return list(ends)


def _read_range(entry: object, name: str) -> tuple[int, int]:
    moments = [read_moment(end, name, date.max.year) for end in range_ends(entry, name)]
    if any(isinstance(moment, datetime) and seconds_of(moment) for moment in moments):
        raise bad(name, entry, "has a time of day, but only whole days count here. Give the date alone.")
    first, last = number_of(moments[0]), number_of(moments[-1])
    if last < first:
        raise bad(name, entry, "ends before it begins. Put the earlier date first.")
    return first, last


def as_stored(value: object) -> date | None:
    """A date or naive time in just the spelling of the stored form, which may hold thousands; else None."""
    if isinstance(value, str) and len(value) in (10, 19):
        with suppress(ValueError):
            moment = (date if len(value) == 10 else datetime).fromisoformat(value)
            return moment if moment.isoformat() == value and moment.year >= 1000 else None
    return None


def _parse_moment(value: object, name: str) -> date | datetime:
    text = tidy(value, name, _DATE_EXAMPLE)
    for form in _DATE_FORMS:
        if found := re.fullmatch(form + _TIME_AND_ZONE, text):
            break
    else:
        raise bad(name, value, f"is not a date. Write one with its full year, such as {_DATE_EXAMPLE}.")
    year, day = int(found["year"]), int(found["day"])
    month = int(found["month"]) if found["month"].isdigit() else MONTHS.get(found["month"], 0)
    if found.groupdict().get("either"):
        if day != month and 1 <= day <= 12 and 1 <= month <= 12:
            raise bad(
                name,
                value,
                "is ambiguous: the day or the month may come first."
                f" Write '{year}-{month:02}-{day:02}' or '{year}-{day:02}-{month:02}'.",
            )
        day, month = max(day, month), min(day, month)
    try:
        when = date(year, month, day)
    except ValueError:
        raise bad(name, value, f"is not on the calendar. Write a date such as {_DATE_EXAMPLE}.") from None
    if not found["time"]:
        return when
    try:
        seconds = read_time(found["time"], name)
    except ScheduleError:
        raise bad(
            name,
            value,
            f"has {show(text[found.start('time') :])} after its date, which is not a time of day."
            f" Write {_DATE_EXAMPLE}, and give several dates as a list.",
        ) from None
    zone = timezone.utc if found["zone"] in ("z", "utc") else found["zone"] and read_zone(found["zone"], name)
    return datetime(year, month, day, seconds // 3600, seconds // 60 % 60, seconds % 60, tzinfo=zone or None)
