"""Which days are business days."""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import date, datetime
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from airflow_wallclock.schedule.calendars import public_holidays
from airflow_wallclock.schedule.calendars.listed_days import ending_soon
from airflow_wallclock.schedule.calendars.own_days import OwnDays, end_of_own_days, read_own_days
from airflow_wallclock.schedule.calendars.public_holidays import Source, Year, days_of_year
from airflow_wallclock.schedule.days import (
    FIRST_DAY,
    LAST_DAY,
    clipped,
    date_of,
    number_of,
    period_of,
    weekday_of,
)
from airflow_wallclock.schedule.errors import ScheduleError, bad
from airflow_wallclock.schedule.parse.dates import read_moment
from airflow_wallclock.schedule.parse.names import read_weekdays, short_weekday
from airflow_wallclock.schedule.parse.text import as_call, entries

CalendarLike: TypeAlias = "str | Calendar | Iterable[str | Calendar]"
DatesEntry: TypeAlias = str | date | os.PathLike[str]  # a HolidayFile is such a path
Dates: TypeAlias = DatesEntry | Iterable[DatesEntry | Iterable[str | date]]
RollRule: TypeAlias = Literal[
    "skip", "following", "preceding", "modified following", "modified preceding", "nearest"
]
_Base: TypeAlias = "Source | Calendar"

ROLLS: tuple[RollRule, ...] = get_args(RollRule)
_ARGUMENTS = {"base", "weekend", "holidays", "workdays", "categories", "known_until"}
_UPGRADE = "Upgrade the holidays package when the next year is announced."
_MOST_BASES = 12
LONGEST_CLOSURE = 2 * 366
_MOST_DAYS_TO_ADD = 10_000
_SATURDAY_AND_SUNDAY = frozenset({5, 6})


class _End(NamedTuple):
    day: date
    remedy: str


class _Rules(NamedTuple):
    bases: tuple[_Base, ...] = ()
    weekend: frozenset[int] | None = None
    holidays: OwnDays = OwnDays()
    workdays: OwnDays = OwnDays()
    known_until: date | None = None  # as stated


