"""Days that are counted from other days."""

import pytest

from airflow_wallclock import Schedule
from tests.schedule.shown import days, runs


@pytest.mark.parametrize(
    ("arguments", "after", "expected"),
    [
        ({"on": "2 days before 1st sat"}, "2027-04-02", ["2027-04-29", "2027-06-03", "2027-07-01"]),
        ({"on": "fri after 2nd tue"}, "2027-01-01", ["2027-01-15", "2027-02-12"]),
        ({"on": "tue after 1st mon", "months": "nov"}, "2027-01-01", ["2027-11-02", "2028-11-07"]),
        ({"on": "mon after day 15"}, "2027-02-01", ["2027-02-22", "2027-03-22"]),
        ({"on": "mon on or after day 15"}, "2027-02-01", ["2027-02-15", "2027-03-15"]),
        (
            {"on": "3 business days after day 15", "calendar": "US"},
            "2027-01-01",
            ["2027-01-21", "2027-02-18"],
        ),
        ({"on": "2 days before 1st and 3rd sat"}, "2027-01-01", ["2027-01-14", "2027-02-04"]),
        ({"on": "day 1, 2 days before last day"}, "2027-02-01", ["2027-02-01", "2027-02-26"]),
        ({"on": "1 week before 2027-10-12"}, "2027-01-01", ["2027-10-05"]),
        # `months` picks the day that is counted from, so no year has two runs or none.
        (
            {"on": "4 days after 4th thu", "months": "nov"},
            "2024-01-01",
            ["2024-12-02", "2025-12-01", "2026-11-30"],
        ),
    ],
    ids=str,
)
def test_days(arguments, after, expected):
    assert days(after, len(expected), **arguments) == expected


@pytest.mark.parametrize("anchor", ["2027-04-29", "2027-05-10"], ids=["a run's date", "in its month"])
def test_an_anchor_picks_the_month_that_its_run_is_counted_from(anchor):
    quarterly = days("2027-03-01", 3, on="2 days before 1st sat", every="3 months", anchor=anchor)

    assert quarterly == ["2027-04-29", "2027-08-05", "2027-11-04"]


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("Two Days before the First Saturday", "2 days before 1st sat"),
        ("the day after last day", "1 day after last day"),
        ("the third working day after the 15th", "3 business days after day 15"),
        ("on the Friday after the second Tuesday", "fri after 2nd tue"),
        ("last business day before day 25", "1 business day before day 25"),
        ("2nd Friday before last day of quarter", "2nd fri before last day of quarter"),
        ("business day on or before day 25", "business day on or before day 25"),
        ("2 weeks after 12 October 2027", "14 days after 2027-10-12"),
    ],
)
def test_spellings(written, stored):
    assert Schedule(on=written, timezone="UTC").serialize()["on"] == [stored]


def test_a_run_says_what_it_was_counted_from_and_then_what_moved_it():
    (run,) = runs("2027-12-01", 1, "06:00", on="2 days before last sun", calendar="US", roll="preceding")

    assert run.moved == ("2 days before 2027-12-26", "rolled from 2027-12-24 (Christmas Day (observed))")
