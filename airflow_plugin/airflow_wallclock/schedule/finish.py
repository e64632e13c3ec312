"""Times that a run looks ahead to: `finish_by`, and the time of day of `not_before`."""

import re
from datetime import time, timedelta
from typing import NamedTuple

from airflow_wallclock.schedule.clock import Clock
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.engine.slots import Slots
from airflow_wallclock.schedule.errors import ScheduleError, bad
from airflow_wallclock.schedule.parse.dates import read_time, time_text
from airflow_wallclock.schedule.parse.durations import read_seconds, short_duration
from airflow_wallclock.schedule.parse.text import tidy

_NAME = "finish_by"
_EXAMPLE = "a time of day, '08:00', or a length of time from the declared one, '90m'"
_LIKE_A_TIME = re.compile(r".*(:|\d ?[ap]\.? ?m\.?$)|\d\d?\.\d\d$|noon$|mid")
_EITHER = re.compile(r"(\d\d?)h(\d\d)")
_RUNS_TRIED = 50


def next_showing(clock: Clock, instant: int, wall: int, seconds: int) -> int:
    """When the clock comes to `seconds` after midnight, from `instant` on. That was meant to show `wall`."""
    wanted = wall + (seconds - wall) % DAY
    first = clock.instant(wanted)
    # From the second 02:15 of an autumn night, 02:30 is the second one too.
    return first if first >= instant else clock.instant(wanted, fold="second")


class FinishBy(NamedTuple):
    """When each run must have succeeded."""

    seconds: int  # after midnight, or after the declared time
    is_time_of_day: bool

    def __str__(self) -> str:
        return time_text(self.seconds) if self.is_time_of_day else short_duration(self.seconds)

    def of(self, slots: Slots, declared: int) -> int:
        if not self.is_time_of_day:
            return declared + self.seconds
        # No run ends as it begins, so for the 08:00 run itself, 08:00 is tomorrow's.
        after, wall = declared + 1, slots.wall_as_written(declared) + 1
        finish = next_showing(slots.clock, after, wall, self.seconds)
        # A spring change moves 02:30 to 03:30, past its 03:00. It keeps its half hour.
        return finish if finish > declared else after + (self.seconds - wall) % DAY

    def refuse_if_before_start(self, slots: Slots) -> None:
        if not slots.delay:
            return
        # From a fixed day, so that a file which loads today loads tomorrow.
        times = slots.times_between(20_000 * DAY, 24_000 * DAY, _RUNS_TRIED)
        if times and all(self.of(slots, at) <= at + slots.delay for at in times):
            raise bad(
                _NAME,
                str(self),
                f"has passed when a run starts, with delay={short_duration(slots.delay)!r}. It counts from"
                " the declared time, so give a later one, or a shorter delay.",
            )


def read_finish_by(value: object) -> FinishBy:
    if isinstance(value, time):
        return FinishBy(read_time(value, _NAME), is_time_of_day=True)
    if isinstance(value, timedelta):
        return _length(value)
    text = tidy(value, _NAME, _EXAMPLE)
    if either := _EITHER.fullmatch(text):
        raise bad(
            _NAME, value, f"may be a time or a length. Write '{either[1]:0>2}:{either[2]}' or '{text}m'."
        )
    if _LIKE_A_TIME.match(text):
        return FinishBy(read_time(value, _NAME), is_time_of_day=True)
    return _length(value)


def _length(value: object) -> FinishBy:
    try:
        seconds = read_seconds(value, _NAME)
    except ScheduleError as error:
        raise ScheduleError(f"{error} Or give a time of day, such as '08:00'.") from None
    if not seconds:
        raise bad(_NAME, value, f"leaves a run no time. Give {_EXAMPLE}.")
    return FinishBy(seconds, is_time_of_day=False)
