"""A DAG that comes from a stock timetable never shifts its dates unnoticed."""

import pytest

from airflow_wallclock.compat.operators import AirflowFailException
from tests.harness.scheduler_dags import dag_file, wallclock

SHANGHAI = "Asia/Shanghai"
READS_DS = 'BashOperator(task_id="work", bash_command="load {{ ds }}{{ dag_run.conf or \'\' }}")'
READS_MACRO = READS_DS.replace("{{ ds }}", "{{ local_ds(logical_date) }}")


def switch(scheduler, zone=SHANGHAI, at="00:00", tasks=READS_DS, **arguments):
    """Two stock runs, and then one of ours."""
    scheduler.set_clock(f"2026-12-08 {at}", zone)
    scheduler.deploy(dag_file(f'CronDataIntervalTimetable("0 {at[:2]} * * *", "{zone}")', tasks=tasks))
    scheduler.run_until(f"2026-12-09 {at}:30")
    scheduler.deploy(dag_file(wallclock(at, timezone=zone, covers="interval", **arguments), tasks=tasks))
    scheduler.run_until(f"2026-12-10 {at}:30")


def command_of(scheduler, run):
    """As a worker renders it, just before the task would start."""
    scheduler.forget_loaded_dags()
    with scheduler.inside_task(run) as context:
        context["ti"].render_templates(context=context)
        return context["ti"].task.bash_command


@pytest.mark.parametrize(
    ("zone", "at", "last_stock", "in_utc", "local"),
    [
        (SHANGHAI, "00:00", "2026-12-07", "2026-12-08", "2026-12-09"),
        ("America/New_York", "22:00", "2026-12-09", "2026-12-10", "2026-12-09"),
    ],
)
def test_new_runs_fail_until_dates_is_stated(scheduler, zone, at, last_stock, in_utc, local):
    switch(scheduler, zone, at)
    *_, stock, new = scheduler.runs()

    assert command_of(scheduler, stock) == f"load {last_stock}"
    for run in (new, scheduler.trigger()):
        with pytest.raises(AirflowFailException, match=r'task work reads ds .* dates="utc" .* dates="local"'):
            command_of(scheduler, run)

    for dates, day in (("utc", in_utc), ("local", local)):
        scheduler.deploy(
            dag_file(wallclock(at, timezone=zone, covers="interval", dates=dates), tasks=READS_DS)
        )
        scheduler.clear(new)
        assert [command_of(scheduler, run) for run in (stock, new)] == [f"load {last_stock}", f"load {day}"]


def test_a_chains_controller_counts_as_reading_the_dates(scheduler):
    switch(scheduler, tasks='from airflow_wallclock import chain_dags; chain_dags("child")')

    with pytest.raises(AirflowFailException, match="run_child"):
        command_of(scheduler, scheduler.runs()[-1])


def test_taking_dates_out_again_does_not_shift_them_either(scheduler):
    switch(scheduler, dates="utc")
    scheduler.deploy(dag_file(wallclock("00:00", timezone=SHANGHAI, covers="interval"), tasks=READS_DS))
    scheduler.run_until("2026-12-11 01:00")

    with pytest.raises(AirflowFailException):
        command_of(scheduler, scheduler.runs()[-1])


@pytest.mark.parametrize(
    ("zone", "tasks"), [(SHANGHAI, READS_MACRO), ("UTC", READS_DS)], ids=["macro", "UTC"]
)
def test_a_date_that_does_not_change_trips_nothing(scheduler, zone, tasks):
    switch(scheduler, zone, tasks=tasks)

    assert command_of(scheduler, scheduler.runs()[-1]) == "load 2026-12-09"


@pytest.mark.parametrize("zone", [SHANGHAI, "Europe/London"])
def test_a_dag_that_was_always_ours_trips_nothing(scheduler, zone):
    scheduler.set_clock("2026-12-08 12:00", zone)
    scheduler.deploy(dag_file(wallclock("06:00", timezone=zone), tasks=READS_DS))
    scheduler.run_until("2026-12-10 12:00")

    assert [command_of(scheduler, run) for run in scheduler.runs()] == ["load 2026-12-09", "load 2026-12-10"]
