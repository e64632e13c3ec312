"""`preview` of DAG files and folders."""

from datetime import datetime, timedelta, timezone

import pytest
import time_machine
from icalendar import Calendar

from airflow_wallclock.dags.neighbours import stock_neighbour
from tests.harness.command import command
from tests.harness.scheduler_dags import EXAMPLES, dag_file, moment, wallclock
from tests.harness.version import AIRFLOW


@pytest.fixture
def preview(capfd, tmp_path):
    def preview(*words, **files):
        for name, source in files.items():
            (tmp_path / f"{name}.py").write_text(source)
        with time_machine.travel("2026-03-02 11:02:17+00:00"):
            return command(capfd, "preview", tmp_path, *words)

    return preview


def times(result):
    assert result.status == 0, result.err
    return [run["at"][5:16] for run in result.json]


def test_the_first_run_of_the_example(capfd):
    result = command(capfd, "preview", EXAMPLES / "sales_report.py", "--from", "2020-01-01", "--json")
    assert result.json[0] == {
        "dag_id": "sales_report",
        "at": "2020-06-02T06:00:00+08:00",
        "run_after": "2020-06-02T06:00:00+08:00",
        "window": ["2020-06-01T00:00:00+08:00", "2020-06-02T00:00:00+08:00"],
    }


def test_a_dags_runs_say_why_they_moved(preview):
    source = dag_file(wallclock("18:00", on="day 3", calendar="DE", roll="following"))
    assert "rolled from 2026-04-03 (Good Friday)" in preview(dag=source).out


def test_a_stock_interval(preview):
    source = dag_file('CronDataIntervalTimetable("0 6 * * 1-5", "Asia/Shanghai")')
    run = preview("--from", "2026-03-09 06:00", "--json", "--details", dag=source).json[0]
    assert run["at"] == "2026-03-09T06:00:00+08:00"
    assert run["window"] == ["2026-03-06T06:00:00+08:00", "2026-03-09T06:00:00+08:00"]
    assert (run["ds"], run["local_ds"]) == ("2026-03-05", "2026-03-06")
    assert "at once starts the run of 2026-03-02 06:00 CST" in preview().out


def test_a_stock_delta_keeps_its_phase_and_shows_its_drift(preview):
    source = dag_file(
        "DeltaDataIntervalTimetable(timedelta(days=1))", start_date=moment("2020-01-01 06:00"), catchup=True
    )
    assert times(preview("--from", "2026-03-28", "--count", 2, "--json", dag=source)) == [
        "03-28T06:00",
        "03-29T07:00",
    ]
    assert preview("--from", "2026-03-28").out.count("the clock goes forward from 02:00 to 03:00") == 1


@pytest.mark.parametrize(
    "schedule",
    [wallclock("06:00", covers="previous day"), 'CronTriggerTimetable("0 6 * * *", timezone="CET")'],
)
def test_the_dags_dates_bound_the_runs(preview, schedule):
    source = dag_file(schedule, start_date=moment("2026-04-01 12:00"), end_date=moment("2026-04-03 06:00"))
    assert times(preview("--json", dag=source)) == ["04-02T06:00", "04-03T06:00"]
    assert "end_date allows no more runs" in preview().out
    assert "end_date" not in preview("--count", 1).out


def test_no_holiday_outside_the_dags_dates_is_named(preview):
    schedule = wallclock("06:00", calendar="DE", covers="previous day")
    source = dag_file(schedule, start_date=moment("2026-04-07"), end_date=moment("2026-04-09"))
    shown = preview("--until", "2026-06-01", dag=source).out
    assert (shown.count("06:00 CEST"), "no run on" in shown) == (2, False)


