"""Business days: of countries, of markets and of a company."""

import pickle
import warnings
from datetime import date, datetime, timezone

import holidays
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


@pytest.mark.parametrize("code", ["BT", "FJ", "GY", "IN", "MU", "NP", "SR", "SG", "DE"])
def test_data_ends_where_the_librarys_tables_of_moving_holidays_do(code):
    def names(year):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            listed = holidays.country_holidays(code, years=year, language="en_US").values()
        return {name.partition(" (")[0] for each in listed for name in each.split("; ")}

    usual = names(2027) & names(2028) & names(2029)
    lost = next((year for year in range(2030, 2040) if usual - names(year) - names(year + 1)), 2101)

    assert Calendar(code).known_until().year == lost - 1


def test_closures_that_are_announced_year_by_year_end_the_data_of_those_who_keep_them():
    joint_holidays = holidays.country_holidays("ID").special_government_holidays
    end = date(max(joint_holidays), 12, 31)

    assert Calendar("XIDX").known_until() == Calendar("ID", categories="government").known_until() == end
    assert Calendar("ID").known_until() == Calendar("NYSE").known_until() == date(2100, 12, 31)


@pytest.mark.parametrize(
    ("arguments", "end"),
    [
        ({"holidays": ["2026-05-15", "2026-12-24"]}, "2026-12-31"),
        ({"holidays": ["2026-05-15", "2027-01-01"]}, "2027-01-01"),
        ({"holidays": [("2026-12-24", "2027-01-03")]}, "2027-01-03"),
        ({"holidays": ["2026-05-15", "2027-05-07"]}, "2027-12-31"),
        ({"holidays": ["2026-05-15", "2027-03-26"], "known_until": "2027-03-31"}, "2027-03-31"),
        ({"holidays": ["2026-05-15"]}, "2100-12-31"),
        ({"workdays": ["2026-05-16", "2026-11-28"]}, "2100-12-31"),
    ],
)
def test_a_companys_list_ends_with_its_last_year(arguments, end):
    calendar = Calendar("DE", **arguments)

    assert str(calendar.known_until()) == str(Calendar([calendar, "FR"]).known_until()) == end
    assert Calendar.deserialize(calendar.serialize()).known_until() == calendar.known_until()


def test_the_notice_says_whose_data_ends():
    calendar = Calendar("DE", holidays=["2026-05-15", "2026-12-24"])

    assert calendar.ending_notice(date(2026, 10, 31)) is None
    assert "ends on 2026-12-31" in calendar.ending_notice(date(2026, 11, 1))
    assert "Add the next year to its own list" in calendar.ending_notice(date(2027, 1, 1))
    assert Calendar("CN", known_until="2040-12-31").ending_notice(date(2040, 1, 1)) is None


def last_run_of_2027(schedule):
    return str(next(schedule.before(datetime(2028, 1, 1, tzinfo=timezone.utc))).at.date())


def test_de_facto_holidays_are_closed_but_a_version_1_form_keeps_its_meaning():
    schedule = Schedule(on="last business day", calendar="SE", timezone="UTC")
    stored = schedule.serialize()
    old = stored | {"version": 1, "calendar": "SE"}

    assert last_run_of_2027(schedule) == last_run_of_2027(Schedule.deserialize(stored)) == "2027-12-30"
    assert (stored["version"], str(schedule.calendar)) == (2, "SE")
    assert last_run_of_2027(Schedule.deserialize(old)) == "2027-12-31"
    assert Schedule.deserialize(old).serialize() == old
    assert Calendar("SE", categories="public").is_business_day("2027-12-31")


@pytest.mark.parametrize("calendar", ["CH", "CH-ZH", "JP", Calendar("JP", categories="public")])
def test_a_calendar_whose_business_days_are_as_before_keeps_version_1(calendar):
    stored = Schedule(calendar=calendar, timezone="UTC").serialize()

    assert (stored["version"], stored["calendar"]) == (1, str(calendar))


def test_categories_add_days_for_each_base_that_has_them():
    banks = Calendar(["JP", "FR"], categories=" Bank ")

    assert Calendar("JP").is_business_day("2027-12-31")
    assert [banks.is_business_day(day) for day in ("2027-12-31", "2027-11-23", "2027-07-14")] == [False] * 3
    assert (str(banks), banks.codes()) == ("FR and JP (bank)", ("FR", "JP"))
    assert eval(repr(banks)) == Calendar.deserialize(banks.serialize()) == banks
    assert Schedule(calendar=Calendar(banks, weekend="sun"), timezone="UTC").serialize()["version"] == 2


def test_a_stored_category_that_the_library_here_lacks_is_refused_with_the_remedy():
    calendar = Calendar.deserialize({"base": "DE", "categories": ["lunar", "public"]})

    with pytest.raises(ScheduleError, match="on every Airflow component"):
        calendar.is_business_day("2027-01-04")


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
        ({"base": "JP", "categories": "banks"}, "no category of JP. Did you mean 'bank'"),
        ({"categories": "bank"}, "needs a country"),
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
