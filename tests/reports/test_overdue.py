"""What `audit` tells the person on call: overdue times, and windows that nothing will load."""

import functools

import pytest
import sqlalchemy as sa
from airflow.jobs.job import Job
from airflow.utils.session import create_session

from airflow_wallclock.db import tables
from airflow_wallclock.reports.audit import report
from tests.harness.auditing import ZONE, by_id, deploy, holes, log, lose, outage_until, run_airflow
from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.harness.version import AIRFLOW

daily = functools.partial(wallclock, "06:00", timezone=ZONE, covers="previous day", finish_by="08:00")


def days(result, key="overdue"):
    return {dag_id: [int(at[8:10]) for at in dag[key]] for dag_id, dag in by_id(result).items()}


def test_a_time_is_overdue_at_finish_by_whatever_the_cause(scheduler, audit):
    deploy(scheduler, "broken.py", broken=daily())
    names = "healthy", "failed", "running", "queued", "lost", "paused"
    deploy(scheduler, **dict.fromkeys(names, daily()), unwatched=daily(finish_by=None))
    scheduler.deploy(dag_file(daily(), dag_id="never_on"), "new.py", paused=True)
    scheduler.run_until("2026-03-02 12:00")
    scheduler.pause("paused")
    scheduler.deploy("import airflow, no_such_dag_module", "broken.py")
    scheduler.run_until("2026-03-03 06:00", finish=False)
    scheduler.finish(scheduler.runs("healthy")[-1], scheduler.runs("queued")[-1])
    scheduler.finish(scheduler.runs("failed")[-1], scheduler.runs("unwatched")[-1], state="failed")
    scheduler.clear(scheduler.runs("queued")[-1])
    lose("lost", scheduler.runs("lost")[-1])
    scheduler.set_clock("2026-03-03 07:59:59")
    assert audit("healthy", "failed", "running", "queued", "paused").status == 0

    scheduler.set_clock("2026-03-03 08:00")

    causes = {
        "failed": "its run failed",
        "running": "its run is still running",
        "queued": "its run is queued",
        "lost": "no run was created",
        "paused": "the DAG is paused",
        "broken": "its file fails to import",
    }
    result, text = audit("--json"), audit().out
    fine = ["healthy", "unwatched", "never_on"]
    assert days(result) == dict.fromkeys(causes, [3]) | dict.fromkeys(fine, [])  # noqa: RUF024
    assert by_id(result)["failed"]["overdue"] == ["2026-03-03T06:00:00+08:00"]
    assert [dag_id for dag_id, failed in days(result, "failed").items() if failed] == ["failed", "unwatched"]
    assert [dag_id for dag_id, dag in by_id(result).items() if dag["broken"]] == ["broken"]
    for dag_id, cause in causes.items():
        assert f"\n{dag_id}\n  overdue, {cause}: 2026-03-03 06:00 CST\n" in text
    assert "Overdue times: 6." in text
    assert (audit("paused").status, audit("failed").status, audit(*fine).status) == (1, 1, 0)


def test_only_the_first_week_of_a_pause_is_overdue(scheduler, audit):
    deploy(scheduler, logged=daily(), unlogged=daily(), monthly=daily(on="day 2"))
    scheduler.run_until("2026-03-02 12:00")
    run_airflow(scheduler, "airflow dags pause logged")
    scheduler.pause("unlogged", "monthly")

    scheduler.set_clock("2026-03-12 12:00")
    assert days(audit("--json", "--from", "20d"))["logged"] == list(range(3, 10))
    assert days(audit("--json"))["unlogged"] == [6, 7, 8, 9]
    scheduler.set_clock("2026-04-02 12:00")
    assert days(audit("--json")) == {"logged": [], "unlogged": [], "monthly": [2]}
    scheduler.set_clock("2026-05-02 12:00")
    assert audit().status == 0


