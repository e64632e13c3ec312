"""Dates as files spell them. Unlike an argument, a file can show by its other dates what 03/04 means."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple, get_args

from airflow_wallclock.schedule.calendars.files.entries import Entry, FileError, as_name, timed_error
from airflow_wallclock.schedule.calendars.holiday_file import Options, Order
from airflow_wallclock.schedule.days import WEEKDAY_NAMES, date_of, number_of, weekday_of
from airflow_wallclock.schedule.parse.names import MONTHS, WEEKDAYS
from airflow_wallclock.schedule.parse.text import LONGEST_TEXT

_MONTH = rf"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})(?![a-z])\.?"
_WEEKDAY = rf"(?:{'|'.join(sorted(WEEKDAYS, key=len, reverse=True))}|[a-z]{{2}})\.?"  # German has "Mi"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DASH = r"[-\u2010-\u2015]"
_FORMS = (
    rf"(?:\d{{4}}|\d\d?)(?:{_DASH}|/|\. ?)\d\d?(?:{_DASH}|/|\. ?)(?:\d{{4}}|\d\d?)",  # 2027-12-24, 24. 12. 27
    r"\d{4} ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일]?",
    r"(?:19|2[01])\d\d[01]\d[0-3]\d",
    rf"{_DAY}\.?[ /-]?(?:of )?{_MONTH},?[ /-]?\d{{4}}",
    rf"(?:\d\d?-{_MONTH}-|\d\d? {_MONTH} )\d\d(?![ -]?{_MONTH}|:)",  # Excel's 24-Dec-27
    rf"(?<![a-z]){_MONTH}[ /-]?{_DAY}(?:, ?|[ /-])\d{{4}}",
    rf"\d{{4}}[ /-]{_MONTH}[ /-]\d\d?",
)
_TIME = r"(?:t|,? )(?P<time>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?)(?:z| utc| ?[+-]\d\d:?\d\d)?"
_DATE = re.compile(rf"(?<!\d)(?P<date>{'|'.join(_FORMS)})(?!\d)(?:{_TIME})?", re.IGNORECASE)
_EDGE_OF_DAY = re.compile(r"0?0:00[0:.]*|12:00[0:.]* ?am|23:59.*|11:59.*pm", re.IGNORECASE)
_MONTH_NAME = re.compile(_MONTH, re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_THREE_DIGITS = re.compile(r"\d\D*\d\D*\d")  # every date has them, and few names do
_TO = rf"(?:{_DASH}+|\.\.+|[/~\uff5e\u301c]|to|through|until|till|bis)"
_LEADING_WEEKDAY = re.compile(rf"({_WEEKDAY}),? ?", re.IGNORECASE)
_RANGE = re.compile(rf"\.? ?(?:\(\w+\) ?)?{_TO} ?(?:{_WEEKDAY},? )?", re.IGNORECASE)
_LIST = re.compile(r" ?(?:[,;&]|and)? ?", re.IGNORECASE)
_REMARK = re.compile(rf"[ ,.*]*(?:{_WEEKDAY}|[(\uff08]\D*[)\uff09])?", re.IGNORECASE)
# What is left of "24-26 Dec 2027" and "2027-12-24/26" beside the one whole date.
_CUT_BEFORE = re.compile(rf"(?:\d(?:st|nd|rd|th|\.)?|\d\.? {_MONTH}) ?(?:{_TO}|[,&+]|and) ?$", re.IGNORECASE)
_CUT_AFTER = re.compile(rf" ?(?:{_TO}|[&+]|and) ?(?:\d+(?!\w)|{_MONTH} \d)", re.IGNORECASE)
_ATTEMPT = re.compile(
    rf"(?<!\d)\d\d?[-/.]\d\d?(?!\d)|\d{{5}}|(?<!\d){_DAY}\.?[ -]?{_MONTH}|\b{_MONTH} {_DAY}\b"
    r"|(?<!\d)\d\d?\.? \w+ \d{4}|^tb[acd]$|^[#=]\w",
    re.IGNORECASE,
)
_CENTURY_TURNS_AT = 70  # 1/1/69 is in 2069, and 1/1/70 in 1970


class Written(NamedTuple):
    """A date before the order of its numbers is settled."""

    text: str
    numbers: tuple[int, ...]
    order: Order | None  # where the spelling itself says it
    is_timed: bool
    weekday: int | None


class Span(NamedTuple):
    first: Written
    last: Written


class Found(NamedTuple):
    """The dates in a text, and the words around them."""

    spans: list[Span]
    before: str
    after: str
    is_clear: bool  # not if words stand between its dates, or half a range beside them


class Row(NamedTuple):
    """An entry whose dates are still as written."""

    spans: list[Span]
    name: str
    place: str
    text: str


def find_dates(text: str) -> Found | None:
    matches = list(_DATE.finditer(text)) if _THREE_DIGITS.search(text) else []
    if not matches:
        return None
    before, after = text[: matches[0].start()], text[matches[-1].end() :]
    weekday = _LEADING_WEEKDAY.fullmatch(before)
    first = _written(matches[0], weekday[1] if weekday else "")
    spans = [Span(first, first)]
    is_clear = not (_CUT_BEFORE.search(before[-30:]) or _CUT_AFTER.match(after))
    for previous, match in pairwise(matches):
        between, written = text[previous.end() : match.start()], _written(match, "")
        if _RANGE.fullmatch(between) and spans[-1].first is spans[-1].last:
            spans[-1] = Span(spans[-1].first, written)
        else:
            spans.append(Span(written, written))
            is_clear = is_clear and bool(_LIST.fullmatch(between))
    return Found(spans, "" if weekday else before, after, is_clear)


def dates_of_cell(cell: str) -> list[Span]:
    """Empty unless the cell holds dates and nothing else, but for a weekday or a remark in brackets."""
    found = find_dates(cell) if len(cell) <= LONGEST_TEXT else None
    is_all = found and found.is_clear and not found.before and _REMARK.fullmatch(found.after)
    return found.spans if found and is_all else []


def is_meant_as_date(text: str) -> bool:
    """Tells "25 Dec" or "TBC" in a file's first row from a title, which may be passed over."""
    return bool(_ATTEMPT.search(text[:LONGEST_TEXT]))


