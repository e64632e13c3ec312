"""Cron lines of six or seven fields. Dialects differ on them, so they are refused, with a translation."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from airflow_wallclock.schedule.parse.names import ordinal

_QUARTZ_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")  # its 1 to 7


class _Reading(NamedTuple):
    dialect: str
    second: str
    fields: list[str]  # the usual five
    year: str = "*"
    counts_from_sunday_as_1: bool = False


def what_to_write(fields: list[str], is_valid: Callable[[str], bool]) -> str:
    """Sentences that give the same runs in our words, each with a leading space; empty if there are none."""
    sentences = []
    for reading in _readings(fields):
        if arguments := _arguments(reading, is_valid):
            years = "" if reading.year in ("*", "?") else ", and bound the years with start_date and end_date"
            sentences.append(f" If it is {reading.dialect}, write {arguments}{years}.")
    return "".join(sentences)


def _readings(fields: list[str]) -> Iterator[_Reading]:
    """Quartz and EventBridge demand a ? in one of their two day fields, and its place tells them apart."""
    if len(fields) == 7 or (len(fields) == 6 and "?" in (fields[3], fields[5])):
        year = fields[6] if len(fields) == 7 else "*"
        yield _Reading("Quartz's, with seconds first and Sunday as 1", fields[0], fields[1:6], year, True)
    elif len(fields) == 6 and "?" in (fields[2], fields[4]) and re.match(r"\*$|\d{4}", fields[5]):
        yield _Reading("EventBridge's, with the year last and Sunday as 1", "0", fields[:5], fields[5], True)
    elif len(fields) == 6:
        yield _Reading("Airflow's, with seconds last", fields[5], fields[:5])
        yield _Reading("Spring's, with seconds first", fields[0], fields[1:])


def _arguments(reading: _Reading, is_valid: Callable[[str], bool]) -> str | None:
    minute, hour, day, month, weekday = (re.sub(r"^\?$", "*", field) for field in reading.fields)
    minute, hour = (re.sub(r"^0/", "*/", field) for field in (minute, hour))
    if reading.counts_from_sunday_as_1:
        weekday = _named_weekdays(weekday)
    on = _day_phrase(day)
    line = " ".join([minute, hour, "*" if on else day, month, weekday])
    if not is_valid(line) or not is_valid(f"{reading.second} * * * *"):
        return None
    if not reading.second.isdigit():
        return _several_seconds(reading.second, line)
    second = int(reading.second)
    is_one_time = minute.isdigit() and hour.isdigit()
    at = (
        f"at='{hour:0>2}:{minute:0>2}{f':{second:02}' if second else ''}'"
        if is_one_time
        else "the times in at="
    )
    if on:
        return f"{at}, on={on!r}" + ("" if month == "*" else f", months={month!r}")
    if second and is_one_time and line.endswith(" * * *"):
        return at
    return f"{line!r} with delay='{second}s'" if second else repr(line)


def _named_weekdays(field: str) -> str:
    """ "2-6" as "mon-fri", and "6L" as "L5". The numbers after # and / are counts, and stay."""
    named = re.sub(r"(?<![#/\d])[1-7](?!\d)", lambda day: _QUARTZ_WEEKDAYS[int(day[0]) - 1], field)
    if named[:3] in _QUARTZ_WEEKDAYS and named[3:] == "l":
        return f"L{_QUARTZ_WEEKDAYS.index(named[:3])}"
    return "sat" if named == "l" else named


def _day_phrase(field: str) -> str | None:
    """For the days of the month that only a phrase can name."""
    if before_last := re.fullmatch(r"l-(\d\d?)", field):
        return f"{ordinal(int(before_last[1]) + 1)} last day"
    return "last weekday" if field == "lw" else None


def _several_seconds(field: str, line: str) -> str:
    step = re.fullmatch(r"\*|[*0]/(\d\d?)", field)
    seconds = int(step[1] or 1) if step else 0
    if not seconds or 60 % seconds:
        return "each time in at=, with every='1m' or on= for the repeat"
    return f"every='{seconds}s'" + (
        "" if line == "* * * * *" else ", with its hours in between= and its days in on="
    )
