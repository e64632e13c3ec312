"""`airflow_wallclock.testing`, which must agree with a real run and need no database."""

from datetime import date

import pytest
from airflow import settings
from sqlalchemy import event

from airflow_wallclock import ScheduleError, register
from airflow_wallclock.macros import local_ds, scheduled_at
from airflow_wallclock.macros.current_context import current_context
from airflow_wallclock.testing import render, run_context
from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.version import AIRFLOW

SHANGHAI = "Asia/Shanghai"
DAILY = wallclock("06:00", timezone=SHANGHAI, covers="previous day")
NAMES = ["ds", "ts", "ts_nodash", "data_interval_end", "macros.ds_add(ds, -7)", "macros.wallclock.local_ds()"]
NAMES += [
    "scheduled_at()",
    "run_id",
    *(["prev_ds", "yesterday_ds", "next_execution_date"] * (AIRFLOW < (3,))),
]
EVERYTHING = " ".join(f"{{{{ {name} }}}}" for name in NAMES)


def load(schedule=DAILY, command="load {{ ds }}", **dag):
    """As a test imports a DAG's module, with no policy."""
    dag.setdefault("tasks", f'BashOperator(task_id="load", bash_command={command!r})')
    names = {"__file__": __file__}
    exec(dag_file(schedule, **dag), names)
    return names["dag"]


@pytest.fixture
def no_database():
    def refuse(*_):
        raise AssertionError("the database was used")

    event.listen(settings.engine, "checkout", refuse)
    yield
    event.remove(settings.engine, "checkout", refuse)


@pytest.mark.parametrize("dates", ["local", "utc"])
def test_render_gives_what_the_real_run_gives(scheduler, dates):
    schedule = wallclock("06:00", timezone=SHANGHAI, covers="previous day", dates=dates)
    scheduler.set_clock("2026-12-10 12:00", SHANGHAI)
    scheduler.deploy(dag_file(schedule))
    scheduler.run_until("2026-12-11 06:00")
    real, dag = scheduler.render(scheduler.runs()[0], EVERYTHING), load(schedule, EVERYTHING)

    for run in (
        {"day": "2026-12-10"},
        {"day": date(2026, 12, 10)},
        {"at": "2026-12-11 06:00"},
        {"at": "2026-12-10T22:00Z"},
    ):
        assert render(dag, "load", **run)["bash_command"] == real


@pytest.mark.usefixtures("no_database")
def test_files_params_and_other_tasks_outputs(tmp_path):
    (tmp_path / "load.sh").write_text("load {{ ds }} {{ params.table }}")
    tasks = """
        first = BashOperator(task_id="first", bash_command="true")
        BashOperator(task_id="load", bash_command="load.sh", env={"D": "{{ ds_nodash }}", "I": first.output})
        BashOperator.partial(task_id="mapped", bash_command="{{ ds }}").expand(env=[{}])
    """
    dag = load(tasks=tasks, template_searchpath=repr(str(tmp_path)), params='{"table": "sales"}')

    fields = render(dag, "load", day="2026-12-10")

    assert fields["bash_command"] == "load 2026-12-10 sales"
    assert fields["env"] == {"D": "20261210", "I": dag.get_task("first").output}
    assert (
        render(dag, "load", day="2026-12-11", conf={"table": "refunds"})["bash_command"]
        == "load 2026-12-11 refunds"
    )
    assert render(dag, "mapped", day="2026-12-10")["bash_command"] == "2026-12-10"


@pytest.mark.usefixtures("no_database")
def test_python_code_is_inside_the_run():
    with run_context(load(), day="2026-12-10") as context:
        assert (context["ds"], local_ds(), current_context()["ds"]) == ("2026-12-10",) * 3
        assert scheduled_at().isoformat() == "2026-12-11T06:00:00+08:00"
    assert not current_context()


def test_a_stock_dag_shows_its_utc_dates():
    dag = load(f'CronDataIntervalTimetable("0 0 * * *", "{SHANGHAI}")', "{{ ds }} {{ local_ds() }}")

    assert render(dag, "load", day="2026-12-10")["bash_command"] == "2026-12-09 2026-12-10"


@pytest.mark.parametrize(
    ("schedule", "arguments", "message"),
    [
        (DAILY, {}, "one of day="),
        (DAILY, {"at": "2026-12-11 07:00"}, "not a declared time .* 2026-12-12 06:00"),
        (DAILY, {"at": "2026-12-11"}, "has no time of day"),
        (DAILY, {"day": "2026-12-11 06:00"}, "has a time of day"),
        (wallclock(every="1h"), {"day": "2026-12-10"}, "several windows"),
        (wallclock("06:00", on="mon"), {"day": "2026-12-10"}, "no window"),
        ("None", {"day": "2026-12-10"}, "no scheduled runs"),
    ],
)
def test_a_run_that_cannot_be_picked(schedule, arguments, message):
    with pytest.raises((ScheduleError, TypeError), match=message):
        render(load(schedule), "load", **arguments)


def test_there_is_no_xcom():
    dag = load(command="{{ ti.xcom_pull('a') }} {{ ti.xcom_pull(task_ids='a', default=3) }}")

    assert render(dag, "load", day="2026-12-10")["bash_command"] == "None 3"


def test_a_misspelt_task():
    with pytest.raises(ValueError, match="Did you mean 'load'"):
        render(load(), "laod", day="2026-12-10")


def test_a_context_of_only_the_interval_still_has_the_dags_zone():
    import pendulum

    dag = load()
    register(dag)
    context = {"data_interval_start": pendulum.datetime(2026, 12, 9, 16)}

    rendered = dag.get_task("load").render_template(
        "{{ local_ds(data_interval_start) }} {{ local_ds() }}", context
    )
    assert rendered == "2026-12-10 2026-12-10"
