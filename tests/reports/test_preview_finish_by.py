"""`finish_by` in the stored form, and in `preview`."""

from airflow_wallclock import WallClockTimetable
from tests.harness.command import command
from tests.harness.scheduler_dags import dag_file, wallclock

RANGE = "--from", "2027-03-04", "--count", "1"


def test_it_is_stored_as_version_2():
    timetable = WallClockTimetable("06:00", timezone="UTC", finish_by="8am")
    stored = {"version": 2, "timezone": "UTC", "at": ["06:00"], "finish_by": "08:00"}

    assert timetable.serialize() == WallClockTimetable.deserialize(stored).serialize() == stored
    assert repr(timetable).endswith("finish_by='08:00')")


def test_preview_shows_it_from_a_flag_and_from_a_file(capfd, tmp_path):
    flags = "preview", "--at", "22:00", "--timezone", "Europe/Berlin", *RANGE
    (tmp_path / "dag.py").write_text(dag_file(wallclock("22:00", finish_by="4h")))

    _, header, row = command(capfd, *flags, "--finish-by", "2am").out.splitlines()
    (run,) = command(capfd, "preview", tmp_path, *RANGE, "--json", "--details").json

    assert row[header.index("finish by") :].startswith("2027-03-05 02:00")
    assert run["finish_by"] == "2027-03-05T02:00:00+01:00"
    command(capfd, *flags, "--finish-by", "10m", "--delay", "1h").assert_refused("finish_by", "delay")
