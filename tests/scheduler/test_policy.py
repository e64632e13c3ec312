"""What the policy says about a DAG, what the UI shows of it, and what it leaves alone."""

import pickle
import pickletools
import warnings

import pytest

from airflow_wallclock import register
from airflow_wallclock.compat.operators import DAG
from tests.harness.scheduler_dags import dag_file, moment, wallclock

EXTENSION = "airflow_wallclock.macros.syntax.WallClockMacros"


def warnings_about(scheduler, schedule, command="true", **dag):
    scheduler.deploy(
        dag_file(schedule, tasks=f'BashOperator(task_id="work", bash_command={command!r})', **dag)
    )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        scheduler.dag()
    return " ".join(str(each.message) for each in caught if each.category.__name__ == "WallClockWarning")


@pytest.mark.filterwarnings("ignore:DAG 'dag'")
@pytest.mark.parametrize(("days_left", "warns"), [(62, False), (59, True), (-10, True)])
def test_it_warns_as_the_holiday_data_ends(scheduler, days_left, warns):
    from airflow_wallclock import Calendar

    end = Calendar("CN").known_until()
    scheduler.set_clock(scheduler.instant(f"{end} 12:00").subtract(days=days_left))

    assert (str(end) in warnings_about(scheduler, wallclock("09:00", calendar="CN"))) == warns
    assert (str(end) in scheduler.dag_model().timetable_description) == warns


def test_the_ui_gets_a_sentence(scheduler):
    scheduler.deploy(dag_file(wallclock("06:00", covers="previous day")))

    assert scheduler.dag_model().timetable_description == (
        "At 06:00 every day (Europe/Berlin), covering the previous day."
    )


def test_a_stock_dag_keeps_its_dates_and_its_own_finalize(scheduler):
    finalize = '{"finalize": lambda value: "" if value is None else value}'
    scheduler.deploy(
        dag_file("None", start_date=moment("2026-01-01 17:00"), jinja_environment_kwargs=finalize)
    )

    assert scheduler.dag().start_date == scheduler.instant("2026-01-01 17:00")
    assert scheduler.render(scheduler.trigger(), "[{{ none }}] {{ local_ds() }}") == "[] 2026-03-02"


@pytest.mark.parametrize("options", [None, {"extensions": ("jinja2.ext.loopcontrols",)}])
def test_a_stock_dag_keeps_the_jinja_extensions_that_it_would_have_had(options):
    dag = DAG("stock", schedule=None, jinja_environment_kwargs=options)
    before = set(dag.get_template_env().extensions)
    register(dag)
    register(dag)

    assert set(dag.get_template_env().extensions) == before | {EXTENSION}
    assert dag.jinja_environment_kwargs["extensions"].count(EXTENSION) == 1


def test_a_stock_dag_unpickles_in_a_virtualenv_that_lacks_this_package():
    dag = DAG("stock", schedule=None)
    register(dag)

    texts = {text for _, text, _ in pickletools.genops(pickle.dumps(dag)) if type(text) is str}
    assert {text for text in texts if text.startswith("airflow_wallclock")} == {EXTENSION}


def test_a_timetable_shared_by_two_dags_keeps_each_ones_end_date(scheduler):
    shared = wallclock("06:00", covers="last 7 days")
    header = f"from airflow_wallclock import WallClockTimetable\nSHARED = {shared}"
    scheduler.deploy(
        dag_file("SHARED", header=header, end_date=moment("2026-03-03 12:00"))
        + dag_file("SHARED", header="", dag_id="longer", end_date=moment("2026-03-04 12:00"))
    )
    scheduler.run_until("2026-03-07 12:00")

    assert (len(scheduler.runs()), len(scheduler.runs("longer"))) == (1, 2)


def test_a_window_that_starts_after_its_run_is_an_import_error(scheduler):
    scheduler.deploy(dag_file(wallclock("06:00", on="day 1", roll="preceding", covers="current month")))

    assert "Airflow would hold it back" in scheduler.import_errors()["dag.py"]
