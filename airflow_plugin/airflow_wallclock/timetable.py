"""Airflow's Timetable protocol over a Schedule.

Users' databases hold this module's path and the class's name, so neither may change. Airflow loads the
module for every DAG, so the schedule package is imported only once one of them uses it.
"""

from __future__ import annotations

import logging
from copy import copy
from datetime import date, datetime, timedelta, tzinfo
from functools import cache, cached_property
from textwrap import shorten
from time import time
from typing import TYPE_CHECKING, Any

from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction, Timetable

from airflow_wallclock.scheduler.moments import seconds, utc
from airflow_wallclock.scheduler.records import find_creation, find_row
from airflow_wallclock.scheduler.run_ids import scheduled_run_id, second_run_id

if TYPE_CHECKING:
    from pendulum import DateTime

    from airflow_wallclock.schedule import Schedule
    from airflow_wallclock.schedule.schedule import At

_LONGEST_DESCRIPTION = 1_000  # Airflow's column
_MOST_REMEMBERED = 2_048
_remembered: dict[tuple[type, str], WallClockTimetable] = {}
_new_tuple: Any = tuple.__new__
# From 3.2 a DagRunInfo also has partition fields. Its own constructors take as long as the whole decision.
_NO_PARTITION = (None,) * (len(DagRunInfo._fields) - 2)


