"""The dates of the run that a task belongs to, worked out from its template context."""

from collections.abc import Mapping
from datetime import datetime, tzinfo
from typing import Any, ClassVar, NamedTuple

from airflow import settings

from airflow_wallclock.dags.neighbours import stock_neighbour
from airflow_wallclock.dags.timetables import time_part, zone_of
from airflow_wallclock.macros.handed_down import HandedDown, handed_down
from airflow_wallclock.macros.process import STARTED_BY_TASK
from airflow_wallclock.schedule import Schedule
from airflow_wallclock.schedule.parse.zones import name_of, zone_named
from airflow_wallclock.scheduler.moments import utc
from airflow_wallclock.scheduler.run_ids import declared_time_of
from airflow_wallclock.timetable import wallclock_of


class _Scheduling(NamedTuple):
    dag: Any
    timetable: Any
    schedule: Schedule | None
    zone: tzinfo | None  # the timetable's, else the DAG's, else Airflow's default

    @classmethod
    def of(cls, dag: Any) -> "_Scheduling":
        if dag is None:
            return cls(None, None, None, None if STARTED_BY_TASK else zone_of(None, settings.TIMEZONE))
        timetable = time_part(dag.timetable)
        ours = wallclock_of(timetable)
        return cls(dag, timetable, ours.schedule if ours else None, zone_of(timetable, dag.timezone))


class RunDates:
    """`context` is empty outside a task. Datetimes are plain ones in `zone`.

    A run that `chain_dags` started has its controller's dates, zone and schedule.
    """

    # A task calls macros many times for one DAG, and reading a stock timetable takes longer than the rest.
    _latest: ClassVar[_Scheduling | None] = None

    def __init__(self, context: Mapping[str, Any]) -> None:
        self._context = context
        dag = context.get("dag")
        own = RunDates._latest
        if own is None or own.dag is not dag:
            own = RunDates._latest = _Scheduling.of(dag)
        _, self._timetable, self.schedule, self._zone = own
        self._handed = handed_down(context.get("dag_run"))
        if self._handed:
            self._zone = zone_named(self._handed.zone)
            if self._handed.schedule:
                self.schedule = Schedule.deserialize(self._handed.schedule)

    @property
    def zone(self) -> tzinfo:
        if self._zone is None:
            raise ValueError(
                "This process was started by a task, and cannot see its DAG. Give a zone as tz=."
            )
        return self._zone

    @property
    def is_manual(self) -> bool:
        """Whether it has no declared time: someone, or an asset, triggered it."""
        if self._handed:
            return self._handed.is_manual
        return self._run.run_type not in ("scheduled", "backfill")

    @property
    def window(self) -> tuple[datetime, datetime]:
        """The data interval. A run that has none gets that of a manual run at the same time."""
        if self._handed:
            return self.localise(self._handed.start), self.localise(self._handed.end)
        start, end = self._run.data_interval_start, self._run.data_interval_end
        if start is None or end is None:
            start, end = self._timetable.infer_manual_data_interval(
                run_after=utc(self._triggered.timestamp())
            )
        return self.localise(start), self.localise(end)

    @property
    def scheduled_at(self) -> datetime:
        if self._handed:
            return self.localise(self._handed.scheduled_at)
        if self.is_manual:
            return self.localise(self._triggered)
        start, end = self.window
        if declared := declared_time_of(self._run.run_id, self._run.data_interval_start, end):
            return self.localise(declared)
        slot = self.schedule and self.schedule.slots.first_starting_from(start.timestamp() // 1)
        if slot and slot.end == end.timestamp():
            return datetime.fromtimestamp(slot.at, self.zone)
        return self.localise(getattr(self._run, "run_after", end))

    def neighbour(self, *, later: bool) -> datetime | None:
        """The logical date of the scheduled run before or after this one's window."""
        start, end = (edge.timestamp() for edge in self.window)
        if not self.schedule:
            found = stock_neighbour(self._timetable, start, later=later)
            return found and self.localise(found)
        slots = self.schedule.slots
        if not later:
            slot = slots.last_starting_by(start // 1 - 1 if start % 1 < 0.001 else start)
        elif slots.ends_at_run:
            slot = slots.after(end)
        else:
            slot = slots.first_starting_from(start // 1 + 1)
        return slot and datetime.fromtimestamp(slot.start, self.zone)

    def is_misleading_ds(self, text: str, zone: tzinfo) -> bool:
        """Whether it is the context's own `ds` or `ds_nodash`, while the date in the zone is another."""
        if text is not self._context.get("ds") and text is not self._context.get("ds_nodash"):
            return False
        local = datetime.fromtimestamp(self._context["logical_date"].timestamp(), zone)
        return text not in (f"{local:%Y-%m-%d}", f"{local:%Y%m%d}")

    def for_child(self) -> HandedDown:
        zone = name_of(self.zone).removeprefix("UTC") or "UTC"  # a fixed offset is named "UTC+08:00"
        schedule = self.schedule.serialize() if self.schedule else None
        return HandedDown(zone, schedule, self.is_manual, self.scheduled_at, *self.window)

    def localise(self, moment: datetime) -> datetime:
        return datetime.fromtimestamp(moment.timestamp(), self.zone)

    @property
    def _run(self) -> Any:
        if (run := self._context.get("dag_run")) is None:
            raise ValueError("There is no run to take the date from: outside a task, give a value and tz=.")
        return run

    @property
    def _triggered(self) -> datetime:
        # Airflow 2 has no run_after; there the logical date is the trigger time, unless one was chosen.
        moment: datetime = getattr(self._run, "run_after", None) or self._run.logical_date
        return moment
