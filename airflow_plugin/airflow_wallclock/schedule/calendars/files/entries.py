"""What the reader of each format gives, and the rules that they share."""

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from airflow_wallclock.schedule.days import number_of
from airflow_wallclock.schedule.parse.text import MOST_ENTRIES

LAST_DAY_READ = number_of(date(2100, 12, 31))  # of an event that repeats
_LONGEST_NAME = 100
# Control codes, marks that turn the direction of text, and halves of characters. PostgreSQL's JSON
# refuses some of them, and a terminal obeys others.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")


class FileError(Exception):
    """The rest of a sentence that starts with the file's name."""


class Entry(NamedTuple):
    first: int
    last: int
    name: str
    place: str  # "line 4", for messages
    text: str  # all that the row or event says, a line for each cell
    is_endless: bool = False


def printable(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def as_name(text: str) -> str:
    return printable(text)[:_LONGEST_NAME].rstrip()


def holds_any(texts: tuple[str, ...], *, if_none: bool) -> Callable[[str], bool]:
    """A test for `only` or `ignore`. "WA" is in "NSW, WA", but not in "Award Day"."""
    if not texts:
        return lambda _: if_none
    # Only ASCII joins a word, since Chinese and Japanese have no spaces.
    words = [
        r"(?<![a-z0-9])" * _is_joining(text[0]) + re.escape(text) + r"(?![a-z0-9])" * _is_joining(text[-1])
        for text in map(printable, texts)
        if text
    ]
    pattern = re.compile("|".join(words), re.IGNORECASE)
    return lambda text: bool(pattern.search(text))


def _is_joining(character: str) -> bool:
    return character.isascii() and character.isalnum()


def check_size(count: int, what: str) -> None:
    if count > MOST_ENTRIES:
        raise FileError(f"has more than {MOST_ENTRIES:,} {what}, which is the limit. Keep only the holidays.")


def timed_error(place: str) -> FileError:
    return FileError(
        f"has a time of day in {place}, but only whole days count. Close each date that it touches with"
        " HolidayFile(path, whole_days=True), or leave the entry out with ignore= and a word of it."
    )


def undated_error(place: str, text: str) -> FileError:
    shown = repr(text[:60]) if text else "an empty cell"
    if len(text) == 5 and text.isdigit():
        remedy = "That is how a spreadsheet counts days. Format the column as dates"
    else:
        remedy = "Write the date with its year, such as 2027-12-24"
    return FileError(
        f"has no date that can be read in {place}: {shown}. {remedy},"
        " or leave the entry out with HolidayFile(path, ignore=...) and a word of it."
    )
