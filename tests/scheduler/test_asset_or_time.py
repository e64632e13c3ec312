"""Our timetable inside Airflow's asset-or-time schedule, which forwards only part of the protocol."""

import pytest

from tests.harness.scheduler import AIRFLOW
from tests.harness.scheduler_dags import dag_file, moment, wallclock

pytestmark = pytest.mark.skipif(AIRFLOW < (2, 9), reason="asset-or-time schedules came with Airflow 2.9")

HEADER = """
from airflow_wallclock import WallClockTimetable
try:
    from airflow.sdk import Asset
    from airflow.timetables.assets import AssetOrTimeSchedule

    def asset_or(timetable):
        return AssetOrTimeSchedule(timetable=timetable, assets=[Asset("orders")])
except ImportError:
    from airflow.datasets import Dataset
    from airflow.timetables.datasets import DatasetOrTimeSchedule

    def asset_or(timetable):
        return DatasetOrTimeSchedule(timetable=timetable, datasets=[Dataset("orders")])
try:
    from airflow.sdk import AssetOrTimeSchedule
except ImportError:
    pass
"""


def deploy(scheduler, schedule, **dag):
    scheduler.deploy(dag_file(f"asset_or({schedule})", header=HEADER, **dag))


def test_the_first_run_is_on_time_with_its_task_its_id_and_local_dates(scheduler):
    deploy(scheduler, wallclock("06:00", covers="previous day"), start_date=moment("2026-03-02 11:00", "UTC"))
    scheduler.run_until("2026-03-03 12:00")

    (run,) = scheduler.runs()
    assert scheduler.show(run.created) == "2026-03-03 06:00"
    assert (run.run_id, run.tasks) == ("scheduled__2026-03-03T06:00:00+01:00", {"work": "success"})
    template = "{{ local_ds() }}, {{ local_dt(scheduled_at()) }}, {{ local_ds(next_logical_date()) }}"
    assert scheduler.render(run, template) == "2026-03-02, 2026-03-03 06:00:00, 2026-03-03"


def test_a_pause_is_told_from_an_outage(scheduler):
    deploy(scheduler, wallclock(every="1h", missed="all"))
    scheduler.pause("dag")
    scheduler.run_until("2026-03-02 14:01")
    scheduler.unpause("dag")
    scheduler.set_clock("2026-03-02 16:30")
    scheduler.run_until(scheduler.now)

    assert scheduler.logical_dates() == ["2026-03-02 15:00", "2026-03-02 16:00"]


def test_max_delay_drops_a_stored_run(scheduler):
    deploy(scheduler, wallclock(every="1h", max_delay="10m"))
    scheduler.set_clock("2026-03-02 13:30")
    scheduler.settle()
    scheduler.run_until("2026-03-02 14:10")

    assert scheduler.logical_dates() == ["2026-03-02 14:00"]


def test_a_manual_run_on_the_next_logical_date_stalls_nothing(scheduler):
    deploy(scheduler, wallclock(every="1h", covers="interval"))
    scheduler.run_until("2026-03-02 13:10")
    scheduler.trigger(logical_date="2026-03-02 13:00")
    scheduler.run_until("2026-03-02 16:10")

    assert scheduler.starts() == [f"2026-03-02 {hour}:00" for hour in (13, 14, 15, 16)]
