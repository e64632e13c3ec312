"""Reading a text that lists days by rule: "mon-fri", "day 1,15", "1st and 3rd mon of quarter"."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import cast

from airflow_wallclock.schedule.calendars.kinds import SHORT_WEEKDAYS, Kind
from airflow_wallclock.schedule.calendars.phrases import BUSINESS_DAYS, Phrase
from airflow_wallclock.schedule.days import WEEKDAY_NAMES, Period
from airflow_wallclock.schedule.errors import ScheduleError, advice, bad, closest, show
from airflow_wallclock.schedule.parse.names import RANGE_SEPARATOR, WEEKDAYS, named_range, ordinal
from airflow_wallclock.schedule.parse.text import split_list

EXAMPLE = "'mon-fri', 'day 15', 'last fri', '4th business day' or '2 days before 1st sat'"
_MOST_DAYS: dict[Period, int] = {
    **{"week": 7, "month": 31, "quarter": 92, "year": 366},
    **{"fiscal month": 42, "fiscal quarter": 98, "fiscal year": 371},
}
# "2nd and last fri" counts Fridays, but "15th and last business day" is how paydays are named.
_MOST_WEEKS = 5
_WORDS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_NUMBERED = rf"\b(?:{'|'.join(_WORDS)})\b"
_FILLER = r"\b(?:on|the|every|each|a) "
_BUSINESS_DAY = r"\b(?:business|working|work|trading)[ _-]?day"
_EVERY_NTH = r"\bevery (?!1st)(\d+(?:st|nd|rd|th) (?:business day|[a-z]+))\b(?! (?:of|in) )"
_PERIOD = rf" (?:of|in) ({'|'.join(_MOST_DAYS)})$"
_ORDINAL = r"(?:(?P<number>\d{1,3})(?:st|nd|rd|th))?[ -]?(?P<last>(?:to[ -])?last)?(?: (?P<noun>.+))?"
_DAY_NUMBERS = (
    r"(?P<day>days? ?)?(?P<first>\d{1,3})(?:st|nd|rd|th)?(?:-(?:day )?(?P<last>\d{1,3})(?:st|nd|rd|th)?)?"
)
_VOCABULARY = (
    *map(str.lower, WEEKDAY_NAMES),
    *SHORT_WEEKDAYS,
    *_WORDS[:5],
    *("week", "month", "quarter", "year", "fiscal", "before", "after"),
    *("weekday", "weekdays", "weekend", "weekends", "business", "working", "day", "days", "last", "every"),
)
_ADVICE = {
    r"\b(other|alternate)\b": "For alternate weeks, add every='2 weeks' and an anchor.",
    r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)": "Months go in months=.",
    r"\b(except|but|not|excluding)\b": "List the days that do run; single dates go in skip=.",
    r"\bend\b|^eom$": "A period ends on its 'last day' or 'last business day'.",
    r"fiscal week": "Write 'of week', and say in week_starts= which day begins one.",
}
_GROUPS = {
    "weekday": range(5),
    "weekend": range(5, 7),
    **dict.fromkeys(["day", "everyday", "daily"], range(7)),
}


def in_plain_words(text: str) -> str:
    """ "second working day" as "2nd business day"."""
    numbered = re.sub(_NUMBERED, lambda word: ordinal(_WORDS.index(word[0]) + 1), text)
    return re.sub(_BUSINESS_DAY, "business day", numbered).replace("financial ", "fiscal ")


def kind_named(noun: str) -> Kind | None:
    if noun in WEEKDAYS:
        return SHORT_WEEKDAYS[WEEKDAYS[noun]]
    singular = noun.removesuffix("s")
    return cast(Kind, singular) if singular in ("day", "weekday", "business day") else None


@lru_cache(maxsize=1024)
def read_day_list(text: str, name: str) -> list[Phrase]:
    """`text` is tidy, and `name` is its argument."""
    if weekdays := named_range(text, WEEKDAYS, 0, 7):  # most are, and then no pattern needs compiling
        return [Phrase(kind=SHORT_WEEKDAYS[day]) for day in weekdays]
    plain = in_plain_words(text)
    if (nth := re.search(_EVERY_NTH, plain)) and kind_named(nth[1].partition(" ")[2]):
        raise bad(
            name,
            text,
            f"may mean one day in each month or a steady step. Write '{nth[1]} of month',"
            " or give the step as every=, with an anchor.",
        )
    reader = _Reader(text, name)
    for part in split_list(re.sub(_FILLER, "", plain)):
        reader.read(part)
    reader.settle("day")
    return reader.phrases


class _Reader:
    """Takes a text's parts in turn. The "1st" of "1st and 3rd mon" waits to hear what it counts."""

    def __init__(self, text: str, name: str) -> None:
        self._text, self._name = text, name
        self.phrases: list[Phrase] = []
        self._waiting: list[int] = []
        self._numbers_are_days = False  # so that "day 1, 2nd fri" does not count Fridays with its 1

    def read(self, part: str) -> None:
        body, *rest = re.split(_PERIOD, part)
        period = cast(Period, rest[0]) if rest else None
        counted = re.fullmatch(_ORDINAL, body)
        if numbers := re.fullmatch(_DAY_NUMBERS, RANGE_SEPARATOR.sub("-", body)):
            self._read_numbers(body, numbers)
        elif counted and (counted["number"] or counted["last"]):
            self._read_counted(part, counted, period)
        else:
            self.settle("day")
            self.phrases += self._uncounted(part)
        if period:
            self.settle("day", period)  # "15th of quarter"

    def settle(self, kind: Kind, period: Period = "month") -> None:
        """Say what the waiting numbers count."""
        longest = _MOST_DAYS[period]
        most = -(-longest // 7) if kind in SHORT_WEEKDAYS else longest
        for position in self._waiting:
            if not 1 <= abs(position) <= most:
                raise ScheduleError(
                    f"{self._name} asks for {kind} number {abs(position)}, which no {period} has."
                    f" Count from 1 to {most}, or write 'last {kind}'."
                )
            self.phrases.append(Phrase(position, period, kind))
        self._waiting, self._numbers_are_days = [], False

    def _read_numbers(self, body: str, numbers: re.Match[str]) -> None:
        # "1-5" may be cron's Monday to Friday; "1,15" cannot be weekdays.
        if (
            body.replace("-", "").isdigit()
            and not self._waiting
            and not re.search(r"[89]|[1-9]\d", self._text)
        ):
            days = ",".join(re.findall(r"\d+(?:-\d+)?\b", RANGE_SEPARATOR.sub("-", self._text)))
            raise self._bad(f"may mean a weekday or a day of the month. Write 'mon' or 'day {days}'.")
        span = range(int(numbers["first"]), int(numbers["last"] or numbers["first"]) + 1)
        if not span:
            raise self._bad("has a range of days that runs backwards. Put the smaller number first.")
        if numbers["day"]:
            self.settle("day")
        self._waiting += span
        self._numbers_are_days |= bool(numbers["day"] or numbers["last"]) or body.isdigit()

    def _read_counted(self, part: str, counted: re.Match[str], period: Period | None) -> None:
        if self._numbers_are_days:
            self.settle("day")
        number = int(counted["number"] or 1)
        self._waiting.append(-number if counted["last"] else number)
        if not counted["noun"]:
            return
        if (kind := kind_named(counted["noun"])) is None:
            raise self._unknown(counted["noun"])
        if kind != "day" and counted["last"] and (late := max(self._waiting)) > _MOST_WEEKS:
            raise self._bad(
                f"may mean day {late} or the {ordinal(late)} {kind}."
                f" Write 'day {late}, {part}', or name what is counted after each number."
            )
        self.settle(kind, period or "month")

    def _uncounted(self, part: str) -> list[Phrase]:
        if kind_named(part) == "business day":
            return [BUSINESS_DAYS]
        words = RANGE_SEPARATOR.sub("-", part).replace("/", " ").split() or [part]
        ranges = [_GROUPS.get(word.removesuffix("s")) or named_range(word, WEEKDAYS, 0, 7) for word in words]
        if not all(ranges) or (len(words) > 1 and "day" in map(kind_named, words)):
            raise self._unknown(part)
        previous = self.phrases[-1] if self.phrases else Phrase()
        if previous.position and previous.kind in SHORT_WEEKDAYS and part in WEEKDAYS:  # "2nd tue, fri"
            raise self._bad(
                f"may mean every {part} or only the {previous.counted(part)}."
                f" Write [{str(previous)!r}, {part!r}], or repeat the count."
            )
        return [Phrase(kind=SHORT_WEEKDAYS[day]) for days in ranges for day in days or ()]

    def _unknown(self, part: str) -> ScheduleError:
        hint = advice(self._text, _ADVICE)
        if not hint and (better := respelled(self._text)) != self._text:
            with suppress(ScheduleError):
                read_day_list(better, self._name)
                hint = f" Did you mean {show(better)}?"
        where = "is" if len(split_list(self._text)) == 1 else f"has {show(part)}, which is"
        return self._bad(f"{where} not a day phrase.{hint} Write {EXAMPLE}.")

    def _bad(self, problem: str) -> ScheduleError:
        return bad(self._name, self._text, problem)


def respelled(text: str) -> str:
    def corrected(word: re.Match[str]) -> str:
        return word[0] if word[0] in WEEKDAYS else closest(word[0], _VOCABULARY) or word[0]

    return re.sub(r"[a-z]{3,}", corrected, text)
