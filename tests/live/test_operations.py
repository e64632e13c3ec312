"""Our timetable with Airflow's own features: backfills, limits, assets, and a switch of schedule."""

from datetime import timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from dev.stack import now
from tests.harness.rest import rest_api
from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.harness.side_by_side import side_by_side
from tests.harness.ticking import (
    HEADER,
    NO_WORK,
    STEP,
    idle_daily_dag,
    scheduled_runs,
    tick_after,
    ticks,
    wait_for_success_at,
)
from tests.harness.watched_run import WatchedRun, activate

scenario, as_test = side_by_side()

BERLIN = ZoneInfo("Europe/Berlin")
EVERY = f"{STEP.seconds}s"
TICKING = wallclock(every=EVERY, covers="interval")


def dag(dag_id, schedule=TICKING, tasks=NO_WORK, header="", **arguments):
    return dag_file(schedule, dag_id=dag_id, tasks=tasks, header=HEADER + header, **arguments)


def first_time_only(name):
    """A shell command that succeeds once."""
    return f"mkdir $AIRFLOW_HOME/{name}.once"


def declared(runs):
    return [run.data_interval_end for run in runs]


def assert_none_missing(runs):
    assert declared(runs) == ticks(runs[0].data_interval_end, runs[-1].data_interval_end)


@scenario
def a_backfill_runs_each_local_day_and_leaves_the_schedule_alone(stack, deploy):
    show = 'BashOperator(task_id="show", bash_command="echo {{ local_ds() }}")'
    deploy("backfilled", idle_daily_dag("backfilled", BERLIN.key, show))
    activate(stack, "backfilled")
    coming = stack.db.dag("backfilled").next_dagrun_create_after
    first, last = "2024-03-30T00:00:00+01:00", "2024-04-01T00:00:00+02:00"

    if stack.airflow_version >= (3,):
        stack.airflow("backfill", "create", "--dag-id", "backfilled", "--from-date", first, "--to-date", last)
    else:
        stack.airflow("dags", "backfill", "backfilled", "--start-date", first, "--end-date", last)

    runs = [WatchedRun(stack, "backfilled", run.run_id) for run in stack.db.runs("backfilled")]
    assert [run.outcome() for run in runs] == ["success"] * 3
    hours = {
        run.xcom("show"): (run.row.data_interval_end - run.row.data_interval_start) / timedelta(hours=1)
        for run in runs
    }
    assert hours == {"2024-03-30": 24, "2024-03-31": 23, "2024-04-01": 24}
    assert stack.wait_for_parse("backfilled").next_dagrun_create_after == coming
    assert scheduled_runs(stack, "backfilled") == []


def behind_a_slow_run(stack, deploy, dag_id, schedule, count):
    """The first `count` runs of a DAG whose first run lasts three steps."""
    command = f"if {first_time_only(dag_id)}; then sleep {3 * STEP.seconds}; fi"
    task = f'BashOperator(task_id="work", bash_command="{command}")'
    deploy(dag_id, dag(dag_id, schedule, task, max_active_runs=1))
    activate(stack, dag_id)

    def ended():
        return len(runs := scheduled_runs(stack, dag_id)) >= count and runs[count - 1].end_date and runs

    runs = stack.wait_until(ended, f"{count} runs of {dag_id}", timeout=300)[:count]
    stack.pause(dag_id)
    assert {run.state for run in runs} == {"success"}
    assert all(earlier.end_date <= later.start_date for earlier, later in pairwise(runs))
    assert runs[0].end_date > runs[0].data_interval_end + 3 * STEP
    return runs


@scenario
def each_window_behind_a_slow_run_runs_in_turn(stack, deploy):
    assert_none_missing(behind_a_slow_run(stack, deploy, "slow_all", TICKING, count=4))


@scenario
def only_the_latest_time_behind_a_slow_run_runs_without_covers(stack, deploy):
    runs = behind_a_slow_run(stack, deploy, "slow_latest", wallclock(every=EVERY), count=3)

    # From Airflow 3.2, the time stored by the last parse may run before the latest one does.
    assert runs[2].data_interval_end > runs[0].end_date - STEP


