"""Seeded random schedules around clock changes, against the day-by-day oracle."""

import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import islice, pairwise
from random import Random

import pytest

from airflow_wallclock import Schedule
from airflow_wallclock.schedule.engine.pattern import Wanted
from tests.schedule import compare, generate


@pytest.mark.parametrize("zone", generate.AWKWARD_ZONES)
@pytest.mark.parametrize(
    ("arguments", "tried", "fewest"),
    [(generate.arguments, 70, 30), (generate.company_arguments, 30, 8)],
    ids=["plain", "company"],
)
def test_random_schedules_agree_with_the_oracle(zone, arguments, tried, fewest):
    random = Random(zone)
    compared = 0
    for _ in range(tried):
        instant = generate.awkward_instant(random, zone)
        compared += bool(compare.check(random, arguments(random, zone, instant), instant))
    assert compared >= fewest  # the others were rightly refused, or have no runs near the instant


@pytest.mark.parametrize(
    ("when", "arguments"),
    [
        # One day's last run is the next day's first.
        (
            "2024-03-31",
            {"every": "90 minutes", "between": ("00:00", "24:00"), "calendar": "DE", "roll": "following"},
        ),
        ("2024-03-31", {"every": "1 hours", "between": ("00:00", "24:00")}),
        # Friday's times roll to a Sunday that shows some of them twice.
        (
            "2024-10-27",
            {"every": "20 minutes", "calendar": "IL", "roll": "following", "covers": "previous minute"},
        ),
        # Too rare to be refused: one run's window lies inside that of a merged run before it.
        (
            "2036-04-30",
            {
                "at": {"last business day": "18:44", "thu,wed,sun": "16:44"},
                "calendar": "IL",
                "roll": "nearest",
                "covers": "last 8 minutes",
            },
        ),
        # Sunday's times, some of them in the gap, roll to Monday.
        ("2024-03-31", {"every": "30 minutes", "roll": "nearest", "covers": "5 minutes ago"}),
        (
            "2024-03-31",
            {"at": "09:00", "calendar": "IL", "week_starts": "mon", "on": "1st business day of week"},
        ),
    ],
)
def test_rare_combinations_agree_with_the_oracle(when, arguments):
    instant = int(datetime.fromisoformat(f"{when}T01:00+00:00").timestamp())
    assert compare.check(Random(0), {"timezone": "Europe/Berlin", **arguments}, instant, reaches=[20])


@pytest.mark.parametrize("zone", generate.AWKWARD_ZONES)
@pytest.mark.parametrize(
    "arguments",
    [
        {"at": "00:00", "covers": "previous day"},
        {"at": "23:30", "covers": "current day"},
        {"at": "23:30", "covers": "days since previous run"},
        {"every": "1h", "covers": "previous hour"},
        {"every": "10m", "covers": "interval"},
    ],
    ids=str,
)
def test_windows_neither_overlap_nor_leave_holes(zone, arguments):
    schedule, random = Schedule(timezone=zone, **arguments), Random(zone)
    for _ in range(8):
        start = generate.awkward_instant(random, zone) - (2 * 3600 if "every" in arguments else 3 * 86_400)
        runs = list(map(compare.seconds, islice(schedule.after(compare.moment(start)), 24)))
        for (earlier_at, earlier), (later_at, later) in pairwise(runs):
            assert earlier_at < later_at
            assert earlier[0] < earlier[1] == later[0], compare.moment(later_at)


@pytest.mark.parametrize(
    "arguments",
    [
        {"every": "20 minutes", "covers": "interval"},
        {"at": "02:00", "calendar": "DE", "roll": "following", "covers": "previous day"},
    ],
    ids=["frequent", "rolled"],
)
def test_threads_that_share_a_schedule_get_the_same_answers(arguments):
    arguments = {"timezone": "Australia/Lord_Howe", **arguments}
    instant = generate.clock_changes("Australia/Lord_Howe")[50]
    runs = compare.expected_runs(arguments, instant, reaches=[4 if "every" in arguments else 300])
    asked = [list(compare.questions(Random(seed), runs, 400)) for seed in range(6)]
    schedule = Schedule(**arguments)
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(len(asked)) as threads:
            list(threads.map(compare.check_single_steps, [schedule] * len(asked), asked))
    finally:
        sys.setswitchinterval(usual)


@pytest.mark.parametrize("hours", [1, 2, 3])
def test_no_run_is_lost_where_one_day_ends_on_the_next_days_first_run(hours):
    for start in range(1_800_000_000, 1_800_000_000 + 4 * 86_400, 3600):
        schedule = Schedule(every=f"{hours}h", between=("00:00", "24:00"), on="mon-thu", timezone="UTC")
        for wanted in (Wanted(most, from_end) for most in (8, 32) for from_end in (False, True)):
            found = schedule.slots.instants.within(start, start + 30 * 86_400, wanted)
            assert len(set(found)) == wanted.most  # fewer would say that the range holds no more
