"""A date that someone chose names the data: in a manual run and in a backfill, east and west of UTC."""

import pytest

from airflow_wallclock.policy.backfills import local_bounds
from tests.harness import commands
from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.harness.version import AIRFLOW

SHANGHAI, NEW_YORK = "Asia/Shanghai", "America/New_York"
east_and_west = pytest.mark.parametrize("zone", [SHANGHAI, NEW_YORK])


def deploy(scheduler, zone, *at, paused=True, dag=(), **arguments):
    """On 16 December at 14:20. By default, daily at 06:00 for the previous day."""
    scheduler.set_clock("2026-12-16 14:20", zone)
    arguments = arguments or {"covers": "previous day"}
    at = at or ([] if "every" in arguments else ["06:00"])
    scheduler.deploy(dag_file(wallclock(*at, timezone=zone, **arguments), **dict(dag)), paused=paused)


def days(scheduler, runs):
    return [scheduler.show(run.window[0])[:10] for run in runs]


@east_and_west
def test_a_trigger_loads_the_day_that_it_names(scheduler, zone):
    deploy(scheduler, zone)

    runs = [
        scheduler.trigger(logical_date="2026-12-10 00:00", run_id="local_midnight"),
        scheduler.trigger(logical_date="2026-12-10 00:00+00:00", run_id="plain_date"),
        scheduler.trigger(logical_date="2026-12-10 14:20:07", run_id="date_picker"),
    ]

    for run in runs:
        assert tuple(map(scheduler.show, run.window)) == ("2026-12-10 00:00", "2026-12-11 00:00")
        assert (
            scheduler.render(run, "{{ ds }} {{ local_ds() }} {{ logical_date.hour }}")
            == "2026-12-10 2026-12-10 0"
        )


@pytest.mark.parametrize(
    ("typed", "day"),
    [
        ("2026-12-10", "2026-12-10"),
        ("2026-12-10T00:00+00:00", "2026-12-09"),
        ("2026-12-10T00:00Z", "2026-12-09"),
    ],
)
def test_on_the_command_line_a_written_offset_makes_an_instant(scheduler, typed, day):
    deploy(scheduler, NEW_YORK)

    assert days(scheduler, [commands.trigger(scheduler, typed)]) == [day]


def test_airflows_midnight_is_an_instant_if_it_starts_a_window_unless_it_was_typed(scheduler):
    deploy(scheduler, NEW_YORK, every="1h", covers="interval")

    assert (
        scheduler.show(scheduler.trigger(logical_date="2026-12-10 00:00+00:00").window[0])
        == "2026-12-09 19:00"
    )
    scheduler.set_clock("2026-12-16 14:21")
    assert scheduler.show(commands.trigger(scheduler, "2026-12-11").window[0]) == "2026-12-11 00:00"


@pytest.mark.parametrize(
    ("arguments", "chosen", "window"),
    [
        ({"covers": "interval"}, "2026-12-10 03:00", ("2026-12-10 06:00", "2026-12-11 06:00")),
        ({"covers": "last 7 days"}, "2026-12-03 00:00", ("2026-12-03 00:00", "2026-12-10 00:00")),
        (
            {"on": "day 1", "covers": "previous month"},
            "2026-11-15 00:00",
            ("2026-11-01 00:00", "2026-12-01 00:00"),
        ),
        (
            {"on": "mon", "covers": "previous day"},
            "2026-12-10 00:00",
            ("2026-12-10 00:00", "2026-12-11 00:00"),
        ),
        (
            {"on": "mon-fri", "covers": "previous business day"},
            "2026-12-12 09:00",
            ("2026-12-12 00:00", "2026-12-13 00:00"),
        ),
        ({"on": "mon-fri"}, "2026-12-10 00:00", ("2026-12-10 06:00", "2026-12-10 06:00")),
        ({"every": "1h", "covers": "interval"}, "2026-12-16 09:30", ("2026-12-16 09:00", "2026-12-16 10:00")),
        # A form that was left on "now", or nearly.
        ({"covers": "previous day"}, "2026-12-16 14:20", ("2026-12-15 00:00", "2026-12-16 00:00")),
        ({"covers": "previous day"}, "2026-12-16 09:11", ("2026-12-15 00:00", "2026-12-16 00:00")),
        ({"covers": "previous hour"}, "2026-12-16 14:19", ("2026-12-16 13:00", "2026-12-16 14:00")),
        ({"every": "1h", "covers": "interval"}, "2026-12-16 14:19", ("2026-12-16 13:00", "2026-12-16 14:00")),
        ({"on": "mon-fri"}, "2026-12-16 14:19", ("2026-12-16 14:19", "2026-12-16 14:19")),
        # Today's midnight is no such form.
        ({"covers": "previous day"}, "2026-12-16 00:00", ("2026-12-16 00:00", "2026-12-17 00:00")),
        (
            {"covers": "previous day", "dates": "utc"},
            "2026-12-16 00:00",
            ("2026-12-15 00:00", "2026-12-16 00:00"),
        ),
    ],
)
def test_the_window_of_a_chosen_date(scheduler, arguments, chosen, window):
    deploy(scheduler, SHANGHAI, **arguments)

    assert tuple(map(scheduler.show, scheduler.trigger(logical_date=chosen).window)) == window


