"""ICS, through icalendar."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import islice, takewhile
from typing import Any

from dateutil.rrule import rrulestr
from icalendar import Calendar, Event, vRecur  # type: ignore[import-untyped]

from airflow_wallclock.schedule.calendars.files.entries import (
    LAST_DAY_READ,
    Entry,
    FileError,
    as_name,
    check_size,
    holds_any,
    timed_error,
)
from airflow_wallclock.schedule.calendars.holiday_file import Options
from airflow_wallclock.schedule.days import date_of, number_of
from airflow_wallclock.schedule.parse.text import MOST_ENTRIES

_OF_DATES = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
_OF_TEXT = ("SUMMARY", "CATEGORIES", "LOCATION")
_EVENT_BEGINS = re.compile(r"^BEGIN:VEVENT", re.IGNORECASE | re.MULTILINE)
# Half of a published event's lines are such, and icalendar's time goes by lines.
_UNUSED_LINES = re.compile(
    r"^(?:DTSTAMP|CREATED|LAST-MODIFIED|CLASS|TRANSP|PRIORITY|URL|X-MICROSOFT-[\w-]+)[:;].*\n",
    re.MULTILINE,
)
_FREQUENCIES = ("YEARLY", "MONTHLY", "WEEKLY", "DAILY")
_LAST_MINUTE = time(23, 59)
# dateutil searches to the year 9999 for a day that a rule never gives. The calendar repeats every
# 400 years, so each rule is worked out this much later, where that search is short.
_YEARS_LATER = 7_600


def read_events(text: str, options: Options) -> list[Entry]:
    is_wanted, is_ignored = holds_any(options.only, if_none=True), holds_any(options.ignore, if_none=False)
    events = _newest(_events(text))
    # One occurrence of a series is moved or cancelled by an event of its own, with the same UID.
    replaced: dict[str, set[int]] = defaultdict(set)
    for event in events:
        replaced[str(event.get("UID"))].update(_days(event, "RECURRENCE-ID"))
    cancelled = {str(e["UID"]) for e in events if _is_cancelled(e) and "UID" in e and "RRULE" in e}
    entries: list[Entry] = []
    for event in events:
        uid, said = str(event.get("UID")), _text(event)
        is_override = "RECURRENCE-ID" in event
        if (
            _is_cancelled(event)
            or (is_override and uid in cancelled)
            or is_ignored(said)
            or not is_wanted(said)
        ):
            continue
        try:
            entries += _entries(event, said, set() if is_override else replaced[uid], options.whole_days)
        except (ValueError, TypeError, AttributeError, OverflowError, IndexError) as error:
            raise _broken(event, str(error)) from None
        check_size(len(entries), "dates once its events are repeated")
    return entries


def _events(text: str) -> list[Event]:
    unfolded = re.sub(r"\n[ \t]", "", re.sub(r"\r\n?", "\n", text))
    text = "\n".join(map(str.rstrip, unfolded.split("\n")))  # icalendar takes "20271224 " for no date
    try:
        calendars = Calendar.from_ical(_UNUSED_LINES.sub("", text).strip(), multiple=True)
    except Exception as error:  # mostly ValueError, but its zone and value readers raise others
        raise FileError(
            f"is not valid ICS: {as_name(str(error)).rstrip('.')}. Export or download it again."
        ) from None
    events = [event for calendar in calendars for event in calendar.walk("VEVENT")]
    if len(events) < len(_EVENT_BEGINS.findall(text)):
        raise FileError("is cut short: an END line is missing. Export or download it again.")
    for calendar in calendars:
        if str(calendar.get("METHOD")).upper() == "CANCEL":
            for event in calendar.walk("VEVENT"):
                event["STATUS"] = "CANCELLED"
    return events


def _newest(events: list[Event]) -> list[Event]:
    """An event that was sent again has a higher SEQUENCE, and replaces the earlier one."""

    def identity(event: Event) -> tuple[str, ...]:
        return str(event.get("UID") or id(event)), *map(str, _days(event, "RECURRENCE-ID"))

    def sequence(event: Event) -> int:
        return max(_all(event, "SEQUENCE"), default=0)

    newest = {identity(event): sequence(event) for event in sorted(events, key=sequence)}
    return [event for event in events if sequence(event) == newest[identity(event)]]


def _all(event: Event, name: str) -> list[Any]:
    """A property's values: icalendar gives a list only for one that is repeated."""
    value = event.get(name, [])
    return value if isinstance(value, list) else [value]


