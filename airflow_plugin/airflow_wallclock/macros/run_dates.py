"""The dates of the run that a task belongs to, worked out from its template context."""

from datetime import datetime, tzinfo
from functools import cached_property
from typing import Any, ClassVar

from airflow import settings

from airflow_wallclock.compat import HAS_SCHEMA_3
from airflow_wallclock.compat.shapes import Context, DagRun
from airflow_wallclock.dags.neighbours import stock_neighbour
from airflow_wallclock.dags.stock_windows import StockWindows
from airflow_wallclock.dags.timetables import bounds_of, time_part, zone_of
from airflow_wallclock.macros.handed_down import HandedDown, handed_down
from airflow_wallclock.macros.process import STARTED_BY_TASK
from airflow_wallclock.macros.produced import Produced, partition_window, produced
from airflow_wallclock.schedule import Schedule
from airflow_wallclock.schedule.chosen import Interval, chosen_window
from airflow_wallclock.schedule.parse.zones import name_of, zone_named
from airflow_wallclock.scheduler.moments import utc
from airflow_wallclock.scheduler.run_ids import declared_time_of, is_stock_run
from airflow_wallclock.scheduler.typed_dates import read_chosen
from airflow_wallclock.timetable import wallclock_of


class RunDates:
    """`context` is empty outside a task. Datetimes are plain ones in `zone`.

    A run that `chain_dags` started has its controller's dates, zone and schedule. One that an asset
    triggered has its producers' window and zone.
    """

    _latest: ClassVar["RunDates | None"] = None

    def __init__(self, context: Context) -> None:
        self._context = context
        self._dag, self._dag_run = context.get("dag"), context.get("dag_run")
        self._ours = wallclock_of(self._dag.timetable) if self._dag else None
        self._handed = handed_down(self._dag_run)
        self.schedule: Schedule | None = self._ours.schedule if self._ours else None
        if self._handed and self._handed.schedule:
            self.schedule = Schedule.deserialize(self._handed.schedule)

    @classmethod
    def of(cls, context: Context) -> "RunDates":
        """The same object for the same run: a task calls many macros, and some answers take a query."""
        dates, run = cls._latest, context.get("dag_run")
        if dates is None or run is None or dates._dag_run is not run or dates._dag is not context.get("dag"):
            dates = cls._latest = cls(context)
        dates._context = context  # Airflow 2 builds a new one each time
        return dates

    @cached_property
    def zone(self) -> tzinfo:
        """The controller's or the producer's, else the timetable's, the DAG's, or Airflow's default."""
        if self._handed:
            return zone_named(self._handed.zone)
        if self._produced and self._produced.zone:
            return self._produced.zone
        if self._ours:
            return self._ours.schedule.zone
        if self._dag:
            return zone_of(self._timetable, self._dag.timezone)
        if STARTED_BY_TASK:
            raise ValueError(
                "This process was started by a task, and cannot see its DAG. Give a zone as tz=."
            )
        return zone_of(None, settings.TIMEZONE)

    @property
    def zone_name(self) -> str:
        return name_of(self.zone).removeprefix("UTC") or "UTC"  # a fixed offset is named "UTC+08:00"

    @property
    def has_local_context(self) -> bool:
        """Whether Airflow's own names, such as `ds`, are on the local clock in this run."""
        if self._handed:
            return self._handed.has_local_context
        if not self._ours or self._ours.dates == "utc" or not self._dag_run:
            return False
        return not is_stock_run(self._run, self._ours.schedule)

    @property
    def is_manual(self) -> bool:
        """Whether it has no declared time: someone, or an asset, triggered it."""
        if self._handed:
            return self._handed.is_manual
        return self._run.run_type not in ("scheduled", "backfill")

    @cached_property
    def interval(self) -> Interval:
        """The data that the run is for, however it began."""
        if self._handed:
            return _interval(self._handed.start, self._handed.end)
        if self._dag_run is None and (start := self._context.get("data_interval_start")):  # a unit test's
            return _interval(start, self._context.get("data_interval_end") or start)
        run = self._run
        if run.data_interval_start is None or run.data_interval_end is None:
            return partition_window(run, self.zone) or self._without_dates()
        stored = _interval(run.data_interval_start, run.data_interval_end)
        if self._ours or not self.is_manual or self._produced or not run.logical_date:
            return stored
        return self._chosen_on_stock(run.logical_date, stored)

    @property
    def window(self) -> tuple[datetime, datetime]:
        start, end = self.interval
        return datetime.fromtimestamp(start, self.zone), datetime.fromtimestamp(end, self.zone)

    @property
    def scheduled_at(self) -> datetime:
        if self._handed:
            return self.localise(self._handed.scheduled_at)
        return self.localise(declared_time_of(self._run, self.schedule) or self._triggered)

    def neighbour(self, *, later: bool) -> datetime | None:
        """The logical date of the scheduled run before or after this one's window."""
        start, end = self.interval
        if not self.schedule:
            first = bounds_of(self._dag).earliest
            found = stock_neighbour(self._timetable, start, later=later, start_date=first)
        elif later:
            slots = self.schedule.slots
            slot = slots.after(end) if slots.ends_at_run else slots.first_starting_from(start // 1 + 1)
            found = utc(slot.start) if slot else None
        else:
            found = logical_date_before(self.schedule, utc(start))
        return found and self.localise(found)

    def is_misleading_ds(self, text: str, zone: tzinfo) -> bool:
        """Whether it is the context's own `ds` or `ds_nodash`, in UTC, and the zone has another date."""
        is_ds = text is self._context.get("ds") or text is self._context.get("ds_nodash")
        if not is_ds or self.has_local_context:
            return False
        instants = (self._context["logical_date"].timestamp(), self.interval.start)
        days = {f"{datetime.fromtimestamp(instant, zone):%Y%m%d}" for instant in instants}
        return text.replace("-", "") not in days

    def for_child(self) -> HandedDown:
        schedule = self.schedule.serialize() if self.schedule else None
        start, end = self.window
        return HandedDown(
            self.zone_name, schedule, self.is_manual, self.scheduled_at, start, end, self.has_local_context
        )

    def localise(self, moment: datetime) -> datetime:
        return datetime.fromtimestamp(moment.timestamp(), self.zone)

    def _without_dates(self) -> Interval:
        if self._produced:
            return self._produced.window
        return StockWindows(self._timetable, self.zone).at_trigger(self._triggered.timestamp())

    def _chosen_on_stock(self, logical_date: datetime, stored: Interval) -> Interval:
        """A stock timetable stores the interval before a chosen date, or before now."""
        source, triggered = StockWindows(self._timetable, self.zone), self._created.timestamp()
        if stored not in (source.at_trigger(logical_date.timestamp()), source.at_trigger(triggered)):
            return stored  # someone gave the interval too
        return chosen_window(source, read_chosen(logical_date, source), triggered)

    @cached_property
    def _timetable(self) -> Any:
        return self._ours or time_part(self._dag.timetable)

    @cached_property
    def _produced(self) -> Produced | None:
        return self._dag_run and produced(self._context)

    @property
    def _run(self) -> DagRun:
        if self._dag_run is None:
            raise ValueError("There is no run to take the date from: outside a task, give a value and tz=.")
        run: DagRun = self._dag_run
        return run

    @property
    def _triggered(self) -> datetime:
        # Airflow 2 has no run_after; there the logical date is the trigger time, unless one was chosen.
        moment: datetime = getattr(self._run, "run_after", None) or self._dag_run.logical_date
        return moment

    @property
    def _created(self) -> datetime:
        if HAS_SCHEMA_3:
            return self._triggered
        from airflow_wallclock.db.run_origins import first_seen

        return first_seen(self._run) or datetime.now(self.zone)  # `airflow tasks render` stores no run


def logical_date_before(schedule: Schedule, start: datetime) -> datetime | None:
    """That of the scheduled run before the window that starts then, even if it starts a microsecond late."""
    instant = start.timestamp()
    slot = schedule.slots.last_starting_by(instant // 1 - 1 if instant % 1 < 0.002 else instant)
    return utc(slot.start) if slot else None


def _interval(start: datetime, end: datetime) -> Interval:
    return Interval(start.timestamp(), end.timestamp())
