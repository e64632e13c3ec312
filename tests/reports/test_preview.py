"""`preview` with flags alone, and what all subcommands share."""

import json
import os
import pty
import shlex
import subprocess
import sys
from datetime import datetime, timezone

import pytest
from icalendar import Calendar

from airflow_wallclock import cli
from airflow_wallclock.cli import preview as preview_command
from tests.harness.command import command

SALES = "--at 06:00 --timezone Asia/Shanghai --covers 'previous day' --from 2027-01-01T00:00Z"
EASTER = "--at 18:00 --timezone Europe/Berlin --calendar DE --from 2027-03-25"


@pytest.fixture
def preview(capfd):
    return lambda line: command(capfd, "preview", *shlex.split(line))


def times(result):
    return [run["at"] for run in result.json]


@pytest.mark.parametrize(("dates", "ds"), [("", "2027-01-01"), ("--dates UTC", "2026-12-31")])
def test_ds_follows_dates(preview, dates, ds):
    assert preview(f"{SALES} {dates} --count 1 --json --details").json[0]["ds"] == ds


def test_json_has_the_times_and_the_window(preview):
    result = preview(f"{SALES} --delay 15m --count 1 --json")
    assert (result.status, result.err) == (0, "")
    assert result.json == [
        {
            "at": "2027-01-02T06:00:00+08:00",
            "run_after": "2027-01-02T06:15:00+08:00",
            "window": ["2027-01-01T00:00:00+08:00", "2027-01-02T00:00:00+08:00"],
        }
    ]


def test_a_row_has_local_time_utc_the_window_and_both_dates(preview):
    _, header, row = (" ".join(line.split()) for line in preview(f"{SALES} --count 1").out.splitlines())
    assert header == "Asia/Shanghai time UTC window ds local_ds"
    assert row == (
        "Sat 2027-01-02 06:00 CST 2027-01-01 22:00 2027-01-01 00:00 to 2027-01-02 00:00 2027-01-01 2027-01-01"
    )


@pytest.mark.parametrize(
    ("line", "remark"),
    [
        (EASTER, "no run on Fri 2027-03-26: Good Friday"),
        (f"{EASTER} --until 2027-03-27", "no run on Fri 2027-03-26: Good Friday"),
        (f"{EASTER} --on 'day 26' --roll following", "rolled from 2027-03-26 (Good Friday)"),
        (f"{EASTER} --skip 2027-03-30..2027-04-01", "no run from Tue 2027-03-30 to Thu 2027-04-01"),
        (f"{EASTER} --covers yesterday", "no window covers 2027-03-25 00:00 CET to 2027-03-29 00:00 CEST"),
        ("--at 02:30 --timezone Europe/Berlin --from 2027-03-27", "moved from 02:30"),
        ("--at 02:30 --timezone Europe/Berlin --from 2027-03-27 --gap skip", "no run on Sun 2027-03-28"),
        ("--at 09:00 --timezone Asia/Shanghai --calendar CN --from 2060-01-01", "projected"),
    ],
)
def test_it_says_why_a_run_moved_or_is_absent(preview, line, remark):
    assert preview(line).out.count(remark) == 1


def test_details_put_the_remarks_in_json(preview):
    run = preview(f"{EASTER} --count 2 --json --details").json[1]
    assert run["absent_before"][0] == {"day": "2027-03-26", "reason": "Good Friday"}
    assert (run["ds"], run["local_ds"], run["moved"]) == ("2027-03-30", "2027-03-30", [])


