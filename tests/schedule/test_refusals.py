"""Each refusal names the value, and what to do about it."""

from datetime import date, datetime, time, timedelta, timezone
from itertools import combinations, islice

import holidays
import pendulum
import pytest

from airflow_wallclock import Calendar, Fiscal, Schedule, ScheduleError

TIMES = [f"00:{second // 60:02}:{second % 60:02}" for second in range(3600)]
DAY_TRIPLES = [",".join(map(str, days)) for days in islice(combinations(range(8, 29), 3), 1001)]

MALFORMED = [
    ({"timezone": None}, "timezone is required"),
    ({"timezone": "Asia/Shangai"}, "'Asia/Shangai' is not a time zone. Did you mean 'Asia/Shanghai'?"),
    ({"timezone": "Asia/Beijing"}, "Did you mean 'Asia/Shanghai'?"),
    ({"timezone": "new york"}, "Did you mean 'America/New_York'?"),
    ({"timezone": "CST"}, "Name the zone: 'Asia/Shanghai', 'America/Chicago' or 'America/Havana'"),
    ({"timezone": "est"}, "'est' is an abbreviation"),
    ({"timezone": "+15:00"}, "within 14 hours"),
    ({"tz": "UTC"}, "'tz' is not an argument of a schedule. Did you mean 'timezone'?"),
    ({"missed": "all"}, "give it to the timetable: WallClockTimetable(..., missed=...)"),
    ({"cover": "interval"}, "Did you mean 'covers'?"),
    ({"at": "6"}, "at='6' is not a time of day. Write one such as '06:00'"),
    ({"at": 6}, "at=6 is of type int"),
    ({"at": "24:00"}, "from 00:00 (midnight) to 23:59:59"),
    ({"at": "13pm"}, "Drop the am or pm"),
    ({"at": "06:00 UTC"}, "The zone goes in timezone="),
    ({"at": "06:00 mon-fri"}, "Days go in on="),
    ({"at": "09:00-17:00"}, "A range goes in between="),
    ({"at": "hourly"}, "A repeat goes in every="),
    ({"at": timedelta(hours=1)}, "Give it as every="),
    ({"at": time(6, tzinfo=timezone.utc)}, "Give a plain time, and timezone="),
    ({"at": []}, "at=[] is empty"),
    ({"at": ["06:00", "@daily"]}, "holds a cron line beside other times"),
    ({"on": "last buisness day"}, "Did you mean 'last business day'?"),
    ({"on": "2nd tusday"}, "Did you mean '2nd tuesday'?"),
    ({"on": "mon, funday x"}, "has 'funday x', which is not a day phrase"),
    ({"on": 1}, "may mean a weekday or a day of the month"),
    ({"on": "1-5"}, "Write 'mon' or 'day 1-5'"),
    ({"on": "2nd tue, fri"}, "may mean every fri or only the 2nd fri"),
    ({"on": "1, 3, 5"}, "Write 'mon' or 'day 1,3,5'"),
    ({"on": "every second Tuesday"}, "Write '2nd tuesday of month', or give the step as every="),
    ({"on": "every 3rd working day"}, "may mean one day in each month or a steady step"),
    ({"on": "every 2nd day"}, "may mean one day in each month or a steady step"),
    ({"on": "15th and last business day"}, "or the 15th business day. Write 'day 15, last business day'"),
    ({"on": "15th, last fri"}, "Write 'day 15, last fri'"),
    ({"on": "day 20-10"}, "runs backwards"),
    ({"on": "day 32"}, "Count from 1 to 31"),
    ({"on": "6th fri"}, "Count from 1 to 5"),
    ({"on": "every other friday"}, "add every='2 weeks' and an anchor"),
    ({"on": "last day of february"}, "Months go in months="),
    ({"on": "end of month"}, "'last day' or 'last business day'"),
    ({"on": "mon-fri except wed"}, "List the days that do run"),
    ({"months": 0}, "Months count from 1 to 12"),
    ({"months": "febuary"}, "Did you mean 'February'?"),
    ({"every": "15"}, "Write numbers with units"),
    ({"every": "15 minuts"}, "Did you mean 'minute'?"),
    ({"every": "1M"}, "may mean minutes or months. Write '1min' or '1mo'"),
    ({"every": "every 3M"}, "may mean minutes or months"),
    ({"every": pendulum.duration(months=1, days=2)}, "Use one unit"),
    ({"every": pendulum.duration(months=-1)}, "from one month to 10 years"),
    ({"every": "business day"}, "Days go in on="),
    ({"every": "1 month 2 days"}, "Use one unit"),
    ({"every": "1.5 months"}, "not a whole number of months"),
    ({"every": "1h", "between": "09:00"}, "is not a first and a last time"),
    ({"every": "1h", "between": ("09:00", "9am")}, "may mean one moment or the whole day"),
    ({"cron": "0 0 6 * * ?"}, "needs five fields, and has 6"),
    ({"cron": "@dayly"}, "Did you mean '@daily'?"),
    ({"cron": "0 24 * * *"}, "has '24' as its hour. Give one from 0 to 23"),
    ({"cron": "*/0 * * * *"}, "has '*/0' in its minute field"),
    ({"cron": "0 0 * * 5L"}, "'L5' (the last Friday)"),
    ({"cron": "0 5-5 * * *"}, "Airflow reads as every hour and cron as one. Write '5' or '*'"),
    ({"cron": "H 0 * * *"}, "add delay=spread(key, within)"),
    ({"cron": "0 0 * * 1,5#2"}, "Give them as two lines in a list"),
    ({"week_starts": "mon-fri"}, "is not one weekday"),
    ({"calendar": "Germny"}, "Did you mean 'GERMANY'?"),
    ({"calendar": "DE-XX"}, "names no region of DE. Its regions are BB, BE"),
    ({"calendar": holidays.US()}, "Give a code such as 'DE', or Calendar(holidays=[...])"),
    ({"roll": "folowing"}, "Did you mean 'following'?"),
    ({"skip": "03/04/2027"}, "'03/04/2027' is ambiguous: the day or the month may come first"),
    ({"skip": "2027-02-29"}, "is not on the calendar"),
    ({"skip": "2027-12-24 2027-12-26"}, "has '2027-12-26' after its date, which is not a time of day"),
    ({"skip": "12-25"}, "with its full year"),
    ({"skip": ("2027-12-24", "2027-12-26")}, "Write [(first, last)] for a range, or [one, other]"),
    ({"skip": [("2027-12-26", "2027-12-24")]}, "ends before it begins"),
    ({"skip": "2027-12-24 06:00"}, "is one moment. Give the date alone for the whole day, or a range"),
    ({"skip": [("2027-12-24 16:00", "2027-12-24 06:00")]}, "does not end after it begins"),
    ({"on": "2027-12-24 06:00"}, "only whole days count here"),
    ({"on": "03/04/2027"}, "is ambiguous"),
    ({"on": "Mon, 2027-10-11"}, "mixes dates with other words"),
    ({"on": "2 months before last day"}, "does not say what to count"),
    ({"on": "2 dayz before last day"}, "Did you mean '2 day before last day'?"),
    ({"on": "0 days after day 15"}, "Count from 1 to 366"),
    ({"on": "last fri after day 15"}, "does not say what to count"),
    ({"on": "2 days before 1st sat, last fri"}, "may count from 'last fri' too, or not"),
    ({"on": "1st and 2nd business day after day 15"}, "may mean '1st' alone"),
    ({"on": "mon and fri after 2nd tue"}, "may mean 'mon' alone"),
    ({"on": "last day of fiscal month"}, "'fiscal month' needs to know the fiscal year. Add fiscal='apr'"),
    ({"covers": "previous fiscal year"}, "Add fiscal="),
    ({"on": "day 1 of fiscal month", "fiscal": Fiscal(ends="last sat of aug")}, "Add weeks='4-4-5'"),
    ({"fiscal": "6 april"}, "is not the month on whose first day the year begins"),
    ({"fiscal": "4-5-4"}, "Fiscal(ends='sat nearest end of jan', weeks='4-5-4')"),
    ({"fiscal": {"ends": "sat nearest 15 jan"}}, "is not counted from a month's last day"),
    ({"fiscal": {"ends": "last sat of aug", "weeks": "4-4-4"}}, "does not cut a quarter's 13 weeks"),
    ({"fiscal": {"ends": "end of march", "weeks": "4-4-5"}}, "needs a year of whole weeks"),
    ({"at": "close"}, "names no market. Give one, such as calendar='NYSE'"),
    ({"at": "close", "calendar": "US"}, "the calendar (US) names no market"),
    ({"at": "close", "calendar": "NYSE, LSE"}, "names several markets"),
    ({"at": "close", "calendar": "ECB"}, "has no hours for ECB"),
    ({"at": "close+15", "calendar": "NYSE"}, "Write 'open', 'open-30m' or 'close+15m'"),
    ({"at": "close+2d", "calendar": "NYSE"}, "is no time within a day"),
    ({"at": "open", "every": "1h", "calendar": "NYSE"}, "add between='session'"),
    ({"every": "1h", "between": ("10:00", "close"), "calendar": "NYSE"}, "('open+30m', 'close')"),
    ({"between": "session", "calendar": "NYSE"}, "Add one such as every='30m'"),
    ({"extra": []}, "is empty, and nothing else says when to run"),
    ({"timezone": ["Europe/Berlin", "Asia/Tokyo"]}, "Make one DAG for each zone"),
    ({"timezone": "Europe/Berlin, Asia/Tokyo"}, "Make one DAG for each zone"),
    (
        {"covers": "month to date"},
        "Write covers='previous day', and have the task read from {{ period_start('month') }}",
    ),
    ({"covers": "Fiscal YTD"}, "period_start('fiscal year')"),
    ({"skip": {date(2027, 1, 1): "New Year"}}, "give list(...) of it"),
    ({"extra": datetime(2027, 1, 1, microsecond=5)}, "as if it came from now()"),
    ({"every": "1h", "extra": "2027-01-01"}, "does not say at what time"),
    ({"covers": "previus day"}, "Did you mean 'previous day'?"),
    ({"covers": "previous weekday"}, "Did you mean 'previous business day'?"),
    ({"delay": "-5m"}, "is negative"),
    ({"delay": "1 month"}, "Give days, hours or minutes"),
    ({"gap": "first"}, "Choose 'shift', 'next' or 'skip'"),
    ({"fold": True}, "'first', 'second' or 'both'"),
]
CONTRADICTORY = [
    ({"calendar": "DE", "on": "1 day after last business day"}, "Say what happens then with roll="),
    ({"on": ["2031-03-04", "2031-03-09"], "covers": "previous month"}, "the run of Sun 2031-03-09"),
    ({"on": ["day 1", "2061-03-09"], "covers": "previous month"}, "the run of Wed 2061-03-09"),
    ({"at": "06:00", "every": "1h", "between": "09:00-17:00"}, "both say when to run. Keep one"),
    ({"cron": "@daily", "on": "mon"}, "cron='@daily' and on='mon' both say when to run"),
    ({"at": {"mon": "06:00"}, "on": "tue"}, "chooses days, and so do the keys of at"),
    ({"between": "09:00-17:00"}, "every is not given"),
    ({"every": "1 day", "between": "09:00-17:00"}, "needs a step of less than a day"),
    ({"anchor": "2027-01-01"}, "Add it, or use start_date"),
    ({"every": "2 weeks"}, "does not say where its count begins. Add anchor="),
    ({"every": "7m"}, "or between= to restart it each day"),
    ({"every": "7h", "anchor": "2027-01-01", "at": "6am, 7am"}, "cannot pass through at= on each day"),
    ({"every": "2 days", "anchor": "2027-01-01 07:00", "at": "06:00"}, "Give its date alone"),
    ({"calendar": "DE", "on": "day 15"}, "'day 15' can fall on a day that is no business day"),
    ({"calendar": "DE", "on": "mon-fri"}, "Say what happens then with roll="),
    ({"calendar": "DE", "cron": "@monthly"}, "Say what happens then with roll="),
    ({"at": "6am, 6pm", "covers": "previous day"}, "Drop covers and name the date with a macro"),
    ({"at": "6am, 6pm", "covers": "days since previous run"}, "no later window"),
    ({"covers": "previous business day"}, "or run at most once in each business day"),
    ({"every": "3mo", "anchor": "2027-01-01", "on": "last day of quarter"}, "anchor picks one month in 3"),
    ({"every": "30s", "covers": "previous minute"}, "Fri 2027-01-01 00:01:30 has no later window"),
    (
        {"at": "06:00", "extra": "2027-03-04 18:00", "covers": "previous day"},
        "the run of Thu 2027-03-04 18:00",
    ),
    # Sunday's run would roll in behind Monday's, whose merged window holds its own.
    (
        {"at": {"sat,mon": "06:00", "sun": "09:00"}, "roll": "following", "covers": "previous day"},
        "no later window",
    ),
]
NEVER_FIRING = [
    {"on": "2027-12-25", "calendar": "DE", "roll": "skip"},
    {"cron": "0 0 30 2 *"},
    {"on": "23rd business day", "months": "feb"},
    {"every": "14 days", "anchor": "2027-01-04", "on": "fri"},
    {"every": "1s", "on": "sat", "roll": "skip"},
    {"at": "02:30", "on": "last sun", "months": 3, "gap": "skip"},
    {
        "cron": "0 0 25 12 *",
        "calendar": "DE",
        "roll": "skip",
    },  # though it does before the holiday data begins
    {"skip": [("2000-01-01", date.max)]},
    {"calendar": Calendar(holidays=[("2000-01-01", date.max)])},
]
PAST_A_LIMIT = [
    ({"on": [("2000-01-01", "9000-01-01")]}, "on has more than 100,000 entries"),
    ({"on": "367 days after day 1"}, "Count from 1 to 366"),
    ({"on": "day after " * 4 + "day 1"}, "more than 3 offsets"),
    ({"every": timedelta(milliseconds=500)}, "one second or more"),
    ({"every": "0s"}, "is under one second"),
    ({"every": "11 years", "anchor": "2027-01-01"}, "to 10 years"),
    ({"delay": "4000 days"}, "longer than 10 years"),
    ({"skip": [date(2027, 1, 1)] * 100_001}, "skip has more than 100,000 entries"),
    ({"at": ["6am,7am"] * 50_001}, "at has more than 100,000 entries"),
    ({"on": ["day 1-366 of year"] * 300}, "on has more than 100,000 entries"),
    ({"at": {"mon": TIMES, "tue": TIMES}, "every": "1h"}, "repeated by every, has more than 100,000"),
    ({"months": ["1," * 400] * 6000}, "more than 4,000,000 characters"),
    ({"on": "mon," * 300}, "longer than 1,000 characters"),
    ({"at": {"day 1-366 of year": "06:00"}}, "is a key with too many days"),
    ({"at": {f"day {days}": "06:00" for days in DAY_TRIPLES}}, "more than 1,000 different sets of days"),
    ({"cron": [f"0 0 {days} * *" for days in DAY_TRIPLES]}, "more than 1,000 different sets of days"),
    ({"calendar": "AT,BE,CH,DE,DK,ES,FI,FR,GB,IE,IT,NL,NO"}, "more than 12 calendars"),
    ({"covers": "last 101 years"}, "over 100 years"),
    ({"extra": "9999-12-31 06:00"}, "outside the years 1000 to 9899"),
]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [*MALFORMED, *CONTRADICTORY, *PAST_A_LIMIT, *((arguments, "never fires") for arguments in NEVER_FIRING)],
    ids=lambda value: value if isinstance(value, str) else "+".join(value),
)
def test_refusal(arguments, message):
    with pytest.raises(ScheduleError) as refusal:
        Schedule(**{"timezone": "Europe/Berlin", **arguments})
    assert message in str(refusal.value)


