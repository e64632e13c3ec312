"""`delay` starts a run later; `max_delay` drops one that is too late."""

import pytest

from tests.harness.scheduler import AIRFLOW
from tests.harness.scheduler_dags import dag_file, moment, wallclock

either_order = pytest.mark.parametrize("parser_first", [True, False], ids=["parser-first", "scheduler-first"])


def come_back_at(scheduler, when, parser_first):
    scheduler.set_clock(when)
    scheduler.restart()
    if parser_first:
        scheduler.parse()
    scheduler.settle()


def worked(scheduler):
    """The logical dates of the runs whose task ran."""
    return [scheduler.show(run.logical_date) for run in scheduler.runs() if run.tasks["work"] == "success"]


def test_delay_moves_the_start_and_nothing_else(scheduler):
    scheduler.deploy(dag_file(wallclock("06:00", covers="interval", delay="20m")))
    scheduler.run_until("2026-03-03 06:10")
    scheduler.run_until("2026-03-03 07:00")

    (run,) = scheduler.runs()
    assert scheduler.starts() == ["2026-03-03 06:20"]
    assert scheduler.windows() == [("2026-03-02 06:00", "2026-03-03 06:00")]
    assert run.run_id == "scheduled__2026-03-03T06:00:00+01:00"
    assert scheduler.render(run, "{{ local_dt(scheduled_at()) }}") == "2026-03-03 06:00:00"


def test_a_delay_longer_than_the_period_loses_no_run(scheduler):
    scheduler.deploy(dag_file(wallclock(every="1h", delay="90m"), start_date=moment("2026-03-02 13:00")))
    scheduler.run_until("2026-03-02 16:40")

    assert scheduler.logical_dates() == ["2026-03-02 13:00", "2026-03-02 14:00", "2026-03-02 15:00"]
    assert scheduler.starts() == ["2026-03-02 14:30", "2026-03-02 15:30", "2026-03-02 16:30"]


def test_a_delayed_run_is_owed_after_an_outage(scheduler):
    scheduler.deploy(dag_file(wallclock("06:00", delay="20m")))
    come_back_at(scheduler, "2026-03-03 09:00", parser_first=True)

    assert scheduler.logical_dates() == ["2026-03-03 06:00"]


@either_order
def test_a_run_exactly_max_delay_after_its_delayed_start_still_runs(scheduler, parser_first):
    scheduler.deploy(dag_file(wallclock("13:00", delay="20m", max_delay="30m")))
    come_back_at(scheduler, "2026-03-02 13:50", parser_first)

    assert worked(scheduler) == ["2026-03-02 13:00"]


@either_order
@pytest.mark.parametrize("covers", [None, "previous hour"])
def test_a_run_past_max_delay_is_dropped_and_the_next_is_on_time(scheduler, covers, parser_first):
    scheduler.deploy(dag_file(wallclock(every="1h", covers=covers, max_delay="30m")))
    come_back_at(scheduler, "2026-03-02 13:30:01", parser_first)
    assert worked(scheduler) == []

    scheduler.run_until("2026-03-02 14:10")
    *dropped, on_time = scheduler.runs()
    assert (scheduler.show(on_time.created), on_time.state) == ("2026-03-02 14:00", "success")
    # Airflow 2.7 cannot be stopped from creating the run that it has stored, only from starting it.
    left_behind = [("failed", {"work": None})] if AIRFLOW < (2, 8) and not parser_first else []
    assert [(run.state, run.tasks) for run in dropped] == left_behind


@either_order
def test_max_delay_keeps_the_late_runs_that_are_within_it(scheduler, parser_first):
    scheduler.deploy(dag_file(wallclock(every="1h", missed="all", max_delay="90m")))
    come_back_at(scheduler, "2026-03-02 16:10", parser_first)
    scheduler.run_until("2026-03-02 16:10")

    assert worked(scheduler) == ["2026-03-02 15:00", "2026-03-02 16:00"]


def test_max_delay_drops_times_that_wait_too_long_behind_a_slow_run(scheduler):
    scheduler.deploy(dag_file(wallclock(every="1h", missed="all", max_delay="30m"), max_active_runs=1))
    scheduler.run_until("2026-03-02 15:10", finish=False)
    scheduler.run_until("2026-03-02 15:10")

    assert worked(scheduler) == ["2026-03-02 13:00", "2026-03-02 15:00"]


def test_dropping_a_stale_run_holds_up_no_other_dag(scheduler):
    scheduler.deploy(
        dag_file(wallclock("13:00", max_delay="5m")) + dag_file(wallclock("13:00"), dag_id="other")
    )
    come_back_at(scheduler, "2026-03-02 14:00", parser_first=False)

    assert worked(scheduler) == []
    assert [run.state for run in scheduler.runs("other")] == ["success"]


def test_max_delay_leaves_catchup_alone(scheduler):
    schedule = wallclock(every="1h", max_delay="5m")
    scheduler.deploy(dag_file(schedule, catchup=True, start_date=moment("2026-03-02 11:00")))
    scheduler.settle()

    assert worked(scheduler) == ["2026-03-02 11:00", "2026-03-02 12:00"]


def test_max_delay_leaves_cleared_manual_and_backfill_runs_alone(scheduler):
    scheduler.deploy(dag_file(wallclock("13:00", max_delay="5m")))
    scheduler.run_until("2026-03-02 18:00")
    scheduler.clear(scheduler.runs()[0])
    scheduler.trigger(logical_date="2026-03-01 09:00")
    scheduler.backfill("2026-02-27 13:00", "2026-02-27 14:00")
    scheduler.settle()

    assert [(run.kind, run.state) for run in scheduler.runs()] == [
        ("scheduled", "success"),
        ("manual", "success"),
        ("backfill", "success"),
    ]


def test_since_last_run_covers_what_a_dropped_run_would_have(scheduler):
    scheduler.deploy(dag_file(wallclock(every="1h", covers="since last run", max_delay="5m")))
    scheduler.run_until("2026-03-02 13:10")
    come_back_at(scheduler, "2026-03-02 14:30", parser_first=False)
    scheduler.run_until("2026-03-02 15:10", parse=AIRFLOW < (2, 8))

    kept_out = "14:00" if AIRFLOW < (2, 8) else "13:00"  # there the dropped run exists, as failed
    assert scheduler.windows()[-1] == (f"2026-03-02 {kept_out}", "2026-03-02 15:00")
