"""Pauses, long breaks, the end of a catch-up and edits, through Airflow's own scheduler."""

import logging
from contextlib import contextmanager

import pytest
import sqlalchemy as sa
from airflow import settings
from airflow.models.dag import DagModel
from airflow.models.log import Log
from airflow.utils.session import create_session

from tests.harness.scheduler_dags import dag_file, moment, wallclock

HOURLY = wallclock(every="1h", covers="interval")


def ends(scheduler):
    """Of each scheduled run's window, as "02 13:00"."""
    return [end[8:] for _, end in scheduler.windows()]


def pause_until(scheduler, when):
    scheduler.pause("dag")
    scheduler.run_until(when)
    scheduler.unpause("dag")
    scheduler.settle()


def test_a_day_that_came_due_in_a_short_pause_runs_at_the_unpause(scheduler):
    scheduler.deploy(dag_file(wallclock("06:00", covers="previous day")))
    scheduler.run_until("2026-03-04 05:55")
    pause_until(scheduler, "2026-03-04 06:05")

    assert scheduler.starts() == ["2026-03-03 06:00", "2026-03-04 06:05"]
    assert scheduler.logical_dates() == ["2026-03-02 00:00", "2026-03-03 00:00"]


def test_the_audit_log_has_no_say(scheduler):
    scheduler.deploy(dag_file(HOURLY))
    scheduler.run_until("2026-03-02 13:20")
    with create_session() as session:  # a `dags pause` that was answered "n"
        session.execute(
            sa.insert(Log.__table__).values(dttm=scheduler.now, event="cli_dag_pause", dag_id="dag")
        )
    scheduler.set_clock("2026-03-02 16:10")
    pause_until(scheduler, "2026-03-02 16:20")
    scheduler.run_until("2026-03-02 17:10")

    assert ends(scheduler) == [f"02 {hour}:00" for hour in range(13, 18)]


def test_of_a_short_pause_with_missed_latest_only_the_latest_runs(scheduler):
    scheduler.deploy(dag_file(wallclock(every="1h", covers="interval", missed="latest")))
    scheduler.run_until("2026-03-02 13:10")
    pause_until(scheduler, "2026-03-02 16:10")

    assert ends(scheduler) == ["02 13:00", "02 16:00"]


def test_after_a_long_pause_the_dag_starts_afresh_and_says_so_once(scheduler, caplog):
    scheduler.deploy(dag_file(wallclock("06:00", covers="previous day")))
    scheduler.run_until("2026-03-03 12:00")
    scheduler.pause("dag")
    for day in (8, 11, 11, 12):
        scheduler.set_clock(f"2026-03-{day:02} 12:00")
        scheduler.parse()
    scheduler.unpause("dag")
    scheduler.run_until("2026-03-13 12:00")

    assert scheduler.starts() == ["2026-03-03 06:00", "2026-03-13 06:00"]
    reason = "left out: the DAG is paused for longer than max_pause."
    assert [
        (each.levelno, each.getMessage()) for each in caplog.records if "left out" in each.getMessage()
    ] == [
        (
            logging.WARNING,
            f"dag: The runs of 2026-03-04T06:00:00+01:00 to 2026-03-11T06:00:00+01:00 are {reason}",
        ),
        (logging.WARNING, f"dag: The run of 2026-03-12T06:00:00+01:00 is {reason}"),
    ]


def test_a_dag_that_is_far_behind_keeps_its_backlog_through_a_short_pause(scheduler):
    scheduler.deploy(dag_file(wallclock("06:00", covers="previous day")))
    scheduler.set_clock("2026-03-13 12:00")
    scheduler.schedule()
    pause_until(scheduler, "2026-03-14 12:00")

    assert scheduler.logical_dates() == [f"2026-03-{day:02} 00:00" for day in range(2, 14)]


