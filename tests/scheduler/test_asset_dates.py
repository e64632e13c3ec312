"""A run that an asset triggered is for the data that its producer loaded."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from airflow.models.taskinstance import TaskInstance
from airflow.utils.session import create_session
from sqlalchemy import select

from airflow_wallclock.compat import moved
from airflow_wallclock.macros.run_dates import RunDates
from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.harness.version import AIRFLOW

HEADER = "from airflow_wallclock import WallClockTimetable\n" + (
    "from airflow.sdk import Asset" if AIRFLOW >= (3,) else "from airflow.datasets import Dataset as Asset"
)


def daily(zone, covers="previous day"):
    return wallclock("06:00", timezone=zone, covers=covers)


def deploy(scheduler, zone, **schedules):
    """Each DAG is in UTC unless its schedule says otherwise, and produces the asset "of_<its id>"."""
    scheduler.set_clock("2026-12-09 12:00", zone)
    for dag_id, schedule in schedules.items():
        tasks = f'BashOperator(task_id="work", bash_command="true", outlets=[Asset("of_{dag_id}")])'
        scheduler.deploy(dag_file(schedule, dag_id=dag_id, header=HEADER, tasks=tasks), f"{dag_id}.py")


def announce(scheduler, run, extra=None):
    """What Airflow does as the run's task succeeds."""
    with scheduler.inside_task(run) as context, create_session() as session:
        ti = session.scalars(select(TaskInstance).filter_by(dag_id=run.dag_id, run_id=run.run_id)).one()
        if AIRFLOW >= (3,):
            context["outlet_events"][context["outlets"][0]].extra = extra or {}
            sent, _ = import_module(moved.TASK_RUNNER)._handle_current_task_success(context, context["ti"])
            TaskInstance.register_asset_changes_in_db(
                ti, sent.task_outlets, sent.outlet_events, session=session
            )
        else:
            ti.task = context["task"]
            events = {"events": context["outlet_events"]} if AIRFLOW >= (2, 10) else {}
            ti._register_dataset_changes(session=session, **events)
    scheduler.set_clock(scheduler.instant(scheduler.now).add(minutes=1))
    scheduler.settle()


@pytest.mark.parametrize(("zone", "offset"), [("Asia/Shanghai", "+08:00"), ("America/New_York", "-05:00")])
def test_consumers_have_the_producers_window_and_zone(scheduler, zone, offset):
    deploy(
        scheduler,
        zone,
        producer=daily(zone),
        consumer='[Asset("of_producer")]',
        second='[Asset("of_consumer")]',
    )
    scheduler.run_until("2026-12-10 06:00")
    scheduler.set_clock("2026-12-12 05:00")
    announce(scheduler, scheduler.runs("producer")[0], {"rows": 7})
    announce(scheduler, scheduler.runs("consumer")[0])

    for dag_id in ("consumer", "second"):
        rendered = scheduler.render(scheduler.runs(dag_id)[0], "{{ local_ds() }} {{ local_ts() }}")
        assert rendered == f"2026-12-09 2026-12-09T00:00:00{offset}"
    if AIRFLOW >= (3,):
        rows = "{{ (triggering_asset_events.values() | first | first).extra.rows }}"
        assert scheduler.render(scheduler.runs("consumer")[0], rows) == "7"


def test_several_producers_give_a_window_that_holds_them_all(scheduler):
    schedules = {"a": daily("Asia/Tokyo"), "b": daily("Asia/Tokyo", "3 days ago")}
    deploy(scheduler, "Asia/Tokyo", **schedules, consumer='[Asset("of_a"), Asset("of_b")]')
    scheduler.run_until("2026-12-10 06:00")
    for producer in schedules:
        announce(scheduler, scheduler.runs(producer)[0])

    with scheduler.inside_task(scheduler.runs("consumer")[0]) as context:
        assert tuple(map(scheduler.show, RunDates(context).window)) == (
            "2026-12-07 00:00",
            "2026-12-10 00:00",
        )


@pytest.mark.skipif(AIRFLOW < (3, 2), reason="partitions came with Airflow 3.2")
@pytest.mark.parametrize("zone", ["Asia/Shanghai", "America/New_York"])
@pytest.mark.parametrize(
    ("key", "date", "day"),
    [
        ("2026-12-09", None, "2026-12-09"),
        ("20261209", None, "2026-12-09"),
        ("2026-12-09T23:00:00", None, "2026-12-09"),
        ("emea|343", "2026-12-09 00:00", "2026-12-09"),
        ("emea|343", "2026-12-09 00:00+00:00", "2026-12-09"),
        ("99999999", None, "2026-12-16"),
    ],
)
def test_a_partition_that_is_a_date_names_the_day(scheduler, zone, key, date, day):
    scheduler.set_clock("2026-12-16 12:00", zone)
    scheduler.deploy(dag_file("None", start_date=moment("2026-01-01", zone)))
    with scheduler.inside_task(scheduler.trigger(logical_date=None)) as context:
        fields = vars(context["dag_run"]) | {
            "partition_key": key,
            "partition_date": date and scheduler.instant(date),
        }
        rendered = context["task"].render_template(
            "{{ local_ds() }}", {**context, "dag_run": SimpleNamespace(**fields)}
        )

    assert rendered == day
