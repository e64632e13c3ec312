"""Text: on each line a date or a range, and perhaps a name."""

import re

from airflow_wallclock.schedule.calendars.files.entries import (
    Entry,
    FileError,
    check_size,
    holds_any,
    printable,
    undated_error,
)
from airflow_wallclock.schedule.calendars.files.spellings import (
    Found,
    Row,
    find_dates,
    is_meant_as_date,
    settle,
)
from airflow_wallclock.schedule.calendars.holiday_file import Options
from airflow_wallclock.schedule.parse.text import LONGEST_TEXT

_COMMENT_LINE = ("#", "//", ";")
_COMMENT = re.compile(r" (?:#(?!\d)|//) ?")  # "Floating day #2" has none
_BULLET = re.compile(r"^(?:[-*\u2022]|\d{1,3}\)) ")
# A title with a date: "Holidays as of 5 Nov 2026", or "Holidays, 1 Jan 2027 to 31 Dec 2027".
_STAMP = re.compile(r"\b(?:as of|updated|generated|exported|printed|revised|valid)\b", re.IGNORECASE)
_DAYS_OF_A_TITLE = 300
_AROUND_NAME = ' ,;:|=."-\u2013\u2014'


def read_lines(text: str, options: Options) -> list[Entry]:
    lines = text.splitlines()
    check_size(len(lines), "lines")
    is_wanted, is_ignored = holds_any(options.only, if_none=True), holds_any(options.ignore, if_none=False)
    rows: list[Row] = []
    by_layout: dict[bool, str] = {}
    for number, line in enumerate(map(printable, lines), 1):
        if (
            not line.strip("-=_*,")
            or line.startswith(_COMMENT_LINE)
            or is_ignored(line)
            or not is_wanted(line)
        ):
            continue
        place = f"line {number}"
        if len(line) > LONGEST_TEXT:
            raise FileError(f"has more than {LONGEST_TEXT:,} characters in {place}. Give each date a line.")
        content, *comment = _COMMENT.split(_BULLET.sub("", line), maxsplit=1)
        if found := find_dates(content):
            name = _name(found, place, line) or "".join(comment)
            rows.append(Row(found.spans, name, place, name))
            by_layout.setdefault(bool(found.before.strip(_AROUND_NAME)), place)
        elif rows or is_meant_as_date(content):  # what stands above the first date is a title
            raise undated_error(place, line)
    if len(by_layout) > 1:  # "Last updated 2026-11-05" is no holiday
        raise FileError(
            f"has words before the date in {by_layout[True]}, but not in {by_layout[False]}, so one of them"
            " may be a remark. Start it with #, or leave it out with HolidayFile(path, ignore=...)."
        )
    entries = settle(rows, options)
    if True in by_layout:
        _refuse_titles(entries)
    return entries


def _refuse_titles(entries: list[Entry]) -> None:
    """Where names come first, a title with a date looks like any other line."""
    for entry in entries:
        if _STAMP.search(entry.name) or entry.last - entry.first > _DAYS_OF_A_TITLE:
            raise FileError(
                f"has {entry.name!r} in {entry.place}, which may be a title. Start it with #, leave it out"
                " with HolidayFile(path, ignore=...), or put the dates before the names."
            )


def _name(found: Found, place: str, line: str) -> str:
    # "2027-12-24 2027-12-31" may be a range, two holidays, or one and the day on which it is observed.
    if not found.is_clear or len(found.spans) == 2:
        raise FileError(
            f"has more than one date in {place}, or a part of one: {line[:60]!r}. Give each line one date, or"
            " a whole range such as 2027-12-24..2027-12-31. If the file has columns, choose with"
            " HolidayFile(path, column=...)."
        )
    return " ".join(part.strip(_AROUND_NAME) for part in (found.before, found.after)).strip()
