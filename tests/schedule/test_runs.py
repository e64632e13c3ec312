"""What a run says about itself, and what a schedule says about runs that are not there."""

import copy
import pickle
from datetime import datetime, timedelta
from itertools import islice

import pytest

from airflow_wallclock import Schedule, ScheduleError, spread


def instant(text):
    return datetime.fromisoformat(f"{text}+00:00")


def runs(after, count, **arguments):
    return list(islice(Schedule(timezone="Europe/Berlin", **arguments).after(instant(after)), count))


def test_the_two_runs_of_a_fold_differ_and_are_in_order():
    first, second = runs("2027-10-30 12:00", 2, at="02:30", fold="both")

    assert first.at == second.at  # Python's view
    assert first < second
    assert len({first, second}) == 2
    assert first == runs("2027-10-31 00:00", 1, at="02:30")[0]
    assert first != first.at


def test_a_delay_is_elapsed_time_and_moves_nothing_else():
    (run,) = runs("2027-03-27 12:00", 1, at="01:30", delay="1h", covers="previous day")

    assert (run.at.isoformat(), run.run_after.isoformat()) == (
        "2027-03-28T01:30:00+01:00",
        "2027-03-28T03:30:00+02:00",
    )
    assert run.window == runs("2027-03-27 12:00", 1, at="01:30", covers="previous day")[0].window


@pytest.mark.parametrize(
    ("after", "arguments", "moved"),
    [
        ("2027-03-01 00:00", {"at": "06:00"}, ()),
        ("2027-03-27 12:00", {"at": "02:30"}, ("moved from 02:30, which the clock skips",)),
        (
            "2027-03-27 12:00",
            {"at": "02:30, 03:00", "gap": "next"},
            ("moved from 02:30, which the clock skips",),
        ),
        ("2027-10-30 12:00", {"at": "02:30"}, ("the first time that the clock shows 02:30",)),
        (
            "2027-10-30 12:00",
            {"at": "02:30", "fold": "second"},
            ("the second time that the clock shows 02:30",),
        ),
        ("2027-03-01 00:00", {"on": "sun", "extra": "2027-03-02 09:00"}, ("extra run",)),
        (
            "2027-03-01 00:00",
            {"on": "day 26,27", "calendar": "DE", "roll": "following"},
            ("rolled from 2027-03-26 (Good Friday)", "rolled from 2027-03-27 (Saturday)"),
        ),
    ],
)
def test_moved(after, arguments, moved):
    assert runs(after, 1, **arguments)[0].moved == moved


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        ({"at": "02:30"}, []),
        ({"calendar": "DE"}, ["03-26 Good Friday", "03-29 Easter Monday"]),
        ({"calendar": "DE", "on": "fri,sat", "roll": "skip"}, ["03-26 Good Friday", "03-27 Saturday"]),
        ({"calendar": "DE", "on": "fri", "roll": "following"}, []),
        (
            {"on": "mon-fri", "skip": [("2027-03-26", "2027-03-29")]},
            ["03-26 listed in skip", "03-29 listed in skip"],
        ),
        ({"on": "sat", "roll": "following", "skip": "2027-03-29"}, ["03-29 listed in skip"]),
        ({"every": "10m"}, ["03-28 the clock jumps from 02:00 to 03:00"]),
        ({"at": "06:00", "gap": "skip"}, []),
    ],
)
def test_absent_over_easter_and_a_clock_change(arguments, absent):
    schedule = Schedule(timezone="Europe/Berlin", **arguments)
    found = schedule.absent(instant("2027-03-24 00:00"), instant("2027-03-31 00:00"))

    assert [f"{day:%m-%d} {reason}" for day, reason in found] == absent


@pytest.mark.parametrize("edge", [datetime.min, datetime.max])
def test_nothing_is_absent_at_the_ends_of_time(edge):
    edge = instant(edge.isoformat())

    assert list(Schedule(timezone="Pacific/Kiritimati").absent(edge, edge)) == []


@pytest.mark.parametrize(("covers", "end"), [("previous business day", 6), ("last 1 business day", 8)])
def test_only_the_last_business_days_go_on_over_the_weekend(covers, end):
    (monday,) = runs("2027-03-07 12:00", 1, on="mon-fri", covers=covers)

    assert [edge.day for edge in monday.window] == [5, end]


@pytest.mark.parametrize(("given", "kept"), [("00:30Z", "02:30:00+02:00"), ("01:30Z", "02:30:00+01:00")])
def test_an_extra_run_given_as_an_instant_keeps_its_pass_of_a_fold(given, kept):
    schedule = Schedule(on="day 1", extra=f"2027-10-31T{given}", timezone="Europe/Berlin")

    assert schedule.serialize()["extra"] == [f"2027-10-31T{kept}"]
    assert next(schedule.after(instant("2027-10-30 00:00"))).at.isoformat() == f"2027-10-31T{kept}"


def test_a_schedule_survives_pickling_and_copying():
    schedule = Schedule("06:00", calendar="DE", covers="previous business day", timezone="Europe/Berlin")

    assert {pickle.loads(pickle.dumps(schedule)), copy.deepcopy(schedule), eval(repr(schedule))} == {schedule}


@pytest.mark.parametrize(
    ("key", "within", "seconds"),
    [
        ("sales_report", "10m", 359),
        ("sales_report", timedelta(hours=1), 2759),
        ("\u9500\u552e", "1h", 2584),
        ("x", "1s", 0),
    ],
)
def test_spread_never_changes(key, within, seconds):
    """The first two can be had from `printf sales_report | sha256sum`, modulo the seconds."""
    assert spread(key, within) == timedelta(seconds=seconds)


def test_spread_fills_its_range_evenly():
    minutes = [spread(f"dag_{number}", "10m") // timedelta(minutes=1) for number in range(2000)]

    assert all(150 < minutes.count(minute) < 250 for minute in range(10))


@pytest.mark.parametrize(("key", "within", "message"), [(5, "1h", "is not text"), ("x", "0s", "no room")])
def test_spread_refusals(key, within, message):
    with pytest.raises(ScheduleError, match=message):
        spread(key, within)
