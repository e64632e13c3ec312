"""`pin` and the setting `[wallclock] pin`."""

import inspect
import os
import subprocess
import sys
import time
import warnings
import zoneinfo
from datetime import timedelta

import pytest

from airflow_wallclock import ScheduleError, WallClockTimetable, pin
from airflow_wallclock.compat.operators import DAG
from airflow_wallclock.dags import cron_changes
from airflow_wallclock.dags.equal import equal_to
from airflow_wallclock.policy import dag_policy
from airflow_wallclock.policy.pin import TimetableArguments
from airflow_wallclock.schedule.clock import Clock
from airflow_wallclock.timetable import wallclock_of
from tests.harness.scheduler_dags import moment, wallclock
from tests.harness.stock_dags import stock_dag
from tests.harness.version import AIRFLOW

SETTING = "AIRFLOW__WALLCLOCK__PIN"
NIGHTLY = 'CronDataIntervalTimetable("0 6 * * *", "Europe/Berlin")'
KEEPS = 'dates="utc", missed="latest")'


@pytest.fixture
def load(tmp_path):
    def load(schedule, **arguments):
        path, names = tmp_path / "dag.py", {"WallClockTimetable": WallClockTimetable}
        path.write_text(stock_dag(schedule, **arguments))
        exec(compile(path.read_text(), path, "exec"), names)
        return names["dag"]

    return load


def said(action, *dags):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for dag in dags:
            action(dag)
    return [str(each.message) for each in caught if each.category.__name__ == "WallClockWarning"]


def test_unedited_dags_wait_for_their_times(scheduler, monkeypatch):
    monkeypatch.setenv(SETTING, "*")
    schedules = {"11:30": "timedelta(days=1)", "12:30": "timedelta(days=1)", "02:00": "'0 2 * * *'"}
    scheduler.set_clock("2026-03-02 12:02", "Europe/Berlin")
    scheduler.deploy(
        "".join(
            stock_dag(schedule, dag_id=f"at_{at[:2]}", start_date=moment(f"2020-06-01 {at}"))
            for at, schedule in schedules.items()
        )
    )
    scheduler.run_until("2026-03-03 12:00")

    assert [scheduler.starts(f"at_{at[:2]}") for at in schedules] == [
        ["2026-03-03 11:30"],
        ["2026-03-02 12:30"],
        ["2026-03-03 02:00"],
    ]


def test_a_stock_dag_that_was_never_unpaused_waits_too(scheduler, monkeypatch):
    scheduler.set_clock("2026-03-02 12:02", "Europe/Berlin")
    scheduler.deploy(stock_dag(NIGHTLY), paused=True)
    monkeypatch.setenv(SETTING, "*")
    scheduler.parse()
    scheduler.unpause("dag")
    scheduler.run_until("2026-03-03 12:00")

    assert scheduler.starts() == ["2026-03-03 06:00"]


@pytest.mark.parametrize(
    ("catchup", "start_date", "first_day"), [(False, "2020-06-01", "03-02"), (True, "2026-03-27", "03-31")]
)
def test_a_timedelta_that_had_left_its_time_returns_to_it_with_no_seam(
    scheduler, monkeypatch, catchup, start_date, first_day
):
    scheduler.set_clock(f"2026-{first_day} 09:02", "Europe/Berlin")
    start_date = moment(f"{start_date} 11:30")
    scheduler.deploy(stock_dag(delta("timedelta(days=1)"), start_date=start_date, catchup=catchup))
    times = []
    for setting, hours in (("", 28), ("*", 48), ("", 48)):
        monkeypatch.setenv(SETTING, setting)
        earlier = len(scheduler.runs())
        scheduler.run_until(scheduler.now + timedelta(hours=hours))
        times.append([start[-5:] for start in scheduler.starts()[earlier:]])

    starts, ends = zip(*scheduler.windows(), strict=True)
    assert starts[1:] == ends[:-1]
    assert times[0][-1] != "11:30"
    assert times[1:] == [["11:30", "11:30"]] * 2


