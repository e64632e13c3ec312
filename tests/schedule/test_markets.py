"""Runs by a market's hours."""

import subprocess
import sys
from datetime import date

import pytest

from airflow_wallclock import Calendar, Schedule, ScheduleError
from tests.schedule.shown import runs, times

NEW_YORK = {"calendar": "NYSE", "timezone": "America/New_York"}


def test_the_session_after_thanksgiving_ends_at_one():
    found = runs("2026-11-25 15:50", 17, every="15m", between="session", **NEW_YORK)

    shown = [f"{run.at:%d %H:%M}" for run in found]
    assert (shown[:2], shown[-2:]) == (["25 16:00", "27 09:30"], ["27 13:00", "30 09:30"])
    assert [run.moved for run in found if run.moved] == [("the market closes early, at 13:00",)]


def test_times_from_the_open_and_the_close():
    found = runs("2026-11-25", 4, ["Open - 30 minutes", "15m after the close"], **NEW_YORK)

    assert [f"{run.at:%d %H:%M}" for run in found] == ["25 09:00", "25 16:15", "27 09:00", "27 13:15"]
    assert [bool(run.moved) for run in found] == [False, False, False, True]


def test_the_count_starts_again_after_lunch():
    found = times("2027-03-01", 7, every="1h", between="session", calendar="HKEX", timezone="Asia/Hong_Kong")

    assert [each[6:] for each in found] == ["09:30", "10:30", "11:30", "13:00", "14:00", "15:00", "16:00"]


def test_from_another_zone_the_days_are_the_markets_and_so_are_its_clock_changes():
    found = runs("2027-03-12 12:00", 2, "close", calendar="NYSE", covers="current day", timezone="Asia/Tokyo")

    assert [f"{run.at:%a %H:%M} for {run.window[0]:%a}" for run in found] == [
        "Sat 06:00 for Fri",
        "Tue 05:00 for Mon",
    ]


def test_the_calendar_decides_the_days_and_a_day_that_the_library_lacks_has_the_usual_hours():
    own = Calendar("NYSE", holidays=["2026-11-25"], workdays=["2026-11-26"])

    found = times("2026-11-24", 3, "close", calendar=own, timezone="America/New_York")

    assert found == ["11-24 16:00", "11-26 16:00", "11-27 13:00"]


def test_past_the_end_of_its_data_a_market_keeps_its_usual_hours_and_says_so():
    shanghai = {"calendar": "SSE", "timezone": "Asia/Shanghai"}

    assert times("2090-03-01", 2, ["open", "close"], **shanghai) == ["03-01 09:30", "03-01 15:00"]
    assert "market hours for XSHG ended on 20" in Schedule("close", **shanghai).ending_notice(
        date(2090, 1, 1)
    )
    assert Schedule("close", **NEW_YORK).ending_notice(date(2090, 1, 1)) is None


def test_a_run_before_its_trading_day_cannot_cover_that_day():
    schedule = Schedule("open", calendar="CME", covers="current day", timezone="America/Chicago")

    with pytest.raises(ScheduleError, match="Airflow would hold it back"):
        schedule.check_for_airflow()


def test_without_the_library_both_the_dag_and_the_scheduler_are_told_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "exchange_calendars", None)
    written = {"timezone": "UTC", "at": ["close+7m"], "calendar": "NYSE"}

    for make in (lambda: Schedule(**written), lambda: Schedule.deserialize({"version": 2, **written})):
        with pytest.raises(
            ScheduleError, match=r"airflow-wallclock\[exchanges\]' on every Airflow component"
        ):
            make()


def test_a_markets_holidays_alone_import_no_pandas():
    program = (
        "import sys; from airflow_wallclock import Schedule; from datetime import date;"
        "schedule = Schedule('16:00', calendar='NYSE', timezone='UTC'); schedule.ending_notice(date.today());"
        "sys.exit('pandas' in sys.modules)"
    )

    assert subprocess.call([sys.executable, "-c", program]) == 0
