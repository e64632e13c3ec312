"""Airflow's own names for a run's dates, in a DAG on our timetable."""

from datetime import timedelta
from types import SimpleNamespace

import pytest

from airflow_wallclock import register
from airflow_wallclock.compat import moved
from airflow_wallclock.compat.operators import DAG
from airflow_wallclock.macros.run_dates import RunDates
from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.version import AIRFLOW

SHANGHAI, NEW_YORK = "Asia/Shanghai", "America/New_York"
east_and_west = pytest.mark.parametrize(("zone", "offset"), [(SHANGHAI, "+08:00"), (NEW_YORK, "-05:00")])
only_airflow_2 = pytest.mark.skipif(AIRFLOW >= (3,), reason="Airflow 3 dropped this")


def run_of(scheduler, declared, zone, schedule=None, **dag):
    """The scheduled run at a local time, of a DAG that was deployed an hour before."""
    scheduler.set_clock(declared, zone)
    scheduler.set_clock(scheduler.now - timedelta(hours=1))
    scheduler.deploy(dag_file(schedule or wallclock("06:00", timezone=zone, covers="previous day"), **dag))
    scheduler.run_until(declared)
    return scheduler.runs()[-1]


def assert_renders(scheduler, run, expected):
    rendered = scheduler.render(run, [f"{{{{ {name} }}}}" for name in expected])
    assert dict(zip(expected, rendered, strict=True)) == expected


@east_and_west
def test_the_context_is_local(scheduler, zone, offset):
    run = run_of(scheduler, "2026-12-16 06:00", zone)

    in_utc = "20261214T160000" if zone == SHANGHAI else "20261215T050000"
    expected = {
        "ds": "2026-12-15",
        "ds_nodash": "20261215",
        "local_ds()": "2026-12-15",
        "ds | local_ds": "2026-12-15",
        "macros.ds_add(ds, -7)": "2026-12-08",
        "ts": f"2026-12-15T00:00:00{offset}",
        "logical_date.isoformat()": f"2026-12-15T00:00:00{offset}",
        "data_interval_start.isoformat()": f"2026-12-15T00:00:00{offset}",
        "data_interval_end.isoformat()": f"2026-12-16T00:00:00{offset}",
        "ts_nodash": in_utc,
        "ts_nodash_with_tz": f"{in_utc}+0000",
        "dag_run.logical_date.strftime('%Y%m%dT%H%M%S')": in_utc,
    }
    assert_renders(scheduler, run, expected)
    with scheduler.inside_task(run) as context:
        again = context["ti"].get_template_context()
        assert (again["ds"], context["logical_date"].hour) == ("2026-12-15", 0)


def test_a_months_close_is_for_that_month(scheduler):
    schedule = wallclock("06:00", on="day 1", timezone=SHANGHAI, covers="previous month")
    run = run_of(scheduler, "2026-12-01 06:00", SHANGHAI, schedule)

    assert_renders(scheduler, run, {"data_interval_start.strftime('%Y-%m')": "2026-11"})


def test_the_end_of_an_interval_at_midnight_is_that_day(scheduler):
    schedule = wallclock("00:00", timezone="Asia/Seoul", covers="interval")
    run = run_of(scheduler, "2026-06-02 00:00", "Asia/Seoul", schedule)

    assert_renders(scheduler, run, {"data_interval_end | ds": "2026-06-02", "ds": "2026-06-01"})


def test_a_day_less_is_one_date_back_after_a_spring_change(scheduler):
    run = run_of(scheduler, "2026-03-10 06:00", NEW_YORK)

    assert_renders(scheduler, run, {"(logical_date - macros.timedelta(1)) | ds": "2026-03-08"})


def test_the_two_runs_of_a_repeated_hour_differ_in_every_name(scheduler):
    scheduler.set_clock("2026-10-25 01:30", "Europe/Berlin")
    scheduler.deploy(dag_file(wallclock(every="1h")))
    scheduler.run_until("2026-10-25 02:30+01:00")

    assert [scheduler.render(run, "{{ ts }} {{ ts_nodash }}") for run in scheduler.runs()] == [
        "2026-10-25T02:00:00+02:00 20261025T000000",
        "2026-10-25T02:00:00+01:00 20261025T010000",
    ]


def test_dates_utc_leaves_the_context_alone(scheduler):
    schedule = wallclock("06:00", timezone=SHANGHAI, covers="previous day", dates="UTC")
    run = run_of(scheduler, "2026-12-16 06:00", SHANGHAI, schedule)

    assert_renders(scheduler, run, {"ts": "2026-12-14T16:00:00+00:00", "local_ds()": "2026-12-15"})
    with pytest.raises(ValueError, match="Airflow's ds, a UTC date"):
        scheduler.render(run, "{{ ds | local_ds }}")


