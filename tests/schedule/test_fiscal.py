"""Fiscal years, against those that retailers and companies publish."""

import pickle

import pytest

from airflow_wallclock import Fiscal, Schedule
from tests.schedule.shown import days, runs

RETAIL = Fiscal(ends="sat nearest end of jan", weeks="4-5-4")


def windows(after, count, period, fiscal):
    found = runs(after, count, "06:00", on=f"day 1 of {period}", covers=f"current {period}", fiscal=fiscal)
    return [(start.date(), end.date()) for start, end in (run.window for run in found)]


def test_retailers_53_week_years_are_those_of_the_national_retail_federation():
    years = windows("2000-01-01", 27, "fiscal year", RETAIL)

    assert [start.year for start, end in years if (end - start).days == 371] == [2000, 2006, 2012, 2017, 2023]
    assert {(end - start).days for start, end in years} == {364, 371}


def test_the_53rd_week_joins_the_last_month():
    months = windows("2023-01-20", 12, "fiscal month", RETAIL)

    assert (str(months[0][0]), str(months[-1][1])) == ("2023-01-29", "2024-02-04")
    assert [(end - start).days // 7 for start, end in months] == [4, 5, 4, 4, 5, 4, 4, 5, 4, 4, 5, 5]


def test_a_year_that_ends_on_the_last_saturday_of_august_is_that_of_simply_good_foods_filings():
    fiscal = Fiscal(ends="last sat of aug")

    assert days("2024-01-01", 2, on="last day of fiscal year", fiscal=fiscal) == ["2024-08-31", "2025-08-30"]
    assert days("2026-04-01", 1, on="last day of fiscal quarter", fiscal=fiscal) == ["2026-05-30"]


def test_a_year_that_ends_near_the_end_of_december_may_end_in_january():
    ends = days("2025-06-01", 4, on="last day of fiscal year", fiscal=Fiscal(ends="sat nearest end of dec"))

    assert ends == ["2026-01-03", "2027-01-02", "2028-01-01", "2028-12-30"]


def test_a_year_of_calendar_months():
    assert [tuple(map(str, each)) for each in windows("2027-01-01", 1, "fiscal year", "apr")] == [
        ("2027-04-01", "2028-04-01")
    ]
    assert days("2027-01-01", 2, on="last day of fiscal quarter", fiscal="feb") == [
        "2027-01-31",
        "2027-04-30",
    ]


def test_plain_periods_stay_the_calendars():
    assert days("2027-02-01", 1, on="last day", fiscal=RETAIL) == ["2027-02-28"]
    assert days("2027-02-01", 1, on="last day of quarter", fiscal=RETAIL) == ["2027-03-31"]


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        *(
            (month, "apr")
            for month in ("April", " APR ", 4, "4", "1 April", "April 1st", Fiscal(ends="31 March"))
        ),
        ("jan", "jan"),
        (Fiscal(ends="The last Saturday in August"), {"ends": "last sat of aug"}),
        *(
            (Fiscal(ends=ends, weeks=weeks), {"ends": "sat nearest end of jan", "weeks": "4-5-4"})
            for ends, weeks in [
                ("Saturday closest to January 31", "454"),
                ("the Saturday nearest to the end of January", (4, 5, 4)),
                ("sat nearest 31 jan", "4\u20135\u20134"),
            ]
        ),
    ],
    ids=repr,
)
def test_spellings(written, stored):
    assert Schedule(fiscal=written, timezone="UTC").serialize()["fiscal"] == stored


def test_it_is_a_value():
    assert (
        pickle.loads(pickle.dumps(RETAIL)) == eval(repr(RETAIL)) == RETAIL != Fiscal(ends="last sat of jan")
    )
