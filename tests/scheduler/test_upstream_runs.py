"""`all_runs_of` and `latest_run_of`, as Airflow's sensor calls them."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from airflow.timetables.interval import CronDataIntervalTimetable, DeltaDataIntervalTimetable
from airflow.timetables.simple import NullTimetable
from airflow.timetables.trigger import CronTriggerTimetable

from airflow_wallclock import Schedule, ScheduleError, WallClockTimetable, all_runs_of, latest_run_of
from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.harness.version import AIRFLOW

BERLIN = "Europe/Berlin"
HEADER = f"""
from airflow.{"providers.standard." * (AIRFLOW >= (3,))}sensors.external_task import ExternalTaskSensor
from airflow_wallclock import WallClockTimetable, all_runs_of, latest_run_of
"""
DAILY = wallclock("06:00", covers="previous day")
HOURLY = [
    wallclock(every="1h", covers="previous hour"),
    wallclock(every="1h"),
    f"CronDataIntervalTimetable('@hourly', {BERLIN!r})",
    f"CronTriggerTimetable('@hourly', timezone={BERLIN!r})",
    f"DeltaDataIntervalTimetable(timedelta(hours=1)), start_date={moment('2020-01-01')}",
    f"DAG('up', schedule='@hourly', start_date={moment('2020-01-01')}).timetable",
]


def waits_for(scheduler, schedule, at, *functions, manual=None):
    """What each sensor asks for, in the run that is due at that time."""
    sensors = (
        f"ExternalTaskSensor(task_id='wait_{number}', external_dag_id='up', execution_date_fn={function})"
        for number, function in enumerate(functions)
    )
    scheduler.set_clock(at, BERLIN)
    scheduler.set_clock(scheduler.now - timedelta(minutes=1))
    scheduler.deploy(dag_file(schedule, header=HEADER, tasks="\n".join(sensors)))
    if manual:
        run = scheduler.trigger(logical_date=manual)
    else:
        scheduler.run_until(at, finish=False)
        run = scheduler.runs()[-1]
    found = []
    for number in range(len(functions)):
        with scheduler.inside_task(run, f"wait_{number}") as context:
            found.append(context["task"]._get_dttm_filter(context))
    return found


@pytest.mark.parametrize(("day", "hours"), [("03-28", 24), ("03-29", 23), ("10-25", 25)])
def test_a_day_waits_for_each_of_its_hours(scheduler, day, hours):
    due = datetime.fromisoformat(f"2026-{day} 06:00") + timedelta(days=1)
    found = waits_for(scheduler, DAILY, due, *(f"all_runs_of({upstream})" for upstream in HOURLY))

    midnight = scheduler.instant(f"2026-{day} 00:00")
    assert found == [[midnight + timedelta(hours=hour) for hour in range(hours)]] * len(HOURLY)


def test_a_month_waits_for_the_runs_that_hold_its_data(scheduler):
    upstreams = [
        DAILY,
        f"CronDataIntervalTimetable('0 6 * * *', {BERLIN!r})",
        wallclock("06:00", on="mon", covers="previous week"),
        wallclock("06:00", on="day 1 of quarter", covers="current quarter"),
        f"{DAILY}, start_date={moment('2026-02-20')}",
    ]
    monthly = wallclock("08:00", on="day 1", covers="previous month")
    found = waits_for(scheduler, monthly, "2026-03-01 08:00", *(f"all_runs_of({each})" for each in upstreams))

    assert [(len(dates), scheduler.show(dates[0]), scheduler.show(dates[-1])) for dates in found] == [
        (28, "2026-02-01 00:00", "2026-02-28 00:00"),
        (29, "2026-01-31 06:00", "2026-02-28 06:00"),
        (5, "2026-01-26 00:00", "2026-02-23 00:00"),
        (1, "2026-01-01 00:00", "2026-01-01 00:00"),
        (10, "2026-02-19 00:00", "2026-02-28 00:00"),
    ]


def test_a_stock_dag_can_wait_too(scheduler):
    schedule = f"CronDataIntervalTimetable('0 6 * * *', {BERLIN!r})"
    (dates,) = waits_for(scheduler, schedule, "2026-03-04 06:00", f"all_runs_of({HOURLY[0]})")

    assert (len(dates), scheduler.show(dates[0])) == (24, "2026-03-03 06:00")


def test_a_window_with_no_upstream_run_does_not_wait_for_ever(scheduler):
    weekdays = wallclock("07:00", on="mon-fri")
    (dates,) = waits_for(scheduler, DAILY, "2026-03-09 06:00", f"all_runs_of({weekdays})")

    # Airflow 3 takes no dates for any date, and would count every run that the upstream ever had.
    assert list(map(scheduler.show, dates)) == (["2026-03-06 07:00"] if AIRFLOW >= (3,) else [])


@pytest.mark.parametrize(
    ("schedule", "upstream", "problem"),
    [
        (wallclock("06:00"), HOURLY[0], "needs this run's window, and it has none"),
        (DAILY, wallclock(every="1s"), "over 10,000 upstream runs"),
    ],
)
def test_what_cannot_be_waited_for_fails_the_sensor(scheduler, schedule, upstream, problem):
    with pytest.raises(ScheduleError, match=problem):
        waits_for(scheduler, schedule, "2026-03-04 06:00", f"all_runs_of({upstream})")


@pytest.mark.parametrize("zone", [BERLIN, "America/New_York"])
def test_a_reloaded_day_waits_for_what_its_scheduled_run_did(scheduler, zone):
    upstream, daily = (wallclock(at, covers="previous day", timezone=zone) for at in ("05:00", "06:00"))
    functions = f"latest_run_of({upstream})", f"all_runs_of({upstream})"
    found = waits_for(scheduler, daily, "2026-03-20 12:00", *functions, manual="2026-03-03 00:00+00:00")

    assert found == [[scheduler.instant(datetime(2026, 3, 3, tzinfo=ZoneInfo(zone)))]] * 2


def test_a_manual_run_for_now_waits_for_the_latest_run_by_now(scheduler):
    (dates,) = waits_for(scheduler, DAILY, "2026-03-20 12:30", f"latest_run_of({HOURLY[1]})", manual="now")

    assert dates == [scheduler.instant("2026-03-20 12:00")]


def utc(text):
    return datetime.fromisoformat(f"2026-{text}").replace(tzinfo=timezone.utc)


@pytest.mark.parametrize(
    ("stock", "start_date", "at", "logical_date"),
    [
        (CronTriggerTimetable("0 7 * * 1-5", timezone="UTC"), None, "03-08 07:00", "03-06 07:00"),
        (CronTriggerTimetable("0 7 * * 1-5", timezone="UTC"), None, "03-06 07:00", "03-06 07:00"),
        (CronDataIntervalTimetable("0 7 * * *", "America/Toronto"), None, "03-08 11:00", "03-07 12:00"),
        (CronDataIntervalTimetable("@quarterly", "UTC"), None, "09-30 00:00", "04-01 00:00"),
        (DeltaDataIntervalTimetable(timedelta(days=3)), utc("01-01 05:00"), "01-12 00:00", "01-07 05:00"),
    ],
)
def test_the_latest_run_of_a_stock_timetable(stock, start_date, at, logical_date):
    assert latest_run_of(stock, start_date=start_date)(utc(at)) == utc(logical_date)


def test_no_run_before_the_upstream_starts_is_named():
    latest = latest_run_of(WallClockTimetable("07:00", timezone="UTC"), start_date=utc("03-05 12:00"))

    assert latest(utc("03-06 07:00")) == utc("03-06 07:00")
    with pytest.raises(ScheduleError, match="has no run at or before"):
        latest(utc("03-06 06:59"))


@pytest.mark.parametrize("function", [all_runs_of, latest_run_of])
@pytest.mark.parametrize(
    ("upstream", "start_date", "problem"),
    [
        ("0 7 * * *", None, r"not '0 7 \* \* \*'. Write, for example"),
        (NullTimetable(), None, "one that follows the clock"),
        (DeltaDataIntervalTimetable(timedelta(hours=1)), None, "Add start_date="),
        (Schedule("07:00", timezone="UTC"), "2026-01-01", "needs a datetime as start_date"),
    ],
)
def test_what_is_no_upstream_is_refused_as_the_file_is_parsed(function, upstream, start_date, problem):
    with pytest.raises(ScheduleError, match=problem):
        function(upstream, start_date=start_date)
