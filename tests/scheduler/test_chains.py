"""The dates that chains work out, in runs that Airflow's scheduler made. tests/live executes them."""

import json
from datetime import datetime, timedelta

import pytest

from airflow_wallclock import Schedule, chain_dags, latest_run_of, not_before
from airflow_wallclock.compat.operators import (
    DAG,
    SHORTEST_RESCHEDULE,
    AirflowFailException,
    AirflowRescheduleException,
)
from airflow_wallclock.macros.run_dates import RunDates
from tests.harness.scheduler_dags import EXAMPLES, dag_file, moment, wallclock

HEADER = "from airflow_wallclock import WallClockTimetable, not_before"


def held_until(scheduler, run, task_id="hold"):
    """The time to which the task reschedules itself, or None if it passes."""
    with scheduler.inside_task(run, task_id) as context:
        try:
            context["task"].execute(context)
        except AirflowRescheduleException as wait:
            return wait.reschedule_date
    return None


def holding(schedule, until, **arguments):
    return dag_file(schedule, tasks=f'not_before("{until}", task_id="hold")', header=HEADER, **arguments)


def first_run_after(scheduler, start, source, dag_id="dag"):
    scheduler.set_clock(start)
    scheduler.deploy(source)
    scheduler.run_until(scheduler.dag_model(dag_id).next_dagrun_create_after, finish=False)
    return scheduler.runs(dag_id)[-1]


@pytest.mark.parametrize(
    ("start", "schedule", "until", "expected"),
    [
        ("2026-03-02", wallclock("11:30", covers="previous day"), "12:30", "2026-03-02 12:30+01:00"),
        ("2026-03-02", wallclock("11:30"), "11:30", None),
        ("2026-03-02", wallclock("11:30", delay="2h"), "12:30", None),
        ("2026-03-02", wallclock("23:00"), "1am", "2026-03-03 01:00+01:00"),
        ("2026-03-02", wallclock("06:00", timezone="Asia/Tokyo"), "07:00", "2026-03-03 07:00+09:00"),
        ("2026-03-28", wallclock("23:00"), "06:00", "2026-03-29 06:00+02:00"),
        ("2026-03-29", wallclock("01:00"), "02:30", "2026-03-29 03:30+02:00"),
        ("2026-03-29", wallclock("02:30"), "03:00", None),
        ("2026-03-29", wallclock("02:30"), "02:45", "2026-03-29 03:45+02:00"),
        ("2026-03-29", wallclock("02:30", gap="next"), "02:15", "2026-03-30 02:15+02:00"),
        ("2026-03-29", wallclock("03:30"), "03:00", "2026-03-30 03:00+02:00"),
        ("2026-10-24", wallclock("23:00"), "06:00", "2026-10-25 06:00+01:00"),
        ("2026-10-25", wallclock("01:00"), "02:30", "2026-10-25 02:30+02:00"),
        ("2026-10-25", wallclock("02:10", fold="second"), "02:30", "2026-10-25 02:30+01:00"),
        ("2026-03-02", 'CronDataIntervalTimetable("30 11 * * *", "UTC")', "12:30", "2026-03-03 12:30+00:00"),
        ("2026-03-29", 'CronTriggerTimetable("30 2 * * *", timezone="Europe/Berlin")', "03:00", None),
    ],
)
def test_not_before_holds_until_the_time_on_the_runs_day(scheduler, start, schedule, until, expected):
    since = f'pendulum.parse("{start}", tz="Europe/Berlin")'
    run = first_run_after(scheduler, start, holding(schedule, until, start_date=since))

    assert held_until(scheduler, run) == (expected and datetime.fromisoformat(expected))


def test_not_before_passes_at_once_in_a_late_a_backfilled_and_a_manual_run(scheduler):
    run = first_run_after(scheduler, "2026-03-02", holding(wallclock("11:30"), "12:30"))
    scheduler.set_clock("2026-03-03 12:00")  # before 12:30 again, but not on those runs' days
    scheduler.finish()
    (backfilled,) = scheduler.backfill("2026-02-10", "2026-02-11")

    assert [held_until(scheduler, run) for run in (run, backfilled, scheduler.trigger())] == [None] * 3


def test_not_before_never_comes_back_so_soon_that_airflow_would_fail_it(scheduler):
    run = first_run_after(scheduler, "2026-03-02", holding(wallclock("11:30"), "11:30:01"))

    assert held_until(scheduler, run) == scheduler.now + timedelta(seconds=SHORTEST_RESCHEDULE)


def test_the_chained_example_holds_its_transform_until_half_past_twelve(scheduler):
    run = first_run_after(scheduler, "2026-03-29", EXAMPLES / "chained_stages.py", "chained_stages")
    hold = scheduler.dag("chained_stages").get_task("not_before_12_30")

    assert (hold.upstream_task_ids, hold.downstream_task_ids) == ({"extract"}, {"transform"})
    assert scheduler.show(held_until(scheduler, run, hold.task_id)) == "2026-03-29 12:30"


