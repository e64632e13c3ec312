"""The public face of the calendar arithmetic."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime, tzinfo
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from airflow_wallclock.schedule.calendars.calendar import Calendar
from airflow_wallclock.schedule.engine.refusals import refuse_unworkable, refuse_windows_that_start_late
from airflow_wallclock.schedule.engine.slots import Slots, slots_of
from airflow_wallclock.schedule.errors import ScheduleError, show
from airflow_wallclock.schedule.parse.keywords import explains_keywords
from airflow_wallclock.schedule.parse.text import as_call
from airflow_wallclock.schedule.runs import Run, runs_at
from airflow_wallclock.schedule.spec import load_spec
from airflow_wallclock.schedule.spec.arguments import read_arguments
from airflow_wallclock.schedule.types import (
    At,
    Between,
    CalendarLike,
    Covers,
    Crons,
    Dates,
    Duration,
    FiscalLike,
    Fold,
    Gap,
    Moment,
    Moments,
    Months,
    On,
    Roll,
    Weekday,
    Zone,
)

if TYPE_CHECKING:
    from airflow_wallclock.schedule.explain.reasons import Absence


class Schedule:
    """When something runs on a named wall clock, and what data each run covers.

    >>> str(Schedule("06:00", on="mon-fri", timezone="Asia/Tokyo"))
    'At 06:00 on Monday to Friday (Asia/Tokyo).'

    Text is read in any letter case. A bad argument raises ScheduleError.

    :param at: Times of day: "06:00", ["6am", "6pm"], or by days, {"mon-fri": "06:00", "sat": "09:00"}.
        With a market's calendar, "open-30m" or "close+15m". A cron line may stand here too. The default is
        midnight.
    :param timezone: Where the clock hangs: "Europe/Berlin", "UTC", "+08:00" or a tzinfo.
    :param on: Which days: "mon-fri", "day 15", "last business day of fiscal quarter", "2 days before 1st
        sat", or dates. The default is every day, or with a calendar every business day.
    :param months: Only in these months: "jan,apr", "apr-sep", [1, 7].
    :param every: A step: "10m", "2 weeks", "3 months".
    :param between: The first and the last time of `every` on each day: "09:00-17:00", or "session" for a
        market's hours.
    :param anchor: Any one run's date or time, for a step that must be told where its count begins.
    :param cron: Five-field cron lines or presets, in place of the arguments above.
    :param week_starts: The weekday that begins a week. The default is the one after the calendar's weekend.
    :param fiscal: The company's year: "apr" for one from 1 April, or a Fiscal for one of whole weeks.
    :param calendar: Which days are business days: "DE", "DE-BY", "NYSE", a Calendar, or a list of them.
    :param roll: Where a run goes when its day is no business day: "skip", "following", "preceding",
        "modified following", "modified preceding" or "nearest".
    :param skip: Dates, and (first, last) pairs of dates or of times, with no run.
    :param extra: Further runs, each on its own date: "2027-12-23 12:00". Given alone, the only runs.
    :param covers: The data of each run: "interval", "since last run", "days since previous run", or
        periods such as "previous day", "current month", "2 days ago", "last 7 days". The default is none.
    :param delay: Start each run this much after its declared time, with the same dates: "15m".
    :param gap: For a time that the clock skips: "shift" moves it on with the clock, "next" runs it right
        after the jump, "skip" drops it. The default is "shift", or "skip" for hourly and quicker steps.
    :param fold: For a time that the clock repeats: "first", "second" or "both". The default is "first",
        or "both" for hourly and quicker steps.
    """

    @explains_keywords
    def __init__(
        self,
        at: At | None = None,
        *,
        timezone: Zone,
        on: On | None = None,
        months: Months | None = None,
        every: Duration | None = None,
        between: Between | None = None,
        anchor: Moment | None = None,
        cron: Crons | None = None,
        week_starts: Weekday | None = None,
        fiscal: "FiscalLike | None" = None,
        calendar: "CalendarLike | None" = None,
        roll: Roll | None = None,
        skip: "Dates | None" = None,
        extra: Moments | None = None,
        covers: Covers | None = None,
        delay: Duration | None = None,
        gap: Gap | None = None,
        fold: Fold | None = None,
    ) -> None:
        arguments = {name: value for name, value in locals().items() if name != "self"}
        self.slots: Slots = slots_of(read_arguments(arguments))
        refuse_unworkable(self.slots)

    @property
    def zone(self) -> tzinfo:
        return self.slots.clock.zone

    @property
    def calendar(self) -> Calendar:
        """The one given, or Monday to Friday."""
        return self.slots.spec.business_days

    @property
    def summary(self) -> str:
        """When its runs start, in a few words. `str()` says everything."""
        from airflow_wallclock.schedule.explain.sentences import headline

        return headline(self.slots.spec)

    def arguments(self) -> dict[str, Any]:
        """Plain JSON that makes an equal schedule, as `Schedule(**arguments)`."""
        return self.slots.spec.arguments()

    def ending_notice(self, today: date) -> str | None:
        """Says so if its holidays, market hours or a list of its dates end within 60 days, or have ended."""
        from airflow_wallclock.schedule.explain.endings import ending_notice

        return ending_notice(self.slots.spec, today)

    def check_for_airflow(self) -> None:
        """Refuse what is sound as a schedule, but which Airflow would not start on time."""
        refuse_windows_that_start_late(self.slots.spec)

    def after(self, instant: datetime) -> Iterator[Run]:
        """The runs declared strictly after an aware datetime, nearest first."""
        return self._runs(map(self.slots.standing, self.slots.instants.batches_after(_seconds(instant))))

    def before(self, instant: datetime) -> Iterator[Run]:
        """The runs declared strictly before an aware datetime, nearest first."""
        batches = self.slots.instants.batches_before(_seconds(instant))
        return self._runs(self.slots.standing(batch)[::-1] for batch in batches)

    def absent(self, start: datetime, end: datetime) -> Iterator["Absence"]:
        """The days from `start` to `end` on which a holiday, `skip` or a clock change took runs away."""
        from airflow_wallclock.schedule.explain.reasons import lacks

        return (lack.absence for lack in lacks(self.slots, int(_seconds(start)), int(_seconds(end))))

    def serialize(self) -> dict[str, Any]:
        return {"version": self.slots.spec.stored_version, **self.arguments()}

    @classmethod
    def deserialize(cls, stored: Mapping[str, Any]) -> "Schedule":
        schedule = cls.__new__(cls)
        schedule.slots = slots_of(load_spec(stored))
        return schedule

    def _runs(self, batches: Iterator[list[int]]) -> Iterator[Run]:
        return chain.from_iterable(map(partial(runs_at, self.slots), batches))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schedule) and self.slots.spec == other.slots.spec

    def __hash__(self) -> int:
        return hash(self.slots.spec)

    def __str__(self) -> str:
        from airflow_wallclock.schedule.explain.sentences import sentence

        return sentence(self.slots.spec)

    def __repr__(self) -> str:
        return as_call("Schedule", self.arguments())


def _seconds(instant: datetime) -> float:
    if not isinstance(instant, datetime) or instant.utcoffset() is None:
        raise ScheduleError(f"{show(instant)} is not an instant. Give a datetime that has a time zone.")
    return instant.timestamp()