@pytest.mark.skipif(not hasattr(DagModel, "start_drain"), reason="this Airflow does not drain DAGs")
def test_draining_counts_as_a_pause(scheduler):
    scheduler.deploy(dag_file(wallclock(every="1h")))
    scheduler.run_until("2026-03-02 13:10", finish=False)
    with create_session() as session:
        DagModel.start_drain("dag", session=session)
    scheduler.set_clock("2026-03-02 15:10")
    scheduler.parse()

    assert scheduler.show(scheduler.dag_model().next_dagrun) == "2026-03-02 16:00"


@pytest.mark.parametrize(
    ("before", "max_active_runs", "is_paused"),
    [
        (HOURLY, 16, True),
        (HOURLY, 1, True),
        (HOURLY, 1, False),
        ('CronDataIntervalTimetable("0 * * * *", "UTC")', 1, True),
        ('CronTriggerTimetable("0 * * * *", timezone="UTC")', 16, False),
    ],
)
def test_turning_catchup_off_ends_a_catchup(scheduler, before, max_active_runs, is_paused):
    dag = {"start_date": moment("2026-02-28 00:00"), "max_active_runs": max_active_runs}
    scheduler.deploy(dag_file(before, catchup=True, **dag))
    scheduler.schedule()
    if is_paused:
        scheduler.pause("dag")
    scheduler.deploy(dag_file(HOURLY, **dag))
    scheduler.unpause("dag")
    scheduler.run_until("2026-03-02 13:10")
    scheduler.set_clock("2026-03-02 15:10")  # an outage is owed again
    scheduler.run_until("2026-03-02 15:10")

    assert ends(scheduler)[1:] == ["02 13:00", "02 14:00", "02 15:00"]
    assert scheduler.windows()[1][0] == "2026-03-02 12:00"


def test_a_stock_run_that_was_only_hours_late_is_no_catchup(scheduler):
    scheduler.set_clock("2026-03-02 03:10")
    scheduler.deploy(dag_file('CronDataIntervalTimetable("0 0 * * *", "Europe/Berlin")'))
    scheduler.settle()
    scheduler.deploy(dag_file(wallclock(every="1h", covers="previous hour")))
    scheduler.run_until("2026-03-02 03:11")

    assert ends(scheduler) == ["02 00:00", "02 01:00", "02 02:00", "02 03:00"]


def test_a_backlog_at_utc_with_no_windows_is_not_taken_for_a_stock_catchup(scheduler):
    scheduler.deploy(dag_file(wallclock(every="1h", missed="all", timezone="UTC")))
    scheduler.set_clock("2026-03-02 16:10")
    for _ in range(4):
        scheduler.finish()
        scheduler.parse()

    assert ends(scheduler) == ["02 13:00", "02 14:00", "02 15:00", "02 16:00"]


@pytest.mark.parametrize("parser_first", [True, False])
def test_after_a_break_of_months_no_late_time_runs(scheduler, parser_first):
    scheduler.deploy(dag_file(HOURLY))
    scheduler.run_until("2026-03-02 13:10")
    scheduler.set_clock("2026-06-10 12:10")
    if not parser_first:
        scheduler.settle()
    scheduler.run_until("2026-06-10 13:10")

    worked = [run for run in scheduler.runs() if run.state == "success"]
    assert [scheduler.show(run.logical_date) for run in worked] == ["2026-03-02 12:00", "2026-06-10 12:00"]


@pytest.mark.parametrize(
    ("before", "after", "catchup", "window"),
    [
        ({"at": "05:00"}, {"at": "07:00"}, False, ("03 05:00", "04 07:00")),
        ({"at": "07:00"}, {"at": "05:00"}, False, ("03 07:00", "04 05:00")),
        ({"every": "6h"}, {"at": "07:00"}, False, ("03 12:00", "04 07:00")),
        ({"every": "6h"}, {"at": "07:00"}, True, ("03 12:00", "04 07:00")),
        ({"at": "09:00"}, {"every": "2h", "between": "10:00-14:00"}, False, ("03 09:00", "03 14:00")),
    ],
)
def test_after_an_edit_windows_meet(scheduler, before, after, catchup, window):
    dag = {"catchup": catchup, "start_date": moment("2026-03-03 00:00")}
    scheduler.set_clock("2026-03-03 04:00")
    scheduler.deploy(dag_file(wallclock(**before, covers="interval"), **dag))
    scheduler.run_until("2026-03-03 12:10")
    earlier = len(scheduler.runs())
    scheduler.deploy(dag_file(wallclock(**after, covers="interval"), **dag))
    scheduler.run_until("2026-03-04 08:00")

    assert [(start[8:], end[8:]) for start, end in scheduler.windows()[earlier:]] == [window]


