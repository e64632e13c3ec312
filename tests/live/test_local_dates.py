"""Runs start at their declared times, and their tasks see dates on the schedule's wall clock."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from dev.stack import now
from tests.harness.ticking import STEP, idle_daily_dag, tick_after, ticking_dag, ticks, wait_for_success_at

# A zone where it is now another day than in UTC, so that a UTC date cannot pass for a local one.
ZONE = ZoneInfo("Pacific/Kiritimati" if now().hour >= 10 else "Pacific/Pago_Pago")

RENDER = """
@task
def render(rendered):
    from airflow_wallclock.macros import local_dt
    return {**rendered, "imported": local_dt()}

render({
    "call": "{{ local_dt(data_interval_start) }}",
    "filter": "{{ data_interval_start | local_dt }}",
    "plugin": "{{ macros.wallclock.local_dt(data_interval_start) }}",
    "default": "{{ local_dt() }}",
    "date": "{{ local_ds() }}",
    "scheduled_at": "{{ scheduled_at().isoformat() }}",
})
"""


def rendered_by(stack, run):
    dates = stack.db.xcom(run.dag_id, run.run_id, "render")
    return dates | {"scheduled_at": datetime.fromisoformat(dates["scheduled_at"])}


def expected_dates(window_start, scheduled_at):
    local = window_start.astimezone(ZONE)
    ways = dict.fromkeys(["call", "filter", "plugin", "default", "imported"], f"{local:%Y-%m-%d %H:%M:%S}")
    return ways | {"date": f"{local:%Y-%m-%d}", "scheduled_at": scheduled_at}


def yesterday_at(instant):
    return instant.astimezone(ZONE).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=1)


@pytest.fixture(scope="module")
def daily(stack, deploy_for_module):
    deploy_for_module("dates_daily", idle_daily_dag("dates_daily", ZONE.key, RENDER))
    stack.wait_for_parse("dates_daily")
    stack.unpause("dates_daily")
    return "dates_daily"


def test_scheduled_runs_start_at_their_times_and_render_local_dates(stack, deploy):
    deploy("dates_ticking", ticking_dag("dates_ticking", ZONE.key, RENDER))
    stack.wait_for_parse("dates_ticking")
    stack.unpause("dates_ticking")
    last = tick_after(now()) + STEP

    runs = wait_for_success_at(stack, "dates_ticking", last)

    assert len(runs) >= 2
    for run, declared in zip(runs, ticks(runs[0].data_interval_end, last), strict=True):
        assert run.run_id == f"scheduled__{declared.astimezone(ZONE).isoformat()}"
        assert (run.data_interval_start, run.data_interval_end) == (declared - STEP, declared)
        assert run.logical_date == declared - STEP
        assert run.start_date >= declared
        assert rendered_by(stack, run) == expected_dates(declared - STEP, declared)


def test_a_run_without_dates_covers_the_local_day_before_it_was_triggered(stack, daily):
    if stack.airflow_version < (3,):
        pytest.skip("every Airflow 2 run has dates")

    run = stack.wait_for_run(daily, stack.trigger(daily))

    assert (run.state, run.logical_date, run.data_interval_start) == ("success", None, None)
    assert rendered_by(stack, run) == expected_dates(yesterday_at(run.run_after), run.run_after)