def test_the_grace_does_not_put_off_finish_by(scheduler, audit):
    deploy(scheduler, dag=daily(finish_by="20s"))
    scheduler.set_clock("2026-03-02 06:00:20")

    assert days(audit("--json")) == {"dag": [2]}


def test_a_later_run_that_takes_the_data_ends_an_overdue_time_once_it_succeeds(scheduler, audit):
    deploy(scheduler, dag=daily(covers="since last run"))
    scheduler.run_until("2026-03-02 12:00")
    scheduler.set_clock("2026-03-04 12:00")
    scheduler.run_until("2026-03-04 12:00", finish=False)
    assert days(audit("--json")) == {"dag": [3, 4]}

    scheduler.settle()

    assert audit().status == 0


def test_a_reload_of_the_same_window_ends_an_overdue_time(scheduler, audit):
    names = "by_date", "no_date", "too_early", "another_day"
    deploy(scheduler, **dict.fromkeys(names, daily()))
    scheduler.run_until("2026-03-02 05:00")
    scheduler.trigger("too_early")
    scheduler.settle()
    scheduler.run_until("2026-03-02 06:00", finish=False)
    scheduler.finish(state="failed")
    scheduler.set_clock("2026-03-02 09:00")
    scheduler.trigger("by_date", logical_date="2026-03-01T00:00+00:00")
    scheduler.trigger("no_date", logical_date=None if AIRFLOW >= (3,) else "now")
    scheduler.trigger("another_day", logical_date="2026-02-27T00:00+00:00")
    assert days(audit("--json")) == {name: [2] for name in names}

    scheduler.settle()

    expected = {"by_date": [], "no_date": [], "too_early": [2], "another_day": [2]}
    assert days(audit("--json")) == days(audit("--json"), "failed") == expected
    assert days(audit("--json", "--until", "2026-03-02T07:00+08:00"))["by_date"] == []


def test_a_reload_fills_a_hole_and_the_backfill_goes_around_it(scheduler, audit):
    deploy(scheduler, dag=daily())
    scheduler.run_until("2026-03-02 12:00")
    scheduler.trigger(logical_date="2026-03-02 00:00")  # before its window ends, so it stands aside
    outage_until(scheduler, "2026-03-06 12:00")
    lose("dag", *scheduler.runs(kind="scheduled")[1:4])
    scheduler.trigger(logical_date="2026-03-03T00:00+00:00")
    scheduler.settle()

    result = audit("--json")

    assert days(result, "missed") == days(result) == {"dag": [3, 5]}
    first, second = by_id(result)["dag"]["backfill"]
    assert first.count("2026-03-01T16:00:00+00:00") == second.count("2026-03-03T16:00:00+00:00") == 2


def test_a_window_that_a_pause_left_out_is_a_finding_once_the_dag_runs_again(scheduler, audit):
    plain = functools.partial(daily, finish_by=None)
    schedules = {
        "ours": plain(max_pause="1h"),
        "stock": f'CronDataIntervalTimetable("0 6 * * *", "{ZONE}")',
        "caught_up": plain(),
        "latest": plain(missed="latest"),
        "no_window": plain(covers=None),
        "joined": plain(covers="since last run"),
    }
    deploy(scheduler, **schedules)
    scheduler.run_until("2026-03-02 12:00")
    for dag_id in schedules:
        run_airflow(scheduler, f"airflow dags pause {dag_id}")
    outage_until(scheduler, "2026-03-04 12:00")
    assert audit().status == 0
    for dag_id in schedules:
        run_airflow(scheduler, f"airflow dags unpause {dag_id}")
    assert audit("caught_up").status == 0  # the scheduler has yet to see it
    scheduler.run_until("2026-03-04 12:01")

    result = audit("--json")

    missed = {dag_id: found for dag_id, found in days(result, "missed").items() if found}
    assert (result.status, missed) == (1, {"ours": [3, 4], "stock": [3]})
    assert holes(by_id(result)["ours"])[-1] == ("paused", "03T06", "04T06")
    for dag_id in missed:
        run_airflow(scheduler, *by_id(result)[dag_id]["backfill"])
    assert [start[:10] for start, _ in scheduler.windows("ours", kind="backfill")] == [
        "2026-03-02",
        "2026-03-03",
    ]
    assert audit().status == 0


