"""A company's own year."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from airflow_wallclock.schedule.days import (
    MONTH_NAMES,
    WEEKDAY_NAMES,
    Period,
    date_of,
    first_day_of,
    period_of,
    weekday_of,
)
from airflow_wallclock.schedule.errors import ScheduleError, bad, did_you_mean, either, show
from airflow_wallclock.schedule.parse.names import MONTHS, WEEKDAYS, short_weekday
from airflow_wallclock.schedule.parse.text import as_call, entries, tidy

FiscalLike: TypeAlias = "str | int | Fiscal"

_ENDS_EXAMPLE = "'last sat of aug' or 'sat nearest end of jan'"
_EXAMPLE = "'apr', for a year from 1 April, or Fiscal(ends='sat nearest end of jan', weeks='4-5-4')"
_WEEKS = ("4-4-5", "4-5-4", "5-4-4")
_MONTH_END = (
    r"(?:(?:end|last day) of |(?P<day>\d\d)(?:st|th)? )?(?P<month>[a-z]+)(?: (?P<day_after>\d\d)(?:st|th)?)?"
)
_ENDS = (
    r"last (?P<weekday>[a-z]+) (?:of|in) (?P<month>[a-z]+)",
    rf"(?P<weekday>[a-z]+) (?P<nearest>nearest|closest)(?: to)? {_MONTH_END}",
    _MONTH_END,
)


class _Year(NamedTuple):
    last_month: int  # 1 is January
    last_weekday: int | None = None  # None in a year of whole calendar months
    is_nearest: bool = False  # else it ends on the last such weekday of the month
    weeks: str | None = None


class Fiscal:
    """A fiscal year of 52 or 53 whole weeks. For one of calendar months, write `fiscal="apr"`.

    :param ends: Its last day: "last sat of aug", or "sat nearest end of jan".
    :param weeks: The weeks in the three months of each quarter: "4-4-5", "4-5-4" or "5-4-4". A 53rd week
        joins the year's last month. Only a schedule that counts fiscal months needs this.
    """

    def __init__(self, *, ends: str, weeks: str | Iterable[int] | None = None) -> None:
        year = _read_ends(ends)
        if weeks is not None and year.last_weekday is None:
            raise ScheduleError(
                f"weeks={show(weeks)} needs a year of whole weeks, and ends={show(ends)} names no weekday."
                f" Write ends={_ENDS_EXAMPLE}, or drop weeks."
            )
        self._year = year if weeks is None else year._replace(weeks=_read_weeks(weeks))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fiscal) and self._year == other._year

    def __hash__(self) -> int:
        return hash(self._year)

    def __repr__(self) -> str:
        return as_call("Fiscal", self._arguments())

    def __str__(self) -> str:
        year = self._year
        if year.last_weekday is None:
            return f"a fiscal year from 1 {MONTH_NAMES[year.last_month % 12]}"
        weekday, month = WEEKDAY_NAMES[year.last_weekday], MONTH_NAMES[year.last_month - 1]
        last_day = f"{weekday} nearest the end" if year.is_nearest else f"last {weekday}"
        kind = f"{year.weeks} fiscal" if year.weeks else "fiscal"
        return f"a {kind} year that ends on the {last_day} of {month}"

    def serialize(self) -> str | dict[str, str]:
        if self._year.last_weekday is None:
            return _short_month(self._year.last_month % 12 + 1)
        return self._arguments()

    def _arguments(self) -> dict[str, str]:
        year = self._year
        month = _short_month(year.last_month)
        if year.last_weekday is None:
            return {"ends": f"end of {month}"}
        weekday = short_weekday(year.last_weekday)
        ends = f"{weekday} nearest end of {month}" if year.is_nearest else f"last {weekday} of {month}"
        return {"ends": ends, "weeks": year.weeks} if year.weeks else {"ends": ends}

    # The rest works on day numbers, and on months that count on from year to year: 12 * year + 0 to 11.

    @property
    def has_months(self) -> bool:
        return self._year.last_weekday is None or self._year.weeks is not None

    def month_of(self, day: int) -> int:
        if self._year.last_weekday is None:
            return period_of(day, "month") - self._year.last_month
        year = date_of(day).year + 1
        while (starts := _month_starts(self._year, year))[0] > day:
            year -= 1
        return 12 * year + bisect_right(starts, day) - 1

    def first_day_of(self, month: int) -> int:
        if self._year.last_weekday is None:
            return first_day_of(month + self._year.last_month, "month")
        return _month_starts(self._year, month // 12)[month % 12]


@lru_cache(maxsize=1024)
def _month_starts(rules: _Year, year: int) -> list[int]:
    """Of the year that follows the one which ends in, or just after, `last_month` of this calendar year."""
    assert rules.last_weekday is not None
    month_end = first_day_of(12 * year + rules.last_month, "month") - 1
    latest = month_end + 3 if rules.is_nearest else month_end
    last_day = latest - (weekday_of(latest) - rules.last_weekday) % 7
    # Quarters are 13 weeks in any pattern. The last month runs until the next year, so it gets a 53rd week.
    lengths = [7 * int(weeks) for weeks in (rules.weeks or _WEEKS[0]).split("-")] * 4
    return list(accumulate(lengths[:-1], initial=last_day + 1))


def read_fiscal(value: object) -> Fiscal:
    if isinstance(value, Fiscal):
        return value
    if type(value) is dict and value.keys() - {"weeks"} == {"ends"}:
        return Fiscal(**value)  # the stored form, so that it can be pasted back
    month = value if type(value) is int else _read_first_month(value)
    if not 1 <= month <= 12:
        raise bad("fiscal", value, f"is not a month. Write {_EXAMPLE}.")
    return Fiscal(ends=MONTH_NAMES[month - 2])


def check_period(period: Period, fiscal: Fiscal | None) -> None:
    if period.startswith("fiscal ") and fiscal is None:
        raise ScheduleError(f"{period!r} needs to know the fiscal year. Add fiscal={_EXAMPLE}.")
    if period == "fiscal month" and fiscal and not fiscal.has_months:
        raise ScheduleError(
            f"'fiscal month' needs the length of each month, which {fiscal!r} does not give."
            f" Add weeks={either(_WEEKS)}."
        )


def _read_first_month(value: object) -> int:
    text = tidy(value, "fiscal", _EXAMPLE)
    name = re.sub(r"^0?1(st)? (of )?| 0?1(st)?$", "", text).rstrip(".")
    if re.fullmatch("[0-9]{1,2}", text):
        return int(text)
    if name not in MONTHS:
        hint = did_you_mean(name, MONTH_NAMES)
        raise bad(
            "fiscal", value, f"is not the month on whose first day the year begins.{hint} Write {_EXAMPLE}."
        )
    return MONTHS[name]


def _read_ends(value: object) -> _Year:
    text = tidy(value, "ends", _ENDS_EXAMPLE).replace("the ", "")
    found = next(filter(None, (re.fullmatch(form, text) for form in _ENDS)), None)
    parts = found.groupdict() if found else {}
    month, weekday = MONTHS.get(parts.get("month", "")), parts.get("weekday")
    if month is None or (weekday and weekday not in WEEKDAYS):
        raise bad("ends", value, f"is not the last day of a fiscal year. Write {_ENDS_EXAMPLE}.")
    day = parts.get("day") or parts.get("day_after")
    if day and int(day) != date_of(first_day_of(12 * 2027 + month, "month") - 1).day:
        raise bad("ends", value, f"is not counted from a month's last day. Write {_ENDS_EXAMPLE}.")
    return _Year(month, WEEKDAYS[weekday] if weekday else None, bool(parts.get("nearest")))


def _read_weeks(value: object) -> str:
    example = either(_WEEKS)
    texts = [
        str(each) if each in (4, 5) else tidy(each, "weeks", example) for each in entries(value, "weeks")
    ]
    weeks = "-".join(re.sub(r"[-/,:. ]", "", "".join(texts)))
    if weeks not in _WEEKS:
        raise bad("weeks", value, f"does not cut a quarter's 13 weeks into months. Choose {example}.")
    return weeks


def _short_month(month: int) -> str:
    return MONTH_NAMES[month - 1][:3].lower()
