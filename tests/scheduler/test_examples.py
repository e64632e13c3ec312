"""The DAGs in dags/, each in the situation that it was written for."""

import runpy
import warnings

import pytest

from tests.harness.scheduler_dags import EXAMPLES, dag_file, wallclock


def test_every_example_loads_without_an_error_or_a_warning_of_ours(scheduler):
    examples = sorted(EXAMPLES.glob("*.py"))
    for example in examples:
        known = scheduler.dag_ids()
        scheduler.deploy(example, paused=True)
        assert scheduler.import_errors() == {}
        assert scheduler.dag_ids() > known, f"{example.name} holds no DAG"
    assert [warning for dag_id in scheduler.dag_ids() for warning in scheduler.dag_warnings(dag_id)] == []

    # Airflow's parser swallows a file's warnings, so run each file by itself too.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        scheduler.parse()
        for example in examples:
            runpy.run_path(str(example))
    ours = [w for w in caught if str(EXAMPLES) in w.filename or "airflow_wallclock" in w.filename]
    assert [f"{w.filename}: {w.message}" for w in ours] == []


@pytest.mark.parametrize(
    ("today", "days"),
    [
        ("2026-03-27", ["2026-03-28", "2026-03-29", "2026-03-30"]),
        ("2026-10-23", ["2026-10-24", "2026-10-25", "2026-10-26"]),
    ],
    ids=["spring", "autumn"],
)
def test_staggered_dags_unpaused_between_their_times_keep_them_across_a_clock_change(scheduler, today, days):
    times = {"extract": "11:30", "transform": "12:30", "publish": "13:30"}
    scheduler.set_clock(f"{today} 09:00")
    scheduler.deploy("".join(dag_file(wallclock(at), dag_id=name) for name, at in times.items()), paused=True)
    scheduler.run_until(f"{today} 12:02")
    scheduler.unpause(*times)
    scheduler.run_until(f"{days[-1]} 14:00")

    assert scheduler.starts("extract") == [f"{day} 11:30" for day in days]
    assert scheduler.starts("transform") == [f"{day} 12:30" for day in [today, *days]]
    assert scheduler.starts("publish") == [f"{day} 13:30" for day in [today, *days]]


def test_chained_stages_start_at_the_next_half_past_eleven_and_go_in_order(scheduler):
    scheduler.set_clock("2026-03-28 12:02")
    scheduler.deploy(EXAMPLES / "chained_stages.py")
    scheduler.run_until("2026-03-29 11:31", finish=False)

    (run,) = scheduler.runs("chained_stages")
    assert scheduler.show(run.created) == "2026-03-29 11:30"
    assert (run.tasks["extract"], run.tasks["transform"], run.tasks["publish"]) == ("scheduled", None, None)
    assert scheduler.command(run, "publish") == "echo publish 2026-03-29"


def test_a_nightly_cron_unpaused_in_the_afternoon_first_runs_at_two(scheduler):
    scheduler.set_clock("2026-03-02 15:20", "Asia/Tokyo")
    scheduler.deploy(EXAMPLES / "nightly_cron.py")
    scheduler.run_until("2026-03-04 12:00")

    assert scheduler.starts("nightly_cron") == ["2026-03-03 02:00", "2026-03-04 02:00"]


def test_every_minute_shows_the_past_minute_in_china_standard_time(scheduler):
    scheduler.set_clock("2021-08-12 20:56:30", "Asia/Shanghai")
    scheduler.deploy(EXAMPLES / "every_minute.py")
    scheduler.run_until("2021-08-12 20:57:30")

    (run,) = scheduler.runs("every_minute")
    assert scheduler.show(run.created) == "2021-08-12 20:57"
    # pendulum 2 prints a "T" where pendulum 3 prints a space.
    assert scheduler.command(run, "collect").replace("T", " ") == "echo collect 2021-08-12 20:56:00+08:00"


@pytest.mark.parametrize("catchup", [False, True])
def test_the_sales_report_first_runs_the_morning_after_its_start_date_with_its_task(scheduler, catchup):
    scheduler.set_clock("2020-06-01 17:00", "Asia/Shanghai")
    example = (EXAMPLES / "sales_report.py").read_text()
    scheduler.deploy(example.replace("catchup=False", f"catchup={catchup}"))
    scheduler.run_until("2020-06-02 15:00")

    (run,) = scheduler.runs("sales_report")
    assert scheduler.show(run.created) == "2020-06-02 06:00"
    assert run.tasks == {"load": "success"}
    assert scheduler.command(run, "load") == "echo load --day 2020-06-01"
    assert scheduler.command(scheduler.trigger("sales_report"), "load") == "echo load --day 2020-06-01"


def test_neighbouring_runs_are_shown_in_seoul_time(scheduler):
    scheduler.set_clock("2023-02-21 12:35", "Asia/Seoul")
    scheduler.deploy(EXAMPLES / "neighbouring_runs.py")
    scheduler.run_until("2023-02-21 12:45")

    (run,) = scheduler.runs("neighbouring_runs")
    assert scheduler.show(run.created) == "2023-02-21 12:40"
    assert scheduler.command(run, "compare") == (
        "echo previous 2023-02-21 12:20:00, own 2023-02-21 12:30:00, next 2023-02-21 12:40:00"
    )