def test_it_is_a_value_error():
    with pytest.raises(ValueError, match="timezone is required"):
        Schedule("06:00")


@pytest.mark.parametrize("instant", [datetime(2027, 1, 1), date(2027, 1, 1), "2027-01-01T00:00Z"])
def test_only_an_aware_datetime_is_an_instant(instant):
    with pytest.raises(ScheduleError, match="Give a datetime that has a time zone"):
        Schedule(timezone="UTC").after(instant)


@pytest.mark.parametrize(
    ("arguments", "first"),
    [
        ({"cron": "0 0 29 2 1#5"}, "2044-02-29 00:00"),
        ({"skip": [("2027-01-01", "2199-12-31")]}, "2200-01-01 00:00"),
        ({"skip": [date(2027, 1, 1)] * 100_000}, "2027-01-02 00:00"),
        ({"every": "10 years", "anchor": "2026-06-01"}, "2036-06-01 00:00"),
        ({"at": TIMES, "every": "1h", "on": "last day"}, "2027-01-31 00:00"),
    ],
    ids=["rare", "long skip", "longest list", "longest step", "most times"],
)
def test_just_inside_the_limits(arguments, first):
    run = next(Schedule(timezone="UTC", **arguments).after(datetime(2027, 1, 1, tzinfo=timezone.utc)))
    assert f"{run.at:%Y-%m-%d %H:%M}" == first


@pytest.mark.parametrize(("name", "place"), [("catchup", "the DAG"), ("holidays", "a calendar")])
def test_an_argument_of_something_else_is_sent_there(name, place):
    with pytest.raises(ScheduleError, match=f"Give it to {place}"):
        Schedule("06:00", timezone="UTC", **{name: True})
