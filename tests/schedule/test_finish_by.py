"""When a run must have finished."""

from datetime import datetime, time, timedelta

import pytest

from airflow_wallclock import Schedule, ScheduleError
from airflow_wallclock.schedule.finish import read_finish_by


@pytest.mark.parametrize(
    ("stored", "spellings"),
    [
        ("08:00", ["08:00", " 8:00 ", "8AM", "8 a.m.", "8.00", "08:00:00", time(8)]),
        ("00:00", ["midnight", "12am"]),
        ("1h30m", ["90m", "90 Minutes", "1.5h", "1h30m", timedelta(minutes=90)]),
        ("8h", ["8h", "8 hours"]),
        ("2d", ["2 days"]),
    ],
)
def test_each_spelling_has_one_stored_form(stored, spellings):
    assert {str(read_finish_by(each)) for each in spellings} == {stored}
    assert read_finish_by(stored) == read_finish_by(spellings[0])


@pytest.mark.parametrize(
    ("value", "phrase"),
    [
        ("1h30", "Write '01:30' or '1h30m'"),
        ("8", "Or give a time of day"),
        (8, "a time of day, '08:00', or a length"),
        ("25:00", "is not on the clock"),
        ("08:00 CET", "is not a time of day"),
        ("0m", "leaves a run no time"),
        (timedelta(hours=-1), "is negative"),
        ("1 month", "whose length varies"),
    ],
)
def test_a_bad_value_is_named_with_the_remedy(value, phrase):
    with pytest.raises(ScheduleError, match="finish_by") as refusal:
        read_finish_by(value)
    assert phrase in str(refusal.value)


@pytest.mark.parametrize(
    ("at", "declared", "finish_by", "expected"),
    [
        ("06:00", "2026-03-02T06:00+01:00", "08:00", "2026-03-02T08:00+01:00"),
        ("22:00", "2026-03-02T22:00+01:00", "02:00", "2026-03-03T02:00+01:00"),
        ("06:00", "2026-03-02T06:00+01:00", "06:00", "2026-03-03T06:00+01:00"),
        ("22:00", "2026-03-28T22:00+01:00", "08:00", "2026-03-29T08:00+02:00"),
        ("22:00", "2026-03-28T22:00+01:00", "10h", "2026-03-29T09:00+02:00"),
        ("01:00", "2026-03-29T01:00+01:00", "02:30", "2026-03-29T03:30+02:00"),
        ("02:30", "2026-03-29T03:30+02:00", "03:00", "2026-03-29T04:00+02:00"),
        ("02:15", "2026-10-25T02:15+02:00", "02:30", "2026-10-25T02:30+02:00"),
        ("02:15", "2026-10-25T02:15+01:00", "02:30", "2026-10-25T02:30+01:00"),
    ],
)
def test_a_time_is_on_the_wall_clock_and_a_length_is_elapsed(at, declared, finish_by, expected):
    slots = Schedule(at, timezone="Europe/Berlin", fold="both").slots
    finish = read_finish_by(finish_by).of(slots, int(datetime.fromisoformat(declared).timestamp()))
    assert slots.clock.local(finish).isoformat(timespec="minutes") == expected


@pytest.mark.parametrize(("too_early", "in_time"), [("06:30", "06:46"), ("45m", "46m")])
def test_a_time_that_passes_in_the_delay_is_refused(too_early, in_time):
    slots = Schedule("06:00", timezone="Europe/Berlin", delay="45m").slots
    read_finish_by(in_time).refuse_if_before_start(slots)
    with pytest.raises(ScheduleError, match="has passed when a run starts, with delay='45m'"):
        read_finish_by(too_early).refuse_if_before_start(slots)
