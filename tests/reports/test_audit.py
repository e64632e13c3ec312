"""`airflow-wallclock audit`, on what Airflow's own scheduler has stored."""

import functools
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from airflow import settings
from airflow.jobs.job import Job
from airflow.utils.session import create_session

from airflow_wallclock.db import tables
from tests.harness.auditing import SIX, ZONE, by_id, deploy, holes, log, lose, outage_until, run_airflow
from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.harness.version import AIRFLOW


def test_a_healthy_dag_has_lateness_and_no_findings(scheduler, audit):
    deploy(scheduler, dag=wallclock("06:00", timezone=ZONE, covers="previous day", delay="10m"), by_hand=None)
    for when in ("2026-03-02 06:10:02", "2026-03-03 06:30", "2026-03-04 06:10:05"):
        outage_until(scheduler, when)
    scheduler.set_clock("2026-03-05 06:10:30")  # due, but within the grace

    result = audit("--json")

    (report,) = result.json["dags"]
    assert (result.status, report["declared"], report["ran"], report["missed"]) == (0, 6, 3, [])
    assert report["lateness"] == {"median": 5, "worst": 1200, "worst_run_id": scheduler.runs()[1].run_id}
    assert holes(report) == [("before the DAG existed", "27T06", "01T06")]
    assert by_id(audit("--json", "--grace", "10s"))["dag"]["missed"] == ["2026-03-05T06:00:00+08:00"]
    assert audit("--max-lateness", "20m").status == 0
    late = audit("--max-lateness", "19m")
    assert late.status == 1
    assert f"{scheduler.runs()[1].run_id} started 20m late" in late.out


@pytest.mark.filterwarnings("error:TypeDecorator")
def test_a_cleared_run_is_not_late(scheduler, audit):
    deploy(scheduler, dag=SIX)
    scheduler.run_until("2026-03-03 12:00")
    scheduler.clear(scheduler.runs()[0])
    scheduler.settle()

    report = by_id(audit("--json"))["dag"]

    assert (report["ran"], report["lateness"]["worst"]) == (2, 0)


def test_the_printed_backfill_fills_exactly_the_hole(scheduler, audit):
    schedules = {
        "no_window": SIX,
        "previous_day": wallclock("06:00", timezone=ZONE, covers="previous day"),
        "last_7_days": wallclock("06:00", timezone=ZONE, covers="last 7 days", delay="5m"),
        "-interval": wallclock("06:00", timezone=ZONE, covers="interval"),
        "cron_interval": f'CronDataIntervalTimetable("0 6 * * *", "{ZONE}")',
        "cron_lookback": f'CronTriggerTimetable("0 6 * * *", timezone="{ZONE}", interval=timedelta(days=2))',
    }
    deploy(scheduler, **schedules)
    scheduler.run_until("2026-03-02 12:00")
    scheduler.set_clock("2026-03-06 06:20")
    scheduler.parse()
    scheduler.settle()
    scheduler.run_until("2026-03-07 12:00")
    for dag_id in ("previous_day", "last_7_days", "-interval"):  # these have caught up
        lose(dag_id, *scheduler.runs(dag_id)[1:4])

    result = audit("--json", "--from", "2026-03-02T00:00+08:00")

    assert result.status == 1
    assert by_id(result).keys() == schedules.keys()
    text = audit().out
    for dag_id, report in by_id(result).items():
        assert report["missed"][:3] == [f"2026-03-0{day}T06:00:00+08:00" for day in (3, 4, 5)], dag_id
        (line,) = report["backfill"]
        assert f"    {line}\n" in text
        run_airflow(scheduler, line)
        assert len(scheduler.runs(dag_id, kind="backfill")) == len(report["missed"]), dag_id
    assert scheduler.windows("previous_day", kind="backfill") == [
        (f"2026-03-0{day} 00:00", f"2026-03-0{day + 1} 00:00") for day in (2, 3, 4)
    ]
    after = audit("--json", "--from", "2026-03-02T00:00+08:00")
    assert after.status == 0
    assert {(report["declared"], report["ran"]) for report in after.json["dags"]} == {(6, 6)}


def test_the_backfill_holds_a_cron_time_on_the_eve_of_a_clock_change(scheduler, audit):
    scheduler.set_clock("2026-03-26 12:00", "Europe/Berlin")
    deploy(scheduler, dag='CronTriggerTimetable("30 2 * * *", timezone="Europe/Berlin")')
    scheduler.run_until("2026-03-27 12:00")
    scheduler.set_clock("2026-03-28 12:00")

    run_airflow(scheduler, *by_id(audit("--json"))["dag"]["backfill"])

    assert scheduler.logical_dates(kind="backfill") == ["2026-03-28 02:30"]


