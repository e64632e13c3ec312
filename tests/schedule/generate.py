"""Random schedules, aimed at a clock change."""

from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from tests.schedule.oracle import DAY, MONTH_NAMES, WEEKDAYS, wall
from tests.schedule.oracle_markets import MARKETS

AWKWARD_ZONES = {
    "Australia/Lord_Howe": "changes by half an hour",
    "America/Santiago": "skips midnight, and repeats the hour before it",
    "America/Havana": "shows midnight twice",
    "America/Nuuk": "skips the last hour of a day",
    "Africa/Cairo": "changes at midnight, four times in 2010",
    "Pacific/Apia": "lost 30 December 2011",
    "Africa/Casablanca": "changes for Ramadan",
    "Europe/Dublin": "has negative summer time",
    "Asia/Kathmandu": "is 45 minutes off the hour",
    "America/St_Johns": "went back from 00:01 into the day before",
    "Antarctica/Troll": "changes by two hours",
    "Pacific/Chatham": "changes at 02:45",
    "America/New_York": "is the ordinary case",
}
ROLLS = ["skip", "following", "preceding", "modified following", "modified preceding", "nearest"]
CALENDARS = ["DE", "DE-BY", "CN", "NYSE", "US", "JP", "IL", ["US", "GB"], ["CN", "DE"], ["IL", "US"]]
FIRST, LAST = (int(datetime.fromisoformat(f"{year}-01-01T00:00+00:00").timestamp()) for year in (2000, 2038))


@cache
def clock_changes(name):
    """The instants from 2000 to 2037 at which the zone's offset changes, found by looking at each day."""
    zone = ZoneInfo(name)

    def offset(instant):
        return datetime.fromtimestamp(instant, zone).utcoffset()

    changes = []
    for low in range(FIRST, LAST, 86_400):
        high = low + 86_400
        if offset(low) != offset(high):
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if offset(middle) == offset(low) else (low, middle)
            changes.append(high)
    return changes


def awkward_instant(random, name):
    """A clock change, and often the zone's largest."""
    zone = ZoneInfo(name)
    changes = clock_changes(name) or [random.randrange(FIRST, LAST, 3600)]
    if random.random() < 0.25:
        return max(changes, key=lambda at: abs(wall(at, zone) - wall(at - 1, zone)))
    return random.choice(changes)


def ordinal(number):
    return (
        f"{number}{'th' if 4 <= number % 100 <= 20 else ('th', 'st', 'nd', 'rd', *['th'] * 6)[number % 10]}"
    )