def ask_to_pause(stack, dag_id, paused):
    """As the UI's switch does, or by command where no UI is served. Returns the time just after."""
    if stack.url:
        with rest_api(stack) as api:
            api.patch(f"/dags/{dag_id}", json={"is_paused": paused}).raise_for_status()
    else:
        stack.airflow("dags", "pause" if paused else "unpause", dag_id)
    return now()


@scenario
def a_dag_paused_while_behind_runs_what_it_owed_and_the_times_of_the_pause(stack, deploy):
    until_released = "until test -e $AIRFLOW_HOME/behind.go; do sleep 1; done"
    task = f'BashOperator(task_id="work", bash_command="{until_released}")'
    deploy("behind", dag("behind", wallclock(every="10s", covers="interval"), task, max_active_runs=1))
    activate(stack, "behind")
    first = WatchedRun(stack, "behind").row.data_interval_end
    stack.wait_for_parse("behind", after=first + 4 * STEP)
    paused = ask_to_pause(stack, "behind", True)
    stack.run("sh", "-c", "touch $AIRFLOW_HOME/behind.go")
    stack.wait_for_parse("behind", after=paused + 2 * STEP)
    unpaused = ask_to_pause(stack, "behind", False)

    times = declared(wait_for_success_at(stack, "behind", unpaused))

    stack.pause("behind")
    assert times == ticks(first, times[-1])[::2]


@scenario
def the_last_run_is_at_the_end_date(stack, deploy):
    first = tick_after(now())
    last = first + 4 * STEP
    bounds = {"start_date": moment(first.isoformat()), "end_date": moment(last.isoformat())}
    deploy("ending", dag("ending", catchup=True, **bounds))
    activate(stack, "ending")

    wait_for_success_at(stack, "ending", last)

    assert stack.wait_for_parse("ending", after=now() + 2 * STEP).next_dagrun is None
    runs = scheduled_runs(stack, "ending")
    assert declared(runs) == ticks(first, last)
    assert {stack.db.task_instances("ending", run.run_id)["nothing"].state for run in runs} == {"success"}


@scenario
def depends_on_past_holds_a_day_until_the_one_before_has_succeeded(stack, deploy):
    command = f"test {{{{ local_ds() }}}} != 2024-03-31 || ! {first_time_only('in_order')}"
    task = f'BashOperator(task_id="work", bash_command="{command}", depends_on_past=True)'
    bounds = {"start_date": moment("2024-03-31"), "end_date": moment("2024-04-03")}
    deploy(
        "in_order", dag("in_order", wallclock("06:00", covers="previous day"), task, catchup=True, **bounds)
    )
    activate(stack, "in_order")
    stack.wait_until(lambda: len(stack.db.runs("in_order")) == 3, "three runs of in_order")
    runs = [WatchedRun(stack, "in_order", run.run_id) for run in scheduled_runs(stack, "in_order")]

    assert runs[1].outcome() == "failed"
    assert [run.tasks["work"].state for run in runs] == ["success", "failed", None]

    runs[1].clear_failed()
    assert [run.outcome() for run in runs] == ["success"] * 3
    assert runs[1].tasks["work"].end_date <= runs[2].tasks["work"].start_date


@scenario
def depends_on_past_does_not_wait_for_times_in_a_pause(stack, deploy):
    schedule = wallclock(every=EVERY, covers="interval", max_pause="0s")
    deploy(
        "past_paused", dag("past_paused", schedule, 'EmptyOperator(task_id="nothing", depends_on_past=True)')
    )
    activate(stack, "past_paused")
    wait_for_success_at(stack, "past_paused", tick_after(now()))
    stack.pause("past_paused")
    in_the_pause = tick_after(now())
    stack.wait_for_parse("past_paused", after=in_the_pause + STEP)
    stack.unpause("past_paused")

    runs = wait_for_success_at(stack, "past_paused", tick_after(now()) + STEP)

    stack.pause("past_paused")
    assert in_the_pause not in declared(runs)