def test_a_pause_is_told_from_an_outage_and_is_not_backfilled(scheduler, audit):
    deploy(scheduler, dag=wallclock(every="1h", timezone=ZONE))
    scheduler.run_until("2026-03-01 13:10")
    outage_until(scheduler, "2026-03-01 15:10")
    outage_until(scheduler, "2026-03-01 17:10")
    run_airflow(scheduler, "airflow dags pause dag")
    scheduler.run_until("2026-03-01 19:10")
    run_airflow(scheduler, "airflow dags unpause dag")
    outage_until(scheduler, "2026-03-01 21:10")
    scheduler.pause("dag")  # leaves no record of when
    scheduler.run_until("2026-03-01 23:10")

    report = by_id(audit("--json", "--from", "2026-03-01T12:30+08:00"))["dag"]

    assert holes(report) == [
        ("missed", "01T14", "01T14"),
        ("missed", "01T16", "01T16"),
        ("paused", "01T18", "01T19"),
        ("missed", "01T20", "01T20"),
        ("paused", "01T22", "01T23"),
    ]
    assert len(report["backfill"]) == (2 if AIRFLOW >= (3,) else 3)
    scheduler.unpause("dag")
    run_airflow(scheduler, report["backfill"][0])
    filled = ["2026-03-01 14:00", "2026-03-01 16:00"]
    assert scheduler.logical_dates(kind="backfill") == filled[: 2 if AIRFLOW >= (3,) else 1]


def test_every_way_that_airflow_logs_a_pause_is_read(scheduler, audit):
    entities = '{"actions": [{"action": "update", "entities": [{"dag_id": "bulk", "is_paused": true}]}]}'
    ways = {
        "old_ui": ("paused", "old_ui", "[('is_paused', 'false'), ('dag_id', 'old_ui')]"),
        "ui": ("paused", "ui", '{"is_paused": true}'),
        "failures": ("paused", "failures", "[('dag_id', 'failures'), ('is_paused', True)]"),
        "api": ("api.patch_dag", "api", '{"is_paused": true}'),
        "drained": ("patch_dag", "drained", '{"is_paused": null, "scheduling_state": "draining"}'),
        "bulk": ("bulk_dags", None, entities),
        "by_pattern": ("patch_dags", None, '{"dag_id_pattern": "by%TERN", "is_paused": true}'),
        "by_regex": ("cli_dag_pause", "^by_r.*", '{"full_command": "[\'--treat-dag-id-as-regex\']"}'),
        "refused": ("patch_dag", "refused", '{"method": "PATCH"}'),
    }
    deploy(scheduler, **dict.fromkeys(ways, SIX))
    scheduler.run_until("2026-03-02 12:00")
    for row in ways.values():
        log(scheduler, *row)
    log(scheduler, "cli_dag_pause", "(", "--treat-dag-id-as-regex")
    outage_until(scheduler, "2026-03-04 06:00")
    scheduler.set_clock("2026-03-04 12:00")

    reasons = {dag_id: holes(report)[-1] for dag_id, report in by_id(audit("--json")).items()}

    assert reasons == {
        dag_id: ("missed" if dag_id == "refused" else "paused", "03T06", "03T06") for dag_id in ways
    }


def test_a_request_to_pause_that_the_runs_contradict_explains_nothing(scheduler, audit):
    hourly = functools.partial(wallclock, every="1h", timezone=ZONE)
    deploy(
        scheduler, late=hourly(), short=hourly(covers="interval"), overdue=wallclock("14:00", timezone=ZONE)
    )
    scheduler.run_until("2026-03-01 13:10")
    for dag_id in ("late", "short", "overdue"):
        log(scheduler, "cli_dag_pause", dag_id, None)  # and answered "n"
    scheduler.set_clock("2026-03-01 15:30")
    assert holes(by_id(audit("--json"))["overdue"])[-1] == ("missed", "01T14", "01T14")
    outage_until(scheduler, "2026-03-01 15:30")
    scheduler.run_until("2026-03-01 16:10")
    lose("short", *scheduler.runs("short")[2:4])  # a pause this short would have left none out

    reports = by_id(audit("--json"))

    assert holes(reports["late"])[-1] == ("missed", "01T14", "01T14")
    assert holes(reports["short"])[-1] == ("missed", "01T14", "01T15")