def _is_cancelled(event: Event) -> bool:
    return str(event.get("STATUS", "")).strip().upper() == "CANCELLED"


def _text(event: Event) -> str:
    values = [value for name in _OF_TEXT for value in _all(event, name)]
    parts = [str(part) for value in values for part in getattr(value, "cats", [value])]
    # Google's first line says "Public holiday" or "Observance". Longer prose speaks of other days too.
    kind = str(event.get("DESCRIPTION", "")).partition("\n")[0]
    return "\n".join(parts if any(map(str.isdigit, kind)) else [*parts, kind])


def _name(event: Event) -> str:
    return as_name(str(next(iter(_all(event, "SUMMARY")), "")))


def _place(event: Event) -> str:
    start = getattr(event.get("DTSTART"), "dt", None)
    return f"the event {_name(event)!r}" + (f" of {start:%Y-%m-%d}" if isinstance(start, date) else "")


def _broken(event: Event, cause: str) -> FileError:
    return FileError(
        f"has dates that cannot be read in {_place(event)}: {as_name(cause)}. Correct the event,"
        " or leave it out with HolidayFile(path, ignore=...) and a word of its name."
    )


def _days(event: Event, name: str) -> list[int]:
    moments = [each.dt for value in _all(event, name) for each in getattr(value, "dts", [value])]
    if not all(isinstance(moment, date) for moment in moments):
        raise _broken(event, f"its {name} is no date")
    return list(map(number_of, moments))


def _entries(event: Event, said: str, replaced: set[int], whole_days: bool) -> Iterator[Entry]:
    _check(event)
    first, last = _span(event, whole_days)
    starts = {first, *_days(event, "RDATE")}
    rules = _all(event, "RRULE")
    for rule in rules:
        starts.update(_repeats(rule, first))
    is_endless = any("COUNT" not in rule and "UNTIL" not in rule for rule in rules)
    if max(starts) + last - first > number_of(date.max):
        raise ValueError("it lasts beyond the year 9999")
    name, place = _name(event), _place(event)
    for start in starts.difference(replaced, _days(event, "EXDATE")):
        yield Entry(start, start + last - first, name, place, said, is_endless)


def _check(event: Event) -> None:
    for name, error in event.errors:  # icalendar notes a line that it cannot read, and goes on without it
        if name in _OF_DATES or (name is None and any(each in error.upper() for each in _OF_DATES)):
            raise ValueError(error)
    if len(_all(event, "DTSTART")) != 1:
        raise ValueError("it needs one DTSTART")
    if "EXRULE" in event or any("RANGE" in value.params for value in _all(event, "RECURRENCE-ID")):
        raise ValueError("EXRULE and RANGE are not read")


def _span(event: Event, whole_days: bool) -> tuple[int, int]:
    """The first and last day. An event's end is not part of it: one day ends on the next."""
    start = event["DTSTART"].dt
    end = event["DTEND"].dt if "DTEND" in event else start + getattr(event.get("DURATION"), "dt", timedelta())
    begins, ends = (edge.time() if isinstance(edge, datetime) else time() for edge in (start, end))
    if (begins != time() or time() < ends < _LAST_MINUTE) and not whole_days:
        raise timed_error(_place(event))
    first = number_of(start)
    if number_of(end) < first:
        raise ValueError("it ends before it begins")
    return first, max(first, number_of(end) - (ends == time()))


def _repeats(rule: vRecur, first: int) -> list[int]:
    if str(rule.get("FREQ", [""])[0]) not in _FREQUENCIES or int(rule.get("INTERVAL", [1])[0]) < 1:
        raise ValueError("its RRULE does not repeat by days, weeks, months or years")
    last = min([LAST_DAY_READ, *map(number_of, rule.get("UNTIL", ()))])
    if first > last:
        return []
    by_days = {part: rule[part] for part in rule if part not in ("UNTIL", "BYHOUR", "BYMINUTE", "BYSECOND")}
    start = datetime.combine(date_of(first), time())
    later = start.replace(year=start.year + _YEARS_LATER)
    shift = (later - start).days
    days = (number_of(each) - shift for each in rrulestr(vRecur(by_days).to_ical().decode(), dtstart=later))
    if (nearest := next(days, None)) is None:
        raise ValueError("its RRULE gives no day")
    following = islice(takewhile(lambda day: day <= last, days), MOST_ENTRIES)
    return [nearest, *following] if nearest <= last else []