def test_a_stock_dags_context_and_stored_form_are_airflows_own(scheduler):
    run = run_of(
        scheduler, "2026-12-16 00:00", SHANGHAI, f'CronDataIntervalTimetable("0 0 * * *", "{SHANGHAI}")'
    )

    with scheduler.inside_task(run) as context:
        ti = context["ti"]
        ours = {name: context[name] for name in ("ds", "ts", "ds_nodash")}
        airflows = type(ti).get_template_context.__wrapped__(ti)
        assert ours == {name: airflows[name] for name in ours}
        assert (ours["ds"], context["logical_date"].utcoffset()) == ("2026-12-14", timedelta())


def test_the_policy_changes_nothing_in_a_stock_dags_stored_form():
    from airflow.serialization import serialized_objects

    serializer = getattr(serialized_objects, "DagSerialization", None) or serialized_objects.SerializedDAG
    dag = DAG("stock", schedule=None)
    before = serializer.to_dict(dag)
    register(dag)

    assert serializer.to_dict(dag) == before


@pytest.mark.skipif(AIRFLOW < (3,), reason="every Airflow 2 run has dates")
def test_a_run_without_dates_gets_those_of_its_window(scheduler):
    run_of(scheduler, "2026-12-16 06:00", SHANGHAI)
    scheduler.set_clock("2026-12-16 07:00")

    expected = {"ds": "2026-12-15", "data_interval_end.isoformat()": "2026-12-16T00:00:00+08:00"}
    assert_renders(scheduler, scheduler.trigger(logical_date=None), expected)


@pytest.mark.skipif(AIRFLOW < (3,), reason="Airflow 2 works these out at once")
def test_the_last_successes_dates_are_local_and_asked_for_only_when_read(scheduler, monkeypatch):
    run, asked = run_of(scheduler, "2026-12-16 06:00", SHANGHAI), []

    def as_the_api_server_answers(_):
        asked.append(True)
        return SimpleNamespace(data_interval_start=None, data_interval_end=run.logical_date)

    monkeypatch.setattr(f"{moved.TASK_RUNNER}.get_previous_dagrun_success", as_the_api_server_answers)

    assert (scheduler.render(run, "{{ ds }}"), asked) == ("2026-12-15", [])
    expected = {
        "prev_data_interval_end_success.isoformat()": "2026-12-15T00:00:00+08:00",
        "prev_data_interval_start_success or 'none'": "none",
    }
    assert_renders(scheduler, run, expected)


@pytest.mark.parametrize(("dates", "day"), [(None, "2026-12-15"), ("utc", "2026-12-14")])
def test_a_chains_child_follows_its_controller(scheduler, dates, day):
    schedule = wallclock("06:00", timezone=SHANGHAI, covers="previous day", dates=dates)
    run = run_of(scheduler, "2026-12-16 06:00", SHANGHAI, schedule)
    scheduler.deploy(dag_file("None", dag_id="child"), "child.py")
    with scheduler.inside_task(run) as context:
        conf = RunDates(context).for_child().as_conf()

    child = scheduler.trigger("child", logical_date=run.logical_date, run_id="chained__1", conf=conf)

    assert_renders(scheduler, child, {"ds": day, "local_ds()": "2026-12-15"})


@only_airflow_2
@east_and_west
def test_airflow_2s_neighbours_are_local_and_still_deprecated(scheduler, zone, offset):
    run_of(scheduler, "2026-12-15 06:00", zone)
    scheduler.run_until("2026-12-16 06:00")
    run = scheduler.runs()[-1]

    expected = {
        **dict.fromkeys(("yesterday_ds", "prev_ds"), "2026-12-14"),
        **dict.fromkeys(("tomorrow_ds_nodash", "next_ds_nodash"), "20261216"),
        "execution_date.isoformat()": f"2026-12-15T00:00:00{offset}",
        "next_execution_date.isoformat()": f"2026-12-16T00:00:00{offset}",
        "prev_execution_date_success.isoformat()": f"2026-12-14T00:00:00{offset}",
        "prev_data_interval_end_success.isoformat()": f"2026-12-15T00:00:00{offset}",
    }
    assert_renders(scheduler, run, expected)
    with scheduler.inside_task(run) as context, pytest.warns(DeprecationWarning, match="yesterday_ds"):
        context["yesterday_ds"]


@only_airflow_2
def test_a_log_path_stays_in_utc(scheduler):
    from airflow.utils.helpers import render_log_filename

    with scheduler.inside_task(run_of(scheduler, "2026-12-16 06:00", SHANGHAI)) as context:
        assert render_log_filename(context["ti"], 1, "{{ ts }}.log") == "2026-12-14T16:00:00+00:00.log"


def test_an_airflow_without_the_seam_is_an_import_error_only_where_dates_are_local(scheduler, monkeypatch):
    monkeypatch.setattr("airflow_wallclock.compat.moved.TASK_INSTANCE", "airflow:Gone")
    scheduler.deploy(dag_file(wallclock("06:00")), "local.py")
    scheduler.deploy(dag_file(wallclock("06:00", dates="utc"), dag_id="in_utc"), "in_utc.py")

    assert list(scheduler.import_errors()) == ["local.py"]
    assert 'write dates="utc"' in scheduler.import_errors()["local.py"]
