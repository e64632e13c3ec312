"""What the rules ask about one DAG, each thing worked out once."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property

from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.dags import cron_lines, timetables
from airflow_wallclock.dags.equal import CannotBeKept, Equal, equal_to, restated
from airflow_wallclock.dags.files import DagFile
from airflow_wallclock.dags.reads import Read, dates_read
from airflow_wallclock.dags.reads.values import LOCAL_MACROS, Value
from airflow_wallclock.dags.start_dates import MovingStart, moving_start_date
from airflow_wallclock.dags.timetables import Bounds, PlannedRun
from airflow_wallclock.reports.check import crons
from airflow_wallclock.reports.check.crons import Clash
from airflow_wallclock.reports.wording import moment
from airflow_wallclock.schedule import Schedule, ScheduleError
from airflow_wallclock.schedule.clock import Change, clock_for
from airflow_wallclock.schedule.parse.cron import Cron
from airflow_wallclock.timetable import wallclock_of

_YEAR = timedelta(days=366)


class Subject:
    def __init__(self, dag: Dag, file: DagFile, now: datetime) -> None:
        self.dag, self.file, self.now = dag, file, now
        self.timetable = timetables.time_part(dag.timetable)
        self.zone = timetables.zone_of(self.timetable, dag.timezone)
        self.bounds = timetables.bounds_of(dag)
        self.ours = wallclock_of(self.timetable)
        self.form = timetables.stock_form(self.timetable)
        self.start = max(now, self.bounds.earliest or now)
        self.has_local_context = bool(self.ours and self.ours.dates != "utc")
        # A run for a partition has no data interval, and no WallClockTimetable could replace it.
        is_partitioned = getattr(self.timetable, "partitioned", False)
        self.has_times = timetables.follows_the_clock(self.timetable) and not is_partitioned

    def when(self, instant: datetime) -> str:
        return moment(instant, self.zone)

    @cached_property
    def crons(self) -> list[Cron]:
        if self.ours:
            return cron_lines.read_lines(self.ours.schedule.serialize().get("cron", ()))
        return cron_lines.read_lines(self.form.crons if self.form else ())

    @cached_property
    def changes(self) -> list[Change]:
        """The clock changes of the DAG's next year."""
        end = min(self.start + _YEAR, self.bounds.latest or self.start + _YEAR)
        return clock_for(self.zone).changes(int(self.start.timestamp()), int(end.timestamp()))

    @cached_property
    def offsets(self) -> set[float]:
        """The zone's hours ahead of UTC, in the DAG's next year."""
        at_start = self.start.astimezone(self.zone).utcoffset() or timedelta()
        return {
            seconds / 3600 for seconds in (at_start.total_seconds(), *(each.after for each in self.changes))
        }

    @cached_property
    def reads(self) -> list[Read]:
        return dates_read(self.dag)

    def is_local(self, value: Value) -> bool:
        """Whether a date that a task reads is on the local clock before the task does anything to it."""
        return value.name in LOCAL_MACROS or (value.follows_dates and self.has_local_context)

    @cached_property
    def moving_start_date(self) -> MovingStart | None:
        return moving_start_date(self.dag, self.file.source, self._latest_it_may_have_been)

    def _latest_it_may_have_been(self, start_date: datetime) -> datetime:
        """The policy has moved a start date back to the start of the first run's window."""
        if not self.ours:
            return start_date
        first = next(timetables.schedule_runs(self.ours.schedule, start_date, Bounds(start_date)), None)
        return first.at if first else start_date

    @cached_property
    def first_run(self) -> PlannedRun | None:
        """What Airflow would be told if the DAG were new and unpaused now."""
        if self.ours:
            since = self.bounds.earliest if self.bounds.catchup else None
            return next(timetables.runs_from(self.timetable, since or self.now, self.bounds), None)
        return timetables.next_run(self.timetable, self.bounds)

    @cached_property
    def starts_when_unpaused(self) -> bool:
        """Whether its times are counted from the moment of unpausing, so that it has none of its own."""
        if self.bounds.catchup or not (self.form and self.form.delta):
            return False
        run = self.resumed_run
        return bool(run and self.now <= run.at <= datetime.now(self.now.tzinfo))

    @cached_property
    def resumed_run(self) -> PlannedRun | None:
        """The run that follows a long pause ending now."""
        long_ago = self.now - 20 * _YEAR
        last = PlannedRun(long_ago, long_ago, None)
        return timetables.next_run(self.timetable, Bounds(catchup=False), last)

    @cached_property
    def replacement(self) -> Equal | None:
        """A `WallClockTimetable` with the same times and data intervals."""
        lacks_times = self.form and self.form.delta and (self.moving_start_date or not self.bounds.earliest)
        try:
            if self.ours:
                return restated(self.ours)
            return equal_to(self.dag, counted_from=self._anchor() if lacks_times else None)
        except (CannotBeKept, ScheduleError):
            return None

    @property
    def fix(self) -> str | None:
        return self.replacement.call if self.replacement else None

    @property
    def stock_fix(self) -> str | None:
        """The fix, for a rule whose remedy is no change to a timetable of ours."""
        return None if self.ours else self.fix

    def fix_with(self, **arguments: str | None) -> str | None:
        """The fix with these arguments on top; None takes one away."""
        try:
            return self.replacement.changed(**arguments).call if self.replacement else None
        except ScheduleError:
            return None

    @property
    def schedule(self) -> Schedule | None:
        if self.ours:
            return self.ours.schedule
        return self.replacement.schedule if self.replacement else None

    @cached_property
    def clashes(self) -> list[Clash]:
        """Where a stock cron line meets a clock change. A `Schedule` has `gap` and `fold` for that."""
        return [] if self.ours else crons.clashes(self.timetable, self.crons, self.changes)

    @cached_property
    def upcoming(self) -> PlannedRun | None:
        return next(self.runs_from(self.start), None)

    def runs_from(self, start: datetime) -> Iterator[PlannedRun]:
        if self.crons and self.schedule and not self.ours:  # far quicker than asking croniter
            return timetables.schedule_runs(self.schedule, start, Bounds(latest=self.bounds.latest))
        return timetables.runs_from(self.timetable, start, self.bounds)

    def _anchor(self) -> datetime:
        """One of a delta timetable's times; failing that, the time that its author seems to have meant."""
        earliest = None if self.moving_start_date else self.bounds.earliest
        if self.upcoming and not self.starts_when_unpaused and not self.upcoming.at.microsecond:
            return self.upcoming.at
        midnight = self.now.astimezone(self.zone).replace(hour=0, minute=0, second=0)
        return timetables.plain_utc(earliest or midnight).replace(microsecond=0)
