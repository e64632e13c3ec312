"""Airflow's own parser and scheduler, stepped by hand in this process on a stopped clock.

    def test_it_runs_at_six(scheduler):
        scheduler.set_clock("2026-03-02 12:00", "Europe/Berlin")
        scheduler.deploy(dag_file('WallClockTimetable("06:00", timezone="Europe/Berlin")'))
        scheduler.run_until("2026-03-03 12:00")
        assert scheduler.starts() == ["2026-03-03 06:00"]

Times are aware datetimes or ISO text; text without an offset is in the zone last given to `set_clock`.
`dag_id` defaults to "dag", as in `dag_file`. No task is executed: `finish` marks them done.
"""

from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path
from unittest import mock
from zoneinfo import ZoneInfo

import airflow
import pendulum
import time_machine
from airflow import settings
from airflow.jobs.job import Job
from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.models.dag import DagModel
from airflow.models.dagrun import DagRun
from airflow.models.dagwarning import DagWarning
from airflow.models.serialized_dag import SerializedDagModel
from airflow.models.taskinstance import TaskInstance, clear_task_instances
from airflow.utils.session import create_session
from sqlalchemy import func, select, text, update

AIRFLOW = tuple(int(part) for part in airflow.__version__.split(".")[:2])

if AIRFLOW >= (3, 0):
    from tests.harness import scheduler_airflow3 as release
else:
    from tests.harness import scheduler_airflow2 as release

MOST_STEPS = 200


@dataclass(frozen=True)
class Run:
    dag_id: str
    run_id: str
    kind: str  # "scheduled", "manual", "backfill", ...
    state: str
    created: datetime | None
    logical_date: datetime | None
    window: tuple[datetime, datetime] | None
    tasks: dict[str, str | None]  # task id to state