@pytest.mark.parametrize("how", ["pinned", "pasted"])
def test_a_data_interval_dag_keeps_its_first_and_last_run(scheduler, load, how):
    dates = {"start_date": moment("2026-03-03 06:00"), "end_date": moment("2026-03-05 06:00")}
    header = "from airflow_wallclock import WallClockTimetable, pin"
    source = stock_dag(equal_to(load(NIGHTLY)).call if how == "pasted" else NIGHTLY, header=header, **dates)
    scheduler.set_clock("2026-03-02 12:00", "Europe/Berlin")
    scheduler.deploy(source + "pin(dag)")
    scheduler.run_until("2026-03-08 12:00")

    assert scheduler.logical_dates() == [f"2026-03-0{day} 06:00" for day in (3, 4, 5)]
    assert [run.tasks for run in scheduler.runs()] == [{"work": "success"}] * 3
    assert scheduler.runs()[0].run_id == "scheduled__2026-03-04T06:00:00+01:00"


@pytest.mark.parametrize("at", ["11:30", "12:30", "13:30"])
def test_a_timedelta_takes_its_time_from_start_date(load, at):
    dag = load("timedelta(days=1)", start_date=moment(f"2020-06-01 {at}"))

    assert equal_to(dag).call.startswith(f'WallClockTimetable("{at}", timezone="Europe/Berlin", ')


def trigger(line, more="", zone="Europe/Berlin"):
    return f"CronTriggerTimetable({line!r}, timezone={zone!r}, {more})"


@pytest.mark.parametrize(
    ("schedule", "arguments"),
    [
        (trigger("@daily", zone="CET"), '"0 0 * * *", timezone="Europe/Brussels"'),
        (trigger("0 6 * * *", zone="utc" if AIRFLOW >= (2, 8) else "UTC"), '"0 6 * * *", timezone="UTC"'),
        (trigger("30 2 * * *"), '"30 2 * * *", timezone="Europe/Berlin", fold="second"'),
        (trigger("30 2 * * 1-5"), '"30 2 * * 1-5", timezone="Europe/Berlin"'),
        (trigger("*/20 2 * * *"), '"*/20 2 * * *", timezone="Europe/Berlin", gap="next", fold="second"'),
        (
            trigger("0 6 * * *", "interval=timedelta(days=2)"),
            '"0 6 * * *", timezone="Europe/Berlin", covers="last 48 hours"',
        ),
        (
            "DeltaDataIntervalTimetable(relativedelta(months=3))",
            '"06:00", every="3 months", anchor="2026-01-15", timezone="Europe/Berlin", covers="interval",'
            ' bounds="logical dates"',
        ),
    ],
)
def test_what_it_builds(load, schedule, arguments):
    dag = load(schedule, start_date=moment("2026-01-15 06:00"))
    call = equal_to(dag).call

    assert call == f"WallClockTimetable({arguments}, {KEEPS}"
    assert repr(pin(dag).timetable) == repr(eval(call))


def delta(length):
    return f"DeltaDataIntervalTimetable({length})"


LEFT_ALONE = [
    ("'0 6 * * * 30'", {}, "needs five fields"),
    ("None", {}, "NullTimetable is not one of"),
    ("type('Own', (CronTriggerTimetable,), {})('@daily', timezone='UTC')", {}, "its Own is not one of"),
    (trigger("20,40 2 * * *"), {}, "no gap= does what Airflow does"),
    (trigger("0 6 * * *", "interval=relativedelta(months=1)"), {}, "no covers= gives"),
    (delta("relativedelta(months=1)"), {"start_date": moment("2026-01-01")}, "from day 31"),
    (delta("relativedelta(months=1, days=1)"), {}, "neither a fixed length nor whole months"),
    (delta("timedelta(seconds=1.5)"), {}, "not in whole seconds"),
    (delta("timedelta(days=1)"), {"start_date": "pendulum.now()"}, "comes from the clock"),
    (
        delta("timedelta(weeks=1)"),
        {"start_date": "pendulum.today().subtract(days=9)"},
        "comes from the clock",
    ),
    *[(delta("timedelta(days=1)"), {"start_date": None}, "no start_date")] * (AIRFLOW >= (3,)),
    *[(trigger("@daily", "run_immediately=True"), {}, "run_immediately")] * (AIRFLOW >= (3,)),
]


