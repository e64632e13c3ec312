"""The harness shows stock Airflow's known behaviour, so what it shows of ours is Airflow's doing too."""

from tests.harness.scheduler_dags import dag_file

STOCK_HOURLY = dag_file('CronDataIntervalTimetable("0 * * * *", "UTC")', header="")


def test_stock_cron_fires_on_activation_and_then_on_the_moved_clock(scheduler):
    scheduler.set_clock("2026-03-02 12:02", "UTC")
    scheduler.deploy(STOCK_HOURLY)
    scheduler.run_until("2026-03-02 14:30")

    assert scheduler.starts() == ["2026-03-02 12:02", "2026-03-02 13:00", "2026-03-02 14:00"]
    assert [(run.state, run.tasks) for run in scheduler.runs()] == [("success", {"work": "success"})] * 3
    assert scheduler.render(scheduler.runs()[0], "{{ ts }}") == "2026-03-02T11:00:00+00:00"


def test_a_paused_dag_gets_manual_and_backfill_runs_only(scheduler):
    scheduler.set_clock("2026-03-02 12:02", "UTC")
    scheduler.deploy(STOCK_HOURLY, paused=True)
    scheduler.trigger()
    scheduler.backfill("2026-03-01 01:00", "2026-03-01 02:00")
    scheduler.run_until("2026-03-02 14:30")

    assert [run.kind for run in scheduler.runs()] == ["manual", "backfill", "backfill"]


def test_a_broken_file_is_an_import_error_until_it_is_mended(scheduler):
    scheduler.deploy(STOCK_HOURLY + "raise ValueError('broken')")
    assert "ValueError: broken" in scheduler.import_errors()["dag.py"]

    scheduler.deploy(STOCK_HOURLY)
    assert scheduler.import_errors() == {}
