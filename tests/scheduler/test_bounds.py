"""`start_date` and `end_date` bound the declared times, and every run in between has its tasks."""

import pytest

from tests.harness.scheduler_dags import dag_file, moment, wallclock

COVERS = [None, "interval", "since last run", "previous day", "current day", "2 days ago", "last 7 days"]

PLAIN_AND_MAPPED = """
BashOperator(task_id="plain", bash_command="true")
BashOperator.partial(task_id="mapped").expand(bash_command=["true", "true"])
"""
BOTH_RAN = {"plain": "success", "mapped": "success"}


def declared_days(scheduler, dag_id="dag"):
    return [run.run_id.removeprefix("scheduled__2026-")[:5] for run in scheduler.runs(dag_id)]


@pytest.mark.parametrize("covers", COVERS)
@pytest.mark.parametrize(
    ("start", "end", "days"),
    [
        ("2026-02-10 06:00", "2026-02-12 06:00", ["02-10", "02-11", "02-12"]),
        ("2026-02-10 06:00:01", "2026-02-12 05:59:59", ["02-11"]),
    ],
    ids=["on-the-times", "a-second-inside"],
)
def test_both_ends_count_whatever_a_run_covers(scheduler, covers, start, end, days):
    dates = {"start_date": moment(start), "end_date": moment(end)}
    scheduler.deploy(
        dag_file(wallclock("06:00", covers=covers), tasks=PLAIN_AND_MAPPED, catchup=True, **dates)
    )
    scheduler.run_until(scheduler.now)

    assert declared_days(scheduler) == days
    assert [run.tasks for run in scheduler.runs()] == [BOTH_RAN] * len(days)
    assert scheduler.dag_model().next_dagrun is None


def test_bounds_in_the_future_hold_without_catchup(scheduler):
    dates = {"start_date": moment("2026-03-04 17:00"), "end_date": moment("2026-03-06 17:00")}
    scheduler.deploy(dag_file(wallclock("06:00", covers="last 7 days"), tasks=PLAIN_AND_MAPPED, **dates))
    scheduler.run_until("2026-03-20 00:00")

    assert scheduler.starts() == ["2026-03-05 06:00", "2026-03-06 06:00"]
    assert [run.tasks for run in scheduler.runs()] == [BOTH_RAN] * 2


def test_bounds_that_hold_no_declared_time_give_no_run(scheduler):
    dates = {"start_date": moment("2026-02-10 07:00"), "end_date": moment("2026-02-10 23:00")}
    scheduler.deploy(dag_file(wallclock("06:00", covers="previous day"), catchup=True, **dates))
    scheduler.settle()

    assert scheduler.runs() == []


def test_the_last_run_is_still_owed_after_an_outage_past_the_end_date(scheduler):
    scheduler.deploy(dag_file(wallclock("06:00"), end_date=moment("2026-03-04 12:00")))
    scheduler.set_clock("2026-03-07 12:00")
    scheduler.run_until("2026-03-08 12:00")

    assert declared_days(scheduler) == ["03-04"]


def test_since_last_run_keeps_to_the_end_date_after_a_pause(scheduler):
    scheduler.deploy(
        dag_file(wallclock("06:00", covers="since last run"), end_date=moment("2026-03-04 12:00"))
    )
    scheduler.run_until("2026-03-03 12:00")
    scheduler.pause("dag")
    scheduler.run_until("2026-03-05 12:00")
    scheduler.unpause("dag")
    scheduler.run_until("2026-03-07 12:00")

    assert declared_days(scheduler) == ["03-03"]


def test_default_args_shared_by_two_dags_bound_each_by_its_own_schedule(scheduler):
    header = f"""
    from airflow_wallclock import WallClockTimetable
    SHARED = {{"start_date": {moment("2026-02-10 17:00")}, "end_date": {moment("2026-02-12 17:00")}}}
    """
    common = {"tasks": PLAIN_AND_MAPPED, "catchup": True, "start_date": None, "default_args": "SHARED"}
    scheduler.deploy(
        dag_file(wallclock("06:00", covers="previous day"), dag_id="daily", header=header, **common)
        + dag_file(wallclock("06:00", covers="last 7 days"), dag_id="weekly", **common)
    )
    scheduler.run_until(scheduler.now)

    for dag_id in ("daily", "weekly"):
        assert declared_days(scheduler, dag_id) == ["02-11", "02-12"]
        assert [run.tasks for run in scheduler.runs(dag_id)] == [BOTH_RAN] * 2


def test_the_first_logical_date_can_be_triggered_by_hand_with_default_args(scheduler):
    default_args = f'{{"start_date": {moment("2026-02-10 17:00")}}}'
    schedule = wallclock("06:00", covers="previous day")
    scheduler.deploy(dag_file(schedule, start_date=None, default_args=default_args))

    assert list(scheduler.trigger(logical_date="2026-02-10 00:00").tasks) == ["work"]


def test_a_tasks_own_dates_bound_the_declared_times_at_which_it_takes_part(scheduler):
    tasks = f"""
    BashOperator(task_id="always", bash_command="true")
    BashOperator(task_id="new", bash_command="true", start_date={moment("2026-02-11 06:00")})
    BashOperator.partial(task_id="old", end_date={moment("2026-02-11 17:00")}).expand(bash_command=["true"])
    """
    dates = {"start_date": moment("2026-02-10 00:00"), "end_date": moment("2026-02-12 17:00")}
    scheduler.deploy(dag_file(wallclock("06:00", covers="previous day"), tasks=tasks, catchup=True, **dates))
    scheduler.settle()

    assert [set(run.tasks) for run in scheduler.runs()] == [
        {"always", "old"},
        {"always", "old", "new"},
        {"always", "new"},
    ]


def test_a_manual_run_between_the_bounds_has_its_tasks(scheduler):
    """Its logical date is the trigger time, which is later than the last window's start."""
    dates = {"start_date": moment("2026-03-01 00:00"), "end_date": moment("2026-03-05 00:00")}
    scheduler.deploy(dag_file(wallclock("06:00", covers="last 7 days"), **dates))
    scheduler.trigger()
    scheduler.settle()

    assert [run.tasks for run in scheduler.runs()] == [{"work": "success"}]


def test_a_manual_run_after_the_start_date_and_before_the_first_run_has_its_tasks(scheduler):
    scheduler.deploy(dag_file(wallclock("06:00"), start_date=moment("2026-03-02 09:00")))
    scheduler.trigger()
    scheduler.settle()

    assert [run.tasks for run in scheduler.runs()] == [{"work": "success"}]


def test_dates_are_moved_once_when_the_dag_is_also_registered_by_hand(scheduler):
    dates = {"start_date": moment("2026-02-10 17:00"), "end_date": moment("2026-02-12 17:00")}
    source = dag_file(wallclock("06:00", covers="2 days ago"), catchup=True, **dates)
    scheduler.deploy(source + "import airflow_wallclock\n" + "airflow_wallclock.register(dag)\n" * 2)
    scheduler.settle()

    assert declared_days(scheduler) == ["02-11", "02-12"]
    assert [run.tasks for run in scheduler.runs()] == [{"work": "success"}] * 2
