"""Input as people type it means the same as the plain spelling."""

from datetime import date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import pendulum
import pytest

from airflow_wallclock import Calendar, Schedule

# For each argument: the plain spelling, then others.
SPELLINGS = {
    "at": [
        ("06:00", "6:00", " 06:00:00 ", "6am", "6 A.M.", "6.00", "6h00", time(6), ["06:00", "6am"]),
        ("06:00", "\uff10\uff16\uff1a\uff10\uff10", "\ufeff06:00\n", "6:00\u202fAM", "\u200e06:00\u200b"),
        ("00:00", "12am", "midnight"),
        ("12:00", "12pm", "Noon"),
        (["06:00", "18:30"], "6am, 6:30pm", "18:30 and 06:00", ("18:30", time(6)), {"06:00", "18:30"}),
        ({"mon-fri": "06:00"}, {"Weekdays": ["6am"]}, {("mon-wed", "thu,fri"): time(6)}),
    ],
    "on": [
        ("mon-fri", "Mon\u2013Fri", "MONDAY to FRIDAY", "weekdays", "every weekday", "mon - fri"),
        ("tue,thu", "Tues/Thurs", "Tuesdays and Thursdays", ["thu", "tue"], "tue thu", "tue, thu,"),
        ("fri-mon", "fri,weekends,mon"),
        ("day 1,15", "1st and 15th", "the 1st & 15th of every month", ["day 15", "day 1"], "days 1, 15"),
        ("day 1,15", "1,15", "every 1st and 15th"),
        ("2nd tue", "every second Tuesday of the month", "each 2nd tue"),
        (["2nd fri", "last fri"], "every 2nd and last Friday"),
        ("2nd last day", "every 2nd last day"),
        ("day 1,2,3", "day 1-3", "1st-3rd"),
        (["1st mon", "3rd mon"], "first and third Monday", "1st Monday, 3rd Monday of the month"),
        ("2nd last fri", "second to last Friday", "2nd-last fri"),
        (
            "last business day of quarter",
            "Last working day of each quarter",
            "last trading day in the quarter",
        ),
    ],
    "months": [
        ([1, 4], "jan,apr", "January and April", "1, 04", ["Apr", 1], "Jan. Apr."),
        ([11, 12, 1, 2], "nov-feb", "November through February", "11-2"),
        ([9], 9, "Sept"),
    ],
    "every": [
        ("90m", "90 minutes", "1.5h", "1h30m", "1 hour and 30 mins", "Every 90 Min", timedelta(minutes=90)),
        ("1 day", "24h", "daily", timedelta(days=1), pendulum.duration(days=1)),
        ("1 month", "monthly", "1mo", pendulum.duration(months=1)),
        ("1 year", "annually", pendulum.duration(years=1)),
    ],
    "timezone": [
        ("Asia/Shanghai", "asia/shanghai", " ASIA/SHANGHAI", ZoneInfo("Asia/Shanghai")),
        ("America/New_York", "America/New York", pendulum.timezone("America/New_York")),
        (
            "+08:00",
            "UTC+8",
            "+0800",
            "GMT +8",
            timezone(timedelta(hours=8)),
            pendulum.tz.fixed_timezone(28_800),
        ),
        ("-03:30", "\u221203:30", timezone(-timedelta(hours=3.5))),
        ("UTC", "utc", "Z", "+00:00", timezone.utc, pendulum.UTC),
    ],
    "cron": [("0 0 * * *", "@daily", "@Midnight", " 0  0\t* * * ", ["0 0 * * *", "@daily"])],
    "calendar": [
        ("DE-BY", "de-by", "DE_BY", "DE-Bayern", Calendar("DE-BY"), ["DE-BY"]),
        ("GB", "UK", "United Kingdom"),
        ("GB-ENG", "England"),
        ("AE", "UAE"),
        ("TT", "Trinidad and Tobago"),
        (["GB", "US"], "US, GB", "US and GB", Calendar(["US", "GB"]), ("US", Calendar("GB"))),
    ],
    "roll": [("modified following", "Modified_Following", "modified-following")],
    "skip": [
        ("2027-12-24", date(2027, 12, 24), datetime(2027, 12, 24), "24.12.2027", "12/24/2027", "20271224"),
        ("2027-12-24", "Dec 24, 2027", "24th of December 2027", "2027/12/24", "2027\u5e7412\u670824\u65e5"),
        (["2027-12-24", "2027-12-31"], "2027-12-24, 2027-12-31", {date(2027, 12, 31), date(2027, 12, 24)}),
        (
            ["2027-12-24", "2027-12-31"],
            "\ufeff2027-12-24\r\n\r\n2027-12-31\r\n",
            ["2027-12-24\n", "2027-12-31\n", "\n"],
            "2027-12-24,\n2027-12-31,",
            "24.12.2027, 31.12.2027",
        ),
        (["2027-12-24..2027-12-26", "2027-12-31"], ("2027-12-24..2027-12-26", "2027-12-31")),
        (
            [("2027-12-24", "2027-12-26")],
            "2027-12-24 to 2027-12-26",
            "2027-12-24\u20132027-12-26",
            ["2027-12-26", "2027-12-25", "2027-12-24"],
        ),
    ],
    "extra": [
        ("2027-03-04 18:00", "2027-03-04T18:00:00", "4 March 2027 at 6pm", datetime(2027, 3, 4, 18)),
        ("2027-03-04 18:00", "2027-03-04T19:00+01:00", pendulum.datetime(2027, 3, 5, 3, tz="Asia/Tokyo")),
    ],
    "covers": [
        ("previous day", "Yesterday", "previous_day", "1 day ago", "last 1 day", "the prior day"),
        ("last 7 days", "past 7 days", "Last 7 Days"),
        ("last 2 hours", "previous 2 hours"),
    ],
    "delay": [("10m", "600s", "10 minutes", timedelta(minutes=10)), (None, "0", timedelta(0))],
}


