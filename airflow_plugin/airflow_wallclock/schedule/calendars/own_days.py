"""A company's own holidays or workdays: dates written in the DAG file, and those that files listed."""

import os
from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from airflow_wallclock.schedule.calendars.listed_days import (
    ListedDays,
    end_of_list,
    is_one_day,
    without_overlaps,
)
from airflow_wallclock.schedule.days import DayRanges, date_of, merged
from airflow_wallclock.schedule.errors import bad
from airflow_wallclock.schedule.parse.dates import day_range_text, read_day_ranges
from airflow_wallclock.schedule.parse.text import entries

SUFFIXES = (".ics", ".ical", ".csv", ".tsv", ".xlsx", ".xlsm", ".txt")


class OwnDays(NamedTuple):
    ranges: DayRanges = ()  # of both kinds
    written: DayRanges = ()
    listed: ListedDays | None = None

    def name_of(self, day: int) -> str | None:
        return self.listed.name_of(day) if self.listed else None

    def serialize(self) -> list[Any]:
        texts = [day_range_text(first, last) for first, last in self.written]
        return [*texts, self.listed.serialize()] if self.listed else texts


_NONE = OwnDays()


def read_own_days(value: object, name: str) -> OwnDays:
    if isinstance(value, tuple) and not value:
        return _NONE
    plain, listed = take_files(value, name)
    written = read_day_ranges(plain, name)
    if listed is None:
        return OwnDays(written, written)
    return OwnDays(merged([*written, *listed.ranges]) if written else listed.ranges, written, listed)


def take_files(value: object, name: str) -> tuple[Any, ListedDays | None]:
    """Split an argument into its plain dates, and the days of its files (or of their stored form)."""
    if isinstance(value, Iterator):  # it can be gone through only once
        value = entries(value, name, may_be_empty=True)
    given = (
        value if isinstance(value, (list, tuple, set, frozenset)) else entries(value, name, may_be_empty=True)
    )
    lists, plain = [], []
    for entry in given:
        if (listed := _listed_in(entry, name)) is None:
            plain.append(entry)
        else:
            lists.append(listed)
    if len(lists) > 1:
        days = without_overlaps(days for listed in lists for days in listed.days)
        return plain, ListedDays(days, max(listed.until for listed in lists))
    return (plain, lists[0]) if lists else (value, None)


def _listed_in(entry: Any, name: str) -> ListedDays | None:
    if isinstance(entry, str):
        # Text never opens a file: it may come from a template, or from a stored form.
        if entry.lower().endswith(SUFFIXES):
            raise bad(name, entry, "is text, not a file. Give it as Path(...), from pathlib.")
        return None
    if isinstance(entry, os.PathLike):
        from airflow_wallclock.schedule.calendars.files import read_file

        return read_file(entry, name)
    try:
        return ListedDays.deserialize(entry) if ListedDays.is_stored(entry) else None
    except (TypeError, ValueError, AttributeError):
        raise bad(name, entry, "is not the stored form of a file. Give the file itself.") from None


def end_of_own_days(holidays: OwnDays, workdays: OwnDays) -> date | None:
    """Where the company's list stops. Files say so; a day added in the DAG file does not extend them.

    Written workdays do not count: a year without a working Saturday is no sign of a list that ran out.
    """
    if listed := holidays.listed or (None if holidays.written else workdays.listed):
        return date_of(listed.until)
    if holidays.written and not is_one_day(holidays.written):
        return date_of(end_of_list(holidays.written))
    return None