@pytest.mark.parametrize(
    "at",
    [["08:00", "09:00"], ["06:00", "05:59:59"]],
    ids=["from midnight in UTC", "like whole days at another offset"],
)
def test_the_printed_bounds_are_never_read_as_days(scheduler, audit, at):
    deploy(scheduler, dag=wallclock([*at, "04:00"], timezone=ZONE))
    scheduler.run_until("2026-03-03 12:00")
    runs = scheduler.runs()
    lost = runs[1:2] if "08:00" in at else runs[2:5]
    lose("dag", *lost)

    run_airflow(scheduler, *by_id(audit("--json"))["dag"]["backfill"])

    assert [run.logical_date for run in scheduler.runs(kind="backfill")] == [run.logical_date for run in lost]
    assert audit().status == 0


def test_adding_finish_by_excuses_no_earlier_miss(scheduler, audit):
    deploy(scheduler, dag=daily(finish_by=None))
    scheduler.run_until("2026-03-03 12:00")
    lose("dag", scheduler.runs()[1])
    deploy(scheduler, dag=daily())

    assert days(audit("--json")) == days(audit("--json"), "missed") == {"dag": [3]}


def test_a_start_date_in_a_zone_named_by_an_abbreviation_is_audited(scheduler, audit):
    start = moment("2026-01-01", "CET")
    scheduler.deploy(
        dag_file(daily(), start_date=start) + dag_file('"0 6 * * *"', dag_id="stock", start_date=start)
    )
    scheduler.run_until("2026-03-03 12:00")

    result = audit("--json", "--from", "1d")

    assert {(dag["problem"], dag["declared"], dag["ran"]) for dag in result.json["dags"]} == {(None, 1, 1)}


def test_a_stray_pause_request_hides_no_scheduler_that_is_down(scheduler, audit):
    deploy(scheduler, dag=wallclock(every="1m", timezone=ZONE))
    scheduler.run_until("2026-03-01 12:02:30")
    log(scheduler, "cli_dag_pause", "dag", None)
    with create_session() as session:
        job = {"job_type": "SchedulerJob", "latest_heartbeat": scheduler.now}
        session.execute(sa.insert(Job.__table__).values(job))
    scheduler.set_clock("2026-03-01 13:00:10")
    scheduler.parse()

    assert len(by_id(audit("--json"))["dag"]["missed"]) == 57


def test_batches_in_other_processes_give_the_same_audit(scheduler, audit, monkeypatch):
    deploy(scheduler, **{f"dag_{number}": daily(delay=f"{number}m") for number in range(5)})
    scheduler.run_until("2026-03-02 06:02")
    scheduler.set_clock("2026-03-02 09:00")
    whole = audit("--json")
    monkeypatch.setattr(report, "DAGS_AT_ONCE", 1)

    assert audit("--json").json == whole.json
    assert [dag_id for dag_id, overdue in days(whole).items() if overdue] == ["dag_3", "dag_4"]


def test_a_run_whose_window_the_schedule_no_longer_gives_counts_for_the_time_in_its_id(scheduler, audit):
    deploy(scheduler, dag=daily())
    scheduler.run_until("2026-03-03 12:00")
    earlier = scheduler.instant("2026-02-01 00:00")  # as if by older holiday data
    moved = {tables.LOGICAL_DATE.name: earlier, "data_interval_start": earlier}
    with create_session() as session:
        is_last = tables.RUN.run_id == scheduler.runs()[-1].run_id
        session.execute(sa.update(tables.RUN.id.table).where(is_last).values(moved))

    result = audit("--json", "--from", "12h")

    assert (result.status, by_id(result)["dag"]["ran"], by_id(result)["dag"]["holes"]) == (0, 1, [])
