"""Airflow's Timetable protocol over a Schedule.

Users' databases hold this module's path and the class's name, so neither may change. Airflow loads the
module for every DAG, so the rest of the package is imported only once one of them uses it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from datetime import date, datetime, time, timedelta
from functools import cached_property, wraps
from textwrap import shorten
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, final

from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction, Timetable

from airflow_wallclock.scheduler.frames import is_inside_scheduler
from airflow_wallclock.scheduler.moments import utc

if TYPE_CHECKING:
    from pendulum import DateTime

    from airflow_wallclock.schedule import Schedule
    from airflow_wallclock.schedule.finish import FinishBy
    from airflow_wallclock.schedule.late.rules import LateRules, Missed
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

_P = ParamSpec("_P")
_LONGEST_DESCRIPTION = 1_000  # Airflow's column
_MOST_REMEMBERED = 2_048
_NEW_IN_VERSION_2 = ("dates", "finish_by", "max_pause")
_remembered: dict[str, WallClockTimetable] = {}


def _explains_keywords(init: Callable[_P, None]) -> Callable[_P, None]:
    @wraps(init)
    def checked(*arguments: _P.args, **keywords: _P.kwargs) -> None:
        from airflow_wallclock.schedule.parse.keywords import check_keywords

        check_keywords(init, keywords)
        init(*arguments, **keywords)

    return checked


@final
class WallClockTimetable(Timetable):
    """Runs a DAG at declared wall-clock times.

        DAG("report", schedule=WallClockTimetable("06:00", timezone="Asia/Tokyo", covers="previous day"), ...)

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
    :param missed: Of several late times, "all" run, or only the "latest". The default is "all" where each
        run has its own data: any `covers` but "since last run". This and the next two need catchup=False.
    :param max_delay: Leave out a run that could only start more than this late: "30m".
    :param max_pause: The times of a pause up to this long run when it ends. The default is a week or 100
        runs where each run has its own data, and else "0s". No break of over 30 days is made up for.
    :param finish_by: When a run must have succeeded, or `audit` calls it overdue: the next such time of day,
        "08:00", or a length of time from the declared one, "90m". It stops no run.
    :param dates: Whether `ds` and its kin are on the schedule's clock, "local", or in "utc". The default is
        "local".
    :param bounds: What `start_date` and `end_date` bound: "declared times", the default, or "logical dates",
        as on a stock timetable.
    """

    dag_id: str | None = None  # of the DAG that the policy has fitted to it
    finish_by: FinishBy | None = None
    dates: str | None = None  # as stated; None is "local" too
    bounds: str | None = None  # not stored: only the policy reads it, as the DAG's file is loaded

    @_explains_keywords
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
        fiscal: FiscalLike | None = None,
        calendar: CalendarLike | None = None,
        roll: Roll | None = None,
        skip: Dates | None = None,
        extra: Moments | None = None,
        covers: Covers | None = None,
        delay: Duration | None = None,
        gap: Gap | None = None,
        fold: Fold | None = None,
        missed: Missed | str | None = None,
        max_delay: Duration | None = None,
        max_pause: Duration | None = None,
        finish_by: time | Duration | None = None,
        dates: Literal["local", "utc"] | str | None = None,
        bounds: Literal["declared times", "logical dates"] | str | None = None,
    ) -> None:
        from airflow_wallclock.schedule import Schedule
        from airflow_wallclock.schedule.finish import read_finish_by
        from airflow_wallclock.schedule.late.rules import LateRules
        from airflow_wallclock.schedule.parse.text import read_choice

        schedule = Schedule(
            at,
            timezone=timezone,
            on=on,
            months=months,
            every=every,
            between=between,
            anchor=anchor,
            cron=cron,
            week_starts=week_starts,
            fiscal=fiscal,
            calendar=calendar,
            roll=roll,
            skip=skip,
            extra=extra,
            covers=covers,
            delay=delay,
            gap=gap,
            fold=fold,
        )
        schedule.check_for_airflow()
        if finish_by is not None:
            self.finish_by = read_finish_by(finish_by)
            self.finish_by.refuse_if_before_start(schedule.slots)
        if dates is not None:
            self.dates = read_choice(dates, "dates", ("local", "utc"))
        if bounds is not None:
            self.bounds = read_choice(bounds, "bounds", ("declared times", "logical dates"))
        self._adopt(schedule, LateRules(schedule.slots, missed, max_delay, max_pause), {})

    def __init_subclass__(cls, **_: object) -> None:
        raise TypeError(
            f"{cls.__name__} cannot be a subclass of WallClockTimetable, since Airflow would store a class"
            " that its scheduler does not know. To share arguments, write a function that returns"
            ' WallClockTimetable(...), or use functools.partial(WallClockTimetable, timezone="...").'
        )

    def _adopt(self, schedule: Schedule, rules: LateRules, of_dag: Mapping[str, Any]) -> None:
        from airflow_wallclock.scheduler.dispatch import Dispatcher

        self.schedule, self.late_rules = schedule, rules
        self._of_dag = {name: of_dag[name] for name in ("catchup", "end_date") if of_dag.get(name)}
        end_date = self._of_dag.get("end_date")
        self._dispatcher = Dispatcher(rules, end_date and datetime.fromisoformat(end_date).timestamp())

    @property
    def missed(self) -> Missed:
        return self.late_rules.missed

    @property
    def max_delay(self) -> timedelta | None:
        return _length(self.late_rules.max_delay)

    @property
    def max_pause(self) -> timedelta | None:
        """None unless it was stated."""
        return _length(self.late_rules.max_pause)

    def for_dag(self, dag_id: str, *, catchup: bool, end_date: datetime | None) -> WallClockTimetable:
        """A copy with two things about its DAG that belong to the stored form."""
        bound = copy(self)
        bound.dag_id = dag_id
        of_dag = {"catchup": catchup, "end_date": end_date and utc(end_date.timestamp()).isoformat()}
        bound._adopt(self.schedule, self.late_rules, of_dag)
        return bound

    def latest_logical_date(self, latest: datetime) -> float:
        """The DAG's own end date bounds declared times; any other, such as a backfill's, logical dates."""
        return self._dispatcher.latest_logical_date(latest)

    @cached_property
    def summary(self) -> str:
        return self.schedule.summary

    @property
    def description(self) -> str:  # type: ignore[override]
        from airflow_wallclock.schedule import ScheduleError

        text = self._sentence
        # An asset schedule reads this as it is opened, also in a scheduler that lacks the calendar.
        with suppress(ScheduleError):
            if notice := self.schedule.ending_notice(date.today()):
                text = f"{text} {notice}"
        return text if len(text) <= _LONGEST_DESCRIPTION else shorten(text, _LONGEST_DESCRIPTION)

    @cached_property
    def _sentence(self) -> str:
        return str(self.schedule)

    def serialize(self) -> dict[str, Any]:
        from airflow_wallclock.schedule.spec import NEWEST_VERSION

        stored = self.schedule.serialize() | self.late_rules.arguments() | self._of_dag
        if self.finish_by:
            stored["finish_by"] = str(self.finish_by)
        if self.dates:
            stored["dates"] = self.dates
        if any(name in stored for name in _NEW_IN_VERSION_2):
            stored["version"] = NEWEST_VERSION
        return stored

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> WallClockTimetable:
        # Airflow does this many times for each DAG in each sync, so equal forms share one timetable.
        key = repr(data)
        if (timetable := _remembered.get(key)) is None:
            try:
                timetable = cls._open(data)
            except Exception as error:
                if not is_inside_scheduler():
                    raise
                # An error here would end Airflow 2's scheduler, and keep the DAG in the way of all others.
                from airflow_wallclock.scheduler.unreadable import UnreadableTimetable

                return UnreadableTimetable(data, error)  # type: ignore[return-value]
            if len(_remembered) >= _MOST_REMEMBERED:
                _remembered.clear()
            _remembered[key] = timetable
        return timetable

    @classmethod
    def _open(cls, data: dict[str, Any]) -> WallClockTimetable:
        from airflow_wallclock.schedule import Schedule
        from airflow_wallclock.schedule.finish import read_finish_by
        from airflow_wallclock.schedule.late.rules import LateRules

        timetable, schedule = cls.__new__(cls), Schedule.deserialize(data)
        timetable.dates = data.get("dates")
        timetable.finish_by = read_finish_by(data["finish_by"]) if "finish_by" in data else None
        rules = LateRules(schedule.slots, data.get("missed"), data.get("max_delay"), data.get("max_pause"))
        timetable._adopt(schedule, rules, data)
        return timetable

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        return self._dispatcher.next_info(last_automated_data_interval, restriction)

    def infer_manual_data_interval(self, *, run_after: DateTime) -> DataInterval:
        from airflow_wallclock.scheduler.manual_runs import inferred_interval

        return inferred_interval(self.schedule.slots, run_after, follows_chosen_dates=self.dates != "utc")

    def generate_run_id(self, *, run_type: Any, data_interval: DataInterval | None, **extra: Any) -> str:
        if run_type != "scheduled" or data_interval is None:
            return super().generate_run_id(run_type=run_type, data_interval=data_interval, **extra)
        return self._dispatcher.run_id(data_interval)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WallClockTimetable) and self.serialize() == other.serialize()

    def __hash__(self) -> int:
        return hash(self.schedule)

    def __repr__(self) -> str:
        from airflow_wallclock.schedule.parse.text import as_call

        stated = {
            name: str(value) for name in ("finish_by", "dates", "bounds") if (value := getattr(self, name))
        }
        return as_call(type(self).__name__, self.schedule.arguments() | self.late_rules.arguments() | stated)


def wallclock_of(timetable: object) -> WallClockTimetable | None:
    """Ours, also from inside one of Airflow's asset schedules."""
    inner = getattr(timetable, "timetable", timetable)
    return inner if type(inner) is WallClockTimetable else None


def _length(seconds: int | None) -> timedelta | None:
    return None if seconds is None else timedelta(seconds=seconds)
