"""Which declared times run after a pause, an outage, a full DAG or an edit."""

import pytest

from tests.harness.scheduler_dags import dag_file, moment, wallclock

# Hourly schedules, with the hours that run when 14:00, 15:00 and 16:00 are all late.
LATE_HOURS = [
    pytest.param({}, [16], id="no-covers"),
    pytest.param({"missed": "all"}, [14, 15, 16], id="no-covers-all"),
    pytest.param({"covers": "interval"}, [14, 15, 16], id="interval"),
    pytest.param({"covers": "interval", "missed": "latest"}, [16], id="interval-latest"),
    pytest.param({"covers": "previous hour"}, [14, 15, 16], id="previous-hour"),
    pytest.param({"covers": "since last run"}, [16], id="since-last-run"),
]


def hours_run(scheduler):
    """The declared hour of each run. In all of these schedules, it is the end of the window."""
    return [int(end[11:13]) for _start, end in scheduler.windows()]


def deploy_hourly(scheduler, arguments, **dag):
    scheduler.deploy(dag_file(wallclock(every="1h", **arguments), **dag))
    scheduler.run_until("2026-03-02 13:10")


@pytest.mark.parametrize("covers", [None, "interval", "previous day"])
def test_a_time_that_passed_a_second_before_the_first_parse_does_not_run(scheduler, covers):
    scheduler.set_clock("2026-03-02 06:00:01")
    scheduler.deploy(dag_file(wallclock("06:00", covers=covers)))
    scheduler.run_until("2026-03-03 07:00")

    assert scheduler.starts() == ["2026-03-03 06:00"]


@pytest.mark.parametrize(
    "arguments", [{}, {"missed": "all"}, {"covers": "interval", "max_pause": "0s"}], ids=str
)
def test_times_that_pass_in_a_pause_do_not_run(scheduler, arguments):
    deploy_hourly(scheduler, arguments)
    scheduler.pause("dag")
    scheduler.run_until("2026-03-02 16:10")
    scheduler.unpause("dag")
    scheduler.run_until("2026-03-02 17:10")

    assert scheduler.starts() == ["2026-03-02 13:00", "2026-03-02 17:00"]
    assert hours_run(scheduler) == [13, 17]


def test_the_timetable_finds_the_dags_row(scheduler):
    """Without the DagModel row there are only a few minutes of grace, which get both of these wrong."""
    scheduler.deploy("".join(dag_file(wallclock("13:00"), dag_id=name) for name in ("paused", "owed")))
    scheduler.pause("paused")
    scheduler.set_clock("2026-03-02 13:00:01")
    scheduler.parse()
    scheduler.unpause("paused")
    scheduler.settle()
    assert scheduler.runs("paused") == []

    scheduler.set_clock("2026-03-03 23:00")
    scheduler.parse()
    scheduler.settle()
    assert scheduler.logical_dates("owed") == ["2026-03-02 13:00", "2026-03-03 13:00"]


def test_a_pause_that_holds_no_declared_time_changes_nothing(scheduler):
    deploy_hourly(scheduler, {})
    scheduler.pause("dag")
    scheduler.run_until("2026-03-02 13:59:59")
    scheduler.unpause("dag")
    scheduler.run_until("2026-03-02 14:10")

    assert scheduler.starts() == ["2026-03-02 13:00", "2026-03-02 14:00"]


def test_an_outage_after_a_pause_owes_only_its_own_times(scheduler):
    deploy_hourly(scheduler, {"covers": "interval", "max_pause": "1h"})
    scheduler.pause("dag")
    scheduler.run_until("2026-03-02 15:10")
    scheduler.unpause("dag")
    scheduler.set_clock("2026-03-02 17:10")
    scheduler.run_until("2026-03-02 17:10")

    assert hours_run(scheduler) == [13, 16, 17]


@pytest.mark.parametrize(("arguments", "late"), LATE_HOURS)
def test_times_that_pass_while_only_the_parser_is_up_run_late(scheduler, arguments, late):
    deploy_hourly(scheduler, arguments)
    for time in ("14:00", "14:30", "15:30", "16:10"):
        scheduler.set_clock(f"2026-03-02 {time}")
        scheduler.parse()
    scheduler.restart()
    scheduler.run_until("2026-03-02 17:10")

    assert hours_run(scheduler) == [13, *late, 17]
    assert scheduler.starts()[1:] == ["2026-03-02 16:10"] * len(late) + ["2026-03-02 17:00"]


@pytest.mark.parametrize(("arguments", "late"), LATE_HOURS)
def test_after_a_full_outage_the_scheduler_may_be_back_before_the_parser(scheduler, arguments, late):
    deploy_hourly(scheduler, arguments)
    scheduler.set_clock("2026-03-02 16:10")
    scheduler.restart()
    scheduler.settle()
    scheduler.run_until("2026-03-02 17:10")

    # Airflow creates the run that it had stored, 14:00, without asking the timetable.
    assert hours_run(scheduler) == sorted({13, 14, *late, 17})


def test_a_parse_between_each_late_run_loses_none(scheduler):
    deploy_hourly(scheduler, {"covers": "interval"})
    scheduler.set_clock("2026-03-02 16:10")
    for _ in range(4):
        scheduler.parse()
        scheduler.finish()

    assert hours_run(scheduler) == [13, 14, 15, 16]


def test_the_very_first_run_survives_an_outage(scheduler):
    scheduler.deploy(dag_file(wallclock(every="1h", covers="interval")))
    scheduler.set_clock("2026-03-02 14:10")
    scheduler.run_until("2026-03-02 14:10")

    assert hours_run(scheduler) == [13, 14]


