"""`str(schedule)`."""

import pytest

from airflow_wallclock import Calendar, Fiscal, Schedule

SENTENCES = {
    "At 06:00 every day (UTC).": {"at": "6am"},
    "At 00:00 every day (UTC+08:00).": {"timezone": "+8"},
    "At 06:00 and 18:00 on Monday to Friday, and at 09:00 on Saturday and Sunday (UTC).": {
        "at": {"mon-fri": "6am, 6pm", "weekends": "9am"}
    },
    "At 00:00 on Sunday to Thursday in November to February (UTC).": {"on": "sun-thu", "months": "nov-feb"},
    "At 00:00 on Monday and Sunday in January and December (UTC).": {"on": "sun,mon", "months": [12, 1]},
    "At 00:00 on days 1 to 10 and 15 of the month (UTC).": {"on": "day 1-10,15"},
    "At 00:00 on day 15 and the last day of the month (UTC).": {"on": "day 15, last day"},
    "At 00:00 on the 3rd last business day of the quarter (UTC).": {"on": "3rd last business day of quarter"},
    "At 00:00 on the last Friday of the month (UTC).": {"every": "1 month", "on": "last fri"},
    "At 00:00 on Friday every 2 weeks counted from 2027-01-08 (UTC).": {
        "every": "2w",
        "anchor": "2027-01-08",
    },
    "At 00:00 every 3 days counted from 2027-01-08 (UTC).": {"every": "3d", "anchor": "2027-01-08"},
    "At 00:00 on 8 March (UTC).": {"every": "1 year", "anchor": "2027-03-08"},
    "At 00:00 on day 30 of the month (UTC), or on the last day of a shorter month.": {"on": "day 30"},
    "At 00:00 on day 30 of the month (UTC).": {"cron": "0 0 30 * *"},
    "At 00:00 on day 31 of the month (UTC), or on the last day of a shorter month.": {
        "every": "1 month",
        "anchor": "2027-01-31",
    },
    "At 00:00 on 29 February (UTC), or on the last day of a shorter month.": {
        "every": "1y",
        "anchor": "2028-02-29",
    },
    "At 00:00 on 31 March (UTC).": {"every": "1y", "anchor": "2027-03-31"},
    "At 00:00 on Monday (UTC), covering the previous week, with weeks that start on Sunday.": {
        "on": "mon",
        "covers": "previous week",
        "week_starts": "sun",
    },
    "At 00:00 on business days (UTC), by the IL calendar.": {"calendar": "IL"},
    "At 00:00 on day 1 of the month and also on Monday, in May (UTC).": {"cron": "0 0 1 5 1"},
    "Every 90 minutes (UTC).": {"every": "1.5h"},
    "Every 6 hours from 05:30 to 23:30 (UTC).": {"every": "6h", "at": "11:30"},
    "Every 36 hours counted from 2027-01-08 06:00 (UTC).": {"every": "36h", "anchor": "2027-01-08 06:00"},
    "Every hour from 22:00 to 06:00 the next day on Friday (UTC).": {
        "every": "1h",
        "between": "10pm-6am",
        "on": "fri",
    },
    "Every 15 minutes from 09:00 to 17:45 on Monday to Friday (UTC).": {"cron": "*/15 9-17 * * 1-5"},
    "At minutes 0, 25 and 50 of every hour (UTC).": {"cron": "*/25 * * * *"},
    "At 00:00 on day 13 of the month and also on Friday (UTC).": {"cron": "0 0 13 * 5"},
    "At 09:00 on the weekday nearest day 15 of the month (UTC).": {"cron": "0 9 15W * *"},
    "At 00:00 on business days (UTC), by the GB and US calendars.": {"calendar": "US,GB"},
    "At 00:00 on business days (UTC), by the customised DE calendar.": {
        "calendar": Calendar("DE", weekend="sun")
    },
    "At 00:00 on day 25 of the month (UTC), moved to the previous business day if needed.": {
        "on": "day 25",
        "roll": "preceding",
    },
    "At 00:00 every day (UTC), except for 2027-12-24 to 2027-12-26, and also on 2027-12-31 18:00.": {
        "skip": "2027-12-24..2027-12-26",
        "extra": "2027-12-31 18:00",
    },
    "At 00:00 every day (UTC), except for 2027-01-01, 2027-02-01, 2027-03-01 and 9 more.": {
        "skip": [f"2027-{month}-01" for month in range(1, 13)]
    },
    "At 00:00 every day (UTC), covering the day 2 days before, starting 2 hours 30 minutes later.": {
        "covers": "2 days ago",
        "delay": "150m",
    },
    "At 00:00 every day (UTC), covering the last 7 days.": {"covers": "last 7 days"},
    "At 00:00 every day (UTC); a time that the clock skips does not run.": {"gap": "skip"},
    "At 00:00 every day (UTC); a time that the clock repeats runs both times.": {"fold": "both"},
    "At 00:00 on 2027-03-04 and 2027-10-12 (UTC).": {"on": ["2027-10-12", "2027-03-04"]},
    "Only on 2027-03-04 06:00 (UTC).": {"extra": "2027-03-04 06:00"},
    "At 00:00 on the day 2 days before the 1st Saturday of the month (UTC).": {"on": "2 days before 1st sat"},
    "At 00:00 on Monday and on the Friday after the 2nd Tuesday of the month (UTC).": {
        "on": ["fri after 2nd tue", "mon"]
    },
    "Every hour (UTC), except for 2027-12-23 16:00 up to 2028-01-02 10:00.": {
        "every": "1h",
        "skip": [("2027-12-23 16:00", "2028-01-02 10:00")],
    },
    "At 00:00 on day 1 of the fiscal year (UTC), in a fiscal year from 1 May.": {
        "on": "day 1 of fiscal year",
        "fiscal": "may",
    },
    "At 00:00 every day (UTC), in a 4-4-5 fiscal year that ends on the last Saturday of August.": {
        "fiscal": Fiscal(ends="last sat of aug", weeks="4-4-5")
    },
    "15 minutes after the market's close on business days (UTC), by the NYSE calendar.": {
        "at": "close+15m",
        "calendar": "NYSE",
    },
    "Every 15 minutes while the market is open on business days (UTC), by the NYSE calendar.": {
        "every": "15m",
        "between": "session",
        "calendar": "NYSE",
    },
}


@pytest.mark.parametrize(
    ("arguments", "summary"),
    [
        ({"covers": "previous day"}, "At 06:00 every day (UTC)"),
        ({"delay": "45m"}, "At 06:00 every day (UTC), starting 45 minutes later"),
        ({"calendar": "DE"}, "At 06:00 on business days (UTC), by the DE calendar"),
        ({"calendar": "DE", "roll": "skip"}, "At 06:00 on business days (UTC), by the DE calendar"),
        (
            {"on": "mon", "roll": "skip", "calendar": "DE"},
            "At 06:00 on Monday (UTC), skipped if that is no business day, by the DE calendar",
        ),
        ({"skip": "2027-12-24"}, "At 06:00 every day (UTC), except for 2027-12-24"),
    ],
)
def test_the_summary_has_all_that_moves_or_removes_a_run(arguments, summary):
    assert Schedule("06:00", timezone="UTC", **arguments).summary == summary


@pytest.mark.parametrize("sentence", SENTENCES)
def test_sentence(sentence):
    assert str(Schedule(**{"timezone": "UTC", **SENTENCES[sentence]})) == sentence
