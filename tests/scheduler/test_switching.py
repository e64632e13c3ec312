"""Changing the schedule of a DAG with history repeats no run and never stalls."""

import pytest

from tests.harness.scheduler import AIRFLOW
from tests.harness.scheduler_dags import dag_file, moment, wallclock

HEADER = """
from airflow.timetables import events, trigger
from airflow_wallclock import WallClockTimetable
"""

# Each with the first Airflow that has it.
STOCK = {
    "midnight-interval": ('CronDataIntervalTimetable("0 0 * * *", "Europe/Berlin")', (2, 7)),
    "cron-interval": ('CronDataIntervalTimetable("0 6 * * *", "Europe/Berlin")', (2, 7)),
    "cron-trigger": ('CronTriggerTimetable("0 6 * * *", timezone="Europe/Berlin")', (2, 7)),
    "delta-interval": ("DeltaDataIntervalTimetable(timedelta(days=1))", (2, 7)),
    "delta-trigger": ("trigger.DeltaTriggerTimetable(timedelta(days=1))", (2, 11)),
    "many-crons": ('trigger.MultipleCronTriggerTimetable("0 5 * * *", "0 7 * * *", timezone="UTC")', (3, 0)),
    "events": (
        f"events.EventsTimetable([{moment('2026-03-03 06:00')}, {moment('2026-03-07 09:00')}])",
        (2, 7),
    ),
}


def run_with(scheduler, schedule, until, **dag):
    """Deploy the schedule, run until that day's noon, and return when the new runs started."""
    scheduler.deploy(dag_file(schedule, header=HEADER, start_date=moment("2026-03-01 12:00"), **dag))
    earlier = len(scheduler.starts())
    scheduler.run_until(f"2026-{until} 12:00")
    return [start.removeprefix("2026-") for start in scheduler.starts()[earlier:]]


@pytest.mark.parametrize("covers", [None, "interval", "previous day"])
@pytest.mark.parametrize("stock", [name for name, (_, since) in STOCK.items() if since <= AIRFLOW])
def test_from_a_stock_timetable_to_ours_and_back(scheduler, stock, covers):
    schedule, _ = STOCK[stock]
    assert run_with(scheduler, schedule, "03-03")
    assert run_with(scheduler, wallclock("06:00", covers=covers), "03-05") == ["03-04 06:00", "03-05 06:00"]
    assert run_with(scheduler, schedule, "03-07")
    assert {run.state for run in scheduler.runs()} == {"success"}


@pytest.mark.parametrize("stock", ["midnight-interval", "cron-interval", "cron-trigger"])
def test_from_a_stock_timetable_with_catchup_the_past_is_not_run_again(scheduler, stock):
    assert run_with(scheduler, STOCK[stock][0], "03-03", catchup=True)
    ours = wallclock("06:00", covers="previous day")
    assert run_with(scheduler, ours, "03-05", catchup=True) == ["03-04 06:00", "03-05 06:00"]


@pytest.mark.parametrize("schedule", ["None", "'@once'"])
def test_from_no_recurring_schedule(scheduler, schedule):
    run_with(scheduler, schedule, "03-03")
    assert run_with(scheduler, wallclock("06:00", covers="interval"), "03-04") == ["03-04 06:00"]


@pytest.mark.parametrize("catchup", [False, True])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (None, "interval"),
        (None, "previous day"),
        ("interval", "previous day"),
        ("since last run", "previous day"),
        ("previous day", "last 3 days"),
    ],
)
def test_from_one_covers_to_another_and_back_every_day_runs_once(scheduler, first, second, catchup):
    run_with(scheduler, wallclock("06:00", covers=first), "03-05", catchup=catchup)
    there = run_with(scheduler, wallclock("06:00", covers=second), "03-08", catchup=catchup)
    back = run_with(scheduler, wallclock("06:00", covers=first), "03-10", catchup=catchup)

    assert there == ["03-06 06:00", "03-07 06:00", "03-08 06:00"]
    assert back == ["03-09 06:00", "03-10 06:00"]


