"""A DAG that knows only Airflow's own `ds` and `data_interval_*` loads the right day by every route."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from dev.stack import now
from tests.harness.rest import rest_api
from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.side_by_side import side_by_side
from tests.harness.ticking import HEADER, idle_daily_dag
from tests.harness.watched_run import WatchedRun, activate

EAST, WEST = ZoneInfo("Asia/Shanghai"), ZoneInfo("America/New_York")
SQL = "load {{ ds }} from {{ data_interval_start }} up to {{ data_interval_end | ds }}"
LOAD = """
@task(templates_dict={"sql": "right_day.sql"}, templates_exts=[".sql"], outlets=%s)
def load(templates_dict=None, ds=None, data_interval_start=None):
    return [templates_dict["sql"].replace(" 00:00", "T00:00"), ds, data_interval_start.isoformat()]

load()
"""
IMPORTS = f"""{HEADER}
try:
    from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
    from airflow.sdk import Asset
except ImportError:
    from airflow.datasets import Dataset as Asset
    from airflow.operators.trigger_dagrun import TriggerDagRunOperator
"""

scenario, as_test = side_by_side()


def deploy_loader(stack, deploy, dag_id, zone):
    deploy(dag_id, idle_daily_dag(dag_id, zone.key, LOAD % "[]"))
    activate(stack, dag_id)


def assert_loads(run, day, zone):
    start = datetime.combine(day, time(), zone).isoformat()
    assert run.outcome() == "success"
    assert run.xcom("load") == [f"load {day} from {start} up to {day + timedelta(days=1)}", str(day), start]


def new_runs(stack, dag_id, action, count=1):
    before = len(stack.db.runs(dag_id))
    action()
    stack.wait_until(lambda: len(stack.db.runs(dag_id)) >= before + count, f"new runs of {dag_id}")
    return [WatchedRun(stack, dag_id, run.run_id) for run in stack.db.runs(dag_id)[before:]]


@pytest.fixture(scope="module", autouse=True)
def sql_file(stack):
    path = stack.write_dag("right_day.sql", SQL)
    yield
    path.unlink()


@scenario
def scheduled_then_consumed_then_cleared(stack, deploy):
    consume = 'BashOperator(task_id="show", bash_command="echo {{ local_ds() }}")'
    deploy("day_consumer", dag_file('[Asset("day")]', dag_id="day_consumer", tasks=consume, header=IMPORTS))
    activate(stack, "day_consumer")
    declared = (now() + timedelta(seconds=10)).astimezone(EAST)
    schedule = wallclock(f"{declared:%H:%M:%S}", timezone=EAST.key, covers="previous day")
    # With catchup, it does not matter how long a busy machine takes to parse the file.
    bounds = {"start_date": f"pendulum.parse({now().isoformat()!r})", "catchup": True}
    deploy(
        "day_due",
        dag_file(schedule, dag_id="day_due", tasks=LOAD % '[Asset("day")]', header=IMPORTS, **bounds),
    )
    activate(stack, "day_due")
    yesterday, run = declared.date() - timedelta(days=1), WatchedRun(stack, "day_due")

    assert_loads(run, yesterday, EAST)
    consumer = WatchedRun(stack, "day_consumer")
    assert (consumer.outcome(), consumer.xcom("show")) == ("success", str(yesterday))

    first_end = run.row.end_date
    stack.airflow("tasks", "clear", "day_due", "--yes")
    run.wait_until(lambda: (run.row.end_date or first_end) > first_end, "the cleared run's end")
    assert_loads(run, yesterday, EAST)


@scenario
def triggered_by_the_command_by_rest_and_by_an_operator(stack, deploy):
    deploy_loader(stack, deploy, "day_chosen", WEST)
    ask = 'TriggerDagRunOperator(task_id="ask", trigger_dag_id="day_chosen", %s="2024-03-12")'
    ask %= "logical_date" if stack.airflow_version >= (2, 10) else "execution_date"
    deploy("day_asker", dag_file("None", dag_id="day_asker", tasks=ask, header=IMPORTS))
    activate(stack, "day_asker")
    flag = "--logical-date" if stack.airflow_version >= (3,) else "--exec-date"

    (typed,) = new_runs(
        stack, "day_chosen", lambda: stack.airflow("dags", "trigger", "day_chosen", flag, "2024-03-10")
    )
    with rest_api(stack) as api:
        body = {"logical_date": "2024-03-11T00:00:00-04:00"}
        (sent,) = new_runs(
            stack, "day_chosen", lambda: api.post("/dags/day_chosen/dagRuns", json=body).raise_for_status()
        )
    (asked,) = new_runs(stack, "day_chosen", lambda: stack.trigger("day_asker"))

    for run, day in ((typed, 10), (sent, 11), (asked, 12)):
        assert_loads(run, date(2024, 3, day), WEST)


@scenario
def backfilled_by_plain_dates(stack, deploy):
    deploy_loader(stack, deploy, "day_range", EAST)

    if stack.airflow_version >= (3,):
        stack.airflow(
            "backfill",
            "create",
            "--dag-id",
            "day_range",
            "--from-date",
            "2024-11-01",
            "--to-date",
            "2024-11-02",
        )
    else:
        stack.airflow(
            "dags", "backfill", "day_range", "--start-date", "2024-11-01", "--end-date", "2024-11-02"
        )

    for row, day in zip(stack.db.runs("day_range"), (1, 2), strict=True):
        assert_loads(WatchedRun(stack, "day_range", row.run_id), date(2024, 11, day), EAST)


@scenario
def a_dag_with_stock_runs_does_no_work_until_dates_is_stated(stack, deploy):
    def switch_to(schedule, last_day):
        dates = {"start_date": f'pendulum.datetime(2024, 6, 1, tz="{EAST}")', "catchup": True}
        dates["end_date"] = f'pendulum.datetime(2024, 6, {last_day}, tz="{EAST}")'
        show = 'BashOperator(task_id="show", bash_command="echo {{ ds }}")'
        deploy("day_switched", dag_file(schedule, dag_id="day_switched", tasks=show, **dates))

    def shown_after_a_clear(**dates):
        switch_to(wallclock("00:00", timezone=EAST.key, covers="interval", **dates), 3)
        cleared = now()
        stack.airflow("tasks", "clear", "day_switched", "--yes")
        runs[1].wait_until(
            lambda: all((run.row.end_date or cleared) > cleared for run in runs), "both runs' ends"
        )
        return [run.xcom("show") for run in runs]

    switch_to(f'CronDataIntervalTimetable("0 0 * * *", "{EAST}")', 1)
    activate(stack, "day_switched")
    runs = [WatchedRun(stack, "day_switched")]
    assert (runs[0].outcome(), runs[0].xcom("show")) == ("success", "2024-05-31")

    ours = wallclock("00:00", timezone=EAST.key, covers="interval")
    runs += new_runs(stack, "day_switched", lambda: switch_to(ours, 3))
    assert (runs[1].outcome(), runs[1].xcom("show")) == ("failed", None)
    assert "to keep the dates as they were" in runs[1].log("show")

    assert shown_after_a_clear(dates="utc") == ["2024-05-31", "2024-06-01"]
    assert shown_after_a_clear(dates="local") == ["2024-05-31", "2024-06-02"]


test_live = as_test()


def test_the_forms_of_airflows_ui(stack, deploy, request):
    """From a browser in Berlin, for a DAG in New York."""
    if stack.airflow_version < (3, 4):
        pytest.skip("the forms differ in each release; these are the newest's")
    from dev.browser import new_page, sign_in

    deploy_loader(stack, deploy, "day_forms", WEST)
    page = new_page(request.getfixturevalue("browser"))
    sign_in(page, stack.url, stack.login)

    def open_form():
        page.goto(f"{stack.url}/dags/day_forms")
        page.get_by_test_id("trigger-dag-button").click()

    def pick(field, day):
        page.get_by_test_id("datetime-input").nth(field).click()
        picker = page.get_by_placeholder("YYYY/MM/DD").locator("visible=true")
        picker.fill(day)
        page.get_by_role("heading", name="day_forms").last.click()
        picker.wait_for(state="hidden")

    open_form()
    (left_alone,) = new_runs(stack, "day_forms", page.get_by_test_id("trigger-dag-submit").click)
    open_form()
    pick(0, "2024/12/10")
    (picked,) = new_runs(stack, "day_forms", page.get_by_test_id("trigger-dag-submit").click)
    open_form()
    page.get_by_text("Run this Dag for a range of dates").click()
    pick(0, "2024/11/01")
    pick(1, "2024/11/02")
    page.get_by_text("2 runs will be triggered.").wait_for()
    backfilled = new_runs(stack, "day_forms", page.get_by_role("button", name="Run Backfill").click, count=2)
    page.context.close()

    assert_loads(left_alone, left_alone.row.run_after.astimezone(WEST).date() - timedelta(days=1), WEST)
    # The picker keeps the time of day, in the browser's zone.
    assert_loads(picked, picked.row.logical_date.astimezone(WEST).date(), WEST)
    assert picked.row.logical_date.astimezone(ZoneInfo("Europe/Berlin")).date() == date(2024, 12, 10)
    for run, day in zip(backfilled, (1, 2), strict=True):
        assert_loads(run, date(2024, 11, day), WEST)
