"""The data interval, logical date and id that Airflow stores for a run."""

import pytest

from tests.harness.scheduler_dags import dag_file, moment, wallclock


@pytest.mark.parametrize(
    ("covers", "scheduled", "manual"),
    [
        (None, ("03-02 06:00", "03-02 06:00"), ("03-03 05:00", "03-03 05:00")),
        ("interval", ("02-27 06:00", "03-02 06:00"), ("02-27 06:00", "03-02 06:00")),
        ("since last run", ("02-27 06:00", "03-02 06:00"), ("02-27 06:00", "03-02 06:00")),
        ("days since previous run", ("02-27 00:00", "03-02 00:00"), ("02-27 00:00", "03-02 00:00")),
        ("previous day", ("03-01 00:00", "03-02 00:00"), ("03-02 00:00", "03-03 00:00")),
        ("previous business day", ("02-27 00:00", "02-28 00:00"), ("03-02 00:00", "03-03 00:00")),
        ("current day", ("03-02 00:00", "03-03 00:00"), ("03-03 00:00", "03-04 00:00")),
        ("2 days ago", ("02-28 00:00", "03-01 00:00"), ("03-01 00:00", "03-02 00:00")),
        ("last 7 days", ("02-23 00:00", "03-02 00:00"), ("02-24 00:00", "03-03 00:00")),
        ("last 5 minutes", ("03-02 05:55", "03-02 06:00"), ("03-03 04:55", "03-03 05:00")),
    ],
)
def test_the_window_of_a_monday_run_and_of_a_manual_run_early_on_tuesday(
    scheduler, covers, scheduled, manual
):
    scheduler.set_clock("2026-03-01 12:00")
    scheduler.deploy(dag_file(wallclock("06:00", on="mon-fri", covers=covers)))
    scheduler.run_until("2026-03-03 05:00")
    scheduler.trigger()

    assert scheduler.starts() == ["2026-03-02 06:00"]
    assert scheduler.windows() == [tuple(f"2026-{edge}" for edge in scheduled)]
    assert scheduler.logical_dates() == [f"2026-{scheduled[0]}"]
    assert scheduler.runs()[0].run_id == "scheduled__2026-03-02T06:00:00+01:00"
    assert scheduler.windows(kind="manual") == [tuple(f"2026-{edge}" for edge in manual)]


def test_a_run_for_the_current_month_does_not_wait_for_the_month_to_end(scheduler):
    scheduler.deploy(dag_file(wallclock("06:00", on="day 15", covers="current month")))
    scheduler.run_until("2026-04-16 00:00")

    assert scheduler.starts() == ["2026-03-15 06:00", "2026-04-15 06:00"]
    assert scheduler.logical_dates() == ["2026-03-01 00:00", "2026-04-01 00:00"]
    assert {run.state for run in scheduler.runs()} == {"success"}


def test_a_month_end_run_rolled_into_the_next_month_covers_its_own(scheduler):
    scheduler.set_clock("2026-02-20 12:00")
    scheduler.deploy(dag_file(wallclock("06:00", on="last day", roll="following", covers="current month")))
    scheduler.run_until("2026-04-01 00:00")

    assert scheduler.starts() == ["2026-03-02 06:00", "2026-03-31 06:00"]
    assert scheduler.logical_dates() == ["2026-02-01 00:00", "2026-03-01 00:00"]


def test_a_run_rolled_to_before_its_window_starts_on_time_with_its_task(scheduler):
    scheduler.set_clock("2026-02-20 12:00")
    scheduler.deploy(dag_file(wallclock("06:00", on="day 1", roll="preceding", covers="previous month")))
    scheduler.run_until("2026-02-27 07:00")

    assert scheduler.windows() == [("2026-02-01 00:00", "2026-03-01 00:00")]
    assert [(scheduler.show(run.created), run.tasks) for run in scheduler.runs()] == [
        ("2026-02-27 06:00", {"work": "success"})
    ]


@pytest.mark.parametrize(("day", "hours"), [("2026-03-29", 23), ("2026-10-25", 25)])
def test_the_day_of_a_clock_change_is_covered_whole(scheduler, day, hours):
    scheduler.set_clock(f"{day} 12:00")
    scheduler.deploy(dag_file(wallclock("06:00", covers="previous day")))
    scheduler.run_until(scheduler.instant(day).add(days=2))

    ((start, end),) = [run.window for run in scheduler.runs()]
    assert scheduler.show(start) == f"{day} 00:00"
    assert (end - start).total_seconds() == hours * 3600


@pytest.mark.parametrize(
    ("day", "arguments", "declared"),
    [
        ("2026-03-29", {"at": "02:30"}, ["03:30:00+02:00"]),
        ("2026-03-29", {"at": "02:30", "gap": "skip"}, []),
        ("2026-10-25", {"at": "02:30"}, ["02:30:00+02:00"]),
        ("2026-10-25", {"at": "02:30", "fold": "second"}, ["02:30:00+01:00"]),
        (
            "2026-10-25",
            {"every": "1h", "covers": "interval"},
            ["02:00:00+02:00", "02:00:00+01:00", "03:00:00+01:00"],
        ),
    ],
)
def test_runs_in_a_gap_or_a_fold_start_at_the_instant_in_their_id(scheduler, day, arguments, declared):
    scheduler.set_clock(f"{day} 01:30")
    scheduler.deploy(dag_file(wallclock(**arguments)))
    scheduler.run_until(f"{day} 03:45")

    assert [(run.run_id, run.created) for run in scheduler.runs()] == [
        (f"scheduled__{day}T{time}", scheduler.instant(f"{day}T{time}")) for time in declared
    ]