def phrase(random):
    period, most = random.choice([("", 20), ("", 20), (" of week", 4), (" of quarter", 55), (" of year", 99)])
    kind = random.choice(["day", "business day", random.choice(WEEKDAYS)])
    number = random.randint(1, most // 4 if kind in WEEKDAYS else most)
    return random.choice(
        [
            random.choice(WEEKDAYS),
            "-".join(random.sample(WEEKDAYS, 2)),
            ",".join(random.sample(WEEKDAYS, 3)),
            random.choice(["weekdays", "weekends", "business days"]),
            f"day {random.randint(1, 28)},{random.randint(28, 31)}",
            f"{ordinal(number)} {kind}{period}",
            f"{ordinal(number)} last {kind}{period}",
            f"last {kind}{period}",
        ]
    )


def cron_field(random, low, high):
    first, last = sorted(random.sample(range(low, high + 1), 2))
    step = random.randint(2, max(2, high // 2))
    return random.choice(
        ["*", f"{first}", f"{first},{last}", f"{first}-{last}", f"{first}-{last}/{step}", f"*/{step}"]
    )


def cron_line(random, hour):
    minutes = random.choice(["0", "30", "0,30", "*/20", "15-45/15", str(random.randrange(60))])
    hours = random.choice([str(hour), str(hour), "0-23", cron_field(random, 0, 23)])
    of_month, of_week = random.choice(
        [
            *[("*", "*")] * 4,
            ("*", cron_field(random, 0, 6)),
            (cron_field(random, 1, 31), "*"),
            (cron_field(random, 1, 31), cron_field(random, 0, 6)),
            ("L", random.choice(["*", "1"])),
            (f"{random.randint(1, 31)}W", "*"),
            ("*", f"{random.randrange(7)}#{random.randint(1, 5)}"),
            ("*", f"L{random.randrange(7)}"),
        ]
    )
    return f"{minutes} {hours} {of_month} {random.choice(['*', '*', cron_field(random, 1, 12)])} {of_week}"


def covers(random):
    period = random.choice(
        ["minute", "hour", "day", "day", "business day", "week", "month", "quarter", "year"]
    )
    number = random.randint(1, 9)
    periods = [
        f"previous {period}",
        f"current {period}",
        f"{number} {period}s ago",
        f"last {number} {period}s",
    ]
    return random.choice(["interval", "since last run", "days since previous run", *periods, *periods])


def arguments(random, zone, instant):
    """Arguments for a Schedule whose times and dates lie close to what the clock shows at the instant."""
    local = wall(instant - 1, ZoneInfo(zone)) + timedelta(seconds=1)

    def sometimes(chance):
        return random.random() < chance

    def some(make):
        return [make() for _ in range(random.randint(2, 3))] if sometimes(0.3) else make()

    def time():
        near = timedelta(minutes=random.choice([-120, -61, -60, -45, -30, -1, 0, 0, 1, 15, 30, 59, 60, 90]))
        return (local + (near if sometimes(0.8) else timedelta(seconds=random.randrange(86_400)))).strftime(
            "%X"
        )

    def day(reach):
        return (local + DAY * random.randint(-reach, reach)).date().isoformat()

    anchor = day(random.choice([3, 400, 36_500]))
    dividing = random.choice(["20 minutes", "30 minutes", "1 hours", "90 minutes", "2 hours", "6 hours"])
    drifting = random.choice(["27 minutes", "50 minutes", "1501 seconds", "5 hours", "7 hours"])
    long = f"{random.randint(1, 3)} {random.choice(['days', 'weeks', 'months', 'years'])}"
    given = random.choice(
        [
            {"at": some(time)},
            {"at": some(time)},
            {"at": {phrase(random): some(time), phrase(random): some(time)}},
            {"cron": some(lambda: cron_line(random, local.hour))},
            {"cron": some(lambda: cron_line(random, (local.hour - 1) % 24))},
            {"every": dividing, **random.choice([{}, {"at": some(time)}, {"anchor": f"{anchor}T{time()}"}])},
            {"every": random.choice([drifting, "36 hours"]), "anchor": f"{anchor}T{time()}"},
            {"every": random.choice([dividing, drifting]), "between": (time(), time())},
            {
                "every": random.choice([dividing, drifting]),
                "between": (random.choice(["00:00", time()]), "24:00"),
            },
            {
                "every": long,
                **random.choice([{"anchor": anchor, "at": time()}, {"anchor": f"{anchor}T{time()}"}]),
            },
        ]
    )
    if "cron" not in given and not isinstance(given.get("at"), dict) and sometimes(0.4):
        given["on"] = some(lambda: phrase(random))
    if "cron" not in given and "years" not in given.get("every", "") and sometimes(0.15):
        given["months"] = [local.month, *random.sample(range(1, 13), 5)]
    if sometimes(0.3):
        given["calendar"] = random.choice(CALENDARS)
    options = {
        "roll": (0.75 if "calendar" in given else 0.1, random.choice(ROLLS)),
        "week_starts": (0.2, random.choice(WEEKDAYS)),
        "skip": (0.2, [day(2), day(9), tuple(sorted([day(12), day(12)]))]),
        "extra": (0.15, [f"{day(1)}T{time()}", f"{day(20)}T{time()}"]),
        "covers": (0.6, covers(random)),
        "gap": (0.4, random.choice(["shift", "next", "skip"])),
        "fold": (0.4, random.choice(["first", "second", "both"])),
    }
    return {
        "timezone": zone,
        **given,
        **{name: value for name, (chance, value) in options.items() if sometimes(chance)},
    }


def fiscal_year(random):
    weekday, month = random.choice(WEEKDAYS), random.choice(MONTH_NAMES)
    ends = random.choice([f"last {weekday} of {month}", f"{weekday} nearest end of {month}"])
    return random.choice([month, {"ends": ends, "weeks": random.choice(["4-4-5", "4-5-4", "5-4-4"])}])


def offset(random):
    number, direction = random.choice([1, 1, 2, 3, 12]), random.choice(["before", "after"])
    kind = random.choice(["day", "weekday", "business day", random.choice(WEEKDAYS)])
    if kind != "day" and random.random() < 0.3:
        return f"{ordinal(number)} {kind} on or {direction}"
    return f"{ordinal(number)} {kind} {direction}" if kind in WEEKDAYS else f"{number} {kind}s {direction}"


def market_arguments(random):
    def time(edge):
        return edge + random.choice(["", "", "+15m", "-30m", "+700m", "-700m"])

    either = [time(random.choice(["open", "close"])) for _ in range(2)]
    step = random.choice(["30 minutes", "47 minutes", "2 hours"])
    return {
        "calendar": random.choice(list(MARKETS)),
        **random.choice(
            [
                {"at": either[0]},
                {"at": [*either, "12:00"]},
                {"at": {"mon-thu": either[0], "fri": either[1]}, "roll": random.choice(ROLLS)},
                {"every": step, "between": "session"},
                {"every": step, "between": (time("open"), time("close"))},
            ]
        ),
    }


def company_arguments(random, zone, instant):
    """As `arguments`, with some of: listed dates, offsets, fiscal periods, timed skips, a market's hours."""
    local = wall(instant - 1, ZoneInfo(zone)) + timedelta(seconds=1)

    def sometimes(chance):
        return random.random() < chance

    def moment(minutes):
        return (local + timedelta(minutes=random.randint(-minutes, minutes))).isoformat()

    def day_phrase():
        fiscal = f"{ordinal(random.randint(1, 4))} {random.choice(['', 'last '])}"
        fiscal += f"{random.choice(['day', 'business day', 'sat'])} of fiscal {fiscal_period}"
        return random.choice([phrase(random), fiscal, moment(20_000)[:10]])

    given = arguments(random, zone, instant)
    fiscal_period = random.choice(["month", "month", "quarter", "year"])
    given["fiscal"] = fiscal_year(random)
    if sometimes(0.1):
        kept = {
            name: given[name] for name in ("timezone", "fiscal", "covers", "gap", "fold") if name in given
        }
        return {**kept, "extra": [moment(random.choice([100, 10**6])) for _ in range(6)]}
    if sometimes(0.3):
        given = {
            name: given[name] for name in given.keys() - {"at", "on", "cron", "every", "between", "anchor"}
        }
        given = dict(sorted(given.items())) | market_arguments(random)
    if "cron" not in given and not isinstance(given.get("at"), dict) and sometimes(0.7):
        dates = [moment(random.choice([5_000, 500_000]))[:10] for _ in range(8)]
        given["on"] = random.choice([dates, [day_phrase(), day_phrase()], [day_phrase()]])
        # The oracle does not know which period an anchor picks through an offset; test_offsets.py does that.
        if sometimes(0.6) and not given.get("every", "").endswith(("days", "weeks", "months", "years")):
            counted = " ".join(offset(random) for _ in range(random.choice([1, 1, 1, 2])))
            given["on"] = [f"{counted} {each}" if sometimes(0.8) else each for each in given["on"]]
    if sometimes(0.3):
        ranges = [tuple(sorted(moment(minutes) for _ in range(2))) for minutes in (150, 4_000)]
        given["skip"] = [*given.get("skip", []), *ranges]
    if sometimes(0.2):
        given["covers"] = random.choice(["previous fiscal {}", "current fiscal {}", "last 2 fiscal {}s"])
        given["covers"] = given["covers"].format(fiscal_period)
    return given
