"""Whatever is wrong with one DAG or around it, the scheduler lives, and nothing that is owed is lost."""

import json
import logging
import re
import sys
from contextlib import contextmanager
from datetime import date

import pendulum
import pytest
import sqlalchemy as sa
from airflow import settings
from airflow.models.dagrun import DagRun
from airflow.timetables.base import TimeRestriction
from airflow.utils.session import create_session

from airflow_wallclock import WallClockTimetable
from airflow_wallclock.chains.children import _child_run_id
from airflow_wallclock.db.tables import SERIALIZED
from airflow_wallclock.scheduler import dispatch, frames, row
from airflow_wallclock.scheduler.run_ids import declared_time_of, is_stock_run
from tests.harness.scheduler_dags import dag_file, wallclock


@pytest.fixture(autouse=True)
def _log_everything_again():
    dispatch._log_once.cache_clear()


def give_the_scheduler(scheduler, changes, *dag_ids):
    """Change the stored form, which only the scheduler reads: so it has other data than the DAG processor."""
    with create_session() as session:
        rows = sa.select(SERIALIZED.dag_id, SERIALIZED.data).where(SERIALIZED.dag_id.in_(dag_ids))
        for dag_id, stored in session.execute(rows).all():
            stored = json.loads(json.dumps(stored))
            stored["dag"]["timetable"]["__var"] |= changes
            session.execute(
                sa.update(SERIALIZED.data.table).where(SERIALIZED.dag_id == dag_id).values(data=stored)
            )
    scheduler.restart()


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({"timezone": "Europe/Atlantis"}, "Install the same tzdata"),
        ({"calendar": "XX"}, "not known to the holidays package here. Install the same release"),
        ({"version": 99}, "Install the same, newest release"),
        ({"calendar": "NYSE", "between": "session"}, "pip install 'airflow-wallclock[exchanges]'"),
    ],
    ids=["zone", "calendar", "release", "market hours"],
)
def test_dags_that_the_scheduler_cannot_read_run_and_starve_no_other(
    scheduler, caplog, monkeypatch, changes, remedy
):
    monkeypatch.setitem(sys.modules, "exchange_calendars", None)
    strange = [f"strange_{number}" for number in range(10)]
    schedule = wallclock(every="1h", calendar="DE", covers="previous hour", delay="1m")
    files = [dag_file(schedule, dag_id=dag_id) for dag_id in strange]
    scheduler.deploy("".join(files) + dag_file(wallclock("13:30")))
    scheduler.set_clock("2026-03-02 14:10")
    for _ in range(2):
        give_the_scheduler(scheduler, changes, *strange)
        scheduler.settle()
        assert [run.state for run in scheduler.runs()] == ["success"]
        scheduler.parse()

    ids = [run.run_id for run in scheduler.runs("strange_9")]
    assert ids == ["scheduled__2026-03-02T12:00:00Z", "scheduled__2026-03-02T13:00:00Z"]
    assert len([line for line in caplog.messages if line.startswith("strange_9") and remedy in line]) == 1


@pytest.mark.parametrize("covers", ["previous business day", "days since previous run", "interval", None])
def test_holiday_data_that_differs_for_one_day_loses_no_run(scheduler, covers):
    scheduler.deploy(dag_file(wallclock("06:00", calendar="DE", covers=covers)))
    for day in (3, 4, 5, 6):
        give_the_scheduler(
            scheduler, {"calendar": {"base": ["DE"], "holidays": [str(date(2026, 3, 4))]}}, "dag"
        )
        scheduler.set_clock(f"2026-03-0{day} 06:00:01")
        scheduler.settle()
        scheduler.parse()

    assert [run.run_id for run in scheduler.runs()] == [
        f"scheduled__2026-03-0{day}T06:00:00+01:00" for day in (3, 4, 5, 6)
    ]


@pytest.mark.parametrize("covers", [None, "interval"])
def test_a_narrow_run_id_pattern_gets_ids_that_airflow_accepts(scheduler, monkeypatch, covers):
    monkeypatch.setenv("AIRFLOW__SCHEDULER__ALLOWED_RUN_ID_PATTERN", "^ticket-[0-9]+$")
    scheduler.deploy(dag_file('CronTriggerTimetable("0 * * * *", timezone="UTC")'))
    scheduler.run_until("2026-03-02 13:10")
    stock = len(scheduler.runs())
    scheduler.deploy(dag_file(wallclock(every="1h", covers=covers, missed="all", delay="1m", dates="utc")))
    scheduler.set_clock("2026-03-02 16:10")
    for _ in range(3):
        scheduler.finish()
        scheduler.parse()

    schedule = scheduler.dag().timetable.schedule
    seen = []
    for run in scheduler.runs()[stock - 1 :]:
        assert re.fullmatch(r"scheduled__[-\dT:]{19}\+00:00", run.run_id)
        with scheduler.inside_task(run) as context:
            declared = declared_time_of(context["dag_run"], schedule)
            seen.append((scheduler.show(declared)[11:], is_stock_run(context["dag_run"], schedule)))
    assert seen == [("13:00", True), ("14:00", False), ("15:00", False), ("16:00", False)]


