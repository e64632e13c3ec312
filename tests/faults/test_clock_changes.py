"""A live Airflow lives through Berlin's two clock changes, on a clock that libfaketime moves."""

import sysconfig
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from dev.local import LocalStack
from dev.stack import now
from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.ticking import HEADER, NO_WORK, STEP, scheduled_runs, ticks, wait_for_success_at
from tests.harness.watched_run import activate

LIBRARY = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "faketime", "libfaketimeMT.so.1")
SHOW = 'BashOperator(task_id="show", bash_command="echo {{ local_ts(scheduled_at()) }} {{ local_ds() }}")'


class FakedStack(LocalStack):
    """On SQLite, so that the database's clock moves with Airflow's."""

    def __init__(self, home, starting_at):
        self._offset_file = home / "faketime"
        self.set_clock(starting_at)
        faked = {
            "LD_PRELOAD": str(LIBRARY),
            "FAKETIME_TIMESTAMP_FILE": str(self._offset_file),
            "FAKETIME_CACHE_DURATION": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
            "PYTHONPATH": str(Path(__file__).with_name("faketime_site")),
        }
        super().__init__(home, env=faked)

    def set_clock(self, text):
        self._offset = timedelta(seconds=round((datetime.fromisoformat(text) - now()).total_seconds()))
        draft = self._offset_file.with_suffix(".draft")
        draft.write_text(f"{self._offset.total_seconds():+.0f}")
        draft.replace(self._offset_file)

    def deploy(self, daily):
        """DAGs that cover the previous day, by id, and one that ticks and stays paused."""
        dags = [
            dag_file(wallclock(covers="previous day", **arguments), dag_id=dag_id, tasks=SHOW, header=HEADER)
            for dag_id, arguments in daily.items()
        ]
        ticking = wallclock(every=f"{STEP.seconds}s", covers="interval")
        self.write_dag(
            "dags.py", "".join([*dags, dag_file(ticking, dag_id="ticking", tasks=NO_WORK, header=HEADER)])
        )
        activate(self, *daily)
        self.wait_until(lambda: self.db.rows("job", job_type="SchedulerJob"), "the scheduler")

    def tick_through(self, change):
        """Jump to shortly before the change, and check that the frequent DAG keeps its pace across it."""
        change = datetime.fromisoformat(change)
        self.set_clock((change - 6 * STEP).isoformat())
        self.wait_for_parse("ticking", after=change - 6 * STEP)
        self.unpause("ticking")
        runs = wait_for_success_at(self, "ticking", change + 5 * STEP)
        self.pause("ticking")
        assert runs[0].data_interval_end < change
        assert [run.data_interval_end for run in runs] == ticks(runs[0].data_interval_end, change + 5 * STEP)
        return [run.run_id.removeprefix("scheduled__") for run in runs]

    def shown_by(self, dag_id):
        """What each run's task printed. Each must have been created within a minute of its declared time."""
        shown = []
        for run in scheduled_runs(self, dag_id):
            assert self.wait_for_run(dag_id, run.run_id).state == "success"
            shown.append(self.db.xcom(dag_id, run.run_id, "show"))
            late = run.queued_at - datetime.fromisoformat(shown[-1].split()[0])
            assert timedelta(0) <= late < timedelta(minutes=1)
        return shown


@pytest.fixture(autouse=True)
def _needs_libfaketime():
    assert LIBRARY.exists(), "Install the package `faketime`."


def test_spring(tmp_path):
    with FakedStack(tmp_path, "2030-03-31T01:30:00+01:00") as stack:
        stack.deploy(
            {
                "shift": {"at": "02:00:10"},
                "next": {"at": "02:30", "gap": "next"},
                "skip": {"at": "02:00:10", "gap": "skip"},
            }
        )

        ids = stack.tick_through("2030-03-31T03:00:00+02:00")

        assert ids[-7:-5] == ["2030-03-31T01:59:55+01:00", "2030-03-31T03:00:00+02:00"]
        assert stack.shown_by("shift") == ["2030-03-31T03:00:10+02:00 2030-03-30"]
        assert stack.shown_by("next") == ["2030-03-31T03:00:00+02:00 2030-03-30"]
        assert stack.shown_by("skip") == []


def test_autumn(tmp_path):
    with FakedStack(tmp_path, "2030-10-27T01:30:00+02:00") as stack:
        stack.deploy({"first": {"at": "02:00:10"}, "second": {"at": "02:00:10", "fold": "second"}})
        stack.set_clock("2030-10-27T02:00:00+02:00")
        assert stack.wait_for_run("first", "scheduled__2030-10-27T02:00:10+02:00").state == "success"

        ids = stack.tick_through("2030-10-27T02:00:00+01:00")

        assert ids[-7:-5] == ["2030-10-27T02:59:55+02:00", "2030-10-27T02:00:00+01:00"]
        assert stack.shown_by("first") == ["2030-10-27T02:00:10+02:00 2030-10-26"]
        assert stack.shown_by("second") == ["2030-10-27T02:00:10+01:00 2030-10-26"]
