"""`make demo`: unpause a DAG on a real Airflow, and watch its run wait for the declared time."""

import sys
import tempfile
import time
from datetime import timedelta
from zoneinfo import ZoneInfo

from dev.local import LocalStack
from dev.stack import now

ZONE = ZoneInfo("Asia/Shanghai")
DAG_ID = "sales_report"
STAGES = ("extract", "transform", "publish")
LEAD = timedelta(seconds=35)  # enough to parse the file on a busy machine, and then to see nothing happen

DAG_SOURCE = """\
import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, chain
from airflow_wallclock import WallClockTimetable

with DAG(
    "%(dag_id)s",
    schedule=WallClockTimetable("%(at)s", timezone="%(zone)s", covers="previous day"),
    start_date=pendulum.datetime(2020, 6, 1, tz="%(zone)s"),
    catchup=False,
):
    show = "echo ds={{ ds }}, scheduled_at={{ local_dt(scheduled_at()) }}"
    chain(*[BashOperator(task_id=stage, bash_command=show) for stage in %(stages)r])
"""


def clock(instant):
    return f"{instant.astimezone(ZONE):%H:%M:%S}"


def say(text):
    print(f"[{clock(now())}] {text}", flush=True)


def deploy(stack):
    declared = (now() + LEAD).replace(microsecond=0)
    source = DAG_SOURCE % {"dag_id": DAG_ID, "at": clock(declared), "zone": ZONE, "stages": STAGES}
    say(f"Deploying a daily DAG of three stages, declared for {clock(declared)}:\n\n{source}")
    stack.write_dag(f"{DAG_ID}.py", source)
    stack.wait_for_parse(DAG_ID)
    return declared


def watch_nothing_fire(stack, declared):
    stack.unpause(DAG_ID)
    if now() >= declared:
        sys.exit(
            f"This machine took over {LEAD.seconds} s to parse the DAG, so its time has passed. Try again."
        )
    say("Unpaused. Yesterday's time and years of earlier ones have passed; none of them may run.")
    while (left := (declared - now()).total_seconds()) > 1:
        runs = stack.db.runs(DAG_ID)
        if runs and runs[0].queued_at < declared:
            sys.exit(f"{runs[0].run_id} was created at {clock(runs[0].queued_at)}, before its time.")
        say(f"  runs so far: {len(runs)}; {left:.0f} s to go")
        time.sleep(min(5, left))


def watch_the_run(stack, declared):
    run = stack.wait_until(lambda: [run for run in stack.db.runs(DAG_ID) if run.start_date], "the run")[0]
    lateness = (run.start_date - declared).total_seconds()
    say(f"Run {run.run_id} has started.")
    say(f"  declared {clock(declared)}, actual {clock(run.start_date)} ({lateness:+.1f} s)")
    for stage in STAGES:
        task = wait_for_task(stack, run, stage)
        say(f"  {stage:<9} {task.state}: {stack.db.xcom(DAG_ID, run.run_id, stage)}")
    state = stack.wait_for_run(DAG_ID, run.run_id).state
    count = len(stack.db.runs(DAG_ID))
    if state != "success" or count != 1 or lateness < 0:
        sys.exit(f"Expected one successful run from {clock(declared)} on; found {count}, the first {state}.")
    say("One run, at its declared time. Airflow's own ds is yesterday in Shanghai, the day that it covers.")


def wait_for_task(stack, run, task_id):
    def ended():
        task = stack.db.task_instances(DAG_ID, run.run_id)[task_id]
        return task.end_date and task

    return stack.wait_until(ended, f"the end of {task_id}")


def main():
    say(f"Starting Airflow on SQLite, which takes about half a minute. All times are in {ZONE}.")
    try:
        with tempfile.TemporaryDirectory(prefix="wallclock-demo-") as home, LocalStack(home) as stack:
            say(f"Airflow {'.'.join(map(str, stack.airflow_version))} is running.")
            declared = deploy(stack)
            watch_nothing_fire(stack, declared)
            watch_the_run(stack, declared)
            say("Stopping Airflow ...")
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Airflow has stopped.")
    say("Airflow has stopped. `make up` runs it with its UI, on the examples.")


if __name__ == "__main__":
    main()