@pytest.mark.parametrize(
    ("covers", "chosen"), [("previous day", "2026-12-16 00:00"), (None, "2026-12-17 06:00")]
)
def test_a_run_for_a_window_that_has_not_ended_leaves_the_scheduled_one_its_place(scheduler, covers, chosen):
    deploy(scheduler, SHANGHAI, paused=False, covers=covers)
    scheduler.trigger(logical_date=chosen)
    scheduler.run_until("2026-12-17 07:00")

    assert (scheduler.starts(), scheduler.logical_dates()) == (["2026-12-17 06:00"], [chosen])


def test_the_dags_first_day_as_a_plain_date_has_its_tasks(scheduler):
    deploy(scheduler, NEW_YORK, dag={"start_date": moment("2026-12-11 06:00", NEW_YORK)})

    run = commands.trigger(scheduler, "2026-12-10")

    assert (days(scheduler, [run]), list(run.tasks)) == (["2026-12-10"], ["work"])


def test_rendering_a_task_on_the_command_line_shows_that_day(scheduler, capsys):
    deploy(scheduler, NEW_YORK, dag={"tasks": 'BashOperator(task_id="work", bash_command="load {{ ds }}")'})

    commands.airflow("tasks", "render", "dag", "work", "2026-12-10")

    assert "load 2026-12-10" in capsys.readouterr().out


@pytest.mark.parametrize("zone", [SHANGHAI, "America/Toronto"])
@pytest.mark.parametrize(
    "schedule",
    [
        "None",
        'CronDataIntervalTimetable("0 6 * * *", ZONE)',
        'CronTriggerTimetable("0 6 * * *", timezone=ZONE)',
        "DeltaDataIntervalTimetable(timedelta(days=1))",
    ],
)
def test_on_other_dags_only_the_macros_follow_a_chosen_date(scheduler, schedule, zone):
    scheduler.set_clock("2026-12-16 14:20", zone)
    scheduler.deploy(
        dag_file(schedule, header=f"ZONE = {zone!r}", start_date=moment("2026-01-01", zone)), paused=True
    )

    typed = scheduler.trigger(logical_date="2026-06-02 00:00+00:00", run_id="typed")
    local = scheduler.trigger(logical_date="2026-12-10 00:00", run_id="local")

    assert scheduler.render(typed, "{{ local_ds() }} {{ ts }}") == "2026-06-02 2026-06-02T00:00:00+00:00"
    assert scheduler.render(local, "{{ local_ds() }}") == "2026-12-10"


def test_a_stock_dags_run_with_no_chosen_date_keeps_its_day_when_it_is_cleared(scheduler):
    from airflow.models.log import Log
    from airflow.utils.session import create_session

    scheduler.set_clock("2026-12-16 14:20", SHANGHAI)
    scheduler.deploy(dag_file(f'CronDataIntervalTimetable("0 0 * * *", "{SHANGHAI}")'))
    run = scheduler.trigger()
    with scheduler.inside_task(run) as context, create_session() as session:
        if AIRFLOW < (3,):
            session.add(Log("running", context["ti"]))  # as its worker does
    scheduler.run_until("2026-12-19 12:00")
    scheduler.clear(run)
    scheduler.schedule()

    assert scheduler.render(run, "{{ local_ds() }}") == "2026-12-15"