def test_since_last_run_leaves_no_hole_after_a_pause_an_outage_or_an_edit(scheduler):
    scheduler.deploy(dag_file(wallclock(every="1h", covers="since last run")))
    scheduler.run_until("2026-03-02 13:10")
    scheduler.pause("dag")
    scheduler.run_until("2026-03-02 15:10")
    scheduler.unpause("dag")
    scheduler.run_until("2026-03-02 16:10")
    scheduler.set_clock("2026-03-02 19:40")
    scheduler.run_until("2026-03-02 19:40")
    scheduler.deploy(dag_file(wallclock("00:30", every="1h", covers="since last run")))
    scheduler.run_until("2026-03-02 20:40")

    assert [(start[11:], end[11:]) for start, end in scheduler.windows()] == [
        ("12:00", "13:00"),
        ("13:00", "16:00"),
        ("16:00", "19:00"),
        ("19:00", "20:30"),
    ]
    assert scheduler.runs()[1].run_id == "scheduled__2026-03-02T16:00:00+01:00"


@pytest.mark.parametrize(
    ("covers", "windows"),
    [
        (None, [("02-10 06:00", "02-10 06:00"), ("02-11 06:00", "02-11 06:00")]),
        ("interval", [("02-10 06:00", "02-11 06:00"), ("02-11 06:00", "02-12 06:00")]),
        ("since last run", [("02-10 06:00", "02-11 06:00"), ("02-11 06:00", "02-12 06:00")]),
        ("previous day", [("02-10 00:00", "02-11 00:00"), ("02-11 00:00", "02-12 00:00")]),
        ("last 7 days", [("02-10 00:00", "02-17 00:00"), ("02-11 00:00", "02-18 00:00")]),
    ],
)
def test_a_backfill_selects_logical_dates_and_leaves_the_schedule_alone(scheduler, covers, windows):
    scheduler.deploy(dag_file(wallclock("06:00", covers=covers, missed="latest")))
    runs = scheduler.backfill("2026-02-10 00:00", "2026-02-11 06:00")
    scheduler.run_until("2026-03-03 12:00")

    assert scheduler.windows(kind="backfill") == [(f"2026-{start}", f"2026-{end}") for start, end in windows]
    assert [list(run.tasks) for run in runs] == [["work"], ["work"]]
    assert scheduler.starts() == ["2026-03-03 06:00"]


@pytest.mark.parametrize("slots_ahead", [0, 1])
@pytest.mark.parametrize("catchup", [False, True])
@pytest.mark.parametrize(
    ("covers", "next_logical_date"),
    [
        (None, "2026-03-04 06:00"),
        ("interval", "2026-03-03 06:00"),
        ("previous day", "2026-03-03 00:00"),
        ("since last run", "2026-03-03 06:00"),
    ],
)
def test_a_manual_run_on_a_coming_logical_date_loses_no_window_and_stalls_nothing(
    scheduler, covers, next_logical_date, catchup, slots_ahead
):
    schedule = wallclock("06:00", covers=covers)
    scheduler.deploy(dag_file(schedule, catchup=catchup, start_date=moment("2026-03-02 12:00")))
    scheduler.run_until("2026-03-03 12:00")
    scheduler.trigger(logical_date=scheduler.instant(next_logical_date).add(days=slots_ahead))
    scheduler.run_until("2026-03-06 12:00")

    assert scheduler.starts() == [f"2026-03-0{day} 06:00" for day in (3, 4, 5, 6)]


@pytest.mark.parametrize("logical_date", ["2021-01-01 00:00", "2026-03-03 05:59:59", "2030-01-01 06:00"])
def test_a_manual_run_on_any_other_date_changes_nothing(scheduler, logical_date):
    scheduler.deploy(dag_file(wallclock("06:00", covers="since last run")))
    scheduler.trigger(logical_date=logical_date)
    scheduler.run_until("2026-03-04 12:00")

    assert scheduler.windows() == [
        ("2026-03-02 06:00", "2026-03-03 06:00"),
        ("2026-03-03 06:00", "2026-03-04 06:00"),
    ]


def test_the_manual_window_takes_a_plain_datetime(scheduler):
    """Airflow 3.0's `dags trigger` passes one, where the protocol promises pendulum's."""
    scheduler.deploy(dag_file(wallclock("06:00", covers="previous day")))
    window = scheduler.dag().timetable.infer_manual_data_interval(run_after=scheduler.now)

    assert [scheduler.show(edge) for edge in window] == ["2026-03-01 00:00", "2026-03-02 00:00"]
