"""The page's routes, on what Airflow's own scheduler has stored."""

import asyncio
import os
import signal
from concurrent.futures.process import BrokenProcessPool

import pytest

from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.version import AIRFLOW

if AIRFLOW < (3, 1, 1):
    pytest.skip("the page needs Airflow 3.1.1", allow_module_level=True)

from airflow_wallclock.web import answers
from airflow_wallclock.web.worker import Worker
from tests.harness.command import command
from tests.harness.page_app import page_client

HOUR = 3600
FROM_NOON = {"from": "2026-03-02T12:00+00:00"}
newest_only = pytest.mark.skipif(AIRFLOW < (3, 4), reason="one release is enough, and this starts a process")


@pytest.fixture
def afternoon(scheduler):
    """Three hourly DAGs. No scheduler ran at 14:00, and each run of 15:00 has failed."""
    scheduler.set_clock("2026-03-02 12:30", "UTC")
    hourly = wallclock(every="1h", timezone="UTC", delay="5m", finish_by="20m")
    scheduler.deploy("".join(dag_file(hourly, dag_id=name) for name in ("a_jobs", "a_no_runs", "b_secret")))
    scheduler.run_until("2026-03-02 13:10")
    scheduler.set_clock("2026-03-02 15:06")
    scheduler.run_until("2026-03-02 15:07", finish=False)
    scheduler.finish(state="failed")
    scheduler.set_clock("2026-03-02 15:30")
    midnight = int(scheduler.instant("2026-03-02 00:00").timestamp())
    return {"start": midnight, "end": midnight + 24 * HOUR}


def test_the_audit_is_the_commands_but_only_of_dags_whose_runs_the_user_may_read(afternoon, capfd):
    printed = command(capfd, "audit", "a_jobs", "--json", "--from", FROM_NOON["from"]).json

    with page_client("a_") as client:
        assert client.get("audit", params=FROM_NOON).json() == printed
        assert client.get("audit", params=FROM_NOON | {"dag": "a_jobs"}).json() == printed
        for dag_id in ("a_no_runs", "b_secret", "a_unknown"):
            refusal = client.get("audit", params={"dag": dag_id})
            assert refusal.status_code == 404
            assert refusal.json()["detail"] == f"There is no DAG {dag_id!r} whose runs you may read."
        refusal = client.get("audit", params={"from": "lately"})
        assert (refusal.status_code, "lately" in refusal.text) == (422, True)
    with page_client("nobody") as client:
        assert client.get("audit").json()["dags"] == []


def test_findings_are_at_the_times_when_runs_were_to_start_and_leave_out_what_came_before_the_dag(afternoon):
    with page_client("a_") as client:
        found = client.get("findings", params=afternoon).json()

    assert (list(found["dags"]), found["audited"]) == (["a_jobs"], 1)
    finding = found["dags"]["a_jobs"]
    at_two, at_three = ([afternoon["start"] + hour * HOUR + 300, 1, 1] for hour in (14, 15))
    assert finding["holes"] == [{"reason": "missed", "is_fault": True, "starts": [at_two]}]
    assert [each["starts"] for each in finding["overdue"] if "failed" in each["reason"]] == [[at_three]]
    assert finding["failed"]


def test_naming_a_dag_gives_no_more_rights(afternoon):
    named = afternoon | {"dag": ["a_jobs", "a_no_runs", "b_secret"]}

    with page_client("a_") as client:
        assert client.get("dags").json()["dags"] == ["a_jobs", "a_no_runs"]
        assert [dag["id"] for dag in client.get("timeline", params=named).json()["dags"]] == named["dag"][:2]
        assert list(client.get("runs", params=named | {"bin": HOUR}).json()) == ["a_jobs"]


def test_a_broken_dag_keeps_its_schedule_and_one_at_max_active_runs_is_told(scheduler):
    scheduler.set_clock("2026-03-02 12:30", "UTC")
    hourly = wallclock(every="1h")
    scheduler.deploy(dag_file(hourly, dag_id="full", max_active_runs=1) + dag_file(hourly, dag_id="roomy"))
    scheduler.deploy(dag_file(hourly, dag_id="broken"), "broken.py")
    scheduler.run_until("2026-03-02 13:01", finish=False)
    scheduler.deploy("from airflow import DAG\nraise ValueError('oops')", "broken.py")
    now = int(scheduler.now.timestamp())

    with page_client() as client:
        assert client.get("dags").json()["broken"] == ["broken"]
        timeline = client.get("timeline", params={"start": now, "end": now + HOUR}).json()

    assert [(dag["id"], dag["broken"], dag["full"]) for dag in timeline["dags"]] == [
        ("broken", True, False),
        ("full", False, True),
        ("roomy", False, False),
    ]
    assert timeline["schedules"][timeline["dags"][0]["schedule"]]["starts"] == [[now + HOUR - 60, 1, 1]]


@newest_only
def test_a_large_answer_comes_from_another_process_and_is_the_same(afternoon, monkeypatch):
    from airflow_wallclock.web import app

    worker = Worker()
    monkeypatch.setattr(app, "_worker", worker)
    with page_client("a_") as client:
        here = client.get("timeline", params=afternoon).json()
        monkeypatch.setattr(answers, "FEW_RUNS", 1)
        there = client.get("timeline", params=afternoon).json()
        worker.retire()

    assert there.pop("now") > here.pop("now")  # this process's clock is stopped in the past
    assert there == here


@newest_only
def test_the_worker_shares_an_answer_is_replaced_if_killed_and_ends_when_idle():
    async def scenario():
        worker = Worker(idle_seconds=0.3, fresh_seconds=0.05)
        one, other = await asyncio.gather(*(worker.answer(os.urandom, 8) for _ in range(2)))
        await asyncio.sleep(0.1)
        assert one == other != await worker.answer(os.urandom, 8)

        first = await worker.answer(os.getpid)
        with pytest.raises(BrokenProcessPool):
            await worker.answer(signal.raise_signal, signal.SIGKILL)
        await asyncio.sleep(0.1)
        second = await worker.answer(os.getpid)
        await asyncio.sleep(0.5)
        assert len({os.getpid(), first, second, await worker.answer(os.getpid)}) == 4
        worker.retire()

    asyncio.run(scenario())