def test_the_repeated_hour_leaves_no_false_hole(preview):
    line = "--every 30m --timezone Europe/Berlin --covers interval --from '2027-10-31 01:30' --count 6"
    assert "no window" not in preview(line).out
    assert [at[11:] for at in times(preview(f"{line} --json"))][2:4] == ["02:30:00+02:00", "02:00:00+01:00"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--until 2027-01-03", ["01T00:00", "02T00:00"]),
        ("--at 6am --at 6pm --count 2", ["01T06:00", "01T18:00"]),
        ("--at mon-fri=06:00 --at sat,sun=09:00 --count 2", ["01T06:00", "02T09:00"]),
        ("--every 8h --between 09:00 17:00 --count 3", ["01T09:00", "01T17:00", "02T09:00"]),
        ("--every 8h --between 09:00-17:00 --count 2", ["01T09:00", "01T17:00"]),
        ("--at '0 6 * * 1' --count 1", ["04T06:00"]),
        ("--on 'last day of week' --week-starts sun --count 1", ["02T00:00"]),
    ],
)
def test_flags_as_people_type_them(preview, line, expected):
    result = preview(f"{line} --timezone -05:00 --from 2027-01-01 --json")
    assert times(result) == [f"2027-01-{time}:00-05:00" for time in expected]


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("", "give a DAG file"),
        ("--at 06:00", "timezone is required"),
        ("--at 25:00 --timezone UTC", "25:00"),
        ("--timezone CST", "Asia/Shanghai"),
        ("--timezone UTC --timezone Asia/Tokyo", "keep one"),
        ("--timezone UTC --count 0", "--count 0"),
        ("--timezone UTC --count many", "many"),
        ("--timezone UTC --from soon", "soon"),
        ("--timezone UTC --from 2027-02-01 --until 2027-01-01", "not after the start"),
        ("--timezone UTC --covers previous day", "quote values"),
        ("--timezone UTC --at mon=06:00 --at 07:00", "names no days"),
        ("--timezone UTC --json --ics", "stdout"),
        ("--timezone UTC --ics /nowhere/runs.ics", "/nowhere/runs.ics"),
        ("--ics one.py other.py", "one.py would be overwritten"),
        ("--timezone UTC --colour", "--colour (see airflow-wallclock preview --help)"),
        ("'0 6 * * *' --timezone UTC", "after --at"),
        (". --timezone UTC", "drop --timezone"),
        ("--timezone UTC --missed lastest", "'latest'"),
        ("--timezone UTC --max-delay soon", "max_delay='soon'"),
    ],
)
def test_bad_use_is_one_line(preview, line, phrase):
    preview(line).assert_refused(phrase)


def test_the_timetables_own_arguments_change_no_time(preview):
    plain = preview(f"{SALES} --json")
    for flags in ("--missed latest --max-delay 30m", "--max_delay 30m --week_starts mon"):
        result = preview(f"{SALES} {flags} --json")
        assert (result.status, result.json) == (0, plain.json)
        assert "only on runs that are late" in result.err


def test_too_many_runs_are_refused(preview, monkeypatch):
    monkeypatch.setattr("airflow_wallclock.reports.preview.schedules.MOST_RUNS", 100)
    preview("--every 1s --timezone UTC --from 2027-01-01 --until 2028-01-01").assert_refused("100 runs")


def test_a_run_keeps_its_event_id_between_exports(preview, tmp_path):
    def events(line):
        assert preview(f"{line} --ics {tmp_path / 'runs.ics'}").status == 0
        calendar = Calendar.from_ical((tmp_path / "runs.ics").read_bytes())
        return {event.decoded("dtstart"): str(event["uid"]) for event in calendar.walk("VEVENT")}

    early, late = events(f"{SALES} --count 3"), events(f"{SALES} --from 2027-01-03 --count 2")
    assert min(early) == datetime(2027, 1, 1, 22, tzinfo=timezone.utc)
    assert len(set(early.values())) == 3
    assert late.items() < early.items()
    assert not set(events(f"{SALES} --on weekdays").values()) & set(early.values())


def test_html_holds_the_runs(preview, tmp_path):
    assert preview(f"{SALES} --html {tmp_path / 'runs.html'}").status == 0
    first_run = int(datetime(2027, 1, 1, 22, tzinfo=timezone.utc).timestamp())
    assert f"[[{first_run},86400,10]]" in (tmp_path / "runs.html").read_text().replace(" ", "")


def test_flags_import_no_airflow(tmp_path):
    words = ["preview", *shlex.split(SALES), "--json", "--ics", str(tmp_path / "a.ics")]
    script = f"import sys, airflow_wallclock.cli as c; c.main({words}); sys.exit('airflow' in sys.modules)"
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert len(json.loads(finished.stdout)) == 10


def test_the_examples_in_the_help_run(preview, capfd):
    with pytest.raises(SystemExit, match="0"):
        cli.main(["preview", "--help"])
    shown = capfd.readouterr().out
    for example in preview_command.EXAMPLES.strip().splitlines():
        assert example in shown
        if "dags/" not in example:
            assert preview(example.removeprefix("airflow-wallclock preview")).status == 0


def test_progress_shows_on_a_terminal():
    reader, terminal = pty.openpty()
    script = "from airflow_wallclock.cli.output import progress; print(list(progress([1, 2], 'Counting')))"
    finished = subprocess.run(
        [sys.executable, "-c", script],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env={"TERM": "xterm"},
        check=True,
    )
    os.close(terminal)
    with open(reader, "rb", buffering=0) as screen:
        assert b"Counting" in screen.read(4096)
    assert finished.stdout == b"[1, 2]\n"