@pytest.mark.parametrize(
    ("name", "plain", "typed"),
    [(name, plain, typed) for name, rows in SPELLINGS.items() for plain, *others in rows for typed in others],
    ids=ascii,
)
def test_spelling(name, plain, typed):
    expected = Schedule(**{"timezone": "UTC", name: plain})
    assert Schedule(**{"timezone": "UTC", name: typed}).serialize() == expected.serialize()


@pytest.mark.parametrize(
    ("plain", "typed"),
    [
        ({"cron": "0 6 * * mon"}, {"at": "0 6 * * MON"}),
        ({"cron": "0 0 * * *"}, {"at": "@daily"}),
        ({"on": "mon", "covers": "previous business day"}, {"on": "mon", "covers": "previous trading day"}),
        ({"calendar": "DE", "on": "business days"}, {"calendar": "DE"}),
        ({"every": "1h", "between": ("09:00", "17:00")}, {"every": "1h", "between": "9am to 5pm"}),
        ({"every": "2 weeks", "anchor": "2027-01-08"}, {"every": "fortnightly", "anchor": date(2027, 1, 8)}),
        ({"every": "7h", "anchor": "2027-01-08 09:00"}, {"every": "7h", "anchor": "2027-01-08T00:00Z"}),
        ({"every": "7h", "anchor": "2027-01-08 09:00"}, {"every": "7h", "anchor": "2027-01-08", "at": "9am"}),
        (
            {"every": "18mo", "anchor": "2027-01-08"},
            {"every": pendulum.duration(months=18), "anchor": "2027-01-08"},
        ),
        ({"at": "06:00", "extra": "2027-01-09 06:00"}, {"at": "06:00", "extra": date(2027, 1, 9)}),
    ],
    ids=str,
)
def test_arguments_that_mean_the_same(plain, typed):
    assert Schedule(timezone="Asia/Tokyo", **typed) == Schedule(timezone="Asia/Tokyo", **plain)
