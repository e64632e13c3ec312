"""`make scale`: two live Airflows on PostgreSQL at once, one on our timetable and one on stock cron."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from statistics import median
from zoneinfo import ZoneInfo

import psutil

from benchmarks.timing import header, row
from dev.local import SCHEDULER
from dev.scheduling_stack import SchedulingStack
from dev.servers import postgres
from dev.stack import CHECKOUT, now

PROBE = (sys.executable, "-m", "benchmarks.scale_probe")
ZONES = ("Europe/Berlin", "America/New_York", "Asia/Shanghai", "Asia/Kolkata", "Australia/Sydney", "UTC")
MOST_DUE_AT_ONCE = 500
SECONDS_TO_START_A_SCHEDULER = 20

# The import, and a daily schedule at a local time. Cron's sixth field is seconds.
TIMETABLES = {
    "ours": (
        "from airflow_wallclock import WallClockTimetable",
        'WallClockTimetable("{at:%H:%M:%S}", timezone="{zone}")',
    ),
    "stock cron": (
        "from airflow.sdk import CronTriggerTimetable",
        'CronTriggerTimetable("{at.minute} {at.hour} * * * {at.second}", timezone="{zone}")',
    ),
}
HEADER = """\
import pendulum
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG
"""
ONE_DAG = """
with DAG("dag_{number}", schedule={schedule}, start_date=pendulum.parse("{start_date}"), catchup=False):
    EmptyOperator(task_id="nothing")