def test_a_window_that_was_joined_after_an_edit_fills_its_time(scheduler, audit):
    deploy(scheduler, dag=wallclock("05:00", timezone=ZONE, covers="interval"))
    scheduler.run_until("2026-03-02 12:00")
    deploy(scheduler, dag=wallclock("07:00", timezone=ZONE, covers="interval"))
    scheduler.run_until("2026-03-04 12:00")

    result = audit("--json", "--from", "2026-03-02T06:00+08:00")

    assert (result.status, by_id(result)["dag"]["ran"]) == (0, 2)
    assert holes(by_id(result)["dag"]) == [("before this schedule", "02T07", "02T07")]


def test_a_new_dag_waits_paused_and_catching_up_is_not_lateness(scheduler, audit):
    catching_up = dag_file(SIX, dag_id="catchup", catchup=True, start_date=moment("2026-02-28", ZONE))
    scheduler.deploy(dag_file(SIX) + catching_up, paused=True)
    scheduler.run_until("2026-03-03 12:00")
    scheduler.unpause("dag")
    run_airflow(scheduler, "airflow dags unpause catchup")
    scheduler.run_until("2026-03-04 12:00")

    result = audit("--json")

    assert result.status == 0
    assert holes(by_id(result)["dag"])[1:] == [("paused", "02T06", "03T06")]
    catchup = by_id(result)["catchup"]
    assert (catchup["declared"], catchup["ran"], catchup["lateness"]["worst"]) == (5, 5, 0)


def test_times_before_an_edit_of_the_schedule_were_not_missed(scheduler, audit):
    cron = f'CronDataIntervalTimetable("0 {{}} * * *", "{ZONE}")'.format
    deploy(scheduler, ours=SIX, stock=cron(6), denser=SIX)
    scheduler.run_until("2026-03-03 12:00")
    denser = wallclock(["06:00", "07:00"], timezone=ZONE)
    deploy(scheduler, ours=wallclock("07:00", timezone=ZONE), stock=cron(7), denser=denser)
    scheduler.run_until("2026-03-05 12:00")
    outage_until(scheduler, "2026-03-07 12:00")

    reports = by_id(audit("--json"))

    for dag_id in ("ours", "stock"):
        assert reports[dag_id]["missed"] == ["2026-03-06T07:00:00+08:00"]
        assert "before this schedule" in [reason for reason, *_ in holes(reports[dag_id])]
    if AIRFLOW >= (3,):
        assert reports["denser"]["missed"][0] == "2026-03-06T06:00:00+08:00"
    else:  # every old run fits the new schedule, so nothing shows the edit
        assert "If that changed the schedule" in reports["denser"]["notes"][-1]


def test_a_time_whose_data_another_run_took_is_not_missed(scheduler, audit):
    deploy(scheduler, dag=wallclock("06:00", timezone=ZONE, covers="since last run"), by_hand=SIX)
    scheduler.run_until("2026-03-02 12:00")
    outage_until(scheduler, "2026-03-04 12:00")
    scheduler.trigger("by_hand", logical_date="2026-03-03 06:00")

    result = audit("--json")

    assert result.status == 0
    assert holes(by_id(result)["dag"])[-1] == ("covered by a later run", "03T06", "03T06")
    assert by_id(result)["by_hand"]["ran"] == 3


def test_times_dropped_on_purpose_are_listed_and_raise_no_alarm(scheduler, audit):
    hourly = functools.partial(wallclock, every="1h", timezone=ZONE)
    deploy(
        scheduler,
        latest=hourly(covers="interval", missed="latest"),
        bounded=hourly(covers="interval", max_delay="90m"),
        strict=hourly(max_delay="10m"),
        by_default=hourly(max_delay="1 day"),
    )
    scheduler.run_until("2026-03-01 13:10")
    outage_until(scheduler, "2026-03-01 17:20")
    since = "--from", "2026-03-01T12:30+08:00"

    reports = by_id(audit("--json", *since))

    assert {dag_id: holes(report) for dag_id, report in reports.items()} == {
        "latest": [('dropped by missed="latest"', "01T14", "01T16")],
        "bounded": [("dropped by max_delay", "01T14", "01T15")],
        "strict": [("dropped by max_delay", "01T14", "01T17")],
        "by_default": [("missed", "01T14", "01T16")],
    }
    assert reports["bounded"]["dropped"] == ["2026-03-01T14:00:00+08:00", "2026-03-01T15:00:00+08:00"]
    assert reports["bounded"]["lateness"]["worst"] == 80 * 60
    assert 'With missed="all" each would run' in reports["by_default"]["notes"][0]
    asked_for = audit("latest", "bounded", "strict", *since)
    assert (asked_for.status, "backfill" in asked_for.out) == (0, False)
    assert asked_for.out.endswith("No time was missed. Dropped on purpose: 9.\n")


