"""A market's hours, from `exchange_calendars`. That brings pandas, so only a schedule that asks imports it.

The schedule's calendar decides on which days a market is open. The library only says at what times.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from airflow_wallclock.schedule.calendars.calendar import Calendar
from airflow_wallclock.schedule.clock import clock_for
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.errors import ScheduleError

_FIRST, _LAST = date(1990, 1, 1), date(2100, 12, 31)
_SESSIONS_COMPARED = 15
# Where the two libraries differ on a code. Shenzhen keeps Shanghai's hours, and India's NSE Bombay's.
_NAME_THERE = {"XATH": "ASEX", "XCME": "CMES", "XJPX": "XTKS", "XNAS": "XNYS", "XNSE": "XBOM", "XSHE": "XSHG"}
_OSAKA = "OSE"  # shares Tokyo's holidays, but not its hours


class Hours(NamedTuple):
    """One session, in seconds from the start of its day in UTC. The lunch break may be None."""

    open: int
    break_start: int | None
    break_end: int | None
    close: int


class Market:
    """`name` comes from `market_of`. The library takes as long for a year as for a century."""

    def __init__(self, name: str) -> None:
        module = import_module(f"exchange_calendars.exchange_calendar_{name.lower()}")
        kind = getattr(module, f"{name}ExchangeCalendar")
        first, last = kind.bound_min(), kind.bound_max()
        self.name = name
        self.known_until = min(last.date(), _LAST) if last else _LAST
        calendar = kind(start=str(max(first.date(), _FIRST) if first else _FIRST), end=str(self.known_until))
        self._clock = clock_for(calendar.tz)
        days = calendar.sessions.to_numpy().astype("datetime64[D]")
        rows = list(
            zip(*(_seconds_from(days, calendar.schedule[edge]) for edge in Hours._fields), strict=True)
        )
        alike = {row: Hours._make(row) for row in set(rows)}
        self._days = days.astype("int64").tolist()
        self._hours = dict(zip(self._days, map(alike.__getitem__, rows), strict=True))

    def hours(self, days: Iterable[int]) -> list[Hours]:
        """The usual ones, on a day for which the library has none."""
        return [self._hours.get(day) or self.usual_hours(day) for day in days]

    def usual_hours(self, day: int) -> Hours:
        """By the market's clock, the commonest of the sessions around a day, or of the nearest known ones."""
        middle = bisect_left(self._days, day) - _SESSIONS_COMPARED // 2
        walls = _commonest_walls(self, max(0, min(middle, len(self._days) - _SESSIONS_COMPARED)))
        midnight = day * DAY
        return Hours._make(
            None if wall is None else self._clock.instant(midnight + wall) - midnight for wall in walls
        )

    def walls(self, index: int) -> Hours:
        """A session as the market's clock shows it."""
        midnight = self._days[index] * DAY
        edges = self._hours[self._days[index]]
        return Hours._make(
            None if edge is None else self._clock.wall(midnight + edge) - midnight for edge in edges
        )


def _seconds_from(days: Any, times: Any) -> list[int | None]:
    """`days` is a numpy array of dates, and `times` a column of pandas in UTC. A missing time gives None."""
    lengths = (times.dt.tz_convert(None).to_numpy() - days).astype("timedelta64[s]")
    return [each if each > -2 * DAY else None for each in lengths.astype("int64").tolist()]


@lru_cache(maxsize=256)
def _commonest_walls(market: Market, index: int) -> Hours:
    return Counter(map(market.walls, range(index, index + _SESSIONS_COMPARED))).most_common(1)[0][0]


@lru_cache(maxsize=64)
def market_named(name: str) -> Market:
    return Market(name)


def market_of(calendar: Calendar) -> str:
    """The library's name for the one market in a calendar."""
    from holidays.registry import FINANCIAL

    main_code = {code: codes[0] for _, *codes in FINANCIAL.values() for code in codes}
    markets = [code for code in calendar.codes() if code in main_code]
    if not markets:
        raise ScheduleError(
            f"'open', 'close' and 'session' follow a market's hours, and the calendar ({calendar}) names no"
            " market. Give one, such as calendar='NYSE'."
        )
    known = _library().get_calendar_names(include_aliases=False)
    # Euronext's cities share an entry in `holidays`, so a market's own code comes before its entry's.
    names = {code: _NAME_THERE.get(code, code) for code in markets}
    names |= {
        code: _NAME_THERE.get(main_code[code], main_code[code])
        for code in markets
        if names[code] not in known
    }
    with_hours = {name for code, name in names.items() if name in known and code != _OSAKA}
    if len(with_hours) > 1:
        raise ScheduleError(
            f"The calendar ({calendar}) names several markets, each with its own hours. Keep one of them, and"
            " give the others' closures as their country's code, or in Calendar(holidays=...)."
        )
    if not with_hours:
        raise ScheduleError(
            f"The exchange_calendars package here has no hours for {' or '.join(markets)}. Name one exchange"
            " that it knows, such as 'XPAR', or give times of day. If another Airflow component accepted"
            " this, install the same release on every Airflow component."
        )
    return with_hours.pop()


def _library() -> ModuleType:
    try:
        return import_module("exchange_calendars")
    except ImportError:
        raise ScheduleError(
            "'open', 'close' and 'session' need the exchange_calendars package, which is not installed here."
            " Run pip install 'airflow-wallclock[exchanges]' on every Airflow component."
        ) from None
