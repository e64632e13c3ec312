"""What the `holidays` library knows. It is slow to import, so only a calendar in use imports it."""

import re
from collections.abc import Collection
from datetime import date
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from airflow_wallclock.schedule.days import REFERENCE_DAY, date_of, first_day_of, number_of, weekday_of
from airflow_wallclock.schedule.errors import bad, did_you_mean, either
from airflow_wallclock.schedule.parse.text import entries, split_list, tidy

if TYPE_CHECKING:
    from holidays import HolidayBase

_EXAMPLE = "'DE', 'DE-BY' or 'NYSE'"
_PUBLIC, _DE_FACTO = "public", "de_facto"
_REFERENCE_YEAR = date_of(REFERENCE_DAY).year
# Their governments move days off by decree, one year at a time, however far the library has got.
_ANNOUNCED_YEARLY = {"BY", "CN", "RU", "VN", "HOSE", "SSE", "SZSE", "XSHE", "XSHG", "XSTC"}
_YEARS_THAT_MAKE_A_HABIT = 5
# The library claims 2100, but its tables of Hindu holidays stop here. Finding that out takes a dozen
# years' holidays, which is too slow for each parse of a DAG, so a test does it.
_LAST_YEAR = {
    **dict.fromkeys(["BT", "FJ", "GY", "IN", "MU", "SR", "BSE", "NSE", "XBOM", "XNSE"], 2035),
    "NP": 2032,
}
_OTHER_NAMES = {
    **{"ENGLAND": "GB-ENG", "SCOTLAND": "GB-SCT", "WALES": "GB-WLS", "NORTHERNIRELAND": "GB-NIR"},
    **{"UAE": "AE", "TARGET": "ECB", "TARGET2": "ECB"},
}


class Source(NamedTuple):
    """A country, region or market. No `categories` means the public holidays alone, as 0.1.0 stored it."""

    code: str
    categories: tuple[str, ...] = ()

    def __str__(self) -> str:
        added = [name.replace("_", " ") for name in self.categories if name not in (_PUBLIC, _DE_FACTO)]
        return f"{self.code} ({', '.join(added)})" if added else self.code


class Year(NamedTuple):
    """A calendar's days in one year. `workdays` are open whatever else they are."""

    weekend_days: frozenset[int]
    holidays: dict[int, str]
    workdays: frozenset[int]


def days_of_year(year: int) -> range:
    return range(first_day_of(year, "year"), first_day_of(year + 1, "year"))


def read_sources(value: str) -> list[Source]:
    """Each country, region or market that a text lists, in its one spelling and with its usual days."""
    whole = _named(tidy(value, "calendar", _EXAMPLE))  # "Trinidad and Tobago" is no list
    return list(map(_usual_source, [whole] if whole else map(_read_code, split_list(value))))


@lru_cache(maxsize=256)
def _usual_source(code: str) -> Source:
    """Sweden's New Year's Eve is `de_facto`: no public holiday, but closed. Zurich's are all Sundays."""
    if _DE_FACTO not in _without_years(code).supported_categories:
        return Source(code)
    source = Source(code, (_DE_FACTO, _PUBLIC))
    plain, fuller = (public_year(each, _REFERENCE_YEAR) for each in (Source(code), source))
    return source if fuller.holidays.keys() - plain.holidays.keys() - plain.weekend_days else Source(code)


def read_categories(value: object, sources: Collection[Source]) -> set[str]:
    parts = (part for entry in entries(value, "categories", may_be_empty=True) for part in _words(entry))
    categories = {re.sub("[ -]", "_", part) for part in parts}
    known = {name for source in sources for name in _without_years(source.code).supported_categories}
    if categories and not sources:
        raise bad("categories", value, "needs a country or market. Give one first: Calendar('JP', ...).")
    for name in sorted(categories - known):
        codes = " or ".join(sorted(source.code for source in sources))
        hint = did_you_mean(name, known)
        raise bad("categories", name, f"is no category of {codes}.{hint} Choose {either(sorted(known))}.")
    return categories


