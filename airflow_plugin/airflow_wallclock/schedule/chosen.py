"""Which data a date names when someone chose it: for a manual run, or as a backfill's bound.

Times are epoch seconds, and days are numbered from 1970.
"""

from collections.abc import Iterator
from itertools import islice, takewhile
from math import floor
from typing import NamedTuple, Protocol

from airflow_wallclock.schedule.clock import Clock
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.engine.slots import Slots, slots_of
from airflow_wallclock.schedule.parse.covers import Periods

_HOUR = 3600
_ROUNDING = 1.5  # Airflow drops the microseconds of a trigger's own time
_FURTHEST_WEST, _FURTHEST_EAST = -12 * _HOUR, 14 * _HOUR


class Interval(NamedTuple):
    """A run's data interval. Unlike a schedule's windows, it need not start on a whole second."""

    start: float
    end: float


class Chosen(NamedTuple):
    """A date as Airflow hands it over, and the local day that it stands for if it was typed with no time."""

    instant: float
    day: int | None = None
    is_airflows_midnight: bool = False


class WindowSource(Protocol):
    """The windows of a timetable: ours, or a stock one."""

    clock: Clock

    def starting_from(self, instant: float) -> Iterator[Interval]: ...

    def holding(self, instant: float) -> Interval:
        """The window, or failing that the period, that holds the instant; else the instant alone."""

    def at_trigger(self, instant: float) -> Interval:
        """That of a run which is triggered then, with no date."""


class ScheduleWindows:
    def __init__(self, slots: Slots) -> None:
        self._slots, self.clock = slots, slots.clock

    def starting_from(self, instant: float) -> Iterator[Interval]:
        slot = self._slots.first_starting_from(instant)
        while slot:
            yield Interval(slot.start, slot.end)
            slot = self._slots.after(slot.at)

    def holding(self, instant: float) -> Interval:
        slot = self._slots.last_starting_by(instant)
        if slot and instant < slot.end:
            return Interval(slot.start, slot.end)
        if not isinstance(covers := self._slots.covers, Periods):
            return Interval(instant, instant)
        # A Saturday lies in no business day, so it stands for itself.
        period = Periods("day" if covers.period == "business day" else covers.period, back=0)
        return Interval(*slots_of(self._slots.spec._replace(covers=period)).manual_window(instant))

    def at_trigger(self, instant: float) -> Interval:
        return Interval(*self._slots.manual_window(instant))


def starts_a_window(source: WindowSource, instant: float) -> Interval | None:
    """The window that starts just then."""
    # From a second before: a stock `timedelta` has no times of its own, and starts wherever it is asked.
    window = next((each for each in source.starting_from(instant - 1) if each.start >= instant), None)
    return window if window and window.start == instant else None


def starting_on(source: WindowSource, day: int) -> Iterator[Interval]:
    end = source.clock.day_start(day + 1)
    return takewhile(lambda window: window.start < end, source.starting_from(source.clock.day_start(day)))


def chosen_window(source: WindowSource, chosen: Chosen, triggered: float) -> Interval:
    """The window of a manual run with this logical date."""
    if abs(chosen.instant - triggered) < _ROUNDING:  # how Airflow 2 says that no date was given
        return source.at_trigger(chosen.instant)
    if chosen.day is not None:
        return next(starting_on(source, chosen.day), None) or source.holding(
            source.clock.day_start(chosen.day)
        )
    windows = list(islice(starting_on(source, _day_of(source.clock, chosen.instant)), 2))
    window = windows[0] if len(windows) == 1 else source.holding(chosen.instant)
    return (
        source.at_trigger(chosen.instant) if _means_now(source.clock, chosen, triggered, window) else window
    )


def _means_now(clock: Clock, chosen: Chosen, triggered: float, window: Interval) -> bool:
    """Whether a form was left on "now". At 14:20, a daily DAG must then load yesterday, not half of today."""
    instant, day = chosen.instant, _day_of(clock, chosen.instant)
    if chosen.is_airflows_midnight or instant == clock.day_start(day):
        return False
    is_near = abs(instant - triggered) <= _HOUR
    if window.end > triggered:
        return is_near or day == _day_of(clock, triggered)
    # With 06:00 and "previous hour", a form sent at 14:20 does not mean the day's one window, from 05:00.
    return is_near and window.end <= instant


def backfill_range(source: WindowSource, first: Chosen, last: Chosen) -> Interval:
    """The earliest and the latest window start that a backfill from `first` to `last` takes in."""
    clock = source.clock
    offset = _offset_of_whole_days(clock, first.instant, last.instant)
    # 08:00 to 07:59 on an every-minute DAG is a hole that `audit` found, and no day in some far zone.
    if offset is not None and not (
        starts_a_window(source, first.instant) and starts_a_window(source, last.instant)
    ):
        first = first._replace(day=round((first.instant + offset) / DAY))
        last = last._replace(day=round((last.instant + offset) / DAY) - 1)
    return Interval(
        first.instant if first.day is None else clock.day_start(first.day),
        last.instant if last.day is None else clock.day_start(last.day + 1) - 1,
    )


def _offset_of_whole_days(clock: Clock, first: float, last: float) -> int | None:
    """The UTC offset at which a range goes from a midnight to a 23:59:59, as a browser sends it."""
    # Airflow's form ends at 23:59:59.999, or at 23:59 once its time has been touched.
    length = floor(last) + (1 if last % 60 else 60) - first
    # The viewer's clock may change on the way.
    clock_changes = (0, _HOUR, DAY - _HOUR) if last % 1 else (0,)
    if first % (_HOUR / 4) or length < DAY - _HOUR or length % DAY not in clock_changes:
        return None
    east = int(-first % DAY)
    # Midnight at +13:00 is also the day before's at -11:00.
    offsets = [offset for offset in (east, east - DAY) if _FURTHEST_WEST <= offset <= _FURTHEST_EAST]
    return min(offsets, key=lambda offset: abs(offset - clock.offset(first)))


def _day_of(clock: Clock, instant: float) -> int:
    return clock.wall(floor(instant)) // DAY
