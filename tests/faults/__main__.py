"""`make faults`: two schedulers in a storm of faults, judged by a ledger."""

import argparse
import pickle
import shutil
import sys
import tempfile
import time
from collections import Counter
from datetime import datetime, timezone
from itertools import chain
from math import ceil
from pathlib import Path
from statistics import median

from rich.console import Console
from rich.table import Table

from dev.local import SCHEDULER
from dev.scheduling_stack import SchedulingStack
from dev.servers import DATABASES
from dev.stack import now
from tests.faults.fleet import OURS, STEPS, TIMETABLES, WITHOUT_WINDOWS, DagFile
from tests.faults.journal import history_of, start_journal
from tests.faults.ledger import FAULTS, Verdict, judge
from tests.faults.storm import SCHEDULERS, Storm

STALLED = "Stalled DAGs"
CULPRITS = "DAGs that crashed the schedulers"
SECONDS_WITHOUT_PROGRESS = 90
CONFIG = {
    # With Airflow's 10 and 20 a loop, the schedulers could not keep up even without faults.
    "scheduler.max_dagruns_to_create_per_loop": 50,
    "scheduler.max_dagruns_per_loop_to_schedule": 100,
    # The parse interval, by its names on Airflow 2 and 3.
    "scheduler.min_file_process_interval": 5,
    "dag_processor.min_file_process_interval": 5,
}


def weather(options, home):
    """Run the storm. Returns the figures of each timetable."""
    with (
        DATABASES[options.database]() as database,
        SchedulingStack(
            home, database_url=database.url, config=CONFIG, processes={SCHEDULERS[1]: SCHEDULER}
        ) as stack,
    ):
        start_journal(stack.db)
        files = [DagFile(stack, n, options.timetables, now()) for n in range(ceil(options.dags / len(STEPS)))]
        fleets = {
            name: [dag_id for file in files for dag_id in file.dag_ids(name)] for name in options.timetables
        }
        dag_ids = list(chain(*fleets.values()))
        stack.wait_until(lambda: len(stack.db.rows("dag")) == len(dag_ids), "the first parse", timeout=300)
        stack.wait_until(lambda: len(stack.db.rows("job", job_type="SchedulerJob")) == 2, "both schedulers")
        for file in files:
            file.set_paused(False)
        # A pause before a DAG's first run counts as before its first unpause.
        stack.wait_until(
            lambda: len({run.dag_id for run in stack.db.rows("dag_run")}) == len(dag_ids), "first runs", 300
        )
        since = now()
        seconds = options.times / (len(files) * sum(1 / step for step in STEPS))
        print(f"{len(dag_ids)} DAGs for {seconds:.0f} s, seed {options.seed}", flush=True)
        storm = Storm(stack, database, files, seconds, options.seed)
        storm.blow()
        until = now()
        stalled = wait_for_recovery(stack, storm, dag_ids, until)
        histories = {
            dag_id: history_of(stack.db, dag_id, name != WITHOUT_WINDOWS)
            for name, fleet in fleets.items()
            for dag_id in fleet
        }
        (home / "journal.pickle").write_bytes(
            pickle.dumps((stack.db.rows("journal"), histories, since, until))
        )
    print("In all:", "; ".join(f"{name} {count}" for name, count in sorted(storm.tally.items())))
    verdicts = {
        dag_id: judge(history, since.timestamp(), until.timestamp()) for dag_id, history in histories.items()
    }
    name_faults({dag_id: verdicts[dag_id] for name in OURS for dag_id in fleets.get(name, ())}, stalled)
    return {
        name: figures_of(fleet, histories, verdicts, stalled, storm.culprits)
        for name, fleet in fleets.items()
    }


def figures_of(dag_ids, histories, verdicts, stalled, culprits):
    counts = Counter(verdict for dag_id in dag_ids for verdict in verdicts[dag_id].values())
    delays = [run.created - run.end for dag_id in dag_ids for run in histories[dag_id].runs]
    return {
        "Declared times": counts.total(),
        **{verdict.value: counts[verdict] for verdict in Verdict},
        STALLED: len(stalled.intersection(dag_ids)),
        CULPRITS: len(culprits.intersection(dag_ids)),
        "Seconds late: median, most": f"{median(delays):.1f}, {max(delays):.0f}" if delays else "",
    }


def wait_for_recovery(stack, storm, dag_ids, until):
    """Wait until each DAG has ended its runs up to `until` and has a later one. Returns those that do not."""
    done, deadline = None, None
    while True:
        storm.restart_crashed()
        runs = stack.db.rows("dag_run", run_type="scheduled")
        due = [run for run in runs if run.data_interval_end <= until]
        moved_on = {run.dag_id for run in runs if run.data_interval_end > until}
        behind = set(dag_ids) - moved_on | {run.dag_id for run in due if run.state != "success"}
        if done != (done := (sum(run.state == "success" for run in due), behind)):
            deadline = time.monotonic() + SECONDS_WITHOUT_PROGRESS
        if behind <= storm.culprits or time.monotonic() > deadline:
            return behind
        time.sleep(2)


def name_faults(verdicts, stalled):
    for dag_id, of_dag in verdicts.items():
        for at, verdict in sorted(of_dag.items()):
            if verdict in FAULTS:
                print(f"{dag_id} {datetime.fromtimestamp(at, timezone.utc)}: {verdict.value}")
    for dag_id in sorted(stalled):
        print(f"{dag_id}: stalled")


def show(figures):
    table = Table("", *figures, box=None)
    for row in next(iter(figures.values())):
        table.add_row(row, *(str(column[row]) for column in figures.values()))
    Console(width=110).print(table)


def main():
    parser = argparse.ArgumentParser(prog="make faults", description=__doc__)
    parser.add_argument("--timetables", nargs="+", choices=TIMETABLES, default=[*OURS, "cron"])
    parser.add_argument("--database", choices=DATABASES, default="postgresql")
    parser.add_argument("--dags", type=int, default=50, help="for each timetable")
    parser.add_argument("--times", type=int, default=2100, help="about how many, for each timetable")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", action="store_true", help="keep the logs and the journal")
    options = parser.parse_args()
    if min(options.dags, options.times) < 1:
        parser.error("--dags and --times must be 1 or more")
    folder = Path(tempfile.mkdtemp(prefix="wallclock-faults-"))
    print(f"Logs are in {folder}, and stay there after a failure", flush=True)
    figures = weather(options, folder)
    show(figures)
    rows = *(fault.value for fault in FAULTS), STALLED, CULPRITS
    if faults := [
        f"{name}: {row}" for name in OURS for row in rows if name in figures and figures[name][row]
    ]:
        sys.exit(f"FAILED: {', '.join(faults)}")
    if not options.keep:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