class Calendar:
    """A country's or market's business days, changed by a company's own.

    >>> Calendar("DE-BY", holidays=[("2027-12-24", "2027-12-31")]).is_business_day("2027-12-27")
    False

    :param base: A code such as "DE-BY" or "NYSE", another Calendar, or a list: open where all are open.
        Without it, Monday to Friday.
    :param weekend: The weekdays that are closed, such as "fri,sat". The default is the base's.
    :param holidays: Days that are closed too: dates, (first, last) pairs, and files of ICS, CSV, XLSX
        or text, each as a Path or a HolidayFile. A file is read now, and only its days and names are kept.
    :param workdays: Days that are open whatever the base and the weekend say, written as `holidays` are.
    :param categories: More of the base's days in the holidays package, such as "bank". They add to
        "public" and "de_facto"; a list that names "public" is taken as complete.
    :param known_until: The last day for which the holidays are complete. The default is found from the data.
    """

    def __init__(
        self,
        base: "CalendarLike | None" = None,
        *,
        weekend: str | Iterable[str] | None = None,
        holidays: Dates = (),
        workdays: Dates = (),
        categories: str | Iterable[str] | None = None,
        known_until: str | date | None = None,
    ) -> None:
        bases = _read_bases(base) if categories is None else _with_categories(_read_bases(base), categories)
        self._adopt(bases, weekend, holidays, workdays, known_until)
        rules = self._rules
        if rules.weekend and len(rules.weekend) == 7 and not rules.workdays.ranges:
            raise bad("weekend", weekend, "is the whole week, so no day is a business day. Leave one open.")
        for first, last in rules.workdays.ranges:
            if clash := clipped(rules.holidays.ranges, first, last):
                raise ScheduleError(
                    f"{date_of(clash[0].start)} is in both holidays and workdays. Remove it from one of them."
                )

    def _adopt(
        self,
        bases: tuple[_Base, ...],
        weekend: object = None,
        holidays: object = (),
        workdays: object = (),
        end: Any = None,
    ) -> None:
        self._rules = _Rules(
            bases,
            None if weekend is None else read_weekdays(weekend, "weekend"),
            read_own_days(holidays, "holidays"),
            read_own_days(workdays, "workdays"),
            None if end is None else date_of(_day_number(end, "known_until")),
        )
        self._hash = hash(self._rules)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Calendar) and self._rules == other._rules

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Calendar.deserialize, (self.serialize(),)

    def __repr__(self) -> str:
        stored = self.serialize()
        return as_call("Calendar", stored if isinstance(stored, dict) else {"base": stored})

    def __str__(self) -> str:
        rules = self._rules
        text = " and ".join(map(str, rules.bases))
        if rules.weekend is None and not rules.holidays.ranges and not rules.workdays.ranges:
            return text or "Monday to Friday"
        return f"customised {text}" if text else "custom"

    def serialize(self) -> Any:
        """Plain JSON: a code, a list of bases, or the arguments by name."""
        rules = self._rules
        bases = list(map(_stored_base, rules.bases))
        stored: dict[str, Any] = {"base": bases[0] if len(bases) == 1 else bases} if bases else {}
        if rules.weekend is not None:
            stored["weekend"] = [short_weekday(day) for day in sorted(rules.weekend)]
        for name, days in (("holidays", rules.holidays), ("workdays", rules.workdays)):
            if days.ranges:
                stored[name] = days.serialize()
        if rules.known_until:
            stored["known_until"] = str(rules.known_until)
        return stored["base"] if stored.keys() == {"base"} else stored

    @classmethod
    def deserialize(cls, stored: Any) -> "Calendar":
        """Adds no default: a stored "SE" is still open on New Year's Eve, as when 0.1.0 wrote it."""
        named = stored if isinstance(stored, dict) and "categories" not in stored else {"base": stored}
        bases = tuple(map(_loaded_base, entries(named.get("base", ()), "calendar", may_be_empty=True)))
        holidays, workdays = named.get("holidays", ()), named.get("workdays", ())
        calendar = cls.__new__(cls)
        calendar._adopt(bases, named.get("weekend"), holidays, workdays, named.get("known_until"))
        return calendar

    @property
    def needs_version_2(self) -> bool:
        """Whether its stored form has anything that 0.1.0 would misread."""
        rules = self._rules
        return bool(rules.holidays.listed or rules.workdays.listed or rules.known_until) or any(
            base.categories if isinstance(base, Source) else base.needs_version_2 for base in rules.bases
        )

    def codes(self) -> tuple[str, ...]:
        """Every country, region and market that it rests on."""
        each = ([base.code] if isinstance(base, Source) else base.codes() for base in self._rules.bases)
        return tuple(dict.fromkeys(code for codes in each for code in codes))

    def is_business_day(self, day: date | str) -> bool:
        return self.is_open(_day_number(day))

    def add_business_days(self, day: date | str, days: int) -> date:
        """The business day so many after `day`, or before it if negative. Zero gives `day` itself."""
        if not isinstance(days, int) or abs(days) > _MOST_DAYS_TO_ADD:
            raise bad("days", days, f"is not a whole number within {_MOST_DAYS_TO_ADD:,} of zero.")
        found = self.step(_day_number(day), days)
        if days and not (FIRST_DAY <= found <= LAST_DAY and self.is_open(found)):
            raise ScheduleError(
                f"The {self} calendar has too few business days {'after' if days > 0 else 'before'} {day}."
                " Check its weekend and holidays."
            )
        return date_of(found)

    def holiday_name(self, day: date | str) -> str | None:
        """None on a business day, and on a plain weekend."""
        number = _day_number(day)
        return None if self.is_open(number) else _year(self, date_of(number).year).holidays.get(number)

    def known_until(self) -> date | None:
        """The last day for which holidays are published or listed. Later ones are projected."""
        end = self._end()
        return end.day if end else None

    def ending_notice(self, today: date) -> str | None:
        """A warning, from 60 days before `known_until()`."""
        end = self._end()
        if end is None or not (ending := ending_soon(end.day, today)):
            return None
        return f"Holiday data for {self} {ending}; later business days are projected. {end.remedy}"

    def _end(self) -> _End | None:
        rules = self._rules
        if rules.known_until:
            return _End(rules.known_until, "Add the next year's days, and move known_until.")
        ends = [
            _End(public_holidays.known_until(base), _UPGRADE) if isinstance(base, Source) else base._end()
            for base in rules.bases
        ]
        if own := end_of_own_days(rules.holidays, rules.workdays):
            ends.append(_End(own, "Add the next year to its own list, or state the end with known_until=."))
        return min(filter(None, ends), default=None)

    def week_start(self) -> int:
        """The weekday after the weekend."""
        weekend = self._usual_weekend()
        return next((day for day in range(7) if day not in weekend and (day - 1) % 7 in weekend), 0)

    def without_holidays(self) -> "Calendar":
        return Calendar.deserialize({"weekend": list(map(short_weekday, self._usual_weekend()))})

    def _usual_weekend(self) -> frozenset[int]:
        bases, weekend = self._rules.bases, self._rules.weekend
        if weekend is not None:
            return weekend
        each = [
            public_holidays.usual_weekend(b) if isinstance(b, Source) else b._usual_weekend() for b in bases
        ]
        return frozenset().union(*each) if each else _SATURDAY_AND_SUNDAY

    # The rest works on day numbers.

    def open_days(self, first: int, last: int) -> list[int]:
        found: list[int] = []
        for year in range(date_of(first).year, date_of(last).year + 1):
            days = _open_days(self, year)
            found += days[bisect_left(days, first) : bisect_right(days, last)]
        return found

    def is_open(self, day: int) -> bool:
        return bool(self.open_days(day, day))

    def step(self, day: int, count: int) -> int:
        """The `count`th open day after `day`, or before it if negative; a closed one if the search fails."""
        if not count:
            return day
        # First as far as an ordinary calendar needs, then as far as one with a two-year closure does.
        for reach in (abs(count) * 2 + 7, abs(count) * 7 + LONGEST_CLOSURE):
            if count > 0:
                days = self.open_days(day + 1, min(day + reach, LAST_DAY))
            else:
                days = self.open_days(max(day - reach, FIRST_DAY), day - 1)
            if len(days) >= abs(count):
                return days[count - 1 if count > 0 else count]
        # No error: this runs in the scheduler, where a calendar that has run out should just give no runs.
        beyond = day + (reach + 1 if count > 0 else -reach - 1)
        return min(max(beyond, FIRST_DAY - 1), LAST_DAY + 1)

    def roll(self, day: int, convention: RollRule | str) -> int:
        """Where a day that is closed moves to."""
        if convention == "nearest":
            later, earlier = self.step(day, 1), self.step(day, -1)
            return later if later - day <= day - earlier else earlier
        direction = 1 if convention.endswith("following") else -1
        rolled = self.step(day, direction)
        if convention.startswith("modified") and period_of(rolled, "month") != period_of(day, "month"):
            return self.step(day, -direction)
        return rolled