class WallClockTimetable(Timetable):
    """Runs a DAG at declared wall-clock times.

    Takes the arguments of `Schedule`, and two that matter where catchup is off and runs were missed in an
    outage: `missed` is "all" or "latest", and `max_delay` drops a run that would start later than that.
    With `bounds="logical dates"`, `start_date` and `end_date` bound windows' starts, as on a stock timetable.
    """

    dag_id: str | None = None  # of the DAG that the policy has fitted to it
    dates: str | None = None  # as stated; None is "local" too
    bounds: str | None = None  # not stored: only the policy reads it, as the DAG's file is loaded

    def __init__(
        self,
        at: At | None = None,
        *,
        timezone: str | tzinfo | None = None,
        missed: str | None = None,
        max_delay: str | timedelta | None = None,
        dates: str | None = None,
        bounds: str | None = None,
        **arguments: Any,
    ) -> None:
        from airflow_wallclock.schedule import Schedule
        from airflow_wallclock.schedule.engine.refusals import refuse_windows_that_start_late
        from airflow_wallclock.schedule.parse.text import read_choice

        self.dates = None if dates is None else read_choice(dates, "dates", ("local", "utc"))
        if bounds is not None:
            self.bounds = read_choice(bounds, "bounds", ("declared times", "logical dates"))
        self._adopt(Schedule(at, timezone=timezone, **arguments), missed, max_delay, {})  # type: ignore[arg-type]
        refuse_windows_that_start_late(self.schedule.slots.spec)

    def _adopt(self, schedule: Schedule, missed: object, max_delay: object, of_dag: dict[str, Any]) -> None:
        from airflow_wallclock.schedule.due import Dispatcher

        self.schedule = schedule
        self._answered: tuple[object, tuple[float, float]] = ((), (0, 0))
        self._dispatcher = Dispatcher(schedule.slots, missed, max_delay)
        self._of_dag = {name: of_dag[name] for name in ("catchup", "end_date") if of_dag.get(name)}
        end_date = self._of_dag.get("end_date")
        self._end_date = end_date and datetime.fromisoformat(end_date).timestamp()

    @property
    def missed(self) -> str:
        return self._dispatcher.missed

    @property
    def max_delay(self) -> timedelta | None:
        seconds = self._dispatcher.max_delay
        return None if seconds is None else timedelta(seconds=seconds)

    def for_dag(self, dag_id: str, *, catchup: bool, end_date: datetime | None) -> WallClockTimetable:
        """A copy that knows two things about its DAG which Airflow does not pass on when they matter."""
        bound = copy(self)
        bound.dag_id = dag_id
        of_dag = {"catchup": catchup, "end_date": end_date and utc(end_date.timestamp()).isoformat()}
        bound._adopt(self.schedule, self.missed, self.max_delay, of_dag)
        return bound

    def latest_logical_date(self, latest: datetime) -> float:
        """The DAG's own end date bounds declared times; any other, such as a backfill's, logical dates."""
        bound = latest.timestamp()
        return self.schedule.slots.latest_start_within(bound) if bound == self._end_date else bound

    @cached_property
    def summary(self) -> str:
        from airflow_wallclock.schedule.explain.sentences import headline

        return headline(self.schedule.slots.spec)

    @property
    def description(self) -> str:  # type: ignore[override]
        notice = self.schedule.calendar.ending_notice(date.today())
        text = f"{self._sentence} {notice}" if notice else self._sentence
        return text if len(text) <= _LONGEST_DESCRIPTION else shorten(text, _LONGEST_DESCRIPTION)

    @cached_property
    def _sentence(self) -> str:
        return str(self.schedule)

    def serialize(self) -> dict[str, Any]:
        from airflow_wallclock.schedule.spec import NEWEST_VERSION

        stored = self.schedule.serialize() | self._dispatcher.arguments() | self._of_dag
        return stored | {"version": NEWEST_VERSION, "dates": self.dates} if self.dates else stored

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> WallClockTimetable:
        # Airflow does this many times for each DAG in each sync, so equal forms share one timetable.
        key = cls, repr(data)
        if (timetable := _remembered.get(key)) is None:
            from airflow_wallclock.schedule import Schedule

            timetable, schedule = cls.__new__(cls), Schedule.deserialize(data)
            timetable.dates = data.get("dates")
            timetable._adopt(schedule, data.get("missed"), data.get("max_delay"), data)
            if len(_remembered) >= _MOST_REMEMBERED:
                _remembered.clear()
            _remembered[key] = timetable
        return timetable

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        earliest, latest, catchup = restriction
        interval, answered = last_automated_data_interval, self._answered
        last: tuple[float, float] | None
        if catchup and interval is answered[0]:
            # A backfill or a calendar is feeding our answers back, so there is no row to look for.
            last, row = answered[1], None
        else:
            last, row = interval and (seconds(interval[0]), seconds(interval[1])), find_row()
            if row and row.has_served_pending and row.pending:
                interval, last = None, row.pending
            elif not row and not catchup:
                _say_that_records_are_missing()
        bounds = seconds(earliest) if earliest else None, self.latest_logical_date(latest) if latest else None
        if (due := self._dispatcher.next_due(last, bounds, catchup, time(), row)) is None:
            return None
        at, start, end = due
        window_start = window_end = utc(end)
        if interval and last and start == last[1] and interval[1].tzinfo is window_end.tzinfo:
            window_start = interval[1]
        elif start != end:
            window_start = utc(start)
        at += self._dispatcher.delay
        window = _new_tuple(DataInterval, (window_start, window_end))
        self._answered = window, (start, end)
        info: DagRunInfo = _new_tuple(
            DagRunInfo, (window_end if at == end else utc(at), window, *_NO_PARTITION)
        )
        return info

    def infer_manual_data_interval(self, *, run_after: DateTime) -> DataInterval:
        from airflow_wallclock.scheduler.manual_runs import inferred_interval

        return inferred_interval(self.schedule.slots, run_after, follows_chosen_dates=self.dates != "utc")

    def generate_run_id(self, *, run_type: Any, data_interval: DataInterval | None, **extra: Any) -> str:
        if run_type != "scheduled" or data_interval is None:
            return super().generate_run_id(run_type=run_type, data_interval=data_interval, **extra)
        start, end = data_interval.start.timestamp(), data_interval.end.timestamp()
        at = self._dispatcher.declared_for(start, end)
        declared = self.schedule.slots.clock.local(end if at is None else at)
        run_id = scheduled_run_id(declared, has_window=start < end)
        if creation := find_creation():
            if creation.is_taken(run_id, declared):
                run_id = second_run_id(run_id, data_interval.start)
            if at is not None and "catchup" not in self._of_dag and self._dispatcher.is_stale(at, time()):
                creation.drop(run_id, f"It would start more than max_delay ({self.max_delay}) late.")
        return run_id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WallClockTimetable) and self.serialize() == other.serialize()

    def __hash__(self) -> int:
        return hash(self.schedule)

    def __repr__(self) -> str:
        from airflow_wallclock.schedule.parse.text import as_call

        arguments = self.schedule.slots.spec.arguments() | self._dispatcher.arguments()
        stated = {name: value for name in ("dates", "bounds") if (value := getattr(self, name))}
        return as_call(type(self).__name__, arguments | stated)


def wallclock_of(timetable: object) -> WallClockTimetable | None:
    """Ours, also from inside one of Airflow's asset schedules."""
    inner = getattr(timetable, "timetable", timetable)
    # Not isinstance: on a Protocol's subclass that is slow.
    return inner if WallClockTimetable in type(inner).__mro__ else None  # type: ignore[return-value]


@cache
def _say_that_records_are_missing() -> None:
    logging.getLogger(__name__).warning(
        "Asked for the next run without the DAG's row at hand: only the last five minutes count as owed."
    )
