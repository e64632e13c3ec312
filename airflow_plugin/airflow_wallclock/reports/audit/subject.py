"""All that is known of the DAG under audit."""

from functools import cached_property
from math import inf

from airflow_wallclock.dags.declared_stock import Anchor, DeclaredTimes
from airflow_wallclock.dags.serialized import Scheduling
from airflow_wallclock.dags.stored import StoredDag
from airflow_wallclock.dags.timetables import Bounds, stock_form, unwrapped, zone_of
from airflow_wallclock.db.history import History
from airflow_wallclock.reports.audit.matching import PLANNED, OwnRun, match
from airflow_wallclock.timetable import wallclock_of

_SILENCE = 300  # seconds without a heartbeat, after which the scheduler is taken to be down


class Subject:
    """A DAG that follows the clock, its declared times in the range, and the runs that they have."""

    def __init__(
        self, dag: StoredDag, scheduling: Scheduling, history: History, declared: DeclaredTimes, now: float
    ) -> None:
        self.dag, self.scheduling, self.history, self.now = dag, scheduling, history, now
        self.timetable = unwrapped(scheduling.timetable)
        self.ours = wallclock_of(self.timetable)
        self.zone = zone_of(self.timetable, scheduling.timezone)
        self.bounds = Bounds(*scheduling.restriction)
        self.edited_at = dag.edited_at.timestamp() if dag.edited_at else now
        self.next_due = dag.next_run.run_after.timestamp() if dag.next_run else None
        self.times = declared.of(self.timetable, self.bounds, self._anchors())
        self.matching = match(self.timetable, self.times, history, self.edited_at)

    @cached_property
    def own_runs(self) -> list[OwnRun]:
        return self.matching.own(self.times)

    @property
    def first_record(self) -> float:
        """When Airflow first knew of the DAG."""
        records = self.history.first_stored, self.history.landmarks.first_created
        return min(filter(None, records), default=self.now)

    @property
    def scheduler_stopped(self) -> float | None:
        """The last heartbeat, if no scheduler is running."""
        heartbeat = self.history.last_heartbeat
        return heartbeat if heartbeat and heartbeat < self.now - _SILENCE else None

    def had_run_by(self, moment: float) -> bool:
        return (self.history.landmarks.first_created or inf) <= moment

    def _anchors(self) -> list[Anchor]:
        """Only a `timedelta` needs them: it has no times but those that its runs show."""
        form, marks = stock_form(self.timetable), self.history.landmarks
        if not (form and form.delta):
            return []
        planned = (run for run in self.history.runs if run.kind in PLANNED)
        windows = [(run.logical_date, run.window_end) for run in planned]
        windows.append((marks.last_logical_date_before, marks.last_window_end_before))
        return [(start, end) for start, end in windows if start and end] or self.dag.next_window()
