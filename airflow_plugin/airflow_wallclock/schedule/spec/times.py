"""Reading `at` and `between`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from airflow_wallclock.schedule.calendars.phrases import Phrases, phrases_text
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.errors import ScheduleError, bad
from airflow_wallclock.schedule.parse.dates import read_time, time_text
from airflow_wallclock.schedule.parse.durations import read_seconds, short_duration
from airflow_wallclock.schedule.parse.names import RANGE_SEPARATOR
from airflow_wallclock.schedule.parse.text import (
    LONGEST_TEXT,
    check_count,
    check_day_sets,
    entries,
    split_list,
    tidy,
)
from airflow_wallclock.schedule.spec.on import read_phrases

_MARKET_EXAMPLE = "'open', 'open-30m' or 'close+15m'"
_EDGE = r"(?:the )?(?:market )?(?P<edge>open|close)"
_MARKET_TIMES = (
    rf"{_EDGE}(?: ?(?P<sign>[+-]) ?(?P<length>.+))?",
    rf"(?P<length>.+) (?P<sign>before|after) {_EDGE}",
)


class MarketTime(NamedTuple):
    """So many seconds after a market opens or closes; before it, if negative."""

    edge: Literal["open", "close"]
    seconds: int = 0

    def __str__(self) -> str:
        if not self.seconds:
            return self.edge
        return f"{self.edge}{'+' if self.seconds > 0 else '-'}{short_duration(abs(self.seconds))}"


class DayTimes(NamedTuple):
    """The times on some days. With no phrases, those are whatever days the other arguments choose."""

    days: Phrases
    clock_times: tuple[int, ...]  # seconds after midnight
    market_times: tuple[MarketTime, ...] = ()

    def texts(self) -> list[str]:
        return [*map(time_text, self.clock_times), *map(str, self.market_times)]


class ClockSpan(NamedTuple):
    """Seconds after midnight, both included. A `last` that is the smaller lies on the next day."""

    first: int
    last: int

    def __str__(self) -> str:
        return f"{time_text(self.first)}-{time_text(self.last)}"


class MarketSpan(NamedTuple):
    """Both ends included, less the market's lunch break."""

    first: MarketTime
    last: MarketTime

    def __str__(self) -> str:
        return "session" if self == SESSION else f"{self.first}..{self.last}"


SESSION = MarketSpan(MarketTime("open"), MarketTime("close"))


def read_at(value: object) -> tuple[DayTimes, ...]:
    if not isinstance(value, Mapping):
        return (_day_times((), _read_times(value)),)
    by_days: dict[Phrases, set[int | MarketTime]] = defaultdict(set)
    count = 0
    for key in entries(list(value), "at"):
        times = _read_times(value[key])
        for phrases in _as_keys(read_phrases(key, "at")):
            check_count(count := count + len(times), "at")
            if len(phrases_text(phrases)) > LONGEST_TEXT:
                raise bad("at", key, "is a key with too many days. Split it into several keys, or use on=.")
            by_days[phrases].update(times)
            check_day_sets(len(by_days), "at")
    return tuple(_day_times(days, by_days[days]) for days in sorted(by_days, key=_key_order))


def _as_keys(phrases: Phrases) -> Iterator[Phrases]:
    """A stored key is one text, in which "mon,2027-10-11" or "mon,fri after 2nd tue" would be ambiguous."""
    yield from ((phrase,) for phrase in phrases if phrase.offsets)
    dates = tuple(phrase for phrase in phrases if phrase.date is not None and not phrase.offsets)
    rules = tuple(phrase for phrase in phrases if phrase.date is None and not phrase.offsets)
    yield from filter(None, (rules, dates))


def _key_order(phrases: Phrases) -> list[tuple[int, str, str, str]]:
    return [(phrase.position, phrase.period, phrase.kind, str(phrase)) for phrase in phrases]


def _day_times(days: Phrases, times: Iterable[int | MarketTime]) -> DayTimes:
    by_market = [time for time in times if isinstance(time, MarketTime)]
    return DayTimes(
        days,
        tuple(sorted(time for time in times if isinstance(time, int))),
        tuple(sorted(by_market, key=lambda time: (time.edge == "close", time.seconds))),
    )


def _read_times(value: object) -> set[int | MarketTime]:
    parts = (
        part
        for entry in entries(value, "at")
        for part in (split_list(entry) if isinstance(entry, str) else [entry])
    )
    return {_read_market_time(part, "at") or read_time(part, "at") for part in entries(parts, "at")}


def _read_market_time(value: object, name: str) -> MarketTime | None:
    """None for what is no such time at all."""
    text = tidy(value, name, _MARKET_EXAMPLE) if isinstance(value, str) else ""
    if "open" not in text and "close" not in text:
        return None
    found = re.fullmatch(_MARKET_TIMES[0], text) or re.fullmatch(_MARKET_TIMES[1], text)
    try:
        seconds = read_seconds(found["length"] or "0", name) if found else DAY
    except ScheduleError:
        seconds = DAY
    if not found or seconds >= DAY:
        raise bad(
            name, value, f"is no time within a day of a market's open or close. Write {_MARKET_EXAMPLE}."
        )
    edge: Literal["open", "close"] = "open" if found["edge"] == "open" else "close"
    return MarketTime(edge, -seconds if found["sign"] in ("-", "before") else seconds)


def read_between(value: object) -> ClockSpan | MarketSpan:
    example = "('09:00', '17:00'), or 'session' for a market's hours"
    ends = entries(value, "between")
    if len(ends) == 1:
        ends = _split_ends(tidy(ends[0], "between", example))
    if len(ends) != 2 or isinstance(value, (set, frozenset)):
        raise bad("between", value, f"is not a first and a last time. Write a pair such as {example}.")
    opening, closing = (_read_market_time(end, "between") for end in ends)
    span: ClockSpan | MarketSpan
    if opening and closing:
        span = MarketSpan(opening, closing)
    elif opening or closing:
        raise bad(
            "between",
            value,
            "mixes the clock with a market's hours. Write a pair such as ('open+30m', 'close').",
        )
    else:
        is_to_midnight = isinstance(ends[1], str) and ends[1].strip() == "24:00"
        span = ClockSpan(
            read_time(ends[0], "between"), DAY if is_to_midnight else read_time(ends[1], "between")
        )
    if span.first == span.last:
        raise bad(
            "between", value, "may mean one moment or the whole day. Give two different times, or use at=."
        )
    return span


def _split_ends(text: str) -> list[str]:
    if text in ("session", "sessions", "market hours", "trading hours"):
        return ["open", "close"]
    # In "open-30m-close", only the second dash parts the ends.
    by_market = r" ?(?:\.\.|-(?= ?(?:open|close))) ?| to "
    separator = by_market if "open" in text or "close" in text else RANGE_SEPARATOR.pattern
    return [end for part in split_list(text) for end in re.split(separator, part)]