@pytest.mark.skipif(AIRFLOW < (3,), reason="assets came with Airflow 3")
def test_the_time_half_of_an_asset_schedule(preview):
    source = dag_file(
        'AssetOrTimeSchedule(timetable=CronTriggerTimetable("0 6 * * *", timezone="UTC"), assets=Asset("a"))',
        header="from airflow.sdk import Asset\nfrom airflow.timetables.assets import AssetOrTimeSchedule",
    )
    assert times(preview("--count", 1, "--json", dag=source)) == ["03-03T06:00"]


def test_a_folder_goes_on_past_a_broken_file_and_keeps_stdout_clean(preview):
    noisy = "import os\nprint('noise')\nos.system('echo noise')"
    result = preview(
        "--count=1",
        "--json",
        broken="import airflow  # dag\n1 / 0",
        manual=dag_file("None", dag_id="manual"),
        noisy=dag_file('"@daily"', dag_id="noisy", header=noisy),
    )
    assert [run["dag_id"] for run in result.json] == ["noisy"]
    assert result.status == 1
    assert "broken.py fails to import: ZeroDivisionError" in result.err
    assert "manual: The clock does not start this DAG." in result.err


def test_choosing_dags(preview):
    files = {name: dag_file('"@daily"', dag_id=name) for name in ("sales_eu", "sales_us", "stock")}
    result = preview("--dag", "sales_*", "--count=1", "--json", **files)
    assert [run["dag_id"] for run in result.json] == ["sales_eu", "sales_us"]
    preview("--dag", "sale").assert_refused("found no DAG 'sale'")


def test_a_timetables_own_words_stay_text(preview, tmp_path):
    words = "[red]a;b,\nEND:VEVENT\x1b[2J</script>"
    source = dag_file(
        f"EventsTimetable([pendulum.datetime(2026, 5, 1)], description={words!r})",
        header="from airflow.timetables.events import EventsTimetable",
    )
    shown = r"[red]a;b,\nEND:VEVENT\x1b[2J</script>"
    assert shown in preview(dag=source).out
    text = preview("--ics").out
    assert len(Calendar.from_ical(text).walk("VEVENT")) == text.splitlines().count("END:VEVENT") == 1
    assert "\x1b" not in text
    assert preview("--html", tmp_path / "runs.html").status == 0
    assert "END:VEVENT" in (page := (tmp_path / "runs.html").read_text())
    assert "[2J</script>" not in page


STEPS = """
from airflow.timetables.base import DagRunInfo, DataInterval, Timetable

class Steps(Timetable):
    def infer_manual_data_interval(self, *, run_after):
        return DataInterval(run_after - STEP, run_after)

    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        last = last_automated_data_interval
        end = last.end + STEP if last else FIRST
        return DagRunInfo.interval(end - STEP, end)
"""


@pytest.mark.parametrize(
    ("step", "first", "expected"),
    [
        ("days=28", "restriction.earliest", ["01-19T00:00", "02-16T00:00"]),
        ("days=28", "restriction.earliest.start_of('day') + STEP", ["01-19T00:00", "02-16T00:00"]),
        ("minutes=11", "restriction.earliest", ["01-04T00:09", "01-04T00:20"]),
    ],
)
def test_a_custom_timetable_is_counted_from_its_start_date(preview, step, first, expected):
    header = STEPS.replace("STEP", f"timedelta({step})")
    header = header.replace("FIRST", first.replace("STEP", f"timedelta({step})"))
    source = dag_file("Steps()", header=header, start_date="pendulum.datetime(2023, 5, 16)")
    assert times(preview("--from", "2027-01-04", "--count=2", "--json", dag=source)) == expected


def test_a_custom_timetables_neighbours_are_in_step_with_its_start_date():
    names = {"STEP": timedelta(days=28)}
    exec(STEPS.replace("FIRST", "restriction.earliest"), names)
    start, own = (datetime(*day, tzinfo=timezone.utc) for day in ((2023, 5, 16), (2027, 1, 19)))
    found = [
        stock_neighbour(names["Steps"](), own.timestamp(), later=later, start_date=start)
        for later in (False, True)
    ]
    assert found == [own - names["STEP"], own + names["STEP"]]