@east_and_west
@pytest.mark.parametrize(("first", "last"), [(1, 30), (14, 14)])
def test_a_backfill_by_plain_dates_is_for_those_days(scheduler, zone, first, last):
    deploy(scheduler, zone, paused=False)

    runs = commands.backfill(scheduler, f"2026-11-{first:02}", f"2026-11-{last:02}")

    assert days(scheduler, runs) == [f"2026-11-{day:02}" for day in range(first, last + 1)]


def test_a_backfilled_day_has_every_run_that_starts_a_window_on_it(scheduler):
    deploy(scheduler, NEW_YORK, paused=False, every="1h", covers="interval")

    assert days(scheduler, commands.backfill(scheduler, "2026-11-01", "2026-11-01")) == ["2026-11-01"] * 25


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        # From a browser in Berlin, in Auckland, and in Berlin across its clock change.
        ("2026-11-09T23:00+00:00", "2026-11-11T22:59:59.999+00:00", ["2026-11-10", "2026-11-11"]),
        ("2026-11-09T11:00+00:00", "2026-11-11T10:59:59.999+00:00", ["2026-11-10", "2026-11-11"]),
        ("2026-10-24T22:00+00:00", "2026-10-26T22:59:59.999+00:00", ["2026-10-25", "2026-10-26"]),
        ("2026-11-09T23:00+00:00", "2026-11-11T22:59+00:00", ["2026-11-10", "2026-11-11"]),
        # Instants, as `audit` prints them.
        ("2026-11-10T00:00+08:00", "2026-11-11T00:00+08:00", ["2026-11-10", "2026-11-11"]),
        ("2026-11-10T00:00+00:00", "2026-11-11T00:00+00:00", ["2026-11-11"]),
        ("2026-11-10T01:00+08:00", "2026-11-11T12:00+08:00", ["2026-11-11"]),
    ],
)
def test_a_backfills_bounds_with_times(scheduler, first, last, expected):
    deploy(scheduler, SHANGHAI, paused=False)

    assert days(scheduler, commands.backfill(scheduler, first, last)) == expected


def test_a_day_long_hole_in_an_every_minute_dag_is_no_range_of_dates(scheduler):
    deploy(scheduler, SHANGHAI, every="1m")
    hole = scheduler.instant("2026-11-10 07:00"), scheduler.instant("2026-11-11 06:59")

    assert local_bounds(scheduler.dag(), *hole) == hole


def test_an_interval_given_by_hand_is_kept(scheduler):
    if AIRFLOW < (3,):
        pytest.skip("through Airflow 3's REST model")
    from airflow.api_fastapi.core_api.datamodels.dag_run import TriggerDAGRunPostBody
    from airflow.models.serialized_dag import SerializedDagModel
    from airflow.utils.session import create_session
    from airflow.utils.types import DagRunTriggeredByType

    deploy(scheduler, SHANGHAI)
    start, end = scheduler.instant("2026-12-09 00:00"), scheduler.instant("2026-12-10 00:00")
    body = TriggerDAGRunPostBody(logical_date=end, data_interval_start=start, data_interval_end=end)
    with create_session() as session:
        dag = SerializedDagModel.get_dag("dag", session=session)
        asked = {
            name: body.validate_context(dag)[name]
            for name in ("run_id", "logical_date", "data_interval", "run_after")
        }
        dag.create_dagrun(
            **asked,
            run_type="manual",
            state="queued",
            triggered_by=DagRunTriggeredByType.REST_API,
            session=session,
        )

    assert days(scheduler, scheduler.runs()) == ["2026-12-09"]


def test_dates_utc_leaves_a_backfills_bounds_alone(scheduler):
    deploy(scheduler, SHANGHAI, paused=False, covers="previous day", dates="utc")

    assert days(scheduler, commands.backfill(scheduler, "2026-11-01", "2026-11-03")) == [
        "2026-11-02",
        "2026-11-03",
    ]


@pytest.mark.skipif(AIRFLOW >= (3,), reason="an option of Airflow 2's command")
def test_reset_dagruns_clears_only_the_days_named(scheduler):
    deploy(scheduler, SHANGHAI, paused=False)
    scheduler.run_until("2026-12-19 07:00")

    commands.backfill(scheduler, "2026-12-16", "2026-12-17", "--reset-dagruns", "--yes")

    assert {days(scheduler, [run])[0]: run.tasks["work"] for run in scheduler.runs()} == {
        "2026-12-16": None,
        "2026-12-17": None,
        "2026-12-18": "success",
    }
