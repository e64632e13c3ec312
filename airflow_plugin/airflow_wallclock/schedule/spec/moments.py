"""Reading single moments on the schedule's clock: `extra`, and the ranges of `skip` that have times.

They are kept as ISO text, since Python's aware and naive datetimes do not sort together.
"""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from airflow_wallclock.schedule.calendars.own_days import OwnDays, take_files
from airflow_wallclock.schedule.clock import Clock, FoldRule, GapRule
from airflow_wallclock.schedule.days import DAY, datetime_of, merged, number_of, wall_of
from airflow_wallclock.schedule.errors import bad
from airflow_wallclock.schedule.parse.dates import (
    date_entries,
    range_ends,
    read_datetime,
    read_day_ranges,
    read_moment,
    seconds_of,
)
from airflow_wallclock.schedule.parse.text import check_count


class TimedRange(NamedTuple):
    first: str
    end: str  # excluded

    def __str__(self) -> str:
        return f"{self.first}..{self.end}"

    def instants(self, clock: Clock) -> tuple[int, int]:
        return instant_of(self.first, clock, "next"), instant_of(self.end, clock, "next")


class Skip(NamedTuple):
    days: OwnDays
    times: tuple[TimedRange, ...]


def instant_of(text: str, clock: Clock, gap: GapRule, fold: FoldRule = "first") -> int:
    moment = datetime.fromisoformat(text)
    return int(moment.timestamp()) if moment.tzinfo else clock.instant(wall_of(moment), gap, fold)


def on_the_clock(moment: datetime, clock: Clock, name: str) -> datetime:
    """What the clock shows at a moment that may have been given in another zone."""
    if not moment.tzinfo:
        return moment
    return read_datetime(moment.astimezone(clock.zone).replace(tzinfo=None), name)


def read_extra(value: object, clock: Clock, usual_times: tuple[int, ...]) -> tuple[str, ...]:
    """A date alone runs at the `usual_times`, and is refused if the schedule has none."""
    moments: set[str] = set()
    for entry in date_entries(value, "extra"):
        moment = read_moment(entry, "extra")
        if isinstance(moment, datetime):
            moments.add(_text(moment, clock, "extra"))
        elif usual_times:
            moments.update(datetime_of(number_of(moment) * DAY + each).isoformat() for each in usual_times)
            check_count(len(moments), "extra")
        else:
            raise bad("extra", entry, f"does not say at what time. Write one such as '{moment} 06:00'.")
    return tuple(sorted(moments))


def read_skip(value: object, clock: Clock) -> Skip:
    plain, of_files = take_files(value, "skip")
    listed = date_entries(plain, "skip")
    timed = {index: found for index, entry in enumerate(listed) if (found := _read_timed(entry, clock))}
    rest = [entry for index, entry in enumerate(listed) if index not in timed]
    # A tuple stays one, so that a bare ("2027-12-24", "2027-12-26") is still found to be ambiguous.
    written = read_day_ranges(tuple(rest) if isinstance(plain, tuple) else rest, "skip")
    days = OwnDays(merged([*written, *of_files.ranges]) if of_files else written, written, of_files)
    return Skip(days, tuple(sorted(set(timed.values()))))


def _read_timed(entry: object, clock: Clock) -> TimedRange | None:
    """None for an entry of whole days."""
    if isinstance(entry, str) and re.fullmatch(r"[-.\d]*", entry):  # most are, and need reading only once
        return None
    ends = range_ends(entry, "skip")
    moments = [read_moment(end, "skip", date.max.year) for end in ends]
    # Airflow's users write a date as a datetime at midnight. In text, a "00:00" is written on purpose.
    if not any(
        isinstance(moment, datetime) and (seconds_of(moment) or (isinstance(end, str) and len(ends) == 2))
        for end, moment in zip(ends, moments, strict=True)
    ):
        return None
    if len(ends) == 1:
        raise bad(
            "skip",
            entry,
            "is one moment. Give the date alone for the whole day, or a range inside a list:"
            " [('2027-12-23 16:00', '2028-01-02 10:00')].",
        )
    first, end = read_datetime(ends[0], "skip"), read_moment(ends[1], "skip")
    if not isinstance(end, datetime):  # a last date is included, as in a pair of dates
        end = read_datetime(datetime.combine(end, time()) + timedelta(days=1), "skip")
    timed = TimedRange(_text(first, clock, "skip"), _text(end, clock, "skip"))
    if not range(*timed.instants(clock)):
        raise bad("skip", entry, "does not end after it begins. Put the earlier time first.")
    return timed


def _text(moment: datetime, clock: Clock, name: str) -> str:
    """On the schedule's clock, with an offset only where it says which pass of a fold is meant."""
    local = on_the_clock(moment, clock, name)
    wall = wall_of(local)
    if moment.tzinfo and clock.instant(wall) != clock.instant(wall, fold="second"):
        return moment.astimezone(clock.zone).isoformat()
    return local.isoformat()
