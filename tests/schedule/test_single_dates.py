"""Lists of dates in `on`, `extra` alone, and what `skip` takes beside whole days."""

import json
from datetime import date, datetime, timezone

import pytest

from airflow_wallclock import Schedule
from tests.schedule.shown import days, runs, times

FREEZE = [("2027-12-23 16:00", "2028-01-02 10:00")]


def test_listed_days_run_and_then_the_schedule_ends():
    listed = ["2027-10-12", date(2027, 3, 4), "March 5, 2027", ("2027-06-01", "2027-06-02")]

    assert days("2027-01-01", 9, on=listed) == [
        "2027-03-04",
        "2027-03-05",
        "2027-06-01",
        "2027-06-02",
        "2027-10-12",
    ]


def test_dates_stand_beside_phrases_and_as_keys_of_at():
    assert days("2027-03-01", 3, on=["day 15", "2027-03-04"]) == ["2027-03-04", "2027-03-15", "2027-04-15"]
    assert times("2027-03-03", 3, {"mon-fri": "06:00", date(2027, 3, 4): "12:00"}) == [
        *("03-03 06:00", "03-04 06:00", "03-04 12:00")
    ]


@pytest.mark.parametrize("name", ["on", "extra"])
def test_dates_are_found_from_any_distance_and_may_all_have_passed(name):
    schedule = Schedule(**{name: ["1400-01-01", "2020-02-02"]}, timezone="UTC")

    assert [run.at.year for run in schedule.after(datetime(1000, 1, 1, tzinfo=timezone.utc))] == [1400, 2020]
    assert [run.at.year for run in schedule.before(datetime(9000, 1, 1, tzinfo=timezone.utc))] == [2020, 1400]


def test_a_list_that_runs_out_gives_notice_but_one_date_does_not():
    schedule = Schedule(on=["2027-03-04", "2027-10-12"], timezone="UTC")

    assert schedule.ending_notice(date(2027, 8, 12)) is None
    assert "list of dates to run on ends on 2027-10-12" in schedule.ending_notice(date(2027, 8, 13))
    assert Schedule(on="2027-10-12", timezone="UTC").ending_notice(date(2027, 10, 1)) is None


def test_extra_alone_is_those_runs_alone():
    three = ["2027-03-04 06:00", "2027-03-04 18:00", "2027-09-01 12:00"]

    assert times("2027-01-01", 9, extra=three) == ["03-04 06:00", "03-04 18:00", "09-01 12:00"]
    assert times("2027-03-04", 3, "00:00", extra=three) == ["03-04 06:00", "03-04 18:00", "03-05 00:00"]


def test_what_the_first_release_stored_for_extra_alone_still_runs_each_midnight():
    stored = {"version": 1, "timezone": "UTC", "at": ["00:00"], "extra": ["2027-03-04T06:00:00"]}
    schedule = Schedule.deserialize(stored)

    assert str(next(schedule.after(datetime(2027, 5, 1, tzinfo=timezone.utc))).at.date()) == "2027-05-02"
    assert schedule.serialize() == stored


def test_a_timed_skip_takes_its_first_time_and_leaves_its_second():
    assert times("2027-12-23 13:00", 3, every="2h", skip=FREEZE) == [
        "12-23 14:00",
        "01-02 10:00",
        "01-02 12:00",
    ]


def test_an_extra_run_stands_inside_a_timed_skip_and_intervals_join_over_it():
    found = runs("2027-12-23 15:00", 2, every="2h", skip=FREEZE, extra="2027-12-28 14:00", covers="interval")

    assert [tuple(f"{edge:%d %H}" for edge in run.window) for run in found] == [
        ("23 14", "28 14"),
        ("28 14", "02 10"),
    ]


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        (("2027-12-23 16:00", "2027-12-27 00:00"), "2027-12-23T16:00:00..2027-12-27T00:00:00"),
        ("23 Dec 2027 4pm to 27 Dec 2027 10am", "2027-12-23T16:00:00..2027-12-27T10:00:00"),
        (("2027-12-23T15:00Z", datetime(2027, 12, 27)), "2027-12-23T16:00:00..2027-12-27T00:00:00"),
        (("2027-12-23 16:00", "2027-12-26"), "2027-12-23T16:00:00..2027-12-27T00:00:00"),
        (("2027-12-23", "2027-12-27 10:00"), "2027-12-23T00:00:00..2027-12-27T10:00:00"),
        (("2027-12-23 00:00", "2027-12-27 00:00"), "2027-12-23T00:00:00..2027-12-27T00:00:00"),
        (("2027-10-31T01:30Z", "2027-10-31 04:00"), "2027-10-31T02:30:00+01:00..2027-10-31T04:00:00"),
        ((datetime(2027, 12, 23), datetime(2027, 12, 27)), "2027-12-23..2027-12-27"),
    ],
    ids=str,
)
def test_spellings_of_a_timed_skip(written, stored):
    assert Schedule(skip=[written], timezone="Europe/Berlin").serialize()["skip"] == [stored]


def test_a_file_of_days_to_skip_gives_its_names_and_is_not_needed_again(tmp_path):
    file = tmp_path / "freezes.csv"
    file.write_text("Date,Name\n2027-03-04,Stocktaking\n2027-11-05,Audit\n")
    stored = json.dumps(Schedule("06:00", skip=[file, "2027-03-05", *FREEZE], timezone="UTC").serialize())
    file.unlink()

    schedule = Schedule.deserialize(json.loads(stored))

    march = [datetime(2027, 3, day, tzinfo=timezone.utc) for day in (4, 9)]
    assert next(schedule.after(march[0])).at.day == 6
    assert [reason for _, reason in schedule.absent(*march)] == ["Stocktaking", "listed in skip"]
    assert "list of days to skip ends on 2027-12-31" in schedule.ending_notice(date(2027, 12, 1))
    assert json.loads(stored)["version"] == 2