@pytest.mark.parametrize(
    ("schedule", "arguments", "reason"), LEFT_ALONE, ids=[case[2] for case in LEFT_ALONE]
)
def test_a_dag_that_cannot_be_kept_is_left_alone_with_the_reason(load, schedule, arguments, reason):
    dag = load(schedule, **arguments)
    stock = dag.timetable
    (warning,) = said(pin, dag)

    assert dag.timetable is stock
    assert warning.startswith("DAG 'dag' is not pinned, since ")
    assert reason in warning


def test_a_start_date_that_moves_from_midnight_to_midnight_is_no_obstacle(load):
    dag = pin(load(delta("timedelta(days=1)"), start_date="pendulum.yesterday('Asia/Tokyo')"))

    assert str(dag.timetable.schedule).startswith("At 00:00 every day (Asia/Tokyo)")


def test_it_finds_the_start_date_of_a_dag_that_has_no_task_yet(load):
    default_args = f"{{'start_date': {moment('2020-06-01 11:30')}}}"
    dag = pin(load("timedelta(days=1)", start_date=None, default_args=default_args, tasks="pass"))

    assert str(dag.timetable.schedule).startswith("At 11:30 every day (Europe/Berlin)")


def test_arguments_go_on_top(load):
    dag = pin(load(NIGHTLY), calendar="DE", roll="skip", dates="local", missed=None, timezone="Europe/Vienna")

    assert dag.timetable == WallClockTimetable(
        "0 6 * * *", timezone="Europe/Vienna", covers="interval", calendar="DE", roll="skip", dates="local"
    )


def test_bad_arguments_are_refused_with_what_they_went_on_top_of(load):
    with pytest.raises(ScheduleError, match=r'both say when to run.*on top of WallClockTimetable\("0 6 '):
        pin(load(NIGHTLY), at="07:00")
    with pytest.raises(ScheduleError, match="Did you mean 'covers'"):
        pin(load(NIGHTLY), cover="previous day")
    with pytest.raises(TypeError, match=r"write pin\(my_dag\(\)\)"):
        pin(lambda: None)


def test_a_dag_that_is_ours_already_keeps_its_timetable(load):
    dag = load(wallclock("06:00"))
    ours = dag.timetable

    assert said(pin, dag) == []
    assert "Give the arguments there" in said(lambda dag: pin(dag, delay="5m"), dag)[0]
    assert dag.timetable is ours


def test_editors_know_each_argument():
    taken = inspect.signature(WallClockTimetable.__init__).parameters.values()
    named = {each.name for each in taken if each.kind != each.VAR_KEYWORD} - {"self"}

    assert named <= set(TimetableArguments.__annotations__)


@pytest.mark.skipif(AIRFLOW < (2, 9), reason="asset-or-time schedules came with Airflow 2.9")
def test_an_asset_schedule_keeps_its_assets_and_a_dag_that_shares_it_stays_stock(scheduler, monkeypatch):
    from tests.scheduler.test_asset_or_time import HEADER as ASSETS

    monkeypatch.setenv(SETTING, "dag")
    scheduler.set_clock("2026-03-02 12:00", "Europe/Berlin")
    scheduler.deploy(
        stock_dag("SHARED", header=f"{ASSETS}\nSHARED = asset_or({NIGHTLY})")
        + stock_dag("SHARED", dag_id="other")
    )
    scheduler.run_until("2026-03-03 12:00")

    assert scheduler.starts() == ["2026-03-03 06:00"]
    assert scheduler.starts("other") == ["2026-03-02 12:00", "2026-03-03 06:00"]
    ours, stock = (scheduler.dag_model(dag_id) for dag_id in ("dag", "other"))
    assets = "asset_expression" if AIRFLOW >= (3,) else "dataset_expression"
    assert getattr(ours, assets) == getattr(stock, assets) is not None
    assert "or At 06:00 every day (Europe/Berlin)" in ours.timetable_description


def pinned_by(setting, load, monkeypatch):
    dags = [load(NIGHTLY, dag_id=name) for name in ("sales_eu", "sales_us", "billing")]
    monkeypatch.setenv(SETTING, setting)
    messages = said(dag_policy, *dags)
    return " ".join(dag.dag_id for dag in dags if wallclock_of(dag.timetable)), sorted(set(messages))