@pytest.mark.parametrize("covers", [None, "previous day"])
@pytest.mark.parametrize("is_slow", [False, True], ids=["outage", "slow run"])
def test_an_edit_that_skips_the_oldest_late_time_keeps_the_others(scheduler, covers, is_slow):
    def deploy(**skip):
        scheduler.deploy(dag_file(wallclock("06:00", covers=covers, missed="all", **skip), max_active_runs=1))

    deploy()
    scheduler.run_until("2026-03-03 12:00", finish=not is_slow)
    scheduler.set_clock("2026-03-07 12:00")
    deploy(skip=["2026-03-04"])
    scheduler.run_until("2026-03-07 12:01")

    assert [run.run_id[19:21] for run in scheduler.runs()] == ["03", "05", "06", "07"]


def test_a_backfill_of_the_last_day_of_a_pause_leaves_since_last_run_no_hole(scheduler):
    scheduler.deploy(dag_file(wallclock("06:00", covers="since last run", delay="2h")))
    scheduler.run_until("2026-03-03 12:00")
    pause_until(scheduler, "2026-03-07 07:00")
    scheduler.backfill("2026-03-06 06:00", "2026-03-06 06:00")
    scheduler.run_until("2026-03-08 12:00")

    assert scheduler.windows()[1:] == [
        ("2026-03-03 06:00", "2026-03-07 06:00"),
        ("2026-03-07 06:00", "2026-03-08 06:00"),
    ]


def test_a_run_by_hand_for_a_window_that_has_not_ended_does_not_take_its_place(scheduler):
    scheduler.set_clock("2026-03-03 05:00")
    scheduler.deploy(dag_file(wallclock("06:00", covers="current day", dates="utc")))
    scheduler.trigger(logical_date="2026-03-03 00:00")
    scheduler.run_until("2026-03-03 12:00")

    assert scheduler.windows(kind="manual") == [("2026-03-03 00:00", "2026-03-04 00:00")]
    assert scheduler.windows() == [("2026-03-03 00:00:00.000001", "2026-03-04 00:00")]


@contextmanager
def our_queries():
    """The list fills with those that the timetable makes."""
    seen = []

    def note(_connection, _cursor, statement, *_):
        if "AS creating_job_id \nFROM" in statement or "FROM log " in statement:
            seen.append(statement)

    sa.event.listen(settings.engine, "before_cursor_execute", note)
    try:
        yield seen
    finally:
        sa.event.remove(settings.engine, "before_cursor_execute", note)


@pytest.mark.parametrize(
    ("covers", "dag"),
    [(None, {}), ("since last run", {"max_active_runs": 1}), ("previous hour", {"catchup": True})],
)
def test_on_time_costs_no_query_and_late_at_most_two_for_each_step(scheduler, covers, dag):
    schedule = wallclock(every="1h", covers=covers, missed="all", dates="local")
    scheduler.deploy(dag_file(schedule, start_date=moment("2026-03-02 12:30"), **dag))
    with our_queries() as queries:
        for hour in (13, 14):
            scheduler.set_clock(f"2026-03-02 {hour}:00:01")
            scheduler.settle()
            scheduler.parse()
    assert (len(scheduler.runs()), queries) == (2, [])

    scheduler.set_clock("2026-03-02 18:10")
    for step in (scheduler.parse, scheduler.schedule):
        with our_queries() as queries:
            step()
        assert 1 <= len(queries) <= 2
