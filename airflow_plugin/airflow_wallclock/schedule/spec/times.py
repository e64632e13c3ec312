"""Reading `at` and `between`."""

from collections.abc import Mapping

from airflow_wallclock.schedule.calendars.phrases import Phrases, phrases_text, read_phrases
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.errors import bad
from airflow_wallclock.schedule.parse.dates import read_time
from airflow_wallclock.schedule.parse.names import RANGE_SEPARATOR
from airflow_wallclock.schedule.parse.text import (
    LONGEST_TEXT,
    check_count,
    check_day_sets,
    entries,
    split_list,
    tidy,
)

# Seconds after midnight for each set of days. No phrases means whatever days the other arguments choose.
TimesByDays = tuple[tuple[Phrases, tuple[int, ...]], ...]


def read_at(value: object) -> TimesByDays:
    if not isinstance(value, Mapping):
        return (((), tuple(sorted(_read_times(value)))),)
    by_days: dict[Phrases, set[int]] = {}
    count = 0
    for days in entries(list(value), "at"):
        times = _read_times(value[days])
        check_count(count := count + len(times), "at")
        phrases = read_phrases(days, "at")
        if len(phrases_text(phrases)) > LONGEST_TEXT:  # a stored key is one text
            raise bad("at", days, "is a key with too many days. Split it into several keys, or use on=.")
        by_days.setdefault(phrases, set()).update(times)
        check_day_sets(len(by_days), "at")
    return tuple(sorted((days, tuple(sorted(times))) for days, times in by_days.items()))


def read_between(value: object) -> tuple[int, int]:
    example = "('09:00', '17:00')"
    ends = entries(value, "between")
    if len(ends) == 1:
        ends = [
            end
            for part in split_list(tidy(ends[0], "between", example))
            for end in RANGE_SEPARATOR.split(part)
        ]
    if len(ends) != 2 or isinstance(value, (set, frozenset)):
        raise bad("between", value, f"is not a first and a last time. Write a pair such as {example}.")
    first = read_time(ends[0], "between")
    last = DAY if isinstance(ends[1], str) and ends[1].strip() == "24:00" else read_time(ends[1], "between")
    if first == last:
        raise bad(
            "between", value, "may mean one moment or the whole day. Give two different times, or use at=."
        )
    return first, last


def _read_times(value: object) -> set[int]:
    parts = (
        part
        for entry in entries(value, "at")
        for part in (split_list(entry) if isinstance(entry, str) else [entry])
    )
    return {read_time(part, "at") for part in entries(parts, "at")}