class Scheduler:
    def __init__(self, database):
        self.folder = Path(settings.DAGS_FOLDER)
        self.zone = ZoneInfo("UTC")
        self._database = database
        self._travel = time_machine.travel(datetime(2026, 1, 1, tzinfo=timezone.utc), tick=False)
        self._deployed_at = {}
        self._loaded = {}

    def __enter__(self):
        self._database.empty()
        for path in self.folder.glob("*.py"):
            path.unlink()
        release.prepare()
        self._clock = self._travel.start()
        self.restart()
        return self

    def __exit__(self, *_):
        self._travel.stop()

    # The clock

    @property
    def now(self):
        return datetime.now(timezone.utc)

    def instant(self, when):
        moment = datetime.fromisoformat(when) if isinstance(when, str) else when
        moment = moment if moment.tzinfo else moment.replace(tzinfo=self.zone)
        return pendulum.instance(moment.astimezone(timezone.utc))

    def show(self, moment):
        """Local text such as "2026-03-02 06:00", with seconds and microseconds only where there are any."""
        local = datetime.fromisoformat(moment.isoformat()).astimezone(self.zone).replace(tzinfo=None)
        return local.isoformat(" ", "auto" if local.second or local.microsecond else "minutes")

    def set_clock(self, when, zone=None):
        """Move the clock while nothing is parsed or scheduled: the start of a test, or an outage."""
        self.zone = ZoneInfo(zone) if zone else self.zone
        self._clock.move_to(datetime.fromisoformat(self.instant(when).isoformat()))

    def run_until(self, when, *, parse=True, finish=True):
        """Be a healthy Airflow until then: at each time that it has stored as due, parse and schedule.

        `parse=False` is a DAG processor that is down; `finish=False` leaves the runs running.
        """
        end = self.instant(when)
        for _ in range(MOST_STEPS):
            if parse:
                self.parse()
            self.settle(finish=finish)
            if self.now >= end:
                return
            self.set_clock(min(self._next_due() or end, end))
        raise AssertionError(f"more than {MOST_STEPS} due times before {when}")

    def _next_due(self):
        due = DagModel.next_dagrun_create_after
        with create_session() as session:
            return session.scalar(select(func.min(due)).where(due > self.now, ~DagModel.is_paused))

    # The DAG processor

    def deploy(self, source, name="dag.py", *, paused=False):
        """Write or edit a DAG file (its text, or a Path to copy) and parse it.

        Its new DAGs are unpaused at once, unless `paused`.
        """
        if isinstance(source, Path):
            source, name = source.read_text(), source.name
        if self._deployed_at.get(name) == self.now:
            # Airflow orders a DAG's versions by their time of creation.
            self.set_clock(self.now + timedelta(milliseconds=1))
        self._deployed_at[name] = self.now
        (self.folder / name).write_text(source)
        self.forget_loaded_dags()
        known = self.dag_ids()
        self.parse(name)
        if not paused:
            self.unpause(*(self.dag_ids() - known))

    def parse(self, pattern="*.py"):
        # Cached bytecode would hide an edit that keeps the file's size and second.
        with mock.patch("sys.dont_write_bytecode", True):
            for path in sorted(self.folder.glob(pattern)):
                release.parse(path)

    def forget_loaded_dags(self):
        """So that `dag` loads them again, after a setting has changed or a task was rendered."""
        self._loaded.clear()

    def dag(self, dag_id="dag"):
        """The DAG as a worker loads it from its file, policy applied."""
        if not self._loaded:
            with mock.patch("sys.dont_write_bytecode", True):
                self._loaded.update(release.load(self.folder).dags)
        return self._loaded[dag_id]

    # The scheduler

    def restart(self):
        """Replace the scheduler with one that has cached nothing."""
        self._runner = SchedulerJobRunner(job=Job())
        self._runner._critical_section_enqueue_task_instances = lambda session: 0
        self._runner.processor_agent = mock.Mock()

    def schedule(self):
        """One pass of the scheduler's loop: create due runs, start queued ones, end finished ones."""
        with create_session() as session:
            self._runner._do_scheduling(session)

    def finish(self, *runs, state="success"):
        """End the open tasks of these runs, or of all running ones, and let the scheduler see it."""
        with create_session() as session:
            running = select(DagRun.dag_id, DagRun.run_id).where(DagRun.state == "running")
            for run in runs or session.execute(running).all():
                session.execute(
                    update(TaskInstance)
                    .where(TaskInstance.dag_id == run.dag_id, TaskInstance.run_id == run.run_id)
                    .where(TaskInstance.state.is_(None) | (TaskInstance.state == "scheduled"))
                    .values(state=state, start_date=self.now, end_date=self.now)
                    .execution_options(synchronize_session=False)
                )
        self.schedule()

    def settle(self, *, finish=True):
        """Schedule, without moving the clock, until a pass changes nothing."""
        before = self._progress()
        for _ in range(MOST_STEPS):
            self.finish() if finish else self.schedule()
            before, previous = self._progress(), before
            if before == previous:
                return
        raise AssertionError(f"the scheduler was still busy after {MOST_STEPS} passes")

    def _progress(self):
        runs = select(DagRun.state, func.count()).group_by(DagRun.state)
        slots = select(DagModel.dag_id, DagModel.next_dagrun, DagModel.next_dagrun_create_after)
        with create_session() as session:
            return set(session.execute(runs)), set(session.execute(slots))

    # What an operator does

    def pause(self, *dag_ids):
        self._set_paused(dag_ids, True)

    def unpause(self, *dag_ids):
        self._set_paused(dag_ids, False)

    def _set_paused(self, dag_ids, paused):
        with create_session() as session:
            for dag_id in dag_ids:
                session.get(DagModel, dag_id).is_paused = paused

    def trigger(self, dag_id="dag", *, logical_date="now", **options):
        """Trigger a manual run. `logical_date=None` gives Airflow 3's run without dates."""
        if logical_date:
            logical_date = self.instant(self.now if logical_date == "now" else logical_date)
        run_id = release.trigger(dag_id, logical_date, **options)
        return next(run for run in self.runs(dag_id) if run.run_id == run_id)

    def set_task_state(self, run, task_id, state):
        """Mark one task, as the UI does."""
        task = update(TaskInstance).filter_by(dag_id=run.dag_id, run_id=run.run_id, task_id=task_id)
        with create_session() as session:
            session.execute(task.values(state=state).execution_options(synchronize_session=False))

    def clear(self, run):
        """Clear all of a run's tasks, so that it runs again."""
        tasks = select(TaskInstance).filter_by(dag_id=run.dag_id, run_id=run.run_id)
        with create_session() as session:
            clear_task_instances(session.scalars(tasks).all(), session)

    def backfill(self, first, last, dag_id="dag"):
        """Backfill this range of logical dates, and return the DAG's backfill runs."""
        release.backfill(self.dag(dag_id), self.instant(first), self.instant(last))
        return self.runs(dag_id, kind="backfill")

    # What Airflow has stored

    def runs(self, dag_id="dag", *, kind=None):
        """The DAG's runs in order of creation."""
        with create_session() as session:
            assert session.get(DagModel, dag_id), f"no DAG {dag_id!r}; import errors: {self.import_errors()}"
            rows = session.scalars(select(DagRun).where(DagRun.dag_id == dag_id).order_by(DagRun.id)).all()
            runs = [_describe(row) for row in rows]
        return [run for run in runs if kind in (None, run.kind)]

    def starts(self, dag_id="dag"):
        """When each scheduled run was created, as local text."""
        return [self.show(run.created) for run in self.runs(dag_id, kind="scheduled")]

    def logical_dates(self, dag_id="dag", *, kind="scheduled"):
        return [self.show(run.logical_date) for run in self.runs(dag_id, kind=kind)]

    def windows(self, dag_id="dag", *, kind="scheduled"):
        return [tuple(map(self.show, run.window)) for run in self.runs(dag_id, kind=kind)]

    def dag_ids(self):
        with create_session() as session:
            return set(session.scalars(select(DagModel.dag_id)))

    def dag_model(self, dag_id="dag"):
        with create_session() as session:
            return session.get(DagModel, dag_id)

    def dag_hashes(self, dag_id="dag"):
        """One hash for each stored version of the DAG. Airflow 2 keeps only the newest."""
        stored = select(SerializedDagModel.dag_hash).where(SerializedDagModel.dag_id == dag_id)
        with create_session() as session:
            return session.scalars(stored).all()

    def import_errors(self):
        """File name to traceback, as the UI shows them."""
        with settings.engine.connect() as connection:
            rows = connection.execute(text("SELECT filename, stacktrace FROM import_error"))
            return {Path(filename).name: stacktrace for filename, stacktrace in rows}

    def dag_warnings(self, dag_id="dag"):
        with create_session() as session:
            return session.scalars(select(DagWarning.message).where(DagWarning.dag_id == dag_id)).all()

    # Templates

    @contextmanager
    def inside_task(self, run, task_id=None):
        """Be inside one of the run's tasks (by default its first), and give that task's context."""
        dag = self.dag(run.dag_id)
        task = dag.get_task(task_id) if task_id else dag.tasks[0]
        key = {"dag_id": run.dag_id, "run_id": run.run_id, "task_id": task.task_id}
        with create_session() as session:
            task_instance = session.scalars(select(TaskInstance).filter_by(**key)).one()
            context = release.template_context(task_instance, task, session)
        with release.set_current_context(context):
            yield context

    def render(self, run, template, task_id=None):
        """Render text (or a list or dict of texts) as if it stood in a templated field of that task."""
        with self.inside_task(run, task_id) as context:
            task = context["task"]
        return task.render_template(template, context)

    def command(self, run, task_id):
        """What a BashOperator of the run would execute."""
        return self.render(run, self.dag(run.dag_id).get_task(task_id).bash_command, task_id)


def _describe(row):
    return Run(
        dag_id=row.dag_id,
        run_id=row.run_id,
        kind=getattr(row.run_type, "value", row.run_type),
        state=getattr(row.state, "value", row.state),
        created=row.queued_at,
        logical_date=release.logical_date(row),
        window=row.data_interval_start and (row.data_interval_start, row.data_interval_end),
        tasks={task.task_id: task.state for task in row.task_instances},
    )
