"""The limits in docs/limits.md and docs/migration.md are as stated there, and their remedies work."""

import pytest

from tests.harness.scheduler_dags import dag_file, wallclock

CRON_INTERVAL = 'CronDataIntervalTimetable("0 6 * * *", "Europe/Berlin")'
CRON_TRIGGER = 'CronTriggerTimetable("0 6 * * *", timezone="Europe/Berlin")'


def starts_with(scheduler, schedule, until):
    scheduler.deploy(dag_file(schedule))
    earlier = len(scheduler.starts())
    scheduler.run_until(
        f"2026-03-{until} 06:00"
    )  # on 3.2.0, only a parse gets a stock timetable past a used date
    scheduler.run_until(f"2026-03-{until} 12:00")
    return [start.removeprefix("2026-03-") for start in scheduler.starts()[earlier:]]


@pytest.mark.parametrize(
    ("covers", "stock", "expected"),
    [
        (None, CRON_INTERVAL, ["05 06:00"]),
        ("previous day", CRON_INTERVAL, ["03 12:00", "04 06:00", "05 06:00"]),
        ("previous day", CRON_TRIGGER, ["03 12:00", "04 06:00", "05 06:00"]),
    ],
)
def test_a_stock_timetable_misreads_a_window_unlike_its_own(scheduler, covers, stock, expected):
    starts_with(scheduler, wallclock("06:00", covers=covers), "03")

    assert starts_with(scheduler, stock, "05") == expected


@pytest.mark.parametrize("stock", [CRON_INTERVAL, CRON_TRIGGER])
@pytest.mark.parametrize("covers", [None, "previous day"])
def test_one_run_that_covers_the_interval_makes_the_way_back_exact(scheduler, covers, stock):
    assert starts_with(scheduler, wallclock("06:00", covers=covers), "03") == ["03 06:00"]
    assert starts_with(scheduler, wallclock("06:00", covers="interval"), "04") == ["04 06:00"]
    assert starts_with(scheduler, stock, "06") == ["05 06:00", "06 06:00"]


@pytest.mark.parametrize("covers", [None, "interval", "previous day"])
@pytest.mark.parametrize("stock", [CRON_INTERVAL, CRON_TRIGGER])
def test_back_at_utc_a_stock_timetable_finds_its_run_id_free(scheduler, stock, covers):
    """London is at UTC+0 in early March, so both timetables write the same offset in their ids."""
    scheduler.set_clock(scheduler.now, "Europe/London")
    starts_with(scheduler, wallclock("06:00", timezone="Europe/London", covers=covers), "03")

    assert starts_with(scheduler, stock.replace("Berlin", "London"), "05")[-1] == "05 06:00"


def test_a_pause_before_the_first_run_counts_as_before_the_first_unpause(scheduler):
    scheduler.deploy(dag_file(wallclock(every="1h", covers="interval")))
    scheduler.pause("dag")
    scheduler.run_until("2026-03-02 13:05")
    scheduler.unpause("dag")
    scheduler.run_until("2026-03-02 14:05")

    assert scheduler.windows() == [("2026-03-02 13:00", "2026-03-02 14:00")]


def test_of_a_pause_that_no_parse_saw_the_latest_time_runs_as_after_an_outage(scheduler):
    scheduler.deploy(dag_file(wallclock("13:00")))
    scheduler.pause("dag")
    scheduler.set_clock("2026-03-02 13:00:20")
    scheduler.unpause("dag")
    scheduler.settle()

    assert scheduler.starts() == ["2026-03-02 13:00:20"]
