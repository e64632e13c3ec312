"""`not_before`, `chain_dags` and `latest_run_of`, on a stack that has no triggerer."""

from datetime import date, timedelta
from zoneinfo import ZoneInfo

from dev.stack import now
from tests.harness.scheduler_dags import EXAMPLES, dag_file, moment, wallclock
from tests.harness.side_by_side import side_by_side
from tests.harness.watched_run import WatchedRun, activate

scenario, as_test = side_by_side()

ZONE = "Europe/Berlin"
HEADER = """
from pathlib import Path

from airflow_wallclock import WallClockTimetable, chain_dags, not_before

try:
    from airflow.providers.standard.operators.empty import EmptyOperator
except ImportError:
    from airflow.operators.empty import EmptyOperator

DATES = (
    "echo {{ local_ds() }} {{ local_ts(scheduled_at()) }} {{ local_ts(logical_date) }}"
    " {{ local_ts(data_interval_start) }} {{ local_ts(data_interval_end) }}"
)
"""
SHOW = 'BashOperator(task_id="show", bash_command=DATES)'
NOTHING = 'EmptyOperator(task_id="nothing")'


def child(dag_id, tasks=SHOW, **arguments):
    return dag_file(None, dag_id=dag_id, tasks=tasks, header=HEADER, **arguments)


def controller(dag_id, tasks):
    """Its one run is late, and covers a day of 23 hours."""
    schedule = wallclock("06:00", covers="previous day", timezone=ZONE)
    dates = {"start_date": moment("2024-04-01"), "end_date": moment("2024-04-02"), "catchup": True}
    return dag_file(schedule, dag_id=dag_id, tasks=tasks, header=HEADER, **dates)


@scenario
def not_before_waits_for_its_time_without_a_slot(stack, deploy):
    declared = now().astimezone(ZoneInfo("Asia/Shanghai")).replace(microsecond=0)
    release = declared + timedelta(seconds=75)
    tasks = f'not_before("{release:%H:%M:%S}", task_id="hold", priority_weight=100) >> {NOTHING}'
    schedule = wallclock(f"{declared:%H:%M:%S}", timezone="Asia/Shanghai")
    dates = {"start_date": moment(declared.isoformat()), "catchup": True}
    deploy("held", dag_file(schedule, dag_id="held", tasks=tasks, header=HEADER, **dates))
    activate(stack, "held")
    run = WatchedRun(stack, "held")

    run.wait_for("hold", "up_for_reschedule")
    assert run.states("nothing") == [None]
    assert run.outcome() == "success"
    assert run.tasks["hold"].end_date >= release


@scenario
def a_chain_goes_in_order_stops_at_a_failure_and_resumes_there(stack, deploy):
    names = ("chain_extract", "chain_transform", "chain_publish")
    slow = f'BashOperator(task_id="slow", bash_command="sleep 18") >> {SHOW}'
    fails_once = """BashOperator(task_id="show", bash_command="test {{ ti.try_number }} = 2 && " + DATES)"""
    children = "".join(map(child, names, (slow, fails_once, SHOW)))
    deploy("chain", children + controller("chain", f'not_before("07:00") >> chain_dags{names}; {SHOW}'))
    activate(stack, *names, "chain")
    run = WatchedRun(stack, "chain")

    assert run.outcome() == "failed"
    assert run.states(*(f"run_{name}" for name in names)) == ["success", "failed", "upstream_failed"]
    extract, transform = WatchedRun(stack, names[0]), WatchedRun(stack, names[1])
    extracted = extract.row.end_date
    assert transform.row.start_date > extracted
    assert stack.db.runs("chain_publish") == []
    assert "of 'chain_transform' failed" in run.log("run_chain_transform")

    run.clear_failed()

    assert run.outcome() == "success"
    assert [[row.state for row in stack.db.runs(name)] for name in names] == [["success"]] * 3
    assert (extract.row.end_date, extract.tasks["show"].try_number) == (extracted, 1)
    start, end = "2024-03-31T00:00:00+01:00", "2024-04-01T00:00:00+02:00"
    for each in (run, *(WatchedRun(stack, name) for name in names)):
        assert each.xcom("show") == f"2024-03-31 2024-04-01T06:00:00+02:00 {start} {start} {end}"


