"""The timeline's data, from what Airflow's own scheduler has stored. tests/live has the page itself."""

import os
import random
import subprocess
import sys

import pytest

from airflow_wallclock.plugin import WallClockPlugin
from airflow_wallclock.reports.timeline.lanes import series
from airflow_wallclock.reports.timeline.stored import past_runs, stored_timeline
from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.harness.version import AIRFLOW

HOUR, DAY = 3600, 86_400


def seconds(scheduler, when):
    return int(scheduler.instant(when).timestamp())


def test_series_hold_exactly_the_instants():
    chance = random.Random(1)
    for _ in range(200):
        instants = sorted(chance.sample(range(30), chance.randrange(30)))
        assert [
            at for first, step, count in series(instants) for at in range(first, first + step * count, step)
        ] == instants
    assert series(range(0, 7 * DAY, 60)) == [(0, 60, 10_080)]


def test_only_the_named_dags_are_listed_and_equal_timetables_share_their_times(scheduler):
    scheduler.set_clock("2026-03-27 12:00", "Europe/Berlin")
    six = wallclock("06:00", covers="previous day")
    ending = dag_file(six, dag_id="ending", end_date=moment("2026-03-29 12:00"))
    scheduler.deploy(dag_file(six) + ending + dag_file(wallclock("07:00"), dag_id="secret"))
    scheduler.pause("ending")
    saturday, sunday, monday = (seconds(scheduler, f"2026-03-{day} 06:00") for day in (28, 29, 30))

    timeline = stored_timeline({"dag", "ending"}, saturday, monday + 1)

    assert [(dag["id"], dag["paused"], dag["last"], dag["next"]) for dag in timeline["dags"]] == [
        ("dag", False, monday, saturday),
        ("ending", True, sunday, saturday),
    ]
    (schedule,) = timeline["schedules"]
    assert schedule["starts"] == [(saturday, 23 * HOUR, 2), (monday, 1, 1)]
    assert schedule["changes"] == [{"at": sunday - 3 * HOUR, "before": HOUR, "after": 2 * HOUR}]
    assert stored_timeline(set(), saturday, monday)["dags"] == []


@pytest.mark.skipif(AIRFLOW < (3, 1), reason="only the served page shows past runs")
def test_runs_of_one_bin_share_an_entry_that_links_to_the_failed_one(scheduler):
    scheduler.set_clock("2026-03-02 11:59", "UTC")
    scheduler.deploy(dag_file(wallclock(every="20m")))
    scheduler.run_until("2026-03-02 12:01", finish=False)
    scheduler.finish(state="failed")
    scheduler.set_clock("2026-03-02 12:25")
    scheduler.run_until("2026-03-02 13:01")
    scheduler.trigger()
    noon = seconds(scheduler, "2026-03-02 12:00")

    first, second, by_hand = past_runs(["dag"], noon, noon + DAY, HOUR)["dag"]

    assert first == {
        "bin": 0,
        "kind": "scheduled",
        "first": noon,
        "last": noon + 2400,
        "count": 3,
        "states": {"failed": 1, "success": 2},
        "lateness": 300,
        "run_id": scheduler.runs()[0].run_id,
    }
    assert (second["bin"], second["count"], second["lateness"]) == (1, 1, 0)
    assert (by_hand["kind"], by_hand["states"], by_hand["lateness"]) == ("triggered", {"queued": 1}, None)


def test_the_page_is_registered_where_airflow_can_guard_it():
    names = [entry["name"] for entry in (*WallClockPlugin.external_views, *WallClockPlugin.fastapi_apps)]

    assert names == ["Wall clock"] * (2 if AIRFLOW >= (3, 1, 1) else 0)


@pytest.mark.skipif(AIRFLOW < (3, 4), reason="one release is enough, and this starts a process")
def test_loading_the_plugin_loads_nothing_of_the_page():
    code = "import sys, airflow_wallclock.plugin; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], env=os.environ, text=True).split()

    ours = {
        name for name in modules if name.startswith(("airflow_wallclock.web.", "airflow_wallclock.reports"))
    }
    assert ours == {"airflow_wallclock.web.registration"}
