"""Seeded runs of edits, pauses, outages and clearing: whatever came before, the DAG ends up on its times."""

import os
import random
from datetime import timedelta

import pytest

from tests.harness.scheduler_dags import dag_file, moment, wallclock

COVERS = [
    *(None, "interval", "since last run", "days since previous run"),
    *("previous day", "current day", "2 days ago", "last 3 days", "previous hour"),
]
SEEDS = int(os.environ.get("HISTORIES", "4"))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_history_stalls_a_dag_or_repeats_a_run(scheduler, seed):
    draw = random.Random(seed)
    dag = {"catchup": draw.random() < 0.3, "start_date": moment("2026-03-02 00:00")}
    dag["max_active_runs"] = draw.choice([1, 16])

    def edit():
        at = draw.choice(["00:00", "06:00", "18:00"])
        covers = draw.choice(COVERS)
        scheduler.deploy(dag_file(wallclock(at, covers=covers), **dag))
        return at, covers

    def later():
        return scheduler.now + timedelta(hours=draw.randint(1, 50), minutes=1)

    at, covers = edit()
    for event in draw.choices(
        ["edit", "run", "pause", "outage", "clear", "trigger"], weights=[3, 3, 1, 1, 1, 1], k=8
    ):
        if event == "edit":
            at, covers = edit()
        elif event == "outage":
            scheduler.set_clock(later())
        elif event == "clear" and scheduler.runs():
            scheduler.clear(draw.choice(scheduler.runs()))
            scheduler.settle()
        elif event == "trigger":
            coming = scheduler.dag_model().next_dagrun
            if coming not in {run.logical_date for run in scheduler.runs()}:
                scheduler.trigger(logical_date=coming.isoformat())
        elif event == "pause":
            scheduler.pause("dag")
            scheduler.run_until(later())
            scheduler.unpause("dag")
        else:
            scheduler.run_until(later())
    scheduler.run_until(scheduler.now + timedelta(days=3))  # a longer lag waits for its data
    settled = len(scheduler.runs())
    scheduler.run_until(scheduler.now + timedelta(days=2))

    assert [scheduler.show(run.created)[-5:] for run in scheduler.runs()[settled:]] == [at, at], covers
    windows = [(start[:16], end) for start, end in scheduler.windows()]
    assert len(set(windows)) == len(windows)
    assert {tuple(run.tasks.values()) for run in scheduler.runs()} == {("success",)}