def test_a_longer_lag_does_not_load_a_day_again(scheduler):
    run_with(scheduler, wallclock("06:00", covers="previous day"), "03-04")
    run_with(scheduler, wallclock("06:00", covers="2 days ago"), "03-07")

    assert scheduler.logical_dates() == [f"2026-03-0{day} 00:00" for day in (2, 3, 4, 5)]


def test_a_first_window_on_the_last_runs_logical_date_starts_a_microsecond_later(scheduler):
    run_with(scheduler, STOCK["cron-trigger"][0], "03-03")
    run_with(scheduler, wallclock("06:00", covers="interval"), "03-05")

    assert scheduler.windows()[-3:] == [
        ("2026-03-03 06:00", "2026-03-03 06:00"),
        ("2026-03-03 06:00:00.000001", "2026-03-04 06:00"),
        ("2026-03-04 06:00", "2026-03-05 06:00"),
    ]
    shifted = scheduler.runs()[-2]
    assert shifted.run_id == "scheduled__2026-03-04T06:00:00+01:00"
    assert scheduler.render(
        shifted, "{{ local_dt(prev_logical_date()) }}, {{ local_dt(next_logical_date()) }}"
    ) == ("2026-03-02 06:00:00, 2026-03-04 06:00:00")


def test_a_shifted_first_window_is_owed_after_an_outage(scheduler):
    run_with(scheduler, STOCK["cron-trigger"][0], "03-03")
    run_with(scheduler, wallclock("06:00", covers="interval"), "03-03")
    scheduler.set_clock("2026-03-05 12:00")
    scheduler.run_until(scheduler.now)

    assert scheduler.logical_dates()[-2:] == ["2026-03-03 06:00:00.000001", "2026-03-04 06:00"]


@pytest.mark.parametrize("catchup", [False, True])
def test_a_shorter_lag_loads_the_day_that_was_waiting_under_an_id_of_its_own(scheduler, catchup):
    run_with(scheduler, wallclock("06:00", covers="2 days ago"), "03-04", catchup=catchup)
    run_with(scheduler, wallclock("06:00", covers="previous day"), "03-05", catchup=catchup)

    assert scheduler.logical_dates()[-3:] == [f"2026-03-0{day} 00:00" for day in (2, 3, 4)]
    again = scheduler.runs()[-2]
    assert again.run_id == "scheduled__2026-03-04T06:00:00+01:00__20260302T230000.000000"
    assert scheduler.render(again, "{{ local_dt(scheduled_at()) }}") == "2026-03-04 06:00:00"


def test_back_to_a_stock_interval_in_utc_where_the_run_ids_could_clash(scheduler):
    run_with(scheduler, wallclock("06:00", timezone="UTC", covers="interval"), "03-04")

    assert run_with(scheduler, 'CronDataIntervalTimetable("0 6 * * *", "UTC")', "03-06") == [
        "03-05 07:00",
        "03-06 07:00",
    ]


@pytest.mark.parametrize("covers", [None, "interval", "previous day"])
def test_a_last_window_that_reaches_into_the_future_stalls_nothing(scheduler, covers):
    run_with(scheduler, wallclock("06:00", on="day 3", covers="current month"), "03-04")

    assert run_with(scheduler, wallclock("06:00", covers=covers), "03-06")[-2:] == [
        "03-05 06:00",
        "03-06 06:00",
    ]


@pytest.mark.parametrize("catchup", [False, True])
def test_from_a_stock_trigger_to_the_current_day_repeats_no_run(scheduler, catchup):
    run_with(scheduler, STOCK["cron-trigger"][0], "03-03", catchup=catchup)

    assert run_with(scheduler, wallclock("06:00", covers="current day"), "03-04", catchup=catchup) == [
        "03-04 06:00"
    ]


@pytest.mark.parametrize("stock", ["midnight-interval", "cron-interval", "cron-trigger"])
def test_a_switch_to_intervals_starts_where_the_last_window_ended(scheduler, stock):
    run_with(scheduler, STOCK[stock][0], "03-03")
    run_with(scheduler, wallclock("07:00", covers="interval"), "03-04")

    (_, last_end), (start, end) = scheduler.windows()[-2:]
    assert (start[:16], end) == (last_end, "2026-03-04 07:00")
