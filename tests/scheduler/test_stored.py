"""What users' databases hold. Later releases must read all of it: add cases, and never edit one."""

import json
from datetime import datetime, timedelta

import pendulum
import pytest
from airflow.timetables.base import TimeRestriction

from airflow_wallclock import ScheduleError, WallClockTimetable
from airflow_wallclock.scheduler.run_ids import time_in_id
from tests.harness.scheduler_dags import dag_file, moment, wallclock

STORED = """
{"version": 1, "timezone": "Asia/Shanghai", "at": ["06:00"], "covers": "previous day", "delay": "5m",
 "missed": "latest", "max_delay": "1h30m", "catchup": true, "end_date": "2020-06-02T00:00:00+00:00"}
"""


def test_a_version_1_timetable_opens_whole():
    timetable = WallClockTimetable.deserialize(json.loads(STORED))
    bounds = TimeRestriction(pendulum.parse("2020-06-01T00:00+08:00"), pendulum.datetime(2020, 6, 2), True)

    first = timetable.next_dagrun_info(last_automated_data_interval=None, restriction=bounds)

    assert timetable.serialize() == json.loads(STORED)
    assert first.run_after == pendulum.parse("2020-06-02T06:05+08:00")
    assert (
        timetable.next_dagrun_info(last_automated_data_interval=first.data_interval, restriction=bounds)
        is None
    )


def test_max_pause_makes_the_form_version_2():
    timetable = WallClockTimetable("06:00", timezone="UTC", max_pause="0 Seconds")
    stored = {"version": 2, "timezone": "UTC", "at": ["06:00"], "max_pause": "0s"}

    assert timetable.serialize() == stored
    assert WallClockTimetable.deserialize(stored).max_pause == timedelta(0)


@pytest.mark.parametrize("name", ["cover", "tz", "max_paus"])
def test_a_misspelt_argument_gets_its_name(name):
    with pytest.raises(ScheduleError, match=r"Did you mean '(covers|timezone|max_pause)'"):
        WallClockTimetable("06:00", timezone="UTC", **{name: "1d"})


def test_a_subclass_is_told_what_to_do_instead():
    with pytest.raises(TypeError, match=r"Nightly cannot be a subclass.*write a function.*functools.partial"):

        class Nightly(WallClockTimetable):
            pass


def test_a_newer_version_is_refused_by_name():
    with pytest.raises(ScheduleError, match=r"version 3.*newest release"):
        WallClockTimetable.deserialize({**json.loads(STORED), "version": 3})


def test_the_class_path():
    assert (WallClockTimetable.__module__, WallClockTimetable.__name__) == (
        "airflow_wallclock.timetable",
        "WallClockTimetable",
    )


@pytest.mark.parametrize(
    ("run_id", "declared"),
    [
        ("scheduled__2020-06-02T06:00:00+08:00", "2020-06-02T06:00:00+08:00"),
        ("scheduled__2020-06-02T06:00:00Z", "2020-06-02T06:00:00+00:00"),
        ("scheduled__2020-06-02T06:00:00-03:30__20200531T160000.000001", "2020-06-02T06:00:00-03:30"),
        ("manual__2020-06-02T06:00:00+08:00", None),
        ("scheduled__nightly", None),
    ],
)
def test_run_ids(run_id, declared):
    assert time_in_id(run_id) == (declared and datetime.fromisoformat(declared))


def test_an_unchanged_file_makes_no_new_dag_version(scheduler):
    schedule = wallclock(
        {"mon-fri": ["18:00", "06:00"], "sat,sun": "09:00"}, covers="interval", max_delay="1h"
    )
    scheduler.deploy(dag_file(schedule, end_date=moment("2030-01-01")))
    first = scheduler.dag_hashes()
    scheduler.run_until("2026-03-04 12:00")

    assert len(scheduler.runs()) == 4
    assert scheduler.dag_hashes() == first


def test_a_default_that_is_stated_is_not_stored():
    stored = WallClockTimetable("06:00", timezone="UTC", missed="latest").serialize()

    assert stored == {"version": 1, "timezone": "UTC", "at": ["06:00"]}
