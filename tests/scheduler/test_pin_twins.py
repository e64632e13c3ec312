"""A pinned DAG has the runs of its stock twin. PIN_SEEDS=20 tries more than the one seed."""

import os
import warnings
from datetime import datetime, timedelta
from itertools import islice, pairwise
from random import Random

import pytest
import time_machine
from croniter import croniter

from airflow_wallclock import WallClockTimetable, pin, register
from airflow_wallclock.dags.equal import equal_to
from airflow_wallclock.dags.timetables import asked_runs, bounds_of, time_part
from tests.harness import stock_dags
from tests.harness.stock_dags import CHANGES, FIXED_ZONES, random_cron, random_dates, random_delta, stock_dag
from tests.harness.version import AIRFLOW

SEEDS = range(int(os.environ.get("PIN_SEEDS", 1)))
STEPS = [f"timedelta({length})" for length in ("days=1", "hours=6", "hours=36", "days=2", "weeks=1")]
MORE_STEPS = ["timedelta(minutes=7)", "timedelta(seconds=90)", "relativedelta(days=3)", "timedelta(days=30)"]
DATES = (
    "{{ ds }} {{ ts }} {{ ds_nodash }} {{ logical_date }} {{ data_interval_start }} {{ data_interval_end }}"
)


def load(source):
    names = {"WallClockTimetable": WallClockTimetable}
    exec(source, names)
    return names["dag"]


def catch_up(dag):
    """Each run, with the tasks that Airflow would give it."""
    register(dag)
    return [
        (run, [task.task_id for task in dag.tasks if is_in(run.logical_date, task)])
        for run in islice(asked_runs(time_part(dag.timetable), bounds_of(dag)), 40)
    ]


def has_a_seam(runs):
    windows = [run.window for run, _ in runs if run.window]
    return any(earlier[1] != later[0] for earlier, later in pairwise(windows))


def is_in(logical_date, task):
    return task.start_date <= logical_date <= (task.end_date or logical_date)


def any_schedule(random, zone):
    """A `timedelta` is in a fixed zone, since elsewhere it drifts, and its pinned twin does not."""
    if zone in FIXED_ZONES and random.random() < 0.6:
        return random_delta(random, STEPS + MORE_STEPS)
    if AIRFLOW < (2, 8) and zone not in FIXED_ZONES:  # 2.7 drifts with several times a day too
        return random_cron(random, zone, hours=["0", "1", "2", "3", "6", "23"], minutes=["0", "30"])
    if AIRFLOW >= (3,) and random.random() < 0.1:
        lines = (stock_dags.random_line(random, hours=["2", "6", "18"], minutes=["0"]) for _ in range(2))
        return f"trigger.MultipleCronTriggerTimetable(*{list(lines)}, timezone={zone!r})"
    return random_cron(random, zone)


@pytest.mark.parametrize("seed", SEEDS)
@time_machine.travel("2026-01-10")
def test_pinned_or_pasted_it_catches_up_as_its_twin_does(seed):
    random, left_alone = Random(seed), []
    for _ in range(150):
        zone = random.choice([*CHANGES, *FIXED_ZONES])
        around = datetime.fromisoformat(f"2026-{random.choice(CHANGES.get(zone, ['03-01']))}")
        schedule, dates = any_schedule(random, zone), random_dates(random, zone, around)
        source = stock_dag(schedule, catchup=True, **dates)
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            pinned = pin(load(source))
        if not isinstance(pinned.timetable, WallClockTimetable):
            left_alone.append(str(said[-1].message))
            continue
        pasted = stock_dag(equal_to(load(source)).call, catchup=True, **dates)

        ours, stock = catch_up(pinned), catch_up(load(source))
        assert ours == catch_up(load(pasted))
        assert not has_a_seam(ours)
        # Older Airflows lose 03:00 to 03:30 of "0,30 1-3 * * *" on the night that skips an hour.
        assert ours == stock or has_a_seam(stock), (schedule, dates)
    assert len(left_alone) < 8
    assert all("when the clock skips times" in reason for reason in left_alone), left_alone


@pytest.mark.parametrize(
    "line", ["0 6 1 * 0-6", "0 6 */1 * 1", "0 6 * * 1/2", "0 22-4/3 * * *", "10/20 0-23/2 1,15 * 1-5"]
)
def test_a_line_that_croniters_read_differently_is_pinned_only_where_it_keeps_its_runs(line):
    source = stock_dag(f"CronTriggerTimetable({line!r}, timezone='UTC')", catchup=True)
    if not croniter.is_valid(line):
        pytest.skip("this Airflow refuses the line")
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        pinned = pin(load(source))
    ours = load(stock_dag(f"WallClockTimetable({line!r}, timezone='UTC')", catchup=True))

    assert catch_up(pinned) == catch_up(load(source))
    is_left_alone = any("otherwise than newer ones" in str(each.message) for each in said)
    assert is_left_alone == (catch_up(ours) != catch_up(load(source)))