@pytest.mark.parametrize(
    ("setting", "pinned"),
    [
        ("", ""),
        ("*", "sales_eu sales_us billing"),
        ("'*'  # all of them", "sales_eu sales_us billing"),
        ("sales_*, billing", "sales_eu sales_us billing"),
        (" sales_?u;\n billing,", "sales_eu billing"),
        ('["sales_us", "billing"]', "sales_us billing"),
        ("sales_[a-m]*", "sales_eu"),
        ("*, !sales_us", "sales_eu billing"),
        ("sales", ""),
    ],
)
def test_the_setting_chooses_by_id(load, monkeypatch, setting, pinned):
    assert pinned_by(setting, load, monkeypatch) == (pinned, [])


@pytest.mark.parametrize(
    ("setting", "pinned", "problem"),
    [
        ("sales/*, billing", "billing", "'sales/*', which can match no DAG"),
        ("sales_[", "", "'sales_[', which can match no DAG"),
        ("sales_%", "", "'sales_%', which can match no DAG"),
        ("True", "", "To pin every DAG, write *"),
        ("Billing", "", "does not pin DAG 'billing': the letter case differs"),
        ("!billing", "", "only leaves DAGs out"),
        ("*, ! billing", "", "so none is pinned"),
    ],
)
def test_a_bad_setting_names_itself_and_stops_no_dag(load, monkeypatch, setting, pinned, problem):
    found, (message,) = pinned_by(setting, load, monkeypatch)

    assert found == pinned
    assert message.startswith("The setting [wallclock] pin ")
    assert problem in message


def test_the_setting_excuses_only_dags_that_follow_the_clock(load, monkeypatch):
    monkeypatch.setenv(SETTING, "*")
    dags = [load(schedule) for schedule in ("None", "'@once'", wallclock("06:00"), "'0 6 * * * 30'")]
    broken = load(NIGHTLY, dag_id="broken")
    broken.timetable._timezone = "Nowhere/Town"

    six_fields, unreadable = said(dag_policy, *dags, broken)
    assert "needs five fields" in six_fields
    assert "'broken' is not pinned, since reading its schedule raised" in unreadable


PROGRAM = """
import sys
from airflow import settings
{imports}
for name in ("sales", "billing"):
    dag = DAG(name, schedule="0 6 * * *", start_date=pendulum.datetime(2026, 1, 1))
    settings.dag_policy(dag)
    print("RESULT", name, "airflow_wallclock.schedule" in sys.modules, repr(dag.timetable))
"""
COMPANY_POLICY = """
def dag_policy(dag):
    if dag.dag_id == "billing":
        from airflow_wallclock import pin
        pin(dag, timezone="Asia/Tokyo", covers="previous day", bounds=None)
"""


def test_from_airflow_cfg_beside_a_cluster_policy_and_with_no_import_for_other_dags(tmp_path):
    (tmp_path / "airflow.cfg").write_text("[wallclock]\npin = bill*\n")
    (tmp_path / "config").mkdir()
    (tmp_path / "config" / "airflow_local_settings.py").write_text(COMPANY_POLICY)
    imports = f"import pendulum\nfrom {DAG.__module__} import DAG"
    program = PROGRAM.format(imports=imports) + "print('RESULT', dag.timetable.dag_id)"
    env = os.environ | {"AIRFLOW_HOME": str(tmp_path)}
    out = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, text=True, check=True)

    sales, billing, fitted = (line for line in out.stdout.splitlines() if line.startswith("RESULT"))
    assert sales.startswith("RESULT sales False ")
    assert "WallClockTimetable(timezone='Asia/Tokyo'" in billing
    assert fitted == "RESULT billing"


def test_a_setting_that_the_parser_of_airflow_cfg_refuses_stops_no_dag(load):
    from airflow.configuration import conf

    dag = load(NIGHTLY)
    conf.read_string("[wallclock]\npin = sales_%\n")
    try:
        (message,) = said(dag_policy, dag)
    finally:
        conf.remove_section("wallclock")

    assert message.startswith("The setting [wallclock] pin ")
    assert "%" in message


def test_every_zone_changes_its_clock_in_the_hours_that_are_looked_at():
    now = int(time.time())
    hours = {
        wall // 3600 % 24
        for name in zoneinfo.available_timezones()
        for change in Clock(zoneinfo.ZoneInfo(name)).changes(now, now + 366 * 86_400)
        for wall in (change.at + min(change[1:]), change.at + max(change[1:]) - 1)
    }

    assert {1, 2} <= hours <= cron_changes._NIGHT