"""


class MeasuredStack(SchedulingStack):
    """The first DAGs are in the bundle "due", so that they can be parsed again without the rest."""

    def __init__(self, home, database_url, timetable, dags, per_file):
        kind = "airflow.dag_processing.bundles.local.LocalDagBundle"
        bundles = [
            {"name": name, "classpath": kind, "kwargs": {"path": str(home / "dags" / name)}}
            for name in ("due", "rest")
        ]
        config = {
            "core.dags_are_paused_at_creation": False,
            "dag_processor.dag_bundle_config_list": json.dumps(bundles),
            "dag_processor.parsing_processes": 1,
            "dag_processor.refresh_interval": 3600,
            "dag_processor.stale_dag_threshold": 3600,
        }
        self._calls = home / "timetable-calls"
        env = {"TIMETABLE_CALLS": str(self._calls), "PYTHONPATH": str(CHECKOUT)}
        super().__init__(home, database_url=database_url, config=config, env=env)
        self._timetable, self._per_file, self._start_date = timetable, per_file, now()
        self.due, self.rest = range(dags)[:MOST_DUE_AT_ONCE], range(dags)[MOST_DUE_AT_ONCE:]
        self.figures = {}

    def _standard_commands(self):
        return {}

    def write(self, bundle, numbers, instant_of):
        (self.dags_folder / bundle).mkdir(exist_ok=True)
        imports, schedule = TIMETABLES[self._timetable]
        for first in range(0, len(numbers), self._per_file):
            source = f"{HEADER}{imports}\n"
            for number in numbers[first : first + self._per_file]:
                zone = ZONES[number % len(ZONES)]
                daily = schedule.format(at=instant_of(number).astimezone(ZoneInfo(zone)), zone=zone)
                source += ONE_DAG.format(number=number, schedule=daily, start_date=self._start_date)
            self.write_dag(f"{bundle}/dags_{first}.py", source)

    def parse(self, *arguments):
        """One pass of the DAG processor. Returns its elapsed seconds, and what it and its children used."""
        started = time.monotonic()
        with self._launch("dag-processor", "--num-runs", "1", *arguments) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, self._evidence()
        return time.monotonic() - started, usage

    def measure_parses(self):
        """Each DAG has a schedule of its own, not due for hours. Returns the seconds that one DAG takes."""
        soonest = now().replace(second=0) + timedelta(hours=3)
        for bundle, numbers in (("due", self.due), ("rest", self.rest)):
            self.write(bundle, numbers, lambda number: soonest + timedelta(seconds=number * 7 % 72_000))
        count = len(self.due) + len(self.rest)
        for name in ("First parse and sync", "Unchanged parse and sync"):
            seconds, usage = self.parse()
            assert sum(bool(dag.next_dagrun) for dag in self.db.rows("dag")) == count, self._evidence()
            self.figures |= {
                f"{name}, elapsed": f"{seconds:.1f} s",
                f"{name}, CPU": f"{usage.ru_utime + usage.ru_stime:.1f} s",
                f"{name}, inside the timetable": self._time_inside(),
            }
        self.figures["New DAG versions from the unchanged parse"] = len(self.db.rows("dag_version")) - count
        self.figures["DAG processor, peak memory"] = f"{usage.ru_maxrss / 1024:.1f} MB"
        return seconds / count

    def measure_runs(self, at):
        """Make the first DAGs due at one instant."""
        self.write("due", self.due, lambda _: at)
        self.parse("--bundle-name", "due")
        self._time_inside()
        with self._launch(*SCHEDULER) as scheduler:
            try:
                self.wait_until(lambda: self.db.rows("job", job_type="SchedulerJob"), "the scheduler")
                assert now() < at, "The scheduler started after the declared time. Is the machine busy?"
                time.sleep((at - now()).total_seconds())
                self.wait_until(self._all_have_run, "the runs", timeout=600)
                memory = psutil.Process(scheduler.pid).memory_info().rss
            finally:
                scheduler.terminate()
        runs = self.db.rows("dag_run")
        assert {run.run_after for run in runs} == {at}
        delays = [(run.queued_at - at).total_seconds() for run in runs]
        name = f"Declared time to queued run, {len(runs)} due at once"
        self.figures |= {
            f"{name}: median": f"{median(delays):.1f} s",
            f"{name}: last": f"{max(delays):.1f} s",
            "Scheduler, inside the timetable": self._time_inside(),
            "Scheduler, memory": f"{memory / 2**20:.1f} MB",
        }

    def _all_have_run(self):
        time.sleep(2)  # asking more often would take time from the schedulers
        return len(self.db.rows("dag_run", state="success")) >= len(self.due)

    def _launch(self, *arguments):
        with open(self.home / f"{arguments[0]}.log", "ab") as log:
            return subprocess.Popen([*PROBE, *arguments], env=self.env, stdout=log, stderr=log)

    def _time_inside(self):
        """Since this was last asked."""
        nanoseconds = sum(map(int, self._calls.read_text().split()))
        self._calls.write_text("")
        return f"{nanoseconds / 1e9:.2f} s"


def compare(dags, per_file):
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="wallclock-scale-")))
        stacks = []
        for number, timetable in enumerate(TIMETABLES):
            url = cleanup.enter_context(postgres()).url
            stacks.append(
                cleanup.enter_context(MeasuredStack(folder / str(number), url, timetable, dags, per_file))
            )
        # At the same time, so that whatever else the machine does slows both.
        both = cleanup.enter_context(ThreadPoolExecutor(len(stacks))).map
        seconds_each = max(both(MeasuredStack.measure_parses, stacks))
        lead = timedelta(seconds=2 * seconds_each * len(stacks[0].due) + SECONDS_TO_START_A_SCHEDULER)
        at = (now() + lead).replace(microsecond=0)
        list(both(lambda stack: stack.measure_runs(at), stacks))
    header(f"{dags:,} DAGs, {per_file} in a file", *TIMETABLES)
    for name in stacks[0].figures:
        row(name, *(stack.figures[name] for stack in stacks))
    print()


def main():
    parser = argparse.ArgumentParser(prog="make scale", description=__doc__)
    parser.add_argument("--dags", type=int, nargs="+", default=[1_000, 10_000])
    parser.add_argument("--per-file", type=int, default=50)
    options = parser.parse_args()
    if min(*options.dags, options.per_file) < 1:
        parser.error("--dags and --per-file must be 1 or more")
    for dags in options.dags:
        compare(dags, options.per_file)


if __name__ == "__main__":
    main()
