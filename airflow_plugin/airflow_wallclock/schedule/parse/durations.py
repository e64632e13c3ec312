"""Reading lengths of time."""

import re
from datetime import timedelta
from typing import Literal, NamedTuple

from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.errors import advice, bad, did_you_mean
from airflow_wallclock.schedule.parse.text import tidy

SECONDS_IN = {"week": 7 * DAY, "day": DAY, "hour": 3600, "minute": 60, "second": 1}
LONGEST_YEARS = 10
_LONGEST_SECONDS = LONGEST_YEARS * 366 * DAY
_EXAMPLE = "'10m', '90 minutes', '1h30m' or '2 weeks'"

UNIT_SPELLINGS = {
    spelling: unit
    for unit, others in {
        "second": "s sec secs",
        "minute": "m min mins",
        "hour": "h hr hrs",
        "day": "d",
        "week": "w wk wks",
        "month": "mo mos",
        "quarter": "q",
        "year": "y yr yrs",
    }.items()
    for spelling in (unit, f"{unit}s", *others.split())
}
_ADVERBS = {
    **{f"{unit}ly": unit for unit in ("hour", "week", "month", "quarter", "year")},
    **{"daily": "day", "annually": "year", "fortnight": "2 weeks", "fortnightly": "2 weeks"},
}
_ADVICE = {
    r"business|working|weekday|weekend|\b(mon|tues|wednes|thurs|fri|satur|sun)(day)?s?\b": "Days go in on=."
}
_TERM = r"(\d{1,12}(?:\.\d{1,9})?)? ?([a-z]+)(?:, | and | |(?=\d)|$)"


class Step(NamedTuple):
    """A number of seconds, or of calendar days, weeks, months or years."""

    size: int
    unit: Literal["second", "day", "week", "month", "year"]

    @property
    def seconds(self) -> int:
        """Zero for a step on the calendar."""
        return self.size if self.unit == "second" else 0

    def __str__(self) -> str:
        if self.unit == "second":
            return short_duration(self.size)
        return f"{self.size} {self.unit}{'' if self.size == 1 else 's'}"


EVERY_DAY = Step(1, "day")


class Amount(NamedTuple):
    number: int
    unit: str  # a key of SECONDS_IN


def read_step(value: object, name: str) -> Step:
    amounts = _amounts(value, name)
    if amounts.keys() <= SECONDS_IN.keys():
        seconds = _total_seconds(amounts, value, name)
        if seconds < 1:
            raise bad(name, value, "is under one second, which is the limit. Give a longer step.")
        if (amounts.keys() == {"week"} or isinstance(value, timedelta)) and seconds % (7 * DAY) == 0:
            return Step(seconds // (7 * DAY), "week")
        return Step(seconds, "second") if seconds % DAY else Step(seconds // DAY, "day")
    if amounts.keys() & SECONDS_IN.keys():
        raise bad(name, value, "mixes months or years, whose length varies, with fixed units. Use one unit.")
    months = amounts.get("year", 0) * 12 + amounts.get("quarter", 0) * 3 + amounts.get("month", 0)
    if months % 1 or not 1 <= months <= LONGEST_YEARS * 12:
        raise bad(name, value, f"is not a whole number of months from one month to {LONGEST_YEARS} years.")
    in_years = amounts.keys() == {"year"} and months % 12 == 0
    return Step(int(months) // 12, "year") if in_years else Step(int(months), "month")


def read_seconds(value: object, name: str) -> int:
    """A length of elapsed time, zero included."""
    amounts = _amounts(value, name)
    if not amounts.keys() <= SECONDS_IN.keys():
        raise bad(name, value, "counts months or years, whose length varies. Give days, hours or minutes.")
    return _total_seconds(amounts, value, name)


def split_duration(seconds: int) -> list[Amount]:
    parts = []
    for unit in ("day", "hour", "minute", "second"):
        count, seconds = divmod(seconds, SECONDS_IN[unit])
        if count:
            parts.append(Amount(count, unit))
    return parts or [Amount(0, "second")]


def short_duration(seconds: int) -> str:
    return "".join(f"{count}{unit[0]}" for count, unit in split_duration(seconds))


def _amounts(value: object, name: str) -> dict[str, float]:
    if isinstance(value, timedelta):
        # A pendulum duration knows its years and months, which its total counts as 365 and 30 days.
        years, months = getattr(value, "years", 0), getattr(value, "months", 0)
        rest = value.total_seconds() - (years * 365 + months * 30) * DAY
        parts = {"year": years, "month": months, "second": rest}
        return {unit: amount for unit, amount in parts.items() if amount}
    text = tidy(value, name, _EXAMPLE).removeprefix("every ")
    if text == "0":
        return {"second": 0}
    if text.startswith("-"):
        return {"second": -1}
    if re.fullmatch(r"(?i:\s*every)?\s*\d+\s*M\s*", str(value)) and name == "every":
        raise bad(name, value, f"may mean minutes or months. Write '{text}in' or '{text}o'.")
    text = re.sub(r"^an? ", "1 ", re.sub(r"^other ", "2 ", _ADVERBS.get(text, text)))
    amounts: dict[str, float] = {}
    position = 0
    while term := re.compile(_TERM).match(text, position):
        unit = UNIT_SPELLINGS.get(term[2])
        if unit is None or (term[1] is None and (position or term[2] != unit)):
            hint = advice(text, _ADVICE) or did_you_mean(term[2], UNIT_SPELLINGS.values())
            raise bad(name, value, f"is not a length of time.{hint} Write one such as {_EXAMPLE}.")
        amounts[unit] = amounts.get(unit, 0) + float(term[1] or 1)
        position = term.end()
    if position < len(text) or not amounts:
        raise bad(name, value, f"is not a length of time. Write numbers with units, such as {_EXAMPLE}.")
    return amounts


def _total_seconds(amounts: dict[str, float], value: object, name: str) -> int:
    seconds = round(sum(amount * SECONDS_IN[unit] for unit, amount in amounts.items()), 6)
    if seconds < 0:
        raise bad(name, value, "is negative. Give a positive length of time.")
    if seconds % 1:
        raise bad(name, value, "has a fraction of a second. The limit is whole seconds, one second or more.")
    if seconds > _LONGEST_SECONDS:
        raise bad(name, value, f"is longer than {LONGEST_YEARS} years, which is the limit.")
    return int(seconds)