def test_under_a_narrow_pattern_a_chains_child_gets_an_id_and_its_dates(scheduler, monkeypatch):
    monkeypatch.setenv("AIRFLOW__SCHEDULER__ALLOWED_RUN_ID_PATTERN", "^ticket-[0-9]+$")
    tasks = 'from airflow_wallclock import chain_dags; chain_dags("child")'
    scheduler.deploy(
        dag_file(wallclock("13:00", covers="previous day"), tasks=tasks) + dag_file(None, dag_id="child")
    )
    scheduler.run_until("2026-03-02 13:10", finish=False)
    (run,) = scheduler.runs()
    run_id = _child_run_id("dag", run.run_id)
    with scheduler.inside_task(run) as context:
        conf = context["task"]._child_conf(context, run_id)

    child = scheduler.trigger("child", logical_date=run.logical_date.isoformat(), run_id=run_id, conf=conf)
    by_hand = scheduler.trigger("child", run_id="ticket-1", conf=conf)

    assert child.window == run.window != by_hand.window
    assert scheduler.render(child, "{{ local_dt(scheduled_at()) }}") == "2026-03-02 13:00:00"
    assert run_id != _child_run_id("another_controller", run.run_id)


def test_our_run_at_utc_with_no_window_is_no_stock_run(scheduler):
    scheduler.deploy(dag_file(wallclock("13:00", timezone="Europe/London")))
    scheduler.run_until("2026-03-02 14:10")

    with create_session() as session:
        run = session.scalars(sa.select(DagRun)).one()
        assert run.run_id == "scheduled__2026-03-02T13:00:00+00:00"
        assert not is_stock_run(run, scheduler.dag().timetable.schedule)


@contextmanager
def our_queries_failing():
    def spoil(_connection, _cursor, statement, parameters, *_):
        is_ours = "AS creating_job_id \nFROM" in statement
        return statement.replace("FROM dag_run", "FROM gone") if is_ours else statement, parameters

    sa.event.listen(settings.engine, "before_cursor_execute", spoil, retval=True)
    try:
        yield
    finally:
        sa.event.remove(settings.engine, "before_cursor_execute", spoil)


@pytest.mark.parametrize("max_active_runs", [1, 16])
def test_a_query_that_fails_loses_nothing(scheduler, caplog, max_active_runs):
    schedule = wallclock(every="1h", covers="interval", dates="utc")
    scheduler.deploy(dag_file(schedule, max_active_runs=max_active_runs))
    scheduler.run_until("2026-03-02 13:10")
    scheduler.trigger(logical_date="2026-03-02 15:00")
    scheduler.set_clock("2026-03-02 17:10")
    with our_queries_failing():
        scheduler.run_until("2026-03-02 17:11")
    scheduler.run_until("2026-03-02 17:12")

    assert [end[11:] for _, end in scheduler.windows()] == [f"{hour}:00" for hour in range(13, 18)]
    assert "dag: Its next run is left to the next parse" in caplog.text


def test_a_question_from_the_ui_logs_nothing(scheduler, caplog):
    timetable = WallClockTimetable("06:00", timezone="UTC")
    restriction = TimeRestriction(pendulum.datetime(2026, 1, 1), None, catchup=False)

    info = timetable.next_dagrun_info(last_automated_data_interval=None, restriction=restriction)

    assert (info.run_after, caplog.messages) == (pendulum.datetime(2026, 3, 3, 6), [])


def test_on_a_release_that_hides_the_row_runs_go_on_with_one_warning(scheduler, caplog, monkeypatch, request):
    monkeypatch.setattr(frames, "STORING", "renamed")
    monkeypatch.setattr(frames, "CREATING", "renamed")
    row.can_find_rows.cache_clear()
    request.addfinalizer(row.can_find_rows.cache_clear)
    scheduler.deploy(dag_file(wallclock(every="1h", covers="interval")))
    scheduler.run_until("2026-03-02 14:10")

    assert [run.run_id for run in scheduler.runs()] == [
        f"scheduled__2026-03-02T{hour}:00:00+01:00" for hour in (13, 14)
    ]
    (warning,) = [each for each in caplog.records if each.name.startswith("airflow_wallclock")]
    assert (warning.levelno, "last five minutes" in warning.getMessage()) == (logging.WARNING, True)
