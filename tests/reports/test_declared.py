"""Times worked out in bulk are those that the timetables give one by one."""

from datetime import datetime, timedelta, timezone
from itertools import takewhile

import pendulum
import pytest
from airflow.timetables.interval import CronDataIntervalTimetable, DeltaDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable
from dateutil.relativedelta import relativedelta

from airflow_wallclock import WallClockTimetable
from airflow_wallclock.dags.declared import TooManyTimes
from airflow_wallclock.dags.declared_stock import DeclaredTimes, within
from airflow_wallclock.dags.timetables import Bounds, StalledError, runs_from

HOUR = timedelta(hours=1)
# Both directions of a change, one at midnight, one of half an hour, and rules newer than pendulum 2's.
CHANGES = [
    ("Europe/Berlin", "2026-03-28"),
    ("Europe/Berlin", "2026-10-24"),
    ("America/Santiago", "2026-09-05"),
    ("Australia/Lord_Howe", "2026-04-03"),
    ("America/Mexico_City", "2026-07-01"),
]


def assert_agree(timetable, day, days=3, bounds=None):
    bounds = bounds or Bounds()
    start = datetime.fromisoformat(day).replace(tzinfo=timezone.utc)
    end = start + timedelta(days=days)
    times = DeclaredTimes(int(start.timestamp()), int(end.timestamp()), 1000).of(timetable, bounds)
    rows = list(zip(*times[:4], strict=True))[slice(*within(times, bounds))]

    expected = []
    try:
        for run in takewhile(lambda run: run.run_after < end, runs_from(timetable, start - HOUR, bounds)):
            row = run.at, run.run_after, *(run.window or (run.at, run.at))
            expected += [tuple(each.timestamp() for each in row)] * (run.run_after >= start)
    except StalledError:
        # Some releases of Airflow's cron get stuck at the change, and the times must go on all the same.
        if isinstance(timetable, WallClockTimetable):
            raise
        assert len(rows) > len(expected)
        del rows[len(expected) :]
    assert rows == expected != []


@pytest.mark.parametrize(("zone", "day"), CHANGES)
def test_stock_cron_through_a_clock_change(zone, day):
    for cron in (
        "30 2 * * *",
        "0 0 * * *",
        "0 6 * * *",
        "15 */2 * * *",
        "*/30 0-3 * * *",
        "0 * * * *",
        "0 6 * * * 30",
    ):
        assert_agree(CronDataIntervalTimetable(cron, zone), day)
        assert_agree(CronTriggerTimetable(cron, timezone=zone, interval=timedelta(hours=5)), day)


@pytest.mark.parametrize(("zone", "day"), CHANGES[:2])
@pytest.mark.parametrize("covers", [None, "interval", "since last run", "previous hour", "last 2 hours"])
def test_our_windows_and_delay(zone, day, covers):
    assert_agree(WallClockTimetable(every="1h", timezone=zone, covers=covers, delay="20m"), day)


def test_a_time_that_a_clock_change_moves_into_anothers_window_is_no_run():
    timetable = WallClockTimetable(["02:30", "03:15"], covers="previous hour", timezone="Europe/Berlin")
    start = int(datetime(2026, 3, 29, tzinfo=timezone.utc).timestamp())

    times = DeclaredTimes(start, start + 86_400, 10).of(timetable, Bounds())

    assert list(times.at) == [datetime.fromisoformat("2026-03-29T03:15+02:00").timestamp()]
    assert_agree(timetable, "2026-03-28")


def test_a_dags_dates_cut_the_times():
    bounds = Bounds(pendulum.datetime(2026, 3, 3), pendulum.datetime(2026, 3, 6))
    for timetable in (
        WallClockTimetable("06:00", timezone="Asia/Shanghai", covers="previous day"),
        CronDataIntervalTimetable("0 0 * * *", "UTC"),
        CronTriggerTimetable("0 0 * * *", timezone="UTC", interval=timedelta(days=2)),
        DeltaDataIntervalTimetable(timedelta(hours=7)),
    ):
        assert_agree(timetable, "2026-03-01", 10, bounds)


def test_months_are_counted_on_from_the_start_date():
    monthly = DeltaDataIntervalTimetable(relativedelta(months=1))
    assert_agree(monthly, "2026-01-01", 200, Bounds(pendulum.datetime(2025, 10, 31)))


@pytest.mark.parametrize(
    "timetable",
    [
        WallClockTimetable(every="1s", timezone="UTC"),
        CronTriggerTimetable("* * * * *", timezone="UTC"),
        DeltaDataIntervalTimetable(timedelta(seconds=1)),
    ],
)
def test_too_many_times_are_refused(timetable):
    with pytest.raises(TooManyTimes, match="more than 100 runs"):
        DeclaredTimes(1_800_000_000, 1_900_000_000, 100).of(timetable, Bounds(pendulum.datetime(2020, 1, 1)))
