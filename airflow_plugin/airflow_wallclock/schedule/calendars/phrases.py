"""Day phrases, such as "mon-fri" and "3rd last business day of quarter"."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from airflow_wallclock.schedule import daysets
from airflow_wallclock.schedule.calendars.calendar import Calendar
from airflow_wallclock.schedule.days import WEEKDAY_NAMES
from airflow_wallclock.schedule.errors import ScheduleError, advice, bad, closest, show
from airflow_wallclock.schedule.parse.names import RANGE_SEPARATOR, WEEKDAYS, named_range, short_weekday
from airflow_wallclock.schedule.parse.text import check_count, entries, split_list, tidy

_EXAMPLE = "'mon-fri', 'day 15', 'last fri' or '4th business day'"
SHORT_WEEKDAYS = tuple(map(short_weekday, range(7)))
_LONGEST = {"week": 7, "month": 31, "quarter": 92, "year": 366}
_MOST_WEEKS = (
    5  # "2nd and last fri" counts Fridays, but "15th and last business day" is how paydays are named
)
_WORDS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_NUMBERED = re.compile(rf"\b(?:{'|'.join(_WORDS)})\b")
_FILLER = re.compile(r"\b(?:on|the|every|each|a) ")
_BUSINESS_DAY = re.compile(r"\b(?:business|working|work|trading)[ _-]?day")
_EVERY_NTH = re.compile(
    rf"\bevery (?!1st)(\d+(?:st|nd|rd|th) (?:(?:business |week)?day|{'|'.join(WEEKDAYS)}))\b(?! (?:of|in) )"
)
_PERIOD = re.compile(r"(.*?)(?: (?:of|in) (week|month|quarter|year))?")
_ORDINAL = re.compile(r"(?:(\d{1,3})(?:st|nd|rd|th))?[ -]?((?:to[ -])?last)?(?: (.+))?")
_DAY_NUMBERS = re.compile(r"(days? ?)?(\d{1,3})(?:st|nd|rd|th)?(?:-(?:day )?(\d{1,3})(?:st|nd|rd|th)?)?")
_BARE_NUMBERS = re.compile(r"\d+(?:-\d+)?\b")
_OVER_SEVEN = re.compile(r"[89]|[1-9]\d")
_VOCABULARY = (
    *map(str.lower, WEEKDAY_NAMES),
    *SHORT_WEEKDAYS,
    *_WORDS[:5],
    *_LONGEST,
    *("weekday", "weekdays", "weekend", "weekends", "business", "working", "day", "days", "last", "every"),
)
_ADVICE = {
    r"\b(other|alternate)\b": "For alternate weeks, add every='2 weeks' and an anchor.",
    r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)": "Months go in months=.",
    r"\b(except|but|not|excluding)\b": "List the days that do run; single dates go in skip=.",
    r"\bend\b|^eom$": "A period ends on its 'last day' or 'last business day'.",
    r"\d{4}": "Single dates go in extra=.",
}
_GROUPS = {
    "weekday": range(5),
    "weekend": range(5, 7),
    "day": range(7),
    "everyday": range(7),
    "daily": range(7),
}


class Phrase(NamedTuple):
    """All days of a kind (`position` 0), or the one at a position in each period (-1 is the last)."""

    position: int
    period: str
    kind: str  # "day", "weekday", "business day", or "mon" to "sun"

    def __str__(self) -> str:
        if not self.position:
            return self.kind + "s" * (self.kind == "business day")
        counted = (
            f"day {self.position}" if self.kind == "day" and self.position > 0 else self.counted(self.kind)
        )
        return counted if self.period == "month" else f"{counted} of {self.period}"

    def counted(self, noun: str) -> str:
        if self.position == -1:
            return f"last {noun}"
        return f"{ordinal(abs(self.position))}{' last' * (self.position < 0)} {noun}"


Phrases = tuple[Phrase, ...]
BUSINESS_DAYS = (Phrase(0, "", "business day"),)


def ordinal(number: int) -> str:
    teen = 10 <= number % 100 <= 20
    return f"{number}{'th' if teen else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def read_phrases(value: object, name: str) -> Phrases:
    phrases: list[Phrase] = []
    for entry in entries(value, name):
        if isinstance(entry, int):
            raise bad(name, entry, "may mean a weekday or a day of the month. Write 'mon' or 'day 15'.")
        phrases += _parse(tidy(entry, name, _EXAMPLE), name)
        check_count(len(phrases), name)
    return tuple(sorted(set(phrases), key=_reading_order))


def phrases_text(phrases: Iterable[Phrase]) -> str:
    return ",".join(map(str, phrases))


def weekdays_of(phrases: Iterable[Phrase]) -> list[int]:
    return [WEEKDAYS[kind] for position, _, kind in phrases if not position and kind in SHORT_WEEKDAYS]


def day_set(phrases: Phrases, calendar: Calendar, week_start: int) -> daysets.DaySet:
    if not phrases:
        return daysets.every_day

    def among(kind: str) -> daysets.DaySet:
        if kind == "business day":
            return calendar.open_days
        return daysets.on_weekdays(_GROUPS[kind] if kind in _GROUPS else [WEEKDAYS[kind]])

    positions = defaultdict(list)
    for phrase in phrases:
        if phrase.position:
            positions[phrase.kind, phrase.period].append(phrase.position)
    sets = [
        daysets.counted(among(kind), wanted, period, week_start, clamp=kind == "day")
        for (kind, period), wanted in positions.items()
    ]
    if weekdays := weekdays_of(phrases):
        sets.append(daysets.on_weekdays(weekdays))
    if BUSINESS_DAYS[0] in phrases:
        sets.append(calendar.open_days)
    return daysets.any_of(sets)


def _reading_order(phrase: Phrase) -> tuple[bool, str, bool, int, int, str]:
    position, period, kind = phrase
    return bool(position), period, position < 0, position, WEEKDAYS.get(kind, 7), kind


@lru_cache(maxsize=1024)
def _parse(text: str, name: str) -> list[Phrase]:
    plain = _NUMBERED.sub(lambda word: ordinal(_WORDS.index(word[0]) + 1), text)
    plain = _BUSINESS_DAY.sub("business day", plain)
    if nth := _EVERY_NTH.search(plain):
        raise bad(
            name,
            text,
            f"may mean one day in each month or a steady step. Write '{nth[1]} of month',"
            " or give the step as every=, with an anchor.",
        )
    phrases: list[Phrase] = []
    waiting: list[int] = []  # the "1st" of "1st and 3rd mon", or the 1 of "day 1,15", until the rest is known
    numbering_days = False
    for part in split_list(_FILLER.sub("", plain)):
        body, period = _PERIOD.fullmatch(part).groups()  # type: ignore[union-attr]
        kind = None
        if numbers := _DAY_NUMBERS.fullmatch(RANGE_SEPARATOR.sub("-", body)):
            numbering_days = numbering_days or bool(numbers[1] or numbers[3]) or body.isdigit()
            if body.replace("-", "").isdigit() and not waiting and not _OVER_SEVEN.search(text):
                days = ",".join(_BARE_NUMBERS.findall(RANGE_SEPARATOR.sub("-", text)))
                raise bad(
                    name, text, f"may mean a weekday or a day of the month. Write 'mon' or 'day {days}'."
                )
            if not (span := range(int(numbers[2]), int(numbers[3] or numbers[2]) + 1)):
                raise bad(
                    name, text, "has a range of days that runs backwards. Put the smaller number first."
                )
            if numbers[1]:
                phrases += [_counted(position, "day", None, name) for position in waiting]
                waiting = []
            waiting += span
            kind = "day" if period else None
        else:
            counted = _ORDINAL.fullmatch(body)
            counted = counted if counted and (counted[1] or counted[2]) else None
            if waiting and (numbering_days or not counted):
                phrases += [_counted(position, "day", None, name) for position in waiting]
                waiting, numbering_days = [], False
            if counted:
                waiting.append(int(counted[1] or 1) * (-1 if counted[2] else 1))
                kind = _read_kind(counted[3], name, text) if counted[3] else "day" if period else None
            else:
                phrases += _uncounted(part, phrases[-1:], name, text)
        if kind:
            if kind != "day" and waiting[-1] < 0 and (late := max(waiting)) > _MOST_WEEKS:
                raise bad(
                    name,
                    text,
                    f"may mean day {late} or the {ordinal(late)} {kind}."
                    f" Write 'day {late}, {part}', or name what is counted after each number.",
                )
            phrases += [_counted(position, kind, period, name) for position in waiting]
            waiting, numbering_days = [], False
    return phrases + [_counted(position, "day", None, name) for position in waiting]


def _read_kind(noun: str, name: str, text: str) -> str:
    if noun in WEEKDAYS:
        return short_weekday(WEEKDAYS[noun])
    if noun.removesuffix("s") in ("day", "weekday", "business day"):
        return noun.removesuffix("s")
    raise _unknown(noun, name, text)


def _uncounted(part: str, previous: list[Phrase], name: str, text: str) -> list[Phrase]:
    singular = part.removesuffix("s")
    if singular == "business day":
        return list(BUSINESS_DAYS)
    words = RANGE_SEPARATOR.sub("-", part).replace("/", " ").split() or [part]
    ranges = [_GROUPS.get(word.removesuffix("s")) or named_range(word, WEEKDAYS, 0, 7) for word in words]
    if not all(ranges) or (len(words) > 1 and "day" in (word.removesuffix("s") for word in words)):
        raise _unknown(part, name, text)
    if previous and previous[0].position and previous[0].kind in SHORT_WEEKDAYS and part in WEEKDAYS:
        raise bad(
            name,
            text,
            f"may mean every {part} or only the {previous[0].counted(part)}."
            f" Write [{str(previous[0])!r}, {part!r}], or repeat the count.",
        )
    return [Phrase(0, "", short_weekday(day)) for days in ranges for day in days or ()]


def _counted(position: int, kind: str, period: str | None, name: str) -> Phrase:
    phrase = Phrase(position, period or "month", kind)
    longest = _LONGEST[phrase.period]
    most = -(-longest // 7) if kind in SHORT_WEEKDAYS else longest
    if not 1 <= abs(position) <= most:
        raise ScheduleError(
            f"{name} asks for {kind} number {abs(position)}, which no {phrase.period} has."
            f" Count from 1 to {most}, or write 'last {kind}'."
        )
    return phrase


def _unknown(part: str, name: str, text: str) -> ScheduleError:
    def corrected(word: re.Match[str]) -> str:
        return word[0] if word[0] in WEEKDAYS else closest(word[0], _VOCABULARY) or word[0]

    hint = advice(text, _ADVICE)
    if not hint and (respelled := re.sub(r"[a-z]{3,}", corrected, text)) != text:
        with suppress(ScheduleError):
            _parse(respelled, name)
            hint = f" Did you mean {show(respelled)}?"
    where = "is" if len(split_list(text)) == 1 else f"has {show(part)}, which is"
    return bad(name, text, f"{where} not a day phrase.{hint} Write {_EXAMPLE}.")
