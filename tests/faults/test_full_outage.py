"""Every process and the database are down for longer than `max_delay`."""

import time
from datetime import timedelta

from dev.scheduling_stack import PROCESSOR, SchedulingStack
from dev.servers import postgres
from dev.stack import now
from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.ticking import HEADER, NO_WORK, STEP, tick_after, ticks, wait_for_success_at
from tests.harness.watched_run import activate

MAX_DELAY = timedelta(seconds=20)
ARGUMENTS = {
    "all": {"covers": "interval"},
    "latest": {},
    "bounded": {"covers": "interval", "max_delay": f"{MAX_DELAY.seconds}s"},
}


def test_what_runs_after_a_full_outage(tmp_path):
    with postgres() as database, SchedulingStack(tmp_path, database_url=database.url) as stack:
        for dag_id, arguments in ARGUMENTS.items():
            schedule = wallclock(every=f"{STEP.seconds}s", **arguments)
            stack.write_dag(f"{dag_id}.py", dag_file(schedule, dag_id=dag_id, tasks=NO_WORK, header=HEADER))
        activate(stack, *ARGUMENTS)
        for dag_id in ARGUMENTS:
            wait_for_success_at(stack, dag_id, now())

        stack.kill("scheduler")
        stack.kill(PROCESSOR)
        database.kill()
        down = now()
        time.sleep((MAX_DELAY + 2 * STEP).seconds)
        database.start()
        back = now()
        # The harder order: the scheduler finds the times stored before the outage, and no parse helps.
        stack.start("scheduler")
        wait_for_success_at(stack, "all", back)
        last = tick_after(now())
        runs = {dag_id: wait_for_success_at(stack, dag_id, last) for dag_id in ("all", "latest")}
        stack.wait_until(lambda: stack.db.runs("bounded", data_interval_end=last, state="success"), "a run")
        bounded = [run for run in stack.db.runs("bounded", state="success") if down < run.queued_at]

    every = [run.data_interval_end for run in runs["all"]]
    assert every == ticks(every[0], last)
    assert every[0] < down

    assert len([run for run in runs["latest"] if down < run.data_interval_end < back - STEP]) <= 1

    assert bounded[0].data_interval_end >= back - MAX_DELAY > tick_after(down)
    assert bounded[0].queued_at - bounded[0].data_interval_end > STEP  # late, but within max_delay
    assert max(run.queued_at - run.data_interval_end for run in bounded) < MAX_DELAY + timedelta(seconds=1)