def daily_or_so(random, around):
    zone = random.choice(["Europe/Berlin", "Europe/London", *FIXED_ZONES])
    # Without catchup, a stock timedelta leaves its start_date, and an outage loses a stock DAG its last run.
    is_delta = zone in FIXED_ZONES and random.random() < 0.5
    catchup = is_delta or random.random() < 0.4
    # An older Airflow that does not catch up loses the run of a time that the clock skips.
    keeps_skipped_times = ((2, 8) if catchup else (3, 4)) <= AIRFLOW
    hours = ["0", "6", "23", *["1", "2", "2,14"] * keeps_skipped_times]
    cron = random_cron(random, zone, hours=hours, minutes=["0", "30"])
    schedule = random_delta(random, [STEPS[0], *STEPS[2:4]]) if is_delta else cron
    return schedule, {"catchup": catchup, **random_dates(random, zone, around, may_end=catchup)}


@pytest.mark.parametrize("seed", SEEDS)
def test_through_a_switch_and_back_it_has_its_twins_windows_tasks_and_dates(scheduler, monkeypatch, seed):
    random, around = Random(seed), datetime(2026, 3, 28)
    dags = [daily_or_so(random, around) for _ in range(6)]
    scheduler.set_clock("2026-03-26 12:10", "UTC")
    scheduler.deploy(
        "".join(
            stock_dag(schedule, dag_id=f"{name}_{number}", **arguments)
            for number, (schedule, arguments) in enumerate(dags)
            for name in ("pinned", "twin")
        )
    )
    rendered = {}
    for setting, steps in (("", random.randint(1, 2)), ("pinned_*", 4), ("", 2)):
        monkeypatch.setenv("AIRFLOW__WALLCLOCK__PIN", setting)
        for _ in range(steps):
            scheduler.run_until(scheduler.now)
            # Nothing is parsed meanwhile, so each step is an outage, and the setting changes during one.
            scheduler.set_clock(scheduler.now + timedelta(hours=random.choice([5, 11, 19, 24, 30, 50])))
        scheduler.forget_loaded_dags()
        for dag_id in scheduler.dag_ids():
            is_ours = isinstance(scheduler.dag(dag_id).timetable, WallClockTimetable)
            assert is_ours == (bool(setting) and dag_id.startswith("pinned"))
            done = rendered.setdefault(dag_id, [])
            done += [what_it_did(scheduler, run) for run in scheduler.runs(dag_id)[len(done) :]]

    assert sum(map(len, rendered.values())) > 15
    for number, dag in enumerate(dags):
        assert rendered[f"pinned_{number}"] == rendered[f"twin_{number}"], dag


def what_it_did(scheduler, run):
    window = [edge.isoformat() for edge in run.window]
    return window, scheduler.show(run.created), run.tasks, scheduler.render(run, DATES, "always")


@pytest.mark.parametrize(
    "schedule",
    [
        'CronDataIntervalTimetable("0 6 * * 1-5", "Asia/Shanghai")',
        'CronTriggerTimetable("0 6 * * 1-5", timezone="Asia/Shanghai")',
    ],
)
def test_manual_runs_and_backfills_are_the_twins_too(scheduler, monkeypatch, schedule):
    monkeypatch.setenv("AIRFLOW__WALLCLOCK__PIN", "pinned")
    tasks = 'BashOperator(task_id="always", bash_command="true")'
    scheduler.set_clock("2026-03-10 12:00", "Asia/Shanghai")
    scheduler.deploy(
        "".join(stock_dag(schedule, dag_id=name, tasks=tasks) for name in ("pinned", "twin")), paused=True
    )
    # Airflow 2 gives a trigger timetable no neighbours, and we do.
    has_neighbours = AIRFLOW < (3,) and "Interval" in schedule
    template = DATES + " {{ prev_ds }} {{ next_ds }} {{ yesterday_ds }}" * has_neighbours
    seen = {}
    for dag_id in ("pinned", "twin"):
        scheduler.trigger(dag_id)
        scheduler.trigger(dag_id, logical_date="2026-02-03 00:00+00:00", run_id="chosen")
        scheduler.backfill("2026-02-12 00:00+00:00", "2026-02-17 00:00+00:00", dag_id)
        seen[dag_id] = [(run.window, scheduler.render(run, template)) for run in scheduler.runs(dag_id)]

    assert len(seen["twin"]) == 5
    assert seen["pinned"] == seen["twin"]
