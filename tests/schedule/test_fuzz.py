"""Whatever is passed, the result is a working schedule or a ScheduleError with a readable message."""

import json
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from itertools import islice, repeat
from random import Random
from zoneinfo import ZoneInfo

import pytest

from airflow_wallclock import Calendar, Fiscal, Schedule, ScheduleError, spread

DATES = [
    "2027-03-04",
    "2027-03-04 06:00",
    "2027-03-04T06:00:30+08:00",
    "4 March 2027",
    "24.12.2027",
    "9899-12-31",
]
GOOD = {
    "at": ["06:00", "6:00:30", "6 p.m.", "noon, 18h30", "0 6 * * *"],
    "timezone": ["Europe/Berlin", "UTC+05:30", "-03:00", "America/Argentina/Buenos_Aires"],
    "on": [
        "mon-fri",
        "day 1,15",
        "2nd last business day of quarter",
        "first and third Monday",
        "day 9-12 of year",
        "3 business days after day 15",
        "the Friday on or before 2027-10-12",
        "2027-10-12, 2027-11-09",
    ],
    "months": ["jan,apr", "11-2", "April to September"],
    "every": ["10m", "1h30m", "2 weeks", "1.5 hours", "3 months", "every other day", "10 years"],
    "between": ["09:00-17:00", "10pm to 24:00"],
    "anchor": DATES,
    "cron": ["*/15 9-17 * * mon-fri", "0 0 L,15 2-11/3 *", "0 9 15W * ?", "0 9 * * 5#2,L1", "@daily"],
    "week_starts": ["sun", "Saturday"],
    "fiscal": ["apr", "1 October"],
    "calendar": ["DE-BY", "NYSE", "US, GB"],
    "roll": ["modified following", "nearest"],
    "skip": [
        "4 March 2027",
        "24.12.2027",
        "9899-12-31",
        "2027-12-24..2027-12-26",
        "2027-12-24, 2027-12-31",
        "2027-12-23 16:00..2028-01-02 10:00",
    ],
    "extra": DATES,
    "covers": ["previous day", "last 7 days", "2 business days ago", "interval", "last 100 years"],
    "delay": ["10m", "1 day, 2 hours and 3 seconds"],
    "gap": ["shift"],
    "fold": ["both"],
}
# What an argument needs beside it to be accepted at all.
BESIDE = {
    "between": {"every": "1h"},
    "anchor": {"every": "7h"},
    "covers": {"on": "day 1 of year"},
    "every": {"anchor": "2027-01-31"},
}
PIECES = [
    *sorted(
        {piece for texts in GOOD.values() for text in texts for piece in re.findall(r"\d+|[a-zA-Z]+|.", text)}
    ),
    *[
        "0",
        "00",
        "366",
        "1000",
        "9999",
        "9" * 30,
        "1e9",
        "nan",
        "\0",
        "\n",
        "\\",
        "{0}",
        "%s",
        "..",
        "_",
        "#",
    ],
    *["\ud800", "\u0663", "\u00b2", "\u2013", "\u00a0", "\uff16", "\u0130", "\u00df", "\u5e74", "\U0001f551"],
]
FAR_EAST, FAR_WEST = timezone(timedelta(hours=23)), timezone(-timedelta(hours=23, seconds=1))
OBJECTS = [
    *[
        None,
        True,
        0,
        -1,
        6,
        10**5000,
        1.5,
        float("nan"),
        Decimal(1),
        1j,
        b"06:00",
        bytearray(b"6"),
        object(),
        len,
    ],
    *[
        date.min,
        date.max,
        date(9899, 12, 31),
        date(1000, 1, 1),
        datetime.min,
        datetime.max,
        datetime(2027, 1, 1),
    ],
    *[
        datetime(year, 12, 31, 23, tzinfo=zone)
        for year in (1, 1000, 9899, 9999)
        for zone in (FAR_EAST, FAR_WEST)
    ],
    *[
        time.min,
        time.max,
        time(6, tzinfo=timezone.utc),
        timedelta.min,
        timedelta.max,
        timedelta(0),
        timedelta(1),
    ],
    *[
        timedelta.resolution,
        FAR_EAST,
        FAR_WEST,
        ZoneInfo("Asia/Tokyo"),
        Calendar(),
        Calendar,
        "",
        " ",
        ",",
        [],
        {},
    ],
]
# Of those, the types that an argument takes in some container. Blank text and an empty list are no dates.
TYPES_TAKEN = {
    "at": {time, date, datetime},  # dates as keys
    "timezone": {ZoneInfo},
    "on": {date, datetime},
    "months": {int},
    "every": {timedelta},
    "anchor": {date, datetime},
    "fiscal": {int},
    "calendar": {Calendar, dict, type(None)},
    "skip": {date, datetime, str, list},
    "extra": {date, datetime},
    "delay": {timedelta},
}


def mutated(random, texts):
    pieces = re.findall(r"\d+|[a-zA-Z]+|.", random.choice(texts))
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        position = random.randrange(len(pieces) + 1)
        new = random.choice([[], [random.choice(PIECES)], [str(random.randrange(70))], pieces[:position]])
        pieces[position : position + random.randint(0, 1)] = new
    return "".join(pieces)


