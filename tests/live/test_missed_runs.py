"""No time before the first unpause runs; the windows of a short pause and of an outage run once each."""

from dev.stack import now
from tests.harness.ticking import (
    STEP,
    idle_daily_dag,
    scheduled_runs,
    tick_after,
    ticking_dag,
    ticks,
    wait_for_success_at,
)

# With a retry, since the kill may catch the task at work.
LOAD = """
BashOperator(task_id="load", bash_command="echo {{ local_ts(tz='UTC') }}", retries=1, retry_delay=1)
"""


def unpause_after_two_ticks(stack, dag_id):
    """Returns the last parse that saw the pause, and the first declared time after the pause ended."""
    seen_paused = stack.wait_for_parse(dag_id, after=now() + 2 * STEP).last_parsed_time
    stack.unpause(dag_id)
    return seen_paused, tick_after(now())


def test_nothing_runs_at_activation_and_a_short_pause_loses_no_window(stack, deploy):
    deploy("paused_daily", idle_daily_dag("paused_daily"))
    deploy("paused", ticking_dag("paused"))
    stack.wait_for_parse("paused_daily")
    stack.unpause("paused_daily")
    stack.wait_for_parse("paused")

    last_seen_inactive, first_due = unpause_after_two_ticks(stack, "paused")
    wait_for_success_at(stack, "paused", first_due)
    stack.pause("paused")
    _, next_due = unpause_after_two_ticks(stack, "paused")
    declared = [run.data_interval_end for run in wait_for_success_at(stack, "paused", next_due)]

    assert [at for at in declared if at <= last_seen_inactive] == []
    assert declared[0] <= first_due
    assert declared == ticks(declared[0], next_due)
    assert stack.db.runs("paused_daily") == []


def test_every_owed_window_runs_once_after_the_scheduler_is_killed(stack, deploy):
    deploy("outage", ticking_dag("outage", tasks=LOAD))
    stack.wait_for_parse("outage")
    stack.unpause("outage")
    first = wait_for_success_at(stack, "outage", tick_after(now()))[0].data_interval_end

    # On Airflow 3, parses go on at first, and then they stop too.
    victims = ["scheduler", "dag-processor"] if stack.airflow_version >= (3,) else ["scheduler"]
    try:
        for process in victims:
            stack.kill(process)
            two_ticks_on = now() + 2 * STEP
            stack.wait_until(lambda until=two_ticks_on: now() > until, "two declared times to pass")
        assert scheduled_runs(stack, "outage")[-1].data_interval_end < now() - 2 * STEP
    finally:
        for process in victims:
            stack.start(process)
    last = tick_after(now()) + STEP
    runs = wait_for_success_at(stack, "outage", last)

    windows = [(declared - STEP, declared) for declared in ticks(first, last)]
    assert [(run.data_interval_start, run.data_interval_end) for run in runs] == windows
    loaded = [stack.db.xcom("outage", run.run_id, "load") for run in runs]
    assert loaded == [start.isoformat() for start, _ in windows]
