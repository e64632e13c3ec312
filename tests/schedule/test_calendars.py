"""Business days: of countries, of markets and of a company."""

import pickle
from datetime import date, datetime, timezone

import pytest

from airflow_wallclock import Calendar, Schedule, ScheduleError


@pytest.mark.parametrize(
    ("base", "day", "is_open"),
    [
        (None, "2027-01-01", True),
        (None, "2027-01-02", False),
        ("DE", "2027-01-06", True),
        ("DE-BY", "2027-01-06", False),
        ("US", "2024-03-29", True),
        ("NYSE", "2024-03-29", False),
        ("CN", "2024-09-29", True),  # a Sunday, worked to make up for National Day
        ("CN", "2024-10-07", False),
        ("CN", "2018-12-29", True),  # a Saturday, worked for New Year's Day
        ("CN", "2011-12-31", True),  # and one that is worked for a day off in the next year
        ("SSE", "2011-12-31", False),  # the exchange stays shut on make-up days
        (["CN", "DE"], "2024-09-29", False),
        ("IL", "2026-01-04", True),
        ("IL", "2026-01-09", False),
        ("AE", "2021-12-26", True),  # the weekend moved in 2022
        ("AE", "2022-01-09", False),
        ("GB", "2027-03-29", True),  # Easter Monday is regional
        ("GB-ENG", "2027-03-29", False),
    ],
)
def test_public_calendars(base, day, is_open):
    assert Calendar(base).is_business_day(day) is is_open


def test_a_companys_own_days_overrule_the_base():
    calendar = Calendar("DE", holidays=[("2027-12-27", "2027-12-30")], workdays=["2027-01-01", "2027-01-02"])
    days = ["2027-01-01", "2027-01-02", "2027-01-03", "2027-03-26", "2027-12-30", "2027-12-31"]

    assert [calendar.is_business_day(day) for day in days] == [True, True, False, False, False, True]
    assert [calendar.holiday_name(day) for day in days] == [
        None,
        None,
        None,
        "Good Friday",
        "Company holiday",
        None,
    ]


def test_another_weekend_keeps_the_holidays_and_moves_the_weeks_start():
    calendar = Calendar("DE", weekend="fri,sat")

    assert [calendar.is_business_day(date(2027, 3, day)) for day in (19, 21, 29)] == [False, True, False]
    assert Schedule(calendar=calendar, timezone="UTC").serialize()["week_starts"] == "sun"


@pytest.mark.parametrize(("code", "first"), [("MY", "mon"), ("MY-02", "sun"), ("SA", "sun"), ("AE", "mon")])
def test_the_week_starts_after_a_regions_own_weekend(code, first):
    assert Schedule(calendar=code, timezone="UTC").serialize()["week_starts"] == first


@pytest.mark.parametrize(
    ("days", "expected"), [(0, "2027-03-27"), (1, "2027-03-30"), (-1, "2027-03-25"), (5, "2027-04-05")]
)
def test_adding_business_days_over_easter(days, expected):
    assert Calendar("DE").add_business_days("2027-03-27", days) == date.fromisoformat(expected)


def test_chinas_data_ends_with_the_last_announced_year_and_the_schedule_goes_on():
    china = Calendar("CN")
    end = china.known_until()

    assert date(2025, 12, 31) <= end < date(date.today().year + 2, 1, 1)
    assert Calendar(["CN", "DE"]).known_until() == Calendar("SSE").known_until() == end
    assert china.ending_notice(date(end.year, 10, 31)) is None
    assert f"ends on {end}" in china.ending_notice(date(end.year, 11, 1))
    assert f"ended on {end}" in china.ending_notice(date(end.year + 1, 1, 1))
    assert not china.is_business_day(date(2040, 10, 1))


def test_where_other_data_ends():
    assert Calendar(holidays="2027-01-01").known_until() is None
    assert Calendar("IN").known_until() == date(2035, 12, 31)
    assert Calendar("DE").known_until() == date(2100, 12, 31)


@pytest.mark.parametrize("roll", ["following", "preceding", "modified following", "nearest"])
def test_a_calendar_that_runs_out_of_business_days_just_ends_the_schedule(roll):
    calendar = Calendar(weekend="mon-sun", workdays=["2027-02-01", "2027-03-01"])
    schedule = Schedule(on="day 1", calendar=calendar, roll=roll, timezone="UTC")

    runs = schedule.after(datetime(2027, 1, 1, tzinfo=timezone.utc))
    assert [str(run.at.date()) for run in runs] == ["2027-02-01", "2027-03-01"]
    with pytest.raises(ScheduleError, match="too few business days after 2027-03-01"):
        calendar.add_business_days("2027-03-01", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weekend": "mon-sun"}, "is the whole week"),
        ({"weekend": "satruday"}, "Did you mean 'Saturday'"),
        ({"holidays": "2027-01-04", "workdays": "2027-01-04"}, "2027-01-04 is in both holidays and workdays"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ScheduleError, match=message):
        Calendar(**arguments)


def test_calendars_built_on_each_other_count_towards_the_limit():
    calendar = Calendar("DE")
    for day in range(1, 13):
        calendar = Calendar(calendar, holidays=date(2027, 1, day))
    with pytest.raises(ScheduleError, match="more than 12 calendars"):
        Calendar(calendar, holidays="2027-01-13")


def test_a_calendar_is_a_value():
    calendar = Calendar(["US", Calendar("DE", holidays="2027-12-24")], weekend="sun")

    assert {calendar, pickle.loads(pickle.dumps(calendar)), eval(repr(calendar))} == {calendar}
    assert calendar != Calendar(["US", "DE"], weekend="sun")