@pytest.mark.parametrize("covers", ["None", '"previous day"', '"interval"'])
@pytest.mark.parametrize(("day", "hours"), [("2024-03-08", 4), ("2024-03-11", 3), ("2024-04-01", 4)])
def test_new_york_waits_for_that_mornings_london_run(scheduler, day, hours, covers):
    source = (EXAMPLES / "across_zones.py").read_text().replace('"previous day"', covers)
    source = source.replace('timezone="America/New_York"', f'timezone="America/New_York", covers={covers}')
    scheduler.set_clock(day)
    scheduler.deploy(source)
    scheduler.run_until(f"{day} 20:00")
    (prices,), (report,) = scheduler.runs("london_prices"), scheduler.runs("new_york_report")

    assert report.created - prices.created == timedelta(hours=hours)
    with scheduler.inside_task(report, "wait_for_prices") as context:
        assert context["task"]._get_dttm_filter(context) == [prices.logical_date]


def test_a_manual_run_for_an_earlier_date_waits_for_that_dates_upstream(scheduler):
    scheduler.deploy(EXAMPLES / "across_zones.py", paused=True)
    run = scheduler.trigger("new_york_report", logical_date="2026-02-10 12:00")

    with scheduler.inside_task(run, "wait_for_prices") as context:
        assert context["task"]._get_dttm_filter(context) == [scheduler.instant("2026-02-09 00:00+00:00")]


def test_the_latest_run_may_be_at_the_same_instant_or_days_earlier():
    friday, sunday = (datetime.fromisoformat(f"2026-03-{day} 07:00+00:00") for day in ("06", "08"))
    latest = latest_run_of(Schedule("07:00", on="mon-fri", timezone="Europe/London"))

    assert (latest(friday), latest(sunday)) == (friday, friday)


def test_the_controller_runs_one_task_for_each_dag_in_order(scheduler):
    scheduler.deploy(EXAMPLES / "chained_dags.py")

    order = {task.task_id: task.downstream_task_ids for task in scheduler.dag("chained_dags").tasks}
    assert order == {
        "run_orders_extract": {"run_orders_transform"},
        "run_orders_transform": {"run_orders_publish"},
        "run_orders_publish": set(),
    }


@pytest.mark.parametrize("native", [False, True])
def test_conf_may_be_one_template_only_where_that_gives_a_mapping(scheduler, native):
    tasks = 'from airflow_wallclock import chain_dags; chain_dags("child", conf="{{ dag_run.conf }}")'
    scheduler.deploy(dag_file(None, tasks=tasks, render_template_as_native_obj=native))

    with scheduler.inside_task(scheduler.trigger(conf={"shop": 7})) as context:
        task = context["task"]
        task.render_template_fields(context)
        if native:
            assert task._child_conf(context, "chained__1").keys() == {"shop", "wallclock"}
        else:
            with pytest.raises(AirflowFailException, match="is not a mapping"):
                task._child_conf(context, "chained__1")


DATES = "{{ local_ts() }} {{ local_ts(data_interval_end) }} {{ scheduled_at() }} {{ is_business_day() }}"


@pytest.mark.parametrize(
    "schedule",
    [
        wallclock("06:00", timezone="Asia/Shanghai", calendar="CN", covers="previous day"),
        wallclock("06:00", timezone="-03:30"),
        'CronDataIntervalTimetable("0 6 * * *", "Asia/Tokyo")',
    ],
)
def test_a_child_renders_its_controllers_dates_unless_it_was_triggered_by_hand(scheduler, schedule):
    source = dag_file(schedule, start_date=moment("2026-02-23")) + dag_file(None, dag_id="child")
    controller = first_run_after(scheduler, "2026-02-23", source)
    with scheduler.inside_task(controller) as context:
        conf = json.loads(json.dumps(RunDates(context).for_child().as_conf()))

    chained = scheduler.trigger("child", logical_date=controller.logical_date, run_id="chained__1", conf=conf)
    scheduler.set_clock("2026-03-02 12:00")
    copied = scheduler.trigger("child", conf=conf)

    assert chained.window == controller.window
    assert scheduler.render(chained, DATES) == scheduler.render(controller, DATES)
    assert scheduler.render(copied, "{{ local_ds() }}") == "2026-03-02"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: not_before("25:00"), "not_before='25:00' is not on the clock"),
        (lambda: latest_run_of("london_prices"), "or its Schedule, not 'london_prices'"),
        (lambda: chain_dags(), "needs the DAGs to run"),
        (lambda: chain_dags("a, b"), "'a, b' is not a DAG id"),
        (lambda: chain_dags("a", task_id="run"), "takes no task_id"),
        (lambda: chain_dags(["a", "b", "a"]), "'a' is given twice"),
        (lambda: chain_dags("a", "controller"), "'controller' is the controller itself"),
    ],
)
def test_mistakes_are_refused_when_the_file_is_parsed(mistake, message):
    dag = DAG("controller", schedule=None, start_date=datetime(2020, 1, 1))
    with dag, pytest.raises(ValueError, match=message):
        mistake()