def test_max_delay_does_not_hide_a_scheduler_that_is_down(scheduler, audit):
    deploy(scheduler, dag=wallclock(every="1h", timezone=ZONE, max_delay="10m"))
    scheduler.run_until("2026-03-01 13:10")
    with create_session() as session:
        session.execute(
            sa.insert(Job.__table__).values(job_type="SchedulerJob", latest_heartbeat=scheduler.now)
        )
    scheduler.set_clock("2026-03-01 15:30")
    scheduler.parse()

    report = by_id(audit("--json"))["dag"]

    assert holes(report)[-1] == ("missed", "01T14", "01T15")
    assert "No scheduler has run since 2026-03-01 13:10 CST" in report["notes"][-1]


def test_a_run_with_the_logical_date_and_another_window_fills_nothing(scheduler, audit):
    deploy(
        scheduler,
        stock=f'CronDataIntervalTimetable("0 0 * * *", "{ZONE}")',
        ours=wallclock("00:00", timezone=ZONE, covers="previous day"),
    )
    scheduler.run_until("2026-03-02 12:00")
    by_hand = scheduler.trigger("stock", logical_date="2026-03-02 00:00")
    scheduler.trigger("ours", logical_date="2026-03-02 00:00")
    scheduler.settle()
    scheduler.run_until("2026-03-04 12:00")

    for since in ("2026-03-02T00:00+08:00", "2026-03-02T18:00+08:00"):
        result = audit("--json", "--from", since)
        stock, ours = by_id(result)["stock"], by_id(result)["ours"]
        assert (result.status, stock["backfill"], ours["holes"]) == (1, [], [])
        assert holes(stock) == [("logical date taken", "03T00", "03T00")]
        assert stock["notes"][0].startswith(f"{by_hand.run_id} has the logical date of 2026-03-03 00:00 CST")

    lose("stock", by_hand)
    run_airflow(scheduler, *by_id(audit("--json"))["stock"]["backfill"])
    assert scheduler.windows("stock", kind="backfill") == [("2026-03-02 00:00", "2026-03-03 00:00")]


def test_a_delta_timetable_is_counted_from_its_own_runs(scheduler, audit):
    deploy(scheduler, dag="DeltaDataIntervalTimetable(timedelta(hours=1))")
    scheduler.run_until("2026-03-01 14:10")
    outage_until(scheduler, "2026-03-01 18:10")

    report = by_id(audit("--json"))["dag"]

    assert report["missed"] == [f"2026-03-01T{hour:02}:00:00+00:00" for hour in (7, 8, 9)]
    run_airflow(scheduler, *report["backfill"])
    assert scheduler.logical_dates(kind="backfill") == [f"2026-03-01 {hour}:00" for hour in (14, 15, 16)]


def test_a_broken_file_and_a_stopped_scheduler_are_named(scheduler, audit):
    deploy(scheduler, "broken.py", broken=SIX)
    deploy(scheduler, waiting=SIX)
    scheduler.run_until("2026-03-02 12:00")
    scheduler.deploy("import airflow, no_such_dag_module", "broken.py")
    scheduler.set_clock("2026-03-03 12:00")

    reports = by_id(audit("--json"))

    assert reports["broken"]["missed"] == reports["waiting"]["missed"] == ["2026-03-03T06:00:00+08:00"]
    assert "broken.py, fails to import" in reports["broken"]["notes"][0]
    assert "The scheduler has not got this far" in reports["waiting"]["notes"][0]


def test_a_dag_that_has_ended_is_not_said_to_be_behind(scheduler, audit):
    scheduler.deploy(dag_file(SIX, end_date=moment("2026-03-03 12:00", ZONE)))
    scheduler.run_until("2026-03-04 12:00")
    lose("dag", scheduler.runs()[-1])

    report = by_id(audit("--json"))["dag"]

    assert (report["missed"], report["notes"]) == (["2026-03-03T06:00:00+08:00"], [])


