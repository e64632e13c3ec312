"""A pause that Airflow has logged skips its own times, and keeps those that were owed when it began."""

import pytest
from airflow.cli.cli_parser import get_parser
from airflow.models.dag import DagModel
from airflow.models.log import Log
from airflow.utils.session import create_session

from tests.harness.scheduler_dags import dag_file, wallclock


def deploy_hourly(scheduler, max_active_runs=16, **arguments):
    """Up to date at 13:10."""
    schedule = wallclock(every="1h", **{"covers": "interval"} | arguments)
    scheduler.deploy(dag_file(schedule, max_active_runs=max_active_runs))
    scheduler.run_until("2026-03-02 13:10", finish=max_active_runs > 1)


def command(scheduler, time, verb):
    """Airflow's own command, after an outage since the clock last moved."""
    scheduler.set_clock(f"2026-03-02 {time}")
    arguments = get_parser().parse_args(["dags", verb, "dag"])
    arguments.func(arguments)


def log_only(scheduler, event):
    with create_session() as session:
        session.execute(Log.__table__.insert().values(dttm=scheduler.now, event=event, dag_id="dag"))


def hours_run_by(scheduler, time):
    scheduler.run_until(f"2026-03-02 {time}")
    return [int(end[11:13]) for _start, end in scheduler.windows()]


@pytest.mark.parametrize(
    ("arguments", "owed"),
    [
        ({}, [14, 15]),
        ({"covers": "previous hour"}, [14, 15]),
        ({"covers": None, "missed": "all"}, [14, 15]),
        ({"delay": "5m"}, [14, 15]),
        ({"max_delay": "150m"}, [15]),
        ({"covers": None}, []),  # the latest time is in the pause
    ],
    ids=str,
)
@pytest.mark.parametrize("max_active_runs", [1, 16])
def test_times_owed_before_a_pause_run_after_it(scheduler, arguments, owed, max_active_runs):
    deploy_hourly(scheduler, max_active_runs, **arguments)
    command(scheduler, "15:10", "pause")
    assert hours_run_by(scheduler, "17:10") == [13]

    command(scheduler, "17:10", "unpause")

    assert hours_run_by(scheduler, "18:10") == [13, *owed, 18]


def test_the_latest_time_outlasts_a_pause_that_holds_none(scheduler):
    deploy_hourly(scheduler, covers=None)
    command(scheduler, "15:10", "pause")
    scheduler.run_until("2026-03-02 15:40")
    command(scheduler, "15:40", "unpause")

    assert hours_run_by(scheduler, "16:10") == [13, 15, 16]


def test_a_delayed_time_belongs_to_the_pause_in_which_it_would_start(scheduler):
    deploy_hourly(scheduler, delay="5m")
    command(scheduler, "15:02", "pause")
    command(scheduler, "17:02", "unpause")

    assert hours_run_by(scheduler, "17:10") == [13, 14, 17]


def test_pauses_and_outages_in_turn_that_no_parse_saw(scheduler):
    deploy_hourly(scheduler)
    for time, verb in [("14:10", "pause"), ("15:10", "unpause"), ("16:10", "pause"), ("18:10", "unpause")]:
        command(scheduler, time, verb)
    scheduler.set_clock("2026-03-02 19:10")

    assert hours_run_by(scheduler, "19:10") == [13, 14, 16, 19]


def test_with_the_parser_down_only_the_time_that_airflow_had_stored_runs_from_a_pause(scheduler):
    deploy_hourly(scheduler)
    command(scheduler, "13:20", "pause")
    command(scheduler, "17:10", "unpause")
    scheduler.settle()

    assert hours_run_by(scheduler, "18:10") == [13, 14, 18]


def test_a_pause_behind_a_slow_run_counts(scheduler):
    deploy_hourly(scheduler, max_active_runs=1)
    command(scheduler, "13:20", "pause")
    scheduler.run_until("2026-03-02 15:10", finish=False)
    command(scheduler, "15:10", "unpause")

    assert hours_run_by(scheduler, "16:10") == [13, 16]


def test_the_times_of_a_long_pause_do_not_count_towards_the_thousand(scheduler):
    scheduler.deploy(dag_file(wallclock(every="10s", missed="all")))
    scheduler.run_until("2026-03-02 12:10:05")
    command(scheduler, "12:10:25", "pause")
    command(scheduler, "22:00:05", "unpause")
    scheduler.run_until("2026-03-02 22:00:15")

    assert [date[11:] for date in scheduler.logical_dates()] == ["12:10", "12:10:10", "12:10:20", "22:00:10"]


def test_unpausing_a_dag_that_is_not_paused_drops_nothing(scheduler):
    deploy_hourly(scheduler)
    command(scheduler, "15:10", "unpause")

    assert hours_run_by(scheduler, "15:10") == [13, 14, 15]


def test_a_request_to_pause_that_failed_drops_nothing(scheduler):
    deploy_hourly(scheduler)
    log_only(scheduler, "cli_dag_pause")
    scheduler.set_clock("2026-03-02 15:10")

    assert hours_run_by(scheduler, "15:10") == [13, 14, 15]


@pytest.mark.parametrize("has_run", [True, False])
def test_pausing_a_paused_dag_again_does_not_make_its_times_owed(scheduler, has_run):
    scheduler.deploy(dag_file(wallclock(every="1h", covers="interval")), paused=not has_run)
    scheduler.run_until("2026-03-02 13:10")
    if has_run:
        command(scheduler, "13:10", "pause")
    command(scheduler, "14:00:05", "pause")
    scheduler.parse()
    command(scheduler, "14:10", "unpause")

    assert hours_run_by(scheduler, "15:10") == [13] * has_run + [15]


def test_a_parse_while_the_command_is_unpausing_drops_nothing(scheduler):
    deploy_hourly(scheduler)
    command(scheduler, "14:10", "pause")
    scheduler.set_clock("2026-03-02 15:10")
    log_only(scheduler, "cli_dag_unpause")
    scheduler.parse()
    scheduler.unpause("dag")

    assert hours_run_by(scheduler, "16:10") == [13, 14, 16]


@pytest.mark.skipif(not hasattr(DagModel, "start_drain"), reason="this Airflow does not drain DAGs")
def test_times_that_pass_while_a_dag_drains_are_part_of_the_pause(scheduler):
    deploy_hourly(scheduler, max_active_runs=1)
    with create_session() as session:
        DagModel.start_drain("dag", session=session)
    scheduler.run_until("2026-03-02 15:10")
    scheduler._runner._finalize_draining_dags()
    assert scheduler.dag_model().is_paused
    scheduler.parse()
    command(scheduler, "15:20", "unpause")

    assert hours_run_by(scheduler, "16:10") == [13, 16]
