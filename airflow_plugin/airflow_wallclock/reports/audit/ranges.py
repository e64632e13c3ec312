"""The range of an audit, as someone typed it. Imports no Airflow."""

import re
from datetime import datetime, timedelta, timezone

from airflow_wallclock.errors import UsageError
from airflow_wallclock.reports.wording import moment
from airflow_wallclock.schedule.errors import ScheduleError
from airflow_wallclock.schedule.parse.dates import read_datetime
from airflow_wallclock.schedule.parse.durations import read_seconds

DEFAULT_LENGTH = timedelta(days=7)
LONGEST = timedelta(days=3660)
_DATE = re.compile(r"\s*(\d{8}|\d+[-/.]\d+[-/.]\d)")
_FRACTION = re.compile(r"(?<=:\d\d:\d\d)[.,]\d+")  # as in the audit's own JSON


def read_range(since: str | None, until: str | None, prefix: str = "--") -> tuple[datetime, datetime]:
    """Each is a time, or how long ago. Errors call them "from" and "until", after `prefix`."""
    now = datetime.now(timezone.utc)
    end = now if until is None else min(now, _read_time(until, f"{prefix}until", now))
    start = end - DEFAULT_LENGTH if since is None else _read_time(since, f"{prefix}from", now)
    shown = f"The range from {moment(start, timezone.utc)} to {moment(end, timezone.utc)}"
    if start >= end:
        raise UsageError(
            f"{shown} is empty. Give a {prefix}from that is in the past, and before {prefix}until."
        )
    if end - start > LONGEST:
        raise UsageError(f"{shown} is longer than ten years. Give a later {prefix}from.")
    return start, end


def _read_time(text: str, name: str, now: datetime) -> datetime:
    if text.strip().lower() == "now":
        return now
    if _DATE.match(text):
        value = read_datetime(_FRACTION.sub("", text), name)
        return value if value.tzinfo else value.replace(tzinfo=timezone.utc)
    try:
        return now - timedelta(seconds=read_seconds(text.strip().removesuffix("ago"), name))
    except ScheduleError as error:
        raise UsageError(
            f"{name} {text!r} is neither a time nor a length of time. "
            "Write 2027-01-31, 2027-01-31T06:00+08:00, 12h or 30d."
        ) from error
