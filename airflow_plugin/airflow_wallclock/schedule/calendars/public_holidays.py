"""What the `holidays` library knows. It is slow to import, so only a calendar in use imports it."""

import re
from datetime import date
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from airflow_wallclock.schedule.days import REFERENCE_DAY, date_of, first_day_of, number_of, weekday_of
from airflow_wallclock.schedule.errors import bad, did_you_mean
from airflow_wallclock.schedule.parse.text import split_list, tidy

if TYPE_CHECKING:
    from holidays import HolidayBase

_EXAMPLE = "'DE', 'DE-BY' or 'NYSE'"
# Their governments move days off by decree, one year at a time.
_ANNOUNCED_YEARLY = {"BY", "CN", "RU", "VN", "HOSE", "SSE", "SZSE", "XSHE", "XSHG", "XSTC"}
# The library claims 2100, but its Hindu holidays stop here.
_LAST_YEAR = dict.fromkeys(["IN", "BSE", "NSE", "XBOM", "XNSE"], 2035)
_OTHER_NAMES = {
    **{"ENGLAND": "GB-ENG", "SCOTLAND": "GB-SCT", "WALES": "GB-WLS", "NORTHERNIRELAND": "GB-NIR"},
    **{"UAE": "AE", "TARGET": "ECB", "TARGET2": "ECB"},
}


class Year(NamedTuple):
    """A calendar's days in one year. `workdays` are open whatever else they are."""

    weekend_days: frozenset[int]
    holidays: dict[int, str]
    workdays: frozenset[int]


def days_of_year(year: int) -> range:
    return range(first_day_of(year, "year"), first_day_of(year + 1, "year"))


def read_codes(value: str) -> list[str]:
    """The one spelling of each country, region or market that a text lists."""
    whole = _named(tidy(value, "calendar", _EXAMPLE))  # "Trinidad and Tobago" is no list
    return [whole] if whole else list(map(_read_code, split_list(value)))


def _named(text: str) -> str | None:
    return _codes().get(text.upper().replace(" ", "").replace("_", ""))


@lru_cache(maxsize=256)
def _read_code(value: str) -> str:
    text = tidy(value, "calendar", _EXAMPLE).upper()
    if code := _named(text):
        return code
    codes = _codes()
    country, region = [*re.split(r" ?[-_/] ?| ", text, maxsplit=1), ""][:2]
    if country not in codes:
        hint = did_you_mean(text, codes)
        raise bad("calendar", value, f"is no country or market.{hint} Give a code such as {_EXAMPLE}.")
    known = _library(codes[country])
    regions = {code.upper(): code for code in known.subdivisions}
    spellings = {name.upper(): code for name, code in known.subdivisions_aliases.items()} | regions
    if region not in spellings:
        remedy = f"Its regions are {', '.join(regions.values())}." if regions else "Give the country alone."
        raise bad("calendar", value, f"names no region of {codes[country]}. {remedy}")
    return f"{codes[country]}-{spellings[region]}"


def usual_weekend(code: str) -> frozenset[int]:
    # The library's own `weekend` is the whole country's, which some states of Malaysia do not keep.
    return frozenset(map(weekday_of, public_year(code, date_of(REFERENCE_DAY).year).weekend_days))


@lru_cache(maxsize=2048)
def public_year(code: str, year: int) -> Year:
    known = _library(code, year)
    holidays = {number_of(day): name for day, name in known.items() if day.year == year}
    workdays = frozenset(number_of(day) for day in known.weekend_workdays if day.year == year)
    # Only the library knows in which years a country had another weekend, so ask it with the rest taken out.
    known.clear()
    known.weekend_workdays.clear()
    weekend_days = frozenset(day for day in days_of_year(year) if not known.is_working_day(date_of(day)))
    return Year(weekend_days, holidays, workdays)


@lru_cache(maxsize=1024)
def known_until(code: str) -> date:
    known = _library(code)
    years = [year for year in getattr(known, "special_public_holidays", ()) if isinstance(year, int)]
    country = code.partition("-")[0]
    announced = country in _ANNOUNCED_YEARLY and years
    return date(max(years) if announced else _LAST_YEAR.get(country, known.end_year), 12, 31)


def _library(code: str, *years: int) -> "HolidayBase":
    from holidays import country_holidays

    country, _, region = code.partition("-")
    try:
        return country_holidays(country, region or None, years=years, expand=False, language="en_US")
    except NotImplementedError:  # the code is from a stored form, which another release checked
        raise bad(
            "calendar",
            code,
            "is not known to the holidays package here. Install the same release on every Airflow component.",
        ) from None


@cache
def _codes() -> dict[str, str]:
    from holidays.registry import COUNTRIES, FINANCIAL

    codes = dict(_OTHER_NAMES)
    for name, *aliases in FINANCIAL.values():
        codes |= {name.upper(): aliases[0]} | {alias: alias for alias in aliases}
    for name, code, *aliases in COUNTRIES.values():
        codes |= dict.fromkeys([name.upper(), code, *aliases], code)
    return codes