def _words(entry: object) -> list[str]:
    return split_list(tidy(entry, "categories", "'bank'"))


def with_categories(source: Source, categories: set[str]) -> Source:
    """They add to the usual ones, unless they name "public": then they are the whole list."""
    chosen = categories.intersection(_without_years(source.code).supported_categories)
    if _PUBLIC not in categories:
        chosen.update(source.categories, [_PUBLIC])
    if chosen == {_PUBLIC} and not _usual_source(source.code).categories:
        return Source(source.code)
    return Source(source.code, tuple(sorted(chosen)))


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
    known = _without_years(codes[country])
    regions = {code.upper(): code for code in known.subdivisions}
    spellings = {name.upper(): code for name, code in known.subdivisions_aliases.items()} | regions
    if region not in spellings:
        remedy = f"Its regions are {', '.join(regions.values())}." if regions else "Give the country alone."
        raise bad("calendar", value, f"names no region of {codes[country]}. {remedy}")
    return f"{codes[country]}-{spellings[region]}"


def usual_weekend(source: Source) -> frozenset[int]:
    # The library's own `weekend` is the whole country's, which some states of Malaysia do not keep.
    return frozenset(map(weekday_of, public_year(source, _REFERENCE_YEAR).weekend_days))


@lru_cache(maxsize=2048)
def public_year(source: Source, year: int) -> Year:
    known = _library(source, year)
    holidays = {number_of(day): name for day, name in known.items() if day.year == year}
    workdays = frozenset(number_of(day) for day in known.weekend_workdays if day.year == year)
    # Only the library knows in which years a country had another weekend, so ask it with the rest taken out.
    known.clear()
    known.weekend_workdays.clear()
    weekend_days = frozenset(day for day in days_of_year(year) if not known.is_working_day(date_of(day)))
    return Year(weekend_days, holidays, workdays)


@lru_cache(maxsize=1024)
def known_until(source: Source) -> date:
    known, country = _without_years(source.code), source.code.partition("-")[0]
    last_years = [_LAST_YEAR.get(country, known.end_year)]
    for name, table in vars(known).items():
        if name.startswith("special_") and isinstance(table, dict):  # days that were declared for one year
            by_decree = country in _ANNOUNCED_YEARLY and name == "special_public_holidays"
            years = [year for year in table if isinstance(year, int)]
            if years and (by_decree or _is_announced_yearly(source, table, max(years))):
                last_years.append(max(years))
    return date(min(last_years), 12, 31)


def _is_announced_yearly(source: Source, table: dict[int, Any], last_year: int) -> bool:
    """Whether a table of declared days has some for year after year, and this calendar keeps them.

    Indonesia's joint holidays are such a table. They close its exchange, but are no public holidays.
    A table that stopped before the reference year, as Taiwan's did, is a habit that has ended.
    """
    habit = range(last_year, last_year - _YEARS_THAT_MAKE_A_HABIT, -1)
    if last_year < _REFERENCE_YEAR or not all(year in table for year in habit):
        return False
    declared = table[last_year] if isinstance(table[last_year][0], tuple) else [table[last_year]]
    year = public_year(source, last_year)
    days = {number_of(date(last_year, month, day)) for month, day, *_ in declared}
    return days <= year.holidays.keys() | year.weekend_days


@lru_cache(maxsize=256)
def _without_years(code: str) -> "HolidayBase":
    """For what does not depend on the year. It is shared, and only read."""
    return _library(Source(code))


def _library(source: Source, *years: int) -> "HolidayBase":
    from holidays import country_holidays

    country, _, region = source.code.partition("-")
    categories = source.categories or None
    try:
        return country_holidays(
            country, region or None, years=years, expand=False, language="en_US", categories=categories
        )
    except (NotImplementedError, ValueError):  # it is from a stored form, which another release checked
        raise bad(
            "calendar",
            " ".join([source.code, *source.categories]),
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