def in_containers(value):
    yield from (
        value,
        [value],
        (value, value),
        [[value, value]],
        [[[value]]],
        {"mon": value},
        {"base": value},
    )
    if not isinstance(value, (list, dict, bytearray)):
        yield {value: "06:00"}


def works(**arguments):
    """True for a schedule that answers and can be stored, False for a clean refusal."""
    try:
        schedule = Schedule(**{"timezone": "America/Nuuk", **arguments})
    except ScheduleError as error:
        message = str(error)
    else:
        stored = json.loads(json.dumps(schedule.serialize()))
        assert Schedule.deserialize(stored) == schedule, stored
        assert str(schedule).endswith(".")
        now = datetime(2027, 3, 28, tzinfo=timezone.utc)
        runs = [*islice(schedule.before(now), 1), *islice(schedule.after(now), 2)]
        assert runs == sorted(set(runs))
        assert all(repr(run) and isinstance(run.moved, tuple) for run in runs)
        return True
    assert len(message.encode()) < 2000, message
    assert "\n" not in message
    return False


@pytest.mark.parametrize("name", GOOD)
def test_mangled_text(name):
    random = Random(name)
    texts = [mutated(random, GOOD[name]) for _ in range(120 if name in ("calendar", "timezone") else 500)]
    accepted = sum(works(**BESIDE.get(name, {}), **{name: text}) for text in texts)

    assert all(works(**BESIDE.get(name, {}), **{name: text}) for text in GOOD[name])
    assert 0 < accepted < len(texts) / 2


@pytest.mark.parametrize("name", GOOD)
def test_values_of_any_type(name):
    accepted = [
        value
        for value in OBJECTS
        for wrapped in in_containers(value)
        if wrapped is not None and works(**BESIDE.get(name, {}), **{name: wrapped})
    ]

    assert {type(value) for value in accepted} == TYPES_TAKEN.get(name, set())


@pytest.mark.parametrize(
    ("name", "good", "beside"),
    [
        ("at", ["close+15m", "30 minutes before the open"], {"calendar": "NYSE"}),
        ("between", ["session", "open+5m to close-5m"], {"calendar": "NYSE", "every": "1h"}),
        ("cron", ["0 0/15 9-17 ? * 2-6", "0 15 10 L-2 * ? 2027", "0 6 * * * 30"], {}),
        ("on", ["last sat of fiscal month", "day 90 of fiscal year"], {"fiscal": "apr"}),
    ],
    ids=["market time", "session", "other crons", "fiscal phrase"],
)
def test_mangled_text_of_company_calendars(name, good, beside):
    random = Random(name)

    assert 0 < sum(works(**beside, **{name: mutated(random, good)}) for _ in range(300)) < 150


def test_fiscal_years_of_anything():
    random = Random(0)
    good = {"ends": "sat nearest end of jan", "weeks": "4-5-4"}
    for name, text in good.items():
        accepted = []
        for value in [
            *(mutated(random, [text]) for _ in range(200)),
            *OBJECTS,
            *([each] for each in OBJECTS),
        ]:
            with suppress(ScheduleError):
                accepted.append((value, Fiscal(**good | {name: value})))

        assert {type(value) for value, _ in accepted if value is not None} == {str}
        assert all(works(fiscal=fiscal, on="last day of fiscal year") for _, fiscal in accepted)


@pytest.mark.parametrize("name", GOOD)
def test_huge_values_are_refused(name):
    good = GOOD[name][0]
    endless = []
    endless.append(endless)
    for value in (
        "9" * 999,
        "0 " * 499,
        "a" * 10**6,
        repeat(good),
        range(10**18),
        [good * 200] * 50_000,
        endless,
    ):
        assert not works(**BESIDE.get(name, {}), **{name: value})


def test_any_mix_of_arguments():
    random = Random(0)
    mixes = [{name: random.choice(GOOD[name]) for name in random.sample(list(GOOD), 4)} for _ in range(600)]
    assert 100 < sum(works(**mix) for mix in mixes) < 500


@pytest.mark.parametrize("name", ["base", "weekend", "holidays", "workdays"])
def test_calendars_of_anything(name):
    random = Random(name)
    texts = [mutated(random, [*GOOD["skip"], "fri,sat", "DE-BY"]) for _ in range(100)]
    outcomes = set()
    for value in [*texts, *(wrapped for each in OBJECTS for wrapped in in_containers(each))]:
        try:
            calendar = Calendar(**{name: value})
        except ScheduleError:
            outcomes.add("refused")
        else:
            outcomes.add(works(calendar=calendar))
    assert outcomes >= {"refused", True}


def test_methods_given_anything():
    calendar, schedule = (
        Calendar(),
        Schedule(calendar=Calendar(), roll="nearest", covers="previous day", timezone="UTC"),
    )
    calls = [
        calendar.is_business_day,
        calendar.holiday_name,
        lambda value: calendar.add_business_days(value, 10_000),
        lambda value: calendar.add_business_days("2027-01-04", value),
        lambda value: spread(value, "1h"),
        lambda value: spread("key", value),
        lambda value: repr(next(schedule.after(value), None)),
        lambda value: repr(next(schedule.before(value), None)),
    ]
    for call in calls:
        refused = 0
        for value in [*OBJECTS, "\ud800"]:
            try:
                call(value)
            except ScheduleError:
                refused += 1
        assert 0 < refused <= len(OBJECTS)
