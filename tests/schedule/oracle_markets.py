"""A market's instants for the oracle, from the library's own methods, one session at a time."""

import re
from datetime import datetime, timedelta
from functools import cache

# Early closes; a lunch break; hours that changed in 2024; a session that opens on the evening before.
MARKETS = {"NYSE": "XNYS", "XHKG": "XHKG", "JPX": "XTKS", "CME": "CMES"}


@cache
def exchange(code):
    from exchange_calendars import get_calendar

    return get_calendar(MARKETS[code], start="1997-01-01", end="2045-12-31")


@cache
def hours(code, day):
    """The open, the two ends of the break or None, and the close. With no session, the standard ones."""
    known, label = exchange(code), day.isoformat()
    if known.is_session(label):
        edges = known.session_open, known.session_break_start, known.session_break_end, known.session_close
        return [int(at.timestamp()) if (at := edge(label)).tzinfo else None for edge in edges]

    def standard(times, days_later=0):
        shown = [time for since, time in times or () if since is None or since.date() <= day]
        return (
            int(datetime.combine(day + timedelta(days_later), shown[-1], known.tz).timestamp())
            if shown
            else None
        )

    return [
        standard(known.open_times, known.open_offset),
        *map(standard, (known.break_start_times, known.break_end_times)),
        standard(known.close_times),
    ]


def market_instants(code, day, wanted, step):
    """`wanted` is one time, such as "close+15m", or a pair to go between in steps."""
    opens, lunch, after_lunch, closes = hours(code, day)

    def instant(text):
        edge, minutes = re.fullmatch(r"(open|close)(?:([+-]\d+)m)?", text).groups()
        return (opens if edge == "open" else closes) + 60 * int(minutes or 0)

    if isinstance(wanted, str):
        return [instant(wanted)]
    at, last = map(instant, wanted)
    found = []
    while at <= last or (lunch and lunch < at and after_lunch <= last):
        if lunch and at > lunch:
            at, lunch = max(after_lunch, instant(wanted[0])), None
        else:
            found.append(at)
            at += int(step.total_seconds())
    return found