def test_runs_go_on_while_the_parser_is_down(scheduler):
    deploy_hourly(scheduler, {})
    scheduler.run_until("2026-03-02 15:10", parse=False)

    assert scheduler.starts() == ["2026-03-02 13:00", "2026-03-02 14:00", "2026-03-02 15:00"]


def test_times_that_pass_while_the_file_is_broken_run_once_it_is_mended(scheduler):
    source = dag_file(wallclock(every="1h", covers="interval"))
    deploy_hourly(scheduler, {"covers": "interval"})
    scheduler.deploy(source + "raise ValueError")
    scheduler.run_until("2026-03-02 15:10")
    scheduler.deploy(source)
    scheduler.run_until("2026-03-02 16:10")

    assert hours_run(scheduler) == [13, 14, 15, 16]


@pytest.mark.parametrize(("arguments", "late"), LATE_HOURS)
def test_times_that_pass_at_max_active_runs_run_late(scheduler, arguments, late):
    deploy_hourly(scheduler, arguments, max_active_runs=1)
    scheduler.clear(scheduler.runs()[0])
    scheduler.run_until("2026-03-02 16:10", finish=False)
    scheduler.run_until("2026-03-02 17:10")

    # Airflow counts a cleared run only once it has created the next, so 14:00 may slip through.
    assert [hour for hour in hours_run(scheduler) if hour != 14 or 14 in late] == [13, *late, 17]


@pytest.mark.parametrize(("arguments", "late"), LATE_HOURS)
def test_times_that_pass_behind_a_slow_run_run_late(scheduler, arguments, late):
    scheduler.deploy(dag_file(wallclock(every="1h", **arguments), max_active_runs=1))
    scheduler.run_until("2026-03-02 16:10", finish=False)
    assert hours_run(scheduler) == [13]

    scheduler.run_until("2026-03-02 17:10")
    assert hours_run(scheduler) == [13, *late, 17]
    assert scheduler.starts()[-1] == "2026-03-02 17:00"


def test_only_the_latest_thousand_late_times_run(scheduler):
    scheduler.deploy(dag_file(wallclock(every="1m", missed="all")))
    scheduler.set_clock("2026-03-03 12:10:30")
    scheduler.parse()
    for _ in range(3):
        scheduler.finish()

    # 19:31 is 999 minutes before 12:10.
    assert scheduler.logical_dates() == ["2026-03-02 19:31", "2026-03-02 19:32", "2026-03-02 19:33"]


def test_with_catchup_every_time_runs_whatever_the_pause_or_missed(scheduler):
    schedule = wallclock(every="1h", missed="latest")
    scheduler.deploy(dag_file(schedule, catchup=True, start_date=moment("2026-03-02 10:30")), paused=True)
    scheduler.run_until("2026-03-02 14:10")
    scheduler.unpause("dag")
    scheduler.run_until("2026-03-02 15:10")

    assert hours_run(scheduler) == [11, 12, 13, 14, 15]


def test_clearing_an_old_run_repeats_and_revives_nothing(scheduler):
    deploy_hourly(scheduler, {"covers": "interval", "max_pause": "1h"})
    scheduler.pause("dag")
    scheduler.run_until("2026-03-02 15:10")
    scheduler.unpause("dag")
    scheduler.run_until("2026-03-02 16:10")
    scheduler.clear(scheduler.runs()[0])
    scheduler.run_until("2026-03-02 17:10", parse=False)

    assert hours_run(scheduler) == [13, 16, 17]
    assert {run.state for run in scheduler.runs()} == {"success"}


@pytest.mark.parametrize(
    ("before", "after", "covers", "starts"),
    [
        ("06:00", "07:00", None, ["03-03 06:00", "03-04 07:00"]),
        ("06:00", "07:00", "interval", ["03-03 06:00", "03-04 07:00"]),
        ("06:00", "07:00", "previous day", ["03-03 06:00", "03-04 07:00"]),
        ("06:00", "18:00", None, ["03-03 06:00", "03-03 18:00"]),
        ("06:00", "18:00", "previous day", ["03-03 06:00"]),  # the day has been loaded
        ("18:00", "07:00", None, ["03-02 18:00", "03-04 07:00"]),
        ("18:00", "07:00", "previous day", ["03-02 18:00", "03-03 12:00", "03-04 07:00"]),  # it was waiting
    ],
)
def test_an_edit_at_noon_runs_a_past_time_only_if_its_window_was_waiting(
    scheduler, before, after, covers, starts
):
    scheduler.deploy(dag_file(wallclock(before, covers=covers)))
    scheduler.run_until("2026-03-03 12:00")
    scheduler.deploy(dag_file(wallclock(after, covers=covers)))
    scheduler.run_until("2026-03-04 12:00")

    assert scheduler.starts() == [f"2026-{start}" for start in starts]


def test_an_edit_that_adds_times_does_not_run_the_past_ones(scheduler):
    scheduler.deploy(dag_file(wallclock("06:00", missed="all")))
    scheduler.run_until("2026-03-03 12:10")
    scheduler.deploy(dag_file(wallclock(every="1h", missed="all")))
    scheduler.run_until("2026-03-03 14:10")

    assert scheduler.starts() == ["2026-03-03 06:00", "2026-03-03 13:00", "2026-03-03 14:00"]


def test_an_edit_of_the_tasks_during_an_outage_keeps_what_is_owed(scheduler):
    deploy_hourly(scheduler, {"covers": "interval"})
    scheduler.set_clock("2026-03-02 15:10")
    other_task = 'BashOperator(task_id="other", bash_command="true")'
    scheduler.deploy(dag_file(wallclock(every="1h", covers="interval"), tasks=other_task))
    scheduler.settle()

    assert hours_run(scheduler) == [13, 14, 15]
