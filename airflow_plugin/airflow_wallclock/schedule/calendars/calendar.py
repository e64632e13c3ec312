"""Which days are business days."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from airflow_wallclock.schedule.calendars import public_holidays
from airflow_wallclock.schedule.calendars.public_holidays import Year, days_of_year
from airflow_wallclock.schedule.days import (
    FIRST_DAY,
    LAST_DAY,
    DayRanges,
    clipped,
    date_of,
    number_of,
    period_of,
    weekday_of,
)
from airflow_wallclock.schedule.errors import ScheduleError, bad
from airflow_wallclock.schedule.parse.dates import day_range_text, read_day_ranges, read_moment
from airflow_wallclock.schedule.parse.names import read_weekdays, short_weekday
from airflow_wallclock.schedule.parse.text import as_call, entries

CalendarLike: TypeAlias = "str | Calendar | Iterable[str | Calendar]"
Dates: TypeAlias = "str | date | Iterable[str | date | Iterable[str | date]]"

ROLLS = ("skip", "following", "preceding", "modified following", "modified preceding", "nearest")
NOTICE = timedelta(days=60)
_MOST_BASES = 12
_LONGEST_CLOSURE = 2 * 366
_MOST_DAYS_TO_ADD = 10_000
_SATURDAY_AND_SUNDAY = frozenset({5, 6})


class _Rules(NamedTuple):
    bases: tuple["str | Calendar", ...] = ()
    weekend: frozenset[int] | None = None
    holidays: DayRanges = ()
    workdays: DayRanges = ()


class Calendar:
    """A country's or market's business days, changed by a company's own.

    `base` is a code such as "DE-BY" or "NYSE", another Calendar, or a list: open where all are open.
    `holidays` and `workdays` take dates and (first, last) pairs, and overrule the base and the weekend.
    """

    def __init__(
        self,
        base: "CalendarLike | None" = None,
        *,
        weekend: str | Iterable[str] | None = None,
        holidays: Dates = (),
        workdays: Dates = (),
    ) -> None:
        self._adopt(_read_bases(base), weekend, holidays, workdays)
        rules = self._rules
        if rules.weekend and len(rules.weekend) == 7 and not rules.workdays:
            raise bad("weekend", weekend, "is the whole week, so no day is a business day. Leave one open.")
        for first, last in rules.workdays:
            if clash := clipped(rules.holidays, first, last):
                raise ScheduleError(
                    f"{date_of(clash[0].start)} is in both holidays and workdays. Remove it from one of them."
                )

    def _adopt(self, bases: tuple["str | Calendar", ...], weekend: Any, holidays: Any, workdays: Any) -> None:
        self._rules = _Rules(
            bases,
            None if weekend is None else read_weekdays(weekend, "weekend"),
            read_day_ranges(holidays, "holidays"),
            read_day_ranges(workdays, "workdays"),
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
        bases, weekend, holidays, workdays = self._rules
        text = " and ".join(map(str, bases))
        if weekend is None and not holidays and not workdays:
            return text or "Monday to Friday"
        return f"customised {text}" if text else "custom"

    def serialize(self) -> Any:
        bases, weekend, holidays, workdays = self._rules
        base = [each if isinstance(each, str) else each.serialize() for each in bases]
        stored: dict[str, Any] = {"base": base[0] if len(base) == 1 else base} if base else {}
        if weekend is not None:
            stored["weekend"] = [short_weekday(day) for day in sorted(weekend)]
        for name, ranges in (("holidays", holidays), ("workdays", workdays)):
            if ranges:
                stored[name] = [day_range_text(*days) for days in ranges]
        return stored["base"] if stored.keys() == {"base"} else stored

    @classmethod
    def deserialize(cls, stored: Any) -> "Calendar":
        named = stored if isinstance(stored, dict) else {"base": stored}
        listed = entries(named.get("base", ()), "calendar", may_be_empty=True)
        bases = tuple(base if isinstance(base, str) else cls.deserialize(base) for base in listed)
        calendar = cls.__new__(cls)
        calendar._adopt(bases, named.get("weekend"), named.get("holidays", ()), named.get("workdays", ()))
        return calendar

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
        number = _day_number(day)
        return None if self.is_open(number) else _year(self, date_of(number).year).holidays.get(number)

    def known_until(self) -> date | None:
        """The last day for which holidays are published. Later ones are projected."""
        bases = self._rules.bases
        ends = [public_holidays.known_until(b) if isinstance(b, str) else b.known_until() for b in bases]
        return min(filter(None, ends), default=None)

    def ending_notice(self, today: date) -> str | None:
        end = self.known_until()
        if end is None or today < end - NOTICE:
            return None
        return (
            f"Holiday data for {self} {'ended' if today > end else 'ends'} on {end}; later business days are"
            " projected. Upgrade the holidays package when the next year is announced."
        )

    def week_start(self) -> int:
        """The weekday after the weekend."""
        weekend = self._usual_weekend()
        return next((day for day in range(7) if day not in weekend and (day - 1) % 7 in weekend), 0)

    def without_holidays(self) -> "Calendar":
        return Calendar.deserialize({"weekend": list(map(short_weekday, self._usual_weekend()))})

    def _usual_weekend(self) -> frozenset[int]:
        bases, weekend, *_ = self._rules
        if weekend is not None:
            return weekend
        each = [public_holidays.usual_weekend(b) if isinstance(b, str) else b._usual_weekend() for b in bases]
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
        for reach in (abs(count) * 2 + 7, abs(count) * 7 + _LONGEST_CLOSURE):
            if count > 0:
                days = self.open_days(day + 1, min(day + reach, LAST_DAY))
            else:
                days = self.open_days(max(day - reach, FIRST_DAY), day - 1)
            if len(days) >= abs(count):
                return days[count - 1 if count > 0 else count]
        # No error: this runs in the scheduler, where a calendar that has run out should just give no runs.
        beyond = day + (reach + 1 if count > 0 else -reach - 1)
        return min(max(beyond, FIRST_DAY - 1), LAST_DAY + 1)

    def roll(self, day: int, convention: str) -> int:
        """Where a day that is closed moves to."""
        if convention == "nearest":
            later, earlier = self.step(day, 1), self.step(day, -1)
            return later if later - day <= day - earlier else earlier
        direction = 1 if convention.endswith("following") else -1
        rolled = self.step(day, direction)
        if convention.startswith("modified") and period_of(rolled, "month") != period_of(day, "month"):
            return self.step(day, -direction)
        return rolled


MONDAY_TO_FRIDAY = Calendar.deserialize({})


def read_calendar(value: object) -> Calendar:
    bases = _read_bases(value)
    return bases[0] if len(bases) == 1 and isinstance(bases[0], Calendar) else Calendar(bases or None)


def _read_bases(value: object) -> tuple["str | Calendar", ...]:
    if value is None:
        return ()
    bases: set[str | Calendar] = set()
    for entry in entries(value, "calendar"):
        if type(entry) is dict and entry.keys() <= {"base", "weekend", "holidays", "workdays"}:
            entry = Calendar(**entry)  # the stored form, so that it can be pasted back
        if isinstance(entry, str):
            bases.update(public_holidays.read_codes(entry))
        elif not isinstance(entry, Calendar):
            raise bad(
                "calendar",
                entry,
                f"is of type {type(entry).__name__}. Give a code such as 'DE', or Calendar(holidays=[...]).",
            )
        elif entry._rules.bases and entry._rules == _Rules(entry._rules.bases):
            bases.update(entry._rules.bases)
        else:
            bases.add(entry)
        if _count(bases) > _MOST_BASES:
            raise bad("calendar", value, f"joins more than {_MOST_BASES} calendars, which is the limit.")
    return tuple(sorted(bases, key=repr))


def _count(bases: Iterable["str | Calendar"]) -> int:
    return sum(1 if isinstance(base, str) else 1 + _count(base._rules.bases) for base in bases)


def _day_number(day: date | str) -> int:
    return number_of(read_moment(day.date() if isinstance(day, datetime) else day, "day"))


def _is_open_in(year: Year, day: int) -> bool:
    return day in year.workdays or not (day in year.weekend_days or day in year.holidays)


@lru_cache(maxsize=512)
def _year(calendar: Calendar, number: int) -> Year:
    bases, weekend, own_holidays, own_workdays = calendar._rules
    days = days_of_year(number)
    years = [
        public_holidays.public_year(b, number) if isinstance(b, str) else _year(b, number) for b in bases
    ]
    if weekend is None and years:
        weekend_days = frozenset().union(*(year.weekend_days for year in years))
    else:
        closed = calendar._usual_weekend()
        weekend_days = frozenset(day for day in days if weekday_of(day) in closed)
    holidays = {day: name for year in years for day, name in year.holidays.items()}
    workdays = {day for year in years for day in year.workdays if all(_is_open_in(y, day) for y in years)}
    for closure in clipped(own_holidays, days[0], days[-1]):
        workdays.difference_update(closure)
        holidays = dict.fromkeys(closure, "Company holiday") | holidays
    workdays.update(*clipped(own_workdays, days[0], days[-1]))
    return Year(weekend_days, holidays, frozenset(workdays))


@lru_cache(maxsize=1024)
def _open_days(calendar: Calendar, number: int) -> list[int]:
    year = _year(calendar, number)
    return sorted(set(days_of_year(number)).difference(year.weekend_days, year.holidays) | year.workdays)