def _written(match: re.Match[str], weekday_name: str) -> Written:
    text = match["date"]
    parts = _NUMBER.findall(text)
    if len(parts) == 1:
        parts = [text[:4], text[4:6], text[6:]]
    numbers = tuple(map(int, parts))
    order: Order | None = "year first" if len(parts[0]) == 4 else None
    if len(parts) == 2 and (month := _MONTH_NAME.search(text)):
        numbers = (numbers[0], MONTHS.get(month[0].lower().rstrip("."), 0), numbers[1])
        order = order or "day first"
    is_timed = bool(match["time"]) and not _EDGE_OF_DAY.fullmatch(match["time"])
    weekday = WEEKDAYS.get(weekday_name.lower().rstrip(".")) if len(weekday_name.rstrip(".")) > 2 else None
    return Written(text, numbers, order, is_timed, weekday)


def settle(rows: Sequence[Row], options: Options) -> list[Entry]:
    order = options.order or _order_shown(rows)
    return [entry for row in rows for entry in _entries(row, order, options.whole_days)]


def _day(written: Written, order: Order) -> int | None:
    one, two, three = written.numbers
    year, month, day = {
        "day first": (three, two, one),
        "month first": (three, one, two),
        "year first": (one, two, three),
    }[written.order or order]
    if year < 100:
        year += 2000 if year < _CENTURY_TURNS_AT else 1900
    try:
        return number_of(date(year, month, day)) if year >= 1000 else None
    except ValueError:
        return None


def _order_shown(rows: Sequence[Row]) -> Order:
    """One 25/12/2027 shows that 03/04/2027 in the same file is in April."""
    open_dates = [(row, date) for row in rows for span in row.spans for date in span if not date.order]
    orders: list[Order] = list(get_args(Order))
    settled_by = ""
    for row, written in open_dates:
        possible = [order for order in get_args(Order) if _day(written, order) is not None]
        fitting = [order for order in orders if order in possible]
        if possible and not fitting:
            raise FileError(
                f"mixes orders of day and month: {settled_by}, and {written.text!r} in {row.place}."
                " Write all its dates one way, such as 2027-12-24."
            )
        if fitting and fitting != orders:
            orders, settled_by = fitting, f"{written.text!r} in {row.place}"
    for row, written in open_dates if len(orders) > 1 else ():
        days = {order: day for order in orders if (day := _day(written, order)) is not None}
        if len(set(days.values())) > 1:
            choices = " or ".join(f"order={order!r} for {date_of(day)}" for order, day in days.items())
            raise FileError(
                f"has {written.text!r} in {row.place}, which is ambiguous: no date in the file shows whether"
                f" the day or the month comes first. Give HolidayFile(path, ...) with {choices}."
            )
    return orders[0]


def _entries(row: Row, order: Order, whole_days: bool) -> Iterator[Entry]:
    for span in row.spans:
        if (span.first.is_timed or span.last.is_timed) and not whole_days:
            raise timed_error(row.place)
        first = _real_day(span.first, order, row.place)
        last = first if span.last is span.first else _real_day(span.last, order, row.place)
        if last < first:
            raise FileError(
                f"has a range in {row.place} that ends on {date_of(last)}, before it begins."
                " Put the earlier date first."
            )
        yield Entry(first, last, as_name(row.name), row.place, row.text)


def _real_day(written: Written, order: Order, place: str) -> int:
    day = _day(written, order)
    if day is None:
        read = "" if written.order else f" when read {order}"
        raise FileError(f"has {written.text!r} in {place}, which is not on the calendar{read}. Correct it.")
    if written.weekday not in (None, weekday_of(day)):
        raise FileError(
            f"gives the wrong weekday in {place}: {date_of(day)} is a {WEEKDAY_NAMES[weekday_of(day)]}."
            " Correct the date or the weekday."
        )
    return day
