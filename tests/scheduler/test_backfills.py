"""Airflow takes a backfill for the DAG's last run. It must not move the schedule."""

from tests.harness.scheduler_dags import dag_file, wallclock


def start(scheduler, covers):
    scheduler.deploy(dag_file(wallclock("06:00", covers=covers)))
    scheduler.run_until("2026-03-03 12:00")


def test_runs_owed_before_a_backfilled_one_still_run(scheduler):
    start(scheduler, "previous day")
    scheduler.set_clock("2026-03-08 12:00")
    scheduler.backfill("2026-03-06", "2026-03-06")
    scheduler.run_until("2026-03-09 12:00")

    assert scheduler.logical_dates() == [f"2026-03-0{day} 00:00" for day in (2, 3, 4, 5, 7, 8)]


def test_a_backfill_inside_a_pause_leaves_since_last_run_no_hole(scheduler):
    start(scheduler, "since last run")
    scheduler.pause("dag")
    scheduler.run_until("2026-03-07 12:00")
    scheduler.unpause("dag")
    scheduler.backfill("2026-03-05 06:00", "2026-03-05 06:00")
    scheduler.run_until("2026-03-09 12:00")

    assert scheduler.windows()[1:] == [
        ("2026-03-03 06:00", "2026-03-08 06:00"),
        ("2026-03-08 06:00", "2026-03-09 06:00"),
    ]


def test_an_old_backfill_does_not_stretch_the_first_window_of_since_last_run(scheduler):
    scheduler.deploy(dag_file(wallclock("06:00", covers="since last run")))
    scheduler.backfill("2026-01-01", "2026-01-02")
    scheduler.run_until("2026-03-03 12:00")

    assert scheduler.windows() == [("2026-03-02 06:00", "2026-03-03 06:00")]
