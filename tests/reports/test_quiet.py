"""`airflow-wallclock quiet`, on what Airflow's own scheduler has stored."""

import json
from datetime import timedelta

import pytest
import sqlalchemy as sa
from airflow import settings

from airflow_wallclock.cli import main
from airflow_wallclock.cli import quiet as command
from airflow_wallclock.db.tables import DAG
from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.harness.version import AIRFLOW

SCHEDULES_AT_NOON = [
    wallclock("12:00", timezone="UTC", covers="previous day"),
    wallclock("11:00", timezone="UTC", delay="1h"),
    'CronTriggerTimetable("0 12 * * *", timezone="UTC")',
    'CronDataIntervalTimetable("0 12 * * *", "UTC")',
]


@pytest.fixture
def quiet(scheduler, capfd):
    scheduler.set_clock("2026-03-02 09:00", "UTC")

    def run(*arguments):
        capfd.readouterr()
        return main(["quiet", *arguments]), *capfd.readouterr()

    return run


@pytest.fixture
def on_sleep(scheduler, monkeypatch):
    """Sleeping moves the stopped clock, and takes the next of the steps that a test adds to this list."""
    steps = []

    class Time:
        def monotonic():
            return scheduler.now.timestamp()

        def sleep(seconds):
            scheduler.set_clock(scheduler.now + timedelta(seconds=seconds))
            if steps:
                steps.pop(0)()

    monkeypatch.setattr(command, "time", Time)
    return steps


@pytest.mark.parametrize("schedule", SCHEDULES_AT_NOON)
def test_it_is_quiet_until_a_run_is_near_and_again_once_it_has_ended(scheduler, quiet, schedule):
    scheduler.deploy(dag_file(schedule))
    scheduler.run_until("2026-03-02 11:49")
    assert quiet()[:2] == (0, "Quiet: no run is active, and none is due within 10m.\n")
    assert quiet("--for", "11m")[:2] == (1, "Not quiet:\n  dag: a run is due at 2026-03-02 12:00:00 UTC\n")

    scheduler.set_clock("2026-03-02 12:01")
    assert "dag: a run has been due since 2026-03-02 12:00:00 UTC" in quiet("--for", "0")[1]

    scheduler.settle(finish=False)
    status, out, _ = quiet("--json")
    run = {"dag_id": "dag", "state": "running", "run_id": scheduler.runs()[-1].run_id, "paused": False}
    expected = {"quiet": False, "waiting_for": [run | {"at": "2026-03-02T12:01:00+00:00"}], "stranded": []}
    assert (status, json.loads(out)) == (1, expected)

    scheduler.finish()
    assert quiet()[0] == 0


def test_a_run_held_back_by_max_active_runs_is_still_due(scheduler, quiet):
    scheduler.deploy(dag_file(SCHEDULES_AT_NOON[2], max_active_runs=1, start_date=moment("2026-03-02")))
    scheduler.trigger()
    scheduler.run_until("2026-03-02 11:55", finish=False)
    scheduler.finish()

    assert quiet()[:2] == (1, "Not quiet:\n  dag: a run is due at 2026-03-02 12:00:00 UTC\n")


@pytest.mark.parametrize("schedule", SCHEDULES_AT_NOON)
def test_a_run_that_reaches_max_active_runs_is_named_once(scheduler, quiet, schedule):
    scheduler.deploy(dag_file(schedule, max_active_runs=1))
    scheduler.run_until("2026-03-02 11:00")
    scheduler.set_clock("2026-03-02 12:01")
    scheduler.settle(finish=False)

    assert [each["state"] for each in json.loads(quiet("--json")[1])["waiting_for"]] == ["running"]


def test_only_the_named_dags_count(scheduler, quiet):
    scheduler.deploy(dag_file(None, dag_id="busy") + dag_file(None, dag_id="idle"))
    scheduler.trigger("busy")

    assert [quiet(*names)[0] for names in (["idle"], ["busy"], ["idle", "busy"], [])] == [0, 1, 1, 1]


def test_a_paused_dag_is_never_due_but_its_unfinished_run_counts(scheduler, quiet):
    scheduler.deploy(dag_file(SCHEDULES_AT_NOON[2]), paused=True)
    assert quiet("--for", "2 days")[0] == 0

    scheduler.trigger()
    status, out, _ = quiet()
    assert status == 1
    assert "queued since 2026-03-02 09:00:00 UTC (the DAG is paused" in out


def test_a_stranded_run_is_named_and_not_waited_for(scheduler, quiet):
    scheduler.deploy(dag_file(None))
    run = scheduler.trigger()
    gone = {"is_stale": True} if AIRFLOW >= (3,) else {"is_active": False}
    with settings.engine.begin() as connection:
        connection.execute(DAG.dag_id.table.update().values(gone))

    status, out, _ = quiet()
    assert status == 0
    assert f"gone or fail to import:\n  dag: run {run.run_id}" in out


def test_waiting_names_each_obstacle_once_and_only_reads(scheduler, quiet, on_sleep):
    scheduler.deploy(dag_file(None))
    run = scheduler.trigger()
    scheduler.schedule()
    verbs = set()

    def note(connection, cursor, statement, *_):
        verbs.add(statement.split()[0])

    sa.event.listen(settings.engine, "before_cursor_execute", note)
    on_sleep += [lambda: sa.event.remove(settings.engine, "before_cursor_execute", note), scheduler.finish]

    status, out, err = quiet("--wait")

    assert (status, out[:6], verbs) == (0, "Quiet:", {"SELECT"})
    assert err.count(f"waiting for dag: run {run.run_id}, running") == 1


def test_waiting_gives_up_at_the_timeout(scheduler, quiet, on_sleep):
    scheduler.deploy(dag_file(None))
    scheduler.trigger()

    status, out, _ = quiet("--wait", "--timeout", "5s")

    assert (status, out.splitlines()[0]) == (1, "Not quiet after 5s:")
    assert scheduler.show(scheduler.now) == "2026-03-02 09:00:05"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sales_reprot"], "no DAG 'sales_reprot'. Did you mean 'sales_report'?"),
        (["--for", "10"], "--for='10' is not a length of time"),
        (["--wait", "--timeout", "soon"], "--timeout='soon'"),
        (["--timeout", "1h"], "Add --wait"),
    ],
)
def test_bad_use_is_never_taken_for_quiet(scheduler, quiet, arguments, message):
    scheduler.deploy(dag_file(None, dag_id="sales_report"))

    status, out, err = quiet(*arguments)

    assert (status, out) == (2, "")
    assert message in err