@scenario
def asset_or_time_runs_on_both(stack, deploy):
    if stack.airflow_version < (2, 9):
        pytest.skip("asset-or-time schedules came with Airflow 2.9")
    if stack.airflow_version >= (3,):
        kind, header = "asset", "from airflow.sdk import Asset\nfrom airflow.timetables.assets import *"
    else:
        kind, header = (
            "dataset",
            "from airflow.datasets import Dataset\nfrom airflow.timetables.datasets import *",
        )
    orders = f'[{kind.title()}("orders")]'
    either = f"{kind.title()}OrTimeSchedule(timetable={TICKING}, {kind}s={orders})"
    produce = f'BashOperator(task_id="produce", bash_command="true", outlets={orders})'
    deploy("either", dag("either", either, header=header) + dag("producer", "'@once'", produce, header))
    activate(stack, "either")
    wait_for_success_at(stack, "either", tick_after(now()))

    activate(stack, "producer")
    by_asset = stack.wait_until(
        lambda: stack.db.runs("either", run_type=f"{kind}_triggered", state="success"), "the asset's run"
    )
    runs = wait_for_success_at(stack, "either", tick_after(now()) + STEP)

    stack.pause("either")
    assert len(by_asset) == 1
    assert_none_missing(runs)
    assert [run.run_id for run in runs] == [
        f"scheduled__{at.astimezone(BERLIN).isoformat()}" for at in declared(runs)
    ]


def stock_timetables(airflow_version):
    """Each one that recurs and that this Airflow has, on ten seconds. Cron's sixth field is seconds."""
    cron, delta = '"* * * * * */10"', "timedelta(seconds=10)"
    events = f"[{moment(now().isoformat())}.add(seconds=10 * n) for n in range(90)]"
    since = {
        "cron_interval": (f'CronDataIntervalTimetable({cron}, "Europe/Berlin")', (2, 7)),
        "cron_trigger": (f'CronTriggerTimetable({cron}, timezone="UTC")', (2, 7)),
        "delta_interval": (f"DeltaDataIntervalTimetable({delta})", (2, 7)),
        "delta_trigger": (f"trigger.DeltaTriggerTimetable({delta})", (2, 11)),
        "many_crons": (
            'trigger.MultipleCronTriggerTimetable("* * * * * 0,20,40", "* * * * * 10,30,50", timezone="UTC")',
            (3, 0),
        ),
        "events": (f"events.EventsTimetable({events})", (2, 7)),
    }
    return {name: source for name, (source, version) in since.items() if airflow_version >= version}


@scenario
def switching_from_each_stock_timetable_and_back_repeats_nothing_and_never_stalls(stack, deploy):
    stock, ours = {}, {}
    for name, source in stock_timetables(stack.airflow_version).items():
        for covers in (None, "interval"):
            stock[f"switch_{name}_{covers}"] = source
            ours[f"switch_{name}_{covers}"] = wallclock(every="10s", covers=covers)

    def run_twice_with(phase, schedules):
        """Returns each DAG's runs that were created between this edit's parse and now."""
        header = "from airflow.timetables import events, trigger"
        dags = [
            dag(dag_id, source, header=header, description=repr(phase))
            for dag_id, source in schedules.items()
        ]
        deploy("switch", "".join(dags))
        stack.wait_until(lambda: len(stack.db.rows("dag", description=phase)) == len(schedules), phase)
        edited = now()
        activate(stack, *schedules)
        for dag_id in schedules:
            wait_for_success_at(stack, dag_id, edited + timedelta(seconds=11))
        return {
            dag_id: [run for run in scheduled_runs(stack, dag_id) if run.queued_at > edited]
            for dag_id in schedules
        }

    run_twice_with("stock at first", stock)
    on_ours = run_twice_with("ours", ours)
    run_twice_with("stock again", stock)

    for dag_id in stock:
        stack.pause(dag_id)
        times = declared(stack.db.runs(dag_id))  # in order of creation
        assert times == sorted(set(times)), dag_id
        assert on_ours[dag_id], dag_id
        for run in on_ours[dag_id]:
            assert run.data_interval_end.timestamp() % 10 == 0, dag_id
            assert run.run_id == f"scheduled__{run.data_interval_end.astimezone(BERLIN).isoformat()}"
        if dag_id.endswith("_interval"):
            assert (
                declared(on_ours[dag_id]) == ticks(*declared([on_ours[dag_id][0], on_ours[dag_id][-1]]))[::2]
            ), dag_id


test_live = as_test()