def read_calendar(value: object) -> Calendar:
    bases = _read_bases(value)
    if len(bases) == 1 and isinstance(bases[0], Calendar):
        return bases[0]
    calendar = Calendar.__new__(Calendar)
    calendar._adopt(bases)
    return calendar


def _read_bases(value: object) -> tuple[_Base, ...]:
    if value is None:
        return ()
    bases: set[_Base] = set()
    for entry in entries(value, "calendar"):
        bases.update(_bases_in(entry))
        if _count(bases) > _MOST_BASES:
            raise bad("calendar", value, f"joins more than {_MOST_BASES} calendars, which is the limit.")
    return _in_order(bases)


def _bases_in(entry: object) -> Iterable[_Base]:
    if type(entry) is dict and entry.keys() <= _ARGUMENTS:
        entry = Calendar(**entry)  # the stored form, so that it can be pasted back
    if isinstance(entry, os.PathLike):
        raise bad(
            "calendar", entry, "is a file. Give it as Calendar(holidays=...), with a code first if any."
        )
    if isinstance(entry, str):
        return public_holidays.read_sources(entry)
    if not isinstance(entry, Calendar):
        raise bad(
            "calendar",
            entry,
            f"is of type {type(entry).__name__}. Give a code such as 'DE', or Calendar(holidays=[...]).",
        )
    rules = entry._rules
    return rules.bases if rules.bases and rules == _Rules(rules.bases) else [entry]


