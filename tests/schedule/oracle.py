"""The rules of a schedule, applied one day at a time with no cleverness and nothing from the package.

It takes the arguments of `Schedule`, in the one spelling that `generate.py` uses.
"""

import re
from collections import defaultdict
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import count
from math import inf
from zoneinfo import ZoneInfo

import holidays

from tests.schedule.oracle_markets import market_instants

DAY = timedelta(days=1)
WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
MONTH_NAMES = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
SECONDS = {"second": 1, "minute": 60, "hour": 3600}
MONTHS = {"month": 1, "quarter": 3, "year": 12}
CHOOSING = ("at", "on", "months", "every", "between", "calendar", "roll", "skip")
# Countries whose weekend has not changed since 2000, and is not Saturday and Sunday.
WEEKENDS = {"IL": {4, 5}, "EG": {4, 5}}


def days_from(first, end):
    return [first + DAY * n for n in range((end - first).days)]


def midnight(day):
    return datetime.combine(day, time())


def since_midnight(text):
    if text == "24:00":
        return DAY
    return datetime.combine(date.min, time.fromisoformat(text)) - datetime.min


def time_named(text):
    return text if text.startswith(("open", "close")) else since_midnight(text)


def add_months(day, months):
    """The first of the month that many months on."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, 1)


def month_length(day):
    return (add_months(day, 1) - DAY).day


def listed(value):
    return value if isinstance(value, list) else [value]


def wall(instant, zone):
    return datetime.fromtimestamp(instant, zone).replace(tzinfo=None)


def instants(local, zone, gap, fold):
    """When a clock in the zone shows this time."""
    early, late = sorted(int(local.replace(tzinfo=zone, fold=n).timestamp()) for n in (0, 1))
    if wall(early, zone) == local:
        return {"first": {early}, "second": {late}, "both": {early, late}}[fold]
    if gap == "next":
        return {next(t for t in range(early - early % 60, late + 60, 60) if wall(t, zone) > local)}
    return {late} if gap == "shift" else set()


@cache
def public_holidays(name):
    if name == "NYSE":
        return holidays.financial_holidays(name, years=range(1995, 2046))
    country, _, region = name.partition("-")
    return holidays.country_holidays(country, subdiv=region or None, years=range(1995, 2046))


@cache
def is_open_in(name, day):
    known = public_holidays(name)
    return day in known.weekend_workdays or (
        day.weekday() not in WEEKENDS.get(name, {5, 6}) and day not in known
    )


@cache
def fiscal_month_starts(year_start=None, ends=None, weeks=None):
    """Each first day of a fiscal month from 1985 to 2055, with its place in the year, from 0 to 11."""
    if year_start:
        first = date(1985, MONTH_NAMES.index(year_start) + 1, 1)
        return {add_months(first, n): n % 12 for n in range(70 * 12)}
    starts = {}
    for year in range(1985, 2055):
        month_end = add_months(date(year, MONTH_NAMES.index(ends[-3:]) + 1, 1), 1) - DAY
        near = days_from(month_end - 6 * DAY, month_end + (7 * DAY if "nearest" in ends else DAY))
        day = DAY + min(
            (d for d in near if WEEKDAYS[d.weekday()] in ends.split()), key=lambda d: abs(d - month_end)
        )
        for place, length in enumerate(weeks.split("-") * 4):
            starts[day] = place
            day += 7 * DAY * int(length)
    return starts


def cron_values(field, low, high):
    values = set()
    for part in field.split(","):
        span, _, step = part.partition("/")
        first, _, last = (f"{low}-{high}" if span == "*" else span).partition("-")
        values.update(range(int(first), int(last or (high if step else first)) + 1, int(step or 1)))
    return values


def cron_has_day(line, day):
    _, _, of_month, months, of_week = line.split()
    weekday = day.isoweekday() % 7
    if of_month == "L":
        by_date = day.day == month_length(day)
    elif of_month.endswith("W"):
        weekdays = [d for d in days_from(day.replace(day=1), add_months(day, 1)) if d.weekday() < 5]
        by_date = day == min(weekdays, key=lambda d: abs(d.day - int(of_month[:-1])))
    else:
        by_date = day.day in cron_values(of_month, 1, 31)
    if "#" in of_week:
        by_weekday = of_week == f"{weekday}#{(day.day + 6) // 7}"
    elif of_week.startswith("L"):
        by_weekday = of_week == f"L{weekday}" and day.day + 7 > month_length(day)
    else:
        by_weekday = weekday in cron_values(of_week, 0, 6)
    either = "*" not in (of_month, of_week)
    return day.month in cron_values(months, 1, 12) and (any if either else all)([by_date, by_weekday])


class Oracle:
    def __init__(self, *, timezone, **arguments):
        self.zone = ZoneInfo(timezone)
        self.given = defaultdict(lambda: None, arguments)
        self.anchor = datetime.fromisoformat(arguments["anchor"]) if "anchor" in arguments else None
        number, self.unit = arguments.get("every", "1 days").rstrip("s").split()
        self.number = int(number)
        self.step = timedelta(seconds=self.number * SECONDS[self.unit]) if self.unit in SECONDS else None
        weekend = {n for name in listed(self.given["calendar"]) for n in WEEKENDS.get(name, {5, 6})}
        after_weekend = next(n for n in range(7) if n not in weekend and (n - 1) % 7 in weekend)
        self.week_starts = WEEKDAYS.index(arguments.get("week_starts", WEEKDAYS[after_weekend]))

    def runs(self, start, end):
        """(at, window) in epoch seconds for start <= at < end. The first may lack the run before it."""
        chosen_for = self.chosen_days(
            wall(start, self.zone).date() - 3 * DAY, wall(end, self.zone).date() + 3 * DAY
        )
        runs, previous, taken = [], None, (-inf, -inf)
        for at in sorted(chosen_for):
            window = self.window(at, chosen_for[at], previous)
            if self.given["covers"] == "days since previous run" and window and window[0] == window[1]:
                continue
            if window:
                if window[0] <= taken[0] or window[1] <= taken[1]:
                    continue
                taken = window
            previous = at
            if start <= at < end:
                runs.append((at, window))
        return runs

    def chosen_days(self, first, last):
        """For each instant of the days in a range: the days chosen for it, and any time that rolled."""
        reach = 20 * DAY * bool(self.given["roll"])
        chosen_for = defaultdict(list)
        for day in days_from(first - reach, last + reach + DAY):
            lands = self.rolled(day)
            if lands and first <= lands <= last and not self.is_skipped(lands):
                for at, local in self.instants_on(day, lands):
                    if not self.is_skipped_instant(at):
                        chosen_for[at].append((day, None if lands == day else local))
        for local in map(datetime.fromisoformat, self.given["extra"] or []):
            gap = "next" if self.given["gap"] == "next" else "shift"  # an extra run happens, and only once
            at = min(instants(local, self.zone, gap, self.given["fold"] or "first"))
            chosen_for[at].append((local.date(), None))
        return chosen_for

    def instants_on(self, day, lands):
        """Each with the time that it would have had on the chosen day."""
        for time_of_day, frequent in self.times_on(day):
            if isinstance(time_of_day, timedelta):
                local = midnight(day) + time_of_day
                yield from ((at, local) for at in self.resolved(midnight(lands) + time_of_day, frequent))
            else:
                for at in market_instants(self.given["calendar"], lands, time_of_day, self.step):
                    yield at, wall(at, self.zone) - (lands - day)

    def resolved(self, local, frequent):
        gap = self.given["gap"] or ("skip" if frequent else "shift")
        return instants(local, self.zone, gap, self.given["fold"] or ("both" if frequent else "first"))

    # Which times does a day have?

    def times_on(self, day):
        """(time since midnight or a market's time, whether it belongs to a frequent schedule)."""
        if self.given["cron"]:
            return [found for line in listed(self.given["cron"]) for found in self.cron_times(line, day)]
        if self.given["extra"] and not any(self.given[name] for name in CHOOSING):
            return []
        at = self.given["at"]
        if isinstance(at, dict):
            texts = [
                t for phrase, times in at.items() if self.is_chosen_by(phrase, day) for t in listed(times)
            ]
            return [(time_named(text), False) for text in texts]
        if not self.is_chosen(day):
            return []
        if "open" in str(self.given["between"]) or self.given["between"] == "session":
            return [
                (("open", "close") if self.given["between"] == "session" else self.given["between"], True)
            ]
        if self.step:
            return [(offset, self.step <= timedelta(hours=1)) for offset in self.grid_times(day)]
        default = self.anchor.time().isoformat() if self.anchor else "00:00"
        return [(time_named(text), False) for text in listed(at or default)]

    def cron_times(self, line, day):
        minute_field, hour_field = line.split()[:2]
        minutes, hours = cron_values(minute_field, 0, 59), cron_values(hour_field, 0, 23)
        frequent = len(hours) == 24 or "*" in minute_field
        if not cron_has_day(line, day) or not (self.given["roll"] or self.is_picked(day)):
            return []
        return [(timedelta(hours=h, minutes=m), frequent) for h in hours for m in minutes]

    def grid_times(self, day):
        if self.given["between"]:
            first, last = map(since_midnight, self.given["between"])
            firsts, last = [first], last + DAY * (last < first)
        else:
            times = map(since_midnight, listed(self.given["at"] or "00:00"))
            points = [self.anchor - midnight(day)] if self.anchor else times
            firsts, last = [point % self.step for point in points], DAY - timedelta(seconds=1)
        return [first + self.step * n for first in firsts for n in range((last - first) // self.step + 1)]

    # Which days are chosen?

    def is_chosen(self, day):
        if self.given["on"]:
            return any(self.is_chosen_by(phrase, day) for phrase in listed(self.given["on"]))
        return self.is_on_grid(day) and self.is_picked(day)

    def is_chosen_by(self, phrase, day):
        offset = re.fullmatch(r"(\d+)\w* (.+?)s? (on or )?(before|after) (.+)", phrase)
        if not offset:
            return self.is_on_grid(day) and self.matches(phrase, day)
        number, kind, inclusive, direction, rest = offset.groups()
        if not self.is_of_kind(day, kind):
            return False
        # Walk back towards the day that was counted from, until more days have been counted than are wanted.
        step, counted = DAY if direction == "before" else -DAY, 1
        if inclusive and number == "1" and self.is_chosen_by(rest, day):
            return True
        while counted <= int(number):
            day += step
            with_this = counted + self.is_of_kind(day, kind)
            if (with_this if inclusive else counted) == int(number) and self.is_chosen_by(rest, day):
                return True
            counted = with_this
        return False

    def is_of_kind(self, day, kind):
        if kind == "business day":
            return self.is_open(day)
        return day.weekday() < 5 if kind == "weekday" else kind in ("day", WEEKDAYS[day.weekday()])

    def is_on_grid(self, day):
        if self.given["months"] and day.month not in self.given["months"]:
            return False
        if self.step or not self.anchor:
            return True
        here, there = (self.period_start(d, self.unit) for d in (day, self.anchor.date()))
        if self.unit in MONTHS:
            months = (here.year - there.year) * 12 + here.month - there.month
            return months % (self.number * MONTHS[self.unit]) == 0
        return (here - there).days % (self.number * (7 if self.unit == "week" else 1)) == 0

    def is_picked(self, day):
        if self.unit == "week":
            return day.weekday() == self.anchor.weekday()
        if self.unit in MONTHS:
            in_step = (day.month - self.anchor.month) % MONTHS[self.unit] == 0
            return in_step and day.day == min(self.anchor.day, month_length(day))
        return bool(self.given["roll"]) or not self.given["calendar"] or self.is_open(day)

    def matches(self, phrase, day):
        if re.match(r"\d{4}-", phrase):
            return phrase == day.isoformat()
        if counted := re.fullmatch(r"(?:(\d+)\w\w )?(last )?(day|business day|\w{3})(?: of (.+))?", phrase):
            number, from_end, kind, unit = counted.groups()
            if number or from_end:
                return self.is_nth(day, int(number or 1), from_end, kind, unit or "month")
        if phrase.startswith("day "):
            return any(day.day == min(int(n), month_length(day)) for n in phrase[4:].split(","))
        if phrase == "business days":
            return self.is_open(day)
        for span in {"weekdays": "mon-fri", "weekends": "sat,sun"}.get(phrase, phrase).split(","):
            first, last = WEEKDAYS.index(span[:3]), WEEKDAYS.index(span[-3:])
            if (day.weekday() - first) % 7 <= (last - first) % 7:
                return True
        return False

    def is_nth(self, day, number, from_end, kind, unit):
        def counts(d):
            return self.is_of_kind(d, kind)

        if not counts(day):
            return False
        first, end = self.period_start(day, unit), self.period_start(day, unit, 1)
        return number == sum(map(counts, days_from(day, end) if from_end else days_from(first, day + DAY)))

    def is_open(self, day):
        if not self.given["calendar"]:
            return day.weekday() < 5
        return all(is_open_in(name, day) for name in listed(self.given["calendar"]))

    def open_day(self, day, direction):
        return next(day + DAY * n for n in count(direction, direction) if self.is_open(day + DAY * n))

    def rolled(self, day):
        roll = self.given["roll"]
        if not roll or self.is_open(day):
            return day
        later, earlier = self.open_day(day, 1), self.open_day(day, -1)
        return {
            "skip": None,
            "following": later,
            "preceding": earlier,
            "modified following": later if later.month == day.month else earlier,
            "modified preceding": earlier if earlier.month == day.month else later,
            "nearest": later if later - day <= day - earlier else earlier,
        }[roll]

    def is_skipped(self, day):
        spans = [(entry, entry) if isinstance(entry, str) else entry for entry in self.given["skip"] or []]
        return any(first <= day.isoformat() <= last for first, last in spans if "T" not in first)

    def is_skipped_instant(self, at):
        def instant(text):
            return min(instants(datetime.fromisoformat(text), self.zone, "next", "first"))

        timed = [entry for entry in self.given["skip"] or [] if "T" in entry[0]]
        return any(instant(first) <= at < instant(end) for first, end in timed)

    # What does a run cover?

    def period_start(self, day, unit, shift=0):
        if unit.startswith("fiscal "):
            fiscal = self.given["fiscal"]
            months = (
                fiscal_month_starts(**fiscal) if isinstance(fiscal, dict) else fiscal_month_starts(fiscal)
            )
            starts = [start for start, place in months.items() if place % MONTHS[unit[7:]] == 0]
            return starts[sum(start <= day for start in starts) - 1 + shift]
        if unit in MONTHS:
            return add_months(day, shift * MONTHS[unit] - (day.month - 1) % MONTHS[unit])
        if unit == "week":
            return day + DAY * (7 * shift - (day.weekday() - self.week_starts) % 7)
        return day + DAY * shift

    def day_start(self, day):
        return min(instants(midnight(day), self.zone, "next", "first"))

    def window(self, at, chosen, previous):
        covers = self.given["covers"]
        if covers is None:
            return None
        if covers in ("interval", "since last run"):
            return previous and (previous, at)
        if covers == "days since previous run":
            return previous and tuple(self.day_start(wall(t, self.zone).date()) for t in (previous, at))
        windows = [self.periods(covers, at, day, rolled_from) for day, rolled_from in chosen]
        return min(start for start, _ in windows), max(end for _, end in windows)

    def periods(self, covers, at, day, rolled_from):
        unit = re.search("minute|hour|business day|day|week|(fiscal )?(month|quarter|year)", covers)[0]
        number = int(re.search(r"\d+|$", covers)[0] or covers.startswith("previous"))
        first, end = -number, 0 if covers.startswith("last") else 1 - number
        if unit in SECONDS:
            size = SECONDS[unit]
            own = self.whole(
                min(instants(rolled_from, self.zone, "next", "first")) if rolled_from else at, size
            )
            if not number:
                return own, self.whole(own + 60, size, 60)
            return self.whole(own + first * size, size), self.whole(own + end * size, size)
        if unit == "business day":
            start = day if number or self.is_open(day) else self.open_day(day, -1)
            for _ in range(number):
                start = self.open_day(start, -1)
            return self.day_start(start), self.day_start(day if covers.startswith("last") else start + DAY)
        return tuple(self.day_start(self.period_start(day, unit, shift)) for shift in (first, end))

    def whole(self, instant, size, step=-60):
        """The nearest instant at which the clock shows a whole minute or hour."""
        minutes = count(instant - instant % 60, step)
        return next(t for t in minutes if size == 60 or wall(t, self.zone).minute == 0)
