"""Where meanings agree, the runs are those of croniter, cronsim and dateutil's rrule."""

from datetime import datetime, timedelta, timezone
from itertools import islice
from random import Random
from zoneinfo import ZoneInfo

import pytest
from croniter import CroniterError, croniter
from cronsim import CronSim
from dateutil import rrule

from airflow_wallclock import Schedule, ScheduleError
from tests.schedule import generate
from tests.schedule.oracle import WEEKDAYS

MONTH_NAMES = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


def times(runs, count=25):
    return [getattr(run, "at", run).isoformat() for run in islice(runs, count)]


def some_time(random):
    return datetime(2020, 1, 1, tzinfo=timezone.utc) + timedelta(seconds=random.randrange(500_000_000))


def cron_field(random, low, high, names=()):
    """With names, steps from a start, and ranges that go round the end."""

    def term():
        numbers = random.sample(range(low, high + 1), 2)
        first, last = (names[n - low] if names and random.random() < 0.3 else str(n) for n in numbers)
        step = random.choice([1, 2, 3, random.randint(1, high + 3)])
        return random.choice(
            [
                f"*/{step}",
                first,
                f"{first}-{last}",
                f"{first}-{last}/{step}",
                f"{first}/{step}",
                f"{low}-{high}",
            ]
        )

    return "*" if random.random() < 0.4 else ",".join(term() for _ in range(random.choice([1, 1, 2])))


def test_cron_lines_are_read_as_airflows_croniter_reads_them():
    random = Random(1)
    for _ in range(500):
        day, weekday = random.randint(1, 31), random.randint(0, 7)
        special_days = ["L", "?", f"{day}W", f"{day}-L", f"{day},L"]
        special_weekdays = [
            "?",
            "5-7",
            "0-7",
            f"{weekday}#{random.randint(1, 5)}",
            f"L{weekday}",
            "mon-wed#1",
        ]
        line = " ".join(
            [
                cron_field(random, 0, 59) if random.random() < 0.2 else "5",
                cron_field(random, 0, 23) if random.random() < 0.2 else "6",
                random.choice([cron_field(random, 1, 31)] * 12 + special_days),
                cron_field(random, 1, 12, MONTH_NAMES),
                random.choice([cron_field(random, 0, 6, ["sun", *WEEKDAYS])] * 12 + special_weekdays),
            ]
        )
        start = some_time(random)
        try:
            schedule = Schedule(cron=line, timezone="UTC")
        except ScheduleError:
            with pytest.raises(CroniterError):
                croniter(line, start).get_next()
            continue
        assert times(schedule.after(start), 12) == times(croniter(line, start).all_next(datetime), 12), line
        assert times(schedule.before(start), 3) == times(croniter(line, start).all_prev(datetime), 3), line


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Dublin", "America/Santiago", "Africa/Cairo"])
def test_cron_lines_cross_a_clock_change_as_in_cronsim(zone):
    """In cronsim a fixed time in a gap runs right after it, and a line with a star keeps its pace."""
    random = Random(zone)
    for _ in range(60):
        start = datetime.fromtimestamp(generate.awkward_instant(random, zone) - 7201, ZoneInfo(zone))
        hour = (start.hour + random.randint(1, 4)) % 24
        minute = random.randrange(60)
        line = (
            random.choice([f"{minute} {hour}", f"{minute} *", f"*/{minute + 1} *", f"*/20 {hour}"]) + " * * *"
        )
        schedule = Schedule(cron=line, timezone=zone, gap=None if "*" in line[:-6] else "next")
        assert times(schedule.after(start)) == times(CronSim(line, start)), (line, start)


def rrule_twins(random):
    """Arguments for a Schedule, and for the rrule that means the same."""
    weekday, nth, day = random.randrange(7), random.randint(1, 5), random.randint(1, 28)
    name, counted, interval = WEEKDAYS[weekday], generate.ordinal(nth), random.randint(2, 5)
    weekly, monthly, yearly = ({"freq": freq} for freq in (rrule.WEEKLY, rrule.MONTHLY, rrule.YEARLY))
    return [
        ({"every": f"{interval} days"}, {"freq": rrule.DAILY, "interval": interval}),
        ({"every": f"{day + 60}m"}, {"freq": rrule.MINUTELY, "interval": day + 60}),
        ({"every": f"{interval} weeks"}, weekly | {"interval": interval}),
        (
            {"every": f"{interval} weeks", "on": "tue,sat", "week_starts": name},
            weekly | {"interval": interval, "byweekday": [1, 5], "wkst": weekday},
        ),
        (
            {"every": f"{interval} months", "on": f"day {day}"},
            monthly | {"interval": interval, "bymonthday": day},
        ),
        ({"on": f"{counted} {name}"}, monthly | {"byweekday": rrule.weekday(weekday, nth)}),
        ({"on": f"{counted} last {name} of year"}, yearly | {"byweekday": rrule.weekday(weekday, -nth)}),
        (
            {"on": f"{counted} last day", "months": "feb,aug"},
            monthly | {"bymonthday": -nth, "bymonth": [2, 8]},
        ),
        ({"on": f"{counted} business day"}, monthly | {"byweekday": range(5), "bysetpos": nth}),
        ({"on": "day 30"}, monthly | {"bymonthday": [28, 29, 30], "bysetpos": -1}),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_steps_and_phrases_agree_with_rrule(seed):
    random = Random(seed)
    for ours, theirs in rrule_twins(random):
        start = some_time(random)
        anchor = {"anchor": start.replace(tzinfo=None)} if "every" in ours else {"at": start.time()}
        schedule = Schedule(timezone="UTC", **ours, **anchor)
        assert times(schedule.after(start - timedelta(seconds=1))) == times(
            rrule.rrule(dtstart=start, **theirs)
        ), (ours, start)