@pytest.mark.skipif(AIRFLOW < (3, 4), reason="AssetAndTimeSchedule is new in 3.4")
def test_a_dag_that_also_waits_for_assets_says_so(scheduler, audit):
    header = "from airflow.sdk import Asset, AssetAndTimeSchedule\nfrom airflow_wallclock import *"
    scheduler.deploy(dag_file(f'AssetAndTimeSchedule(timetable={SIX}, assets=[Asset("a")])', header=header))
    scheduler.run_until("2026-03-02 12:00")

    assert "also wait for assets" in by_id(audit("--json"))["dag"]["notes"][0]


def test_a_run_of_a_renamed_dag_is_stranded_and_its_file_name_stays_text(scheduler, audit):
    deploy(scheduler, old_name=SIX)
    scheduler.run_until("2026-03-02 07:00", finish=False)
    deploy(scheduler, new_name=SIX)
    with create_session() as session:  # the DAG processor's manager does this, a minute later
        gone = {"is_stale": True} if AIRFLOW >= (3,) else {"is_active": False}
        session.execute(
            sa.update(tables.DAG.dag_id.table).where(tables.DAG.dag_id == "old_name").values(gone)
        )
        session.execute(sa.update(tables.DAG.dag_id.table).values(fileloc="[red]\x1b[2J.py"))
    scheduler.set_clock("2026-03-02 08:00")

    result = audit("--from", "10m")

    assert result.status == 1
    assert "old_name: scheduled__2026-03-02T06:00:00+08:00, running since 2026-03-01 22:00 UTC" in result.out
    assert "[red]\\x1b[2J.py now declares new_name" in result.out
    assert [run["now_in_file"] for run in audit("--json").json["stranded"]] == [["new_name"]]


def test_it_only_reads_and_its_queries_do_not_grow_with_the_dags(scheduler, audit):
    def statements():
        seen = []

        def note(_connection, _cursor, statement, *_):
            seen.append(statement.split()[0])

        with closing(sqlite3.connect(settings.engine.url.database)) as other:
            before = other.execute("PRAGMA data_version").fetchone()
            sa.event.listen(settings.engine, "before_cursor_execute", note)
            assert audit().status == 1
            sa.event.remove(settings.engine, "before_cursor_execute", note)
            assert other.execute("PRAGMA data_version").fetchone() == before
        return seen

    deploy(scheduler, dag=SIX)
    outage_until(scheduler, "2026-03-03 12:00")
    scheduler.set_clock("2026-03-04 12:00")
    of_one = statements()
    deploy(scheduler, "more.py", **{f"dag_{number}": SIX for number in range(4)})

    assert statements() == of_one
    assert set(of_one) == {"SELECT"}


def test_a_dag_that_cannot_be_audited_hides_no_other(scheduler, audit):
    deploy(scheduler, dag=SIX, seconds=wallclock(every="1s"), lost=wallclock("07:00"))
    with create_session() as session:
        column, is_lost = tables.SERIALIZED.data, tables.SERIALIZED.dag_id == "lost"
        stored = session.scalar(sa.select(column).where(is_lost))
        stored["dag"]["timetable"]["__type"] = "uninstalled.Timetable"
        session.execute(sa.update(column.table).where(is_lost).values(data=stored))

    result = audit("--json", "--from", "12d")

    problems = {dag_id: report["problem"] for dag_id, report in by_id(result).items()}
    assert (result.status, problems["dag"]) == (1, None)
    assert "more than 1,000,000 runs" in problems["seconds"]
    assert "uninstalled.Timetable" in problems["lost"]


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        (["dagg"], "no DAG 'dagg'. Did you mean 'dag'?"),
        (["--from", "last tuesday"], "'last tuesday' is neither a time nor a length"),
        (["--from", "2026-02-30"], "2026-02-30"),
        (["--from", "01/02/2026"], "ambiguous"),
        (["--from", "1440 minutes", "--until", "2d"], "is empty"),
        (["--from", "2030-01-01"], "is empty"),
        (["--from", "1d", "--until", "2 days ago"], "is empty"),
        (["--from", "1999-01-01"], "longer than ten years"),
        (["--max-lateness", "soon"], "--max-lateness"),
    ],
)
def test_bad_use_is_one_line(scheduler, audit, words, phrase):
    if words == ["dagg"]:
        deploy(scheduler, dag=SIX)
    audit(*words).assert_refused(phrase)


def test_a_missing_or_empty_database_is_one_line_and_is_not_created(audit, monkeypatch, tmp_path):
    path = tmp_path / "airflow.db"
    monkeypatch.setattr(settings, "engine", sa.create_engine(f"sqlite:///{path}"))

    audit().assert_refused("no Airflow database", "AIRFLOW_HOME")
    assert not path.exists()
    path.touch()
    audit().assert_refused("no such table")