@scenario
def a_child_that_cannot_run_fails_its_task_and_says_why(stack, deploy):
    reasons = {
        "unfit_paused": "Unpause it, then clear this task",
        "unfit_missing": "Airflow has no DAG 'unfit_missing'",
        "unfit_too_new": "had no tasks",
        "unfit_scheduled": "already has a run for the logical date",
    }
    children = child("unfit_paused") + child("unfit_too_new", start_date=moment("2025-01-01"))
    children += controller("unfit_scheduled", NOTHING)
    deploy("unfit", children + controller("unfit", "; ".join(f"chain_dags({name!r})" for name in reasons)))
    activate(stack, "unfit_too_new", "unfit_scheduled")
    WatchedRun(stack, "unfit_scheduled")
    activate(stack, "unfit")
    run = WatchedRun(stack, "unfit")

    assert run.outcome() == "failed"
    for name, reason in reasons.items():
        assert run.states(f"run_{name}") == ["failed"]
        assert reason in run.log(f"run_{name}")


@scenario
def a_manual_run_hands_on_its_dates_waits_for_no_time_and_can_rerun_its_child(stack, deploy):
    hour_ahead = now().astimezone(ZoneInfo(ZONE)) + timedelta(hours=1)
    schedule = wallclock(f"{hour_ahead:%H:%M}", covers="previous day", timezone=ZONE)
    tasks = 'chain_dags("by_hand_child", conf={"day": "{{ local_ds() }}"}, rerun_finished=True); ' + SHOW
    given = 'BashOperator(task_id="given", bash_command="echo {{ dag_run.conf.day }}")'
    held = child("by_hand_child", f'not_before("{hour_ahead:%H:%M}") >> {SHOW}; {given}')
    deploy("by_hand", held + dag_file(schedule, dag_id="by_hand", tasks=tasks, header=HEADER))
    activate(stack, "by_hand_child", "by_hand")
    run = WatchedRun(stack, "by_hand", stack.trigger("by_hand"))

    assert run.outcome() == "success"
    assert WatchedRun(stack, "by_hand_child").xcom("show") == run.xcom("show")
    day, triggered = run.xcom("show").split()[:2]
    assert WatchedRun(stack, "by_hand_child").xcom("given") == day
    assert date.fromisoformat(day) == date.fromisoformat(triggered[:10]) - timedelta(days=1)

    stack.airflow("tasks", "clear", "by_hand", "--yes")

    assert run.outcome() == "success"
    assert WatchedRun(stack, "by_hand_child").tasks["show"].try_number == 2


@scenario
def new_york_finds_londons_run_on_both_sides_of_each_clock_change(stack, deploy):
    # Only these three days have runs, so a sensor that looked for any other would not succeed.
    skip = '[("2024-03-09", "2024-03-10"), ("2024-03-12", "2024-03-31")]'
    source = (
        (EXAMPLES / "across_zones.py")
        .read_text()
        .replace(", timezone=", f", skip={skip}, timezone=")
        .replace("2024, 1, 1", "2024, 3, 8")
        .replace("catchup=False", "catchup=True, end_date=pendulum.datetime(2024, 4, 2)")
    )
    deploy("london_prices", source)
    activate(stack, "london_prices")
    stack.wait_until(lambda: len(stack.db.runs("london_prices", state="success")) == 3, "London", 240)
    activate(stack, "new_york_report")
    stack.wait_until(lambda: len(stack.db.runs("new_york_report", state="success")) == 3, "New York", 240)

    for report, prices in zip(stack.db.runs("new_york_report"), stack.db.runs("london_prices"), strict=True):
        assert report.run_id[:21] == prices.run_id[:21]
        log = WatchedRun(stack, "new_york_report", report.run_id).log("wait_for_prices")
        assert f"on {prices.logical_date.isoformat()}" in log


test_live = as_test()
