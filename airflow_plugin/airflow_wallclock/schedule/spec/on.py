"""Reading `on`, and the keys of `at`: lists of days by rule, dates, and offsets from either."""

import re
from datetime import date
from itertools import pairwise
from typing import Literal

from airflow_wallclock.schedule.calendars.kinds import SHORT_WEEKDAYS
from airflow_wallclock.schedule.calendars.offsets import Offset
from airflow_wallclock.schedule.calendars.phrases import Phrase, Phrases, in_reading_order
from airflow_wallclock.schedule.days import number_of
from airflow_wallclock.schedule.errors import ScheduleError, bad, show
from airflow_wallclock.schedule.parse.dates import as_stored, date_entries, read_day_ranges
from airflow_wallclock.schedule.parse.names import WEEKDAYS
from airflow_wallclock.schedule.parse.text import check_count, check_day_sets, entries, split_list, tidy
from airflow_wallclock.schedule.spec.day_lists import (
    EXAMPLE,
    in_plain_words,
    kind_named,
    read_day_list,
    respelled,
)

_MOST_COUNTED = 366
_MOST_OFFSETS = 3
_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_YEAR = r"\d{4}"
_RELATION = r"(?i)\b(?:before|after)\b"
_OFFSET = (
    r"(?:(?:on|the|every|each|a) )*"
    rf"(?:(?P<number>\d{{1,9}})(?:st|nd|rd|th)? ?|(?P<word>{'|'.join(_NUMBERS)}|next|last) )?"
    r"(?P<noun>(?:business )?[a-z]+) (?P<inclusive>on or )?(?P<direction>before|after) "
)
_BARE_COUNT = r"(?:the )?(?:\d+(?:st|nd|rd|th)?(?:-\d+)?|(?:\d+(?:st|nd|rd|th) )?last)"


def read_phrases(value: object, name: str) -> Phrases:
    phrases: list[Phrase] = []
    for entry in entries(value, name):
        phrases += _read_entry(entry, name)
        check_count(len(phrases), name)
    check_day_sets(len({phrase.offsets for phrase in phrases}), name)
    return in_reading_order(phrases)


def _read_entry(entry: object, name: str) -> list[Phrase]:
    if isinstance(entry, int):
        raise bad(name, entry, "may mean a weekday or a day of the month. Write 'mon' or 'day 15'.")
    if type(day := as_stored(entry)) is date:
        return [Phrase(date=number_of(day))]
    if isinstance(entry, (date, tuple, list)):
        return _read_dates([entry], name)
    if isinstance(entry, str) and re.search(_RELATION, entry):
        return _read_with_offsets(in_plain_words(tidy(entry, name, EXAMPLE)), name)
    return _read_unmoved(entry, name)


def _read_unmoved(entry: object, name: str) -> list[Phrase]:
    if not isinstance(entry, str) or not re.search(_YEAR, entry):
        return read_day_list(tidy(entry, name, EXAMPLE), name)
    listed = date_entries(entry, name)
    if not all(re.search(_YEAR, each) for each in listed):  # "mon, 2027-10-11" may be one day, or many
        raise bad(
            name, entry, "mixes dates with other words. Give each date or phrase as an entry of a list."
        )
    return _read_dates(listed, name)


def _read_dates(listed: list[object], name: str) -> list[Phrase]:
    spans = [range(first, last + 1) for first, last in read_day_ranges(listed, name)]
    check_count(sum(map(len, spans)), name)
    return [Phrase(date=day) for span in spans for day in span]


def _read_with_offsets(text: str, name: str) -> list[Phrase]:
    """ "day 1, 2 days before last day" is cut before each offset, which then reaches up to the next cut."""
    offset_ahead = re.sub(r"\?P<\w+>", "?:", _OFFSET)
    pieces = re.split(rf" ?(?:[,;&] ?(?:and )?|\band )(?={offset_ahead})", text)
    for piece, following in pairwise(pieces):
        # "1st and 2nd business day after day 15", "mon and fri after 2nd tue"
        ending = split_list(piece)[-1]
        if ending in WEEKDAYS or all(re.fullmatch(_BARE_COUNT, part) for part in split_list(piece)):
            raise bad(
                name,
                text,
                f"may mean {show(ending)} alone, or counted as {show(following)} is."
                " Give each phrase in full, as an entry of a list.",
            )
    return [phrase for piece in pieces for phrase in _read_moved(piece, name)]


def _read_moved(text: str, name: str) -> list[Phrase]:
    offsets: list[Offset] = []
    rest = text
    while found := re.match(_OFFSET, rest):
        offsets.append(_read_offset(found, text, name))
        rest = rest[found.end() :]
    if len(offsets) > _MOST_OFFSETS:
        raise bad(name, text, f"has more than {_MOST_OFFSETS} offsets, which is the limit. Join some.")
    if re.search(_RELATION, rest):
        raise _no_offset(text, name)
    # "1st and 3rd sat" and "mon, thu" are each one list, but "1st sat, last fri" may be two phrases.
    whole = [
        part for part in split_list(rest) if not re.fullmatch(_BARE_COUNT, part) and part not in WEEKDAYS
    ]
    if offsets and len(whole) > 1 and not re.search(_YEAR, rest):
        raise bad(
            name,
            text,
            f"may count from {show(whole[-1])} too, or not. Give each phrase in full, as an entry of a list.",
        )
    return [phrase._replace(offsets=tuple(offsets)) for phrase in _read_unmoved(rest, name)]


def _read_offset(found: re.Match[str], text: str, name: str) -> Offset:
    number = _NUMBERS.index(found["word"]) + 1 if found["word"] in _NUMBERS else int(found["number"] or 1)
    direction: Literal["before", "after"] = "before" if found["direction"] == "before" else "after"
    kind = kind_named(found["noun"])
    if found["noun"] in ("week", "weeks"):
        number, kind = 7 * number, "day"
    # "last fri before day 15" is the nearest one, but "last fri after day 15" has no end to count from.
    is_backwards = (found["word"], direction) in (("last", "after"), ("next", "before"))
    if kind is None or is_backwards or (found["inclusive"] and kind == "day"):
        raise _no_offset(text, name)
    most = _MOST_COUNTED // 7 if kind in SHORT_WEEKDAYS else _MOST_COUNTED
    if not 1 <= number <= most:
        raise bad(name, text, f"counts {number:,} of {kind!r}. Count from 1 to {most}.")
    return Offset(number, kind, direction, bool(found["inclusive"]))


def _no_offset(text: str, name: str) -> ScheduleError:
    better = respelled(text)
    hint = f" Did you mean {show(better)}?" if better != text and re.match(_OFFSET, better) else ""
    return bad(
        name,
        text,
        f"does not say what to count.{hint} Count days, weeks, weekdays, business days or one day of the"
        " week: '2 days before 1st sat', 'fri after 2nd tue', 'mon on or after day 15'.",
    )