def _with_categories(bases: tuple[_Base, ...], value: object) -> tuple[_Base, ...]:
    sources = [base for base in bases if isinstance(base, Source)]
    categories = public_holidays.read_categories(value, sources)
    changed = [public_holidays.with_categories(source, categories) for source in sources]
    return _in_order({*changed, *(base for base in bases if isinstance(base, Calendar))})


def _in_order(bases: Iterable[_Base]) -> tuple[_Base, ...]:
    """Codes first. Stored forms have this order, so it may not change."""
    return tuple(sorted(bases, key=lambda base: (isinstance(base, Calendar), repr(base))))


def _count(bases: Iterable[_Base]) -> int:
    return sum(1 if isinstance(base, Source) else 1 + _count(base._rules.bases) for base in bases)


def _stored_base(base: _Base) -> Any:
    if isinstance(base, Calendar):
        return base.serialize()
    return {"base": base.code, "categories": list(base.categories)} if base.categories else base.code


def _loaded_base(stored: Any) -> _Base:
    if isinstance(stored, str):
        return Source(stored)
    if "categories" in stored:
        return Source(stored["base"], tuple(stored["categories"]))
    return Calendar.deserialize(stored)


def _day_number(day: date | str, name: str = "day") -> int:
    return number_of(read_moment(day.date() if isinstance(day, datetime) else day, name))


def _is_open_in(year: Year, day: int) -> bool:
    return day in year.workdays or not (day in year.weekend_days or day in year.holidays)


@lru_cache(maxsize=512)
def _year(calendar: Calendar, number: int) -> Year:
    rules = calendar._rules
    days = days_of_year(number)
    years = [
        public_holidays.public_year(b, number) if isinstance(b, Source) else _year(b, number)
        for b in rules.bases
    ]
    if rules.weekend is None and years:
        weekend_days = frozenset().union(*(year.weekend_days for year in years))
    else:
        closed = calendar._usual_weekend()
        weekend_days = frozenset(day for day in days if weekday_of(day) in closed)
    holidays = {day: name for year in years for day, name in year.holidays.items()}
    # A Sunday that China works is a business day of ["CN", "IL"], but not of ["CN", "DE"].
    workdays = {day for year in years for day in year.workdays if all(_is_open_in(y, day) for y in years)}
    for closure in clipped(rules.holidays.ranges, days[0], days[-1]):
        workdays.difference_update(closure)
        for day in closure:
            holidays[day] = rules.holidays.name_of(day) or holidays.get(day, "Company holiday")
    workdays.update(*clipped(rules.workdays.ranges, days[0], days[-1]))
    return Year(weekend_days, holidays, frozenset(workdays))


@lru_cache(maxsize=1024)
def _open_days(calendar: Calendar, number: int) -> list[int]:
    year = _year(calendar, number)
    return sorted(set(days_of_year(number)).difference(year.weekend_days, year.holidays) | year.workdays)


MONDAY_TO_FRIDAY = Calendar.deserialize({})
