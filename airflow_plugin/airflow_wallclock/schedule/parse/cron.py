"""Cron lines, read as Airflow reads them.

Airflow's croniter differs from release to release, and a stored schedule must not.
So the lines are read here.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from airflow_wallclock.schedule.days import MONTH_NAMES, WEEKDAY_NAMES
from airflow_wallclock.schedule.errors import ScheduleError, bad, did_you_mean, either, show
from airflow_wallclock.schedule.parse.text import check_day_sets, entries, tidy

PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@quarterly": "0 0 1 */3 *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_EXAMPLE = "'30 6 * * mon-fri' or '@daily'"
_TERM = r"(?a)(?:(\*)|(\w+)(?:-(\w+))?)(?:/(\d{1,9}))?"
_NEAREST = r"(?a)(\d\d?)w|w(\d\d?)"
_COUNTED = r"(?a)([\w-]+)#([1-5])|l([0-7])"
_TIMES = r"(?i):|[ap]\.?m"


class _Field(NamedTuple):
    name: str
    lowest: int
    highest: int
    words: tuple[str, ...] = ()


_MINUTE, _HOUR, _DAY = _Field("minute", 0, 59), _Field("hour", 0, 23), _Field("day of month", 1, 31)
_MONTH = _Field("month", 1, 12, tuple(name[:3].lower() for name in MONTH_NAMES))
_WEEKDAY = _Field("weekday", 0, 6, tuple(WEEKDAY_NAMES[day - 1][:3].lower() for day in range(7)))


LAST = -1  # cron's L, as a day of the month or as a position


class Counted(NamedTuple):
    """From 5#2 or L5."""

    position: int
    weekday: int


class CronDays(NamedTuple):
    """The three day fields. An empty one restricts nothing."""

    days: tuple[int, ...]
    nearest: int  # the 15 of 15W
    weekdays: tuple[int, ...]  # 0 is Monday
    counted: tuple[Counted, ...]
    months: tuple[int, ...]

    @property
    def is_either(self) -> bool:
        """Whether a day needs to match only one of the two day fields."""
        return bool(self.days and self.weekdays)


class Cron(NamedTuple):
    text: str
    minutes: tuple[int, ...]
    hours: tuple[int, ...]
    days: CronDays

    @property
    def is_frequent(self) -> bool:
        return len(self.hours) == 24 or "*" in self.text.partition(" ")[0]


def looks_like_cron(value: object) -> bool:
    if not isinstance(value, str):
        return False
    return (
        value.lstrip().startswith("@")
        or "*" in value
        or (len(value.split()) >= 5 and not re.search(_TIMES, value))
    )


def read_cron(value: object) -> Cron:
    return _parse(tidy(value, "cron", _EXAMPLE).replace(", ", ","))


def read_crons(value: object) -> tuple[Cron, ...]:
    lines, day_sets = set(), set()
    for line in map(read_cron, entries(value, "cron")):
        lines.add(line)
        day_sets.add(line.days)
        check_day_sets(len(day_sets), "cron")
    return tuple(sorted(lines))


@lru_cache(maxsize=1024)
def _parse(text: str) -> Cron:
    if text.startswith("@") and text not in PRESETS:
        raise bad("cron", text, f"is not a preset.{did_you_mean(text, PRESETS)} Choose {either(PRESETS)}.")
    line = PRESETS.get(text, text)
    fields = line.split()
    if len(fields) != 5:
        from airflow_wallclock.schedule.parse.other_crons import what_to_write

        remedy = what_to_write(fields, _is_valid) or f" Write {_EXAMPLE}; for seconds, use at= or every=."
        raise bad(
            "cron",
            text,
            f"needs five fields, and has {len(fields)}. They are minute, hour, day of month, month, weekday."
            + remedy,
        )
    try:
        return Cron(line, _values(fields[0], _MINUTE), _values(fields[1], _HOUR), _days(*fields[2:]))
    except ScheduleError as problem:
        raise bad("cron", text, str(problem)) from None


def _is_valid(line: str) -> bool:
    try:
        read_cron(line)
    except ScheduleError:
        return False
    return True


@lru_cache(maxsize=1024)
def _days(day_field: str, month_field: str, weekday_field: str) -> CronDays:
    days: set[int] = set()
    nearest = re.fullmatch(_NEAREST, day_field)
    for term in [] if nearest or day_field == "?" else day_field.split(","):
        days.update([LAST] if term == "l" else _values(term.replace("31-l", "31").replace("-l", "-31"), _DAY))
    weekdays: set[int] = set()
    counted: set[Counted] = set()
    for term in [] if weekday_field == "?" else weekday_field.split(","):
        if found := re.fullmatch(_COUNTED, term):
            counted.update(
                Counted(int(found[2] or LAST), (day - 1) % 7)
                for day in _values(found[1] or found[3], _WEEKDAY)
            )
        else:
            weekdays.update((day - 1) % 7 for day in _values(term, _WEEKDAY))
    if counted and weekdays:
        raise ScheduleError(
            "mixes counted weekdays (# or L) with plain ones. Give them as two lines in a list."
        )
    # Only a star lifts a restriction: with both fields written out, "1-31" still makes every day match.
    if "*" in day_field.split(",") or (len(days - {LAST}) == 31 and not weekdays):
        days.clear()
    if "*" in weekday_field.split(",") or (len(weekdays) == 7 and not days):
        weekdays.clear()
    months = _values(month_field, _MONTH)
    return CronDays(
        tuple(sorted(days)),
        _number(nearest[1] or nearest[2], _DAY) if nearest else 0,
        tuple(sorted(weekdays)),
        tuple(sorted(counted)),
        months if len(months) < 12 else (),
    )


@lru_cache(maxsize=1024)
def _values(text: str, field: _Field) -> tuple[int, ...]:
    values: set[int] = set()
    for term in text.split(","):
        if not (found := re.fullmatch(_TERM, term)) or not (step := int(found[4] or 1)):
            raise _unreadable(term, field)
        if found[1]:
            first, last = field.lowest, field.highest
        else:
            first = _number(found[2], field)
            last = _number(found[3], field) if found[3] else field.highest if found[4] else first
        if found[3] and first == last and field is _WEEKDAY and {found[2], found[3]} == {"0", "7"}:
            last = field.highest
        elif found[3] and first == last:
            raise ScheduleError(
                f"has the range {show(term)}, which Airflow reads as every {field.name} and cron as one."
                f" Write '{found[2]}' or '*'."
            )
        size = field.highest - field.lowest + 1
        steps = range(0, (last - first) % size + 1, step)
        values.update(field.lowest + (first - field.lowest + ahead) % size for ahead in steps)
    return tuple(sorted(values))


def _number(word: str, field: _Field) -> int:
    if word in field.words:
        return field.lowest + field.words.index(word)
    if word in ("r", "h"):
        raise ScheduleError(
            "asks for a random time (R or H). Name the time, and add delay=spread(key, within)."
        )
    if not word.isdigit():
        raise _unreadable(word, field)
    if field is _WEEKDAY and int(word) == 7:
        return 0
    if not field.lowest <= int(word) <= field.highest:
        raise ScheduleError(
            f"has {show(word)} as its {field.name}. Give one from {field.lowest} to {field.highest}."
        )
    return int(word)


def _unreadable(term: str, field: _Field) -> ScheduleError:
    remedy = {
        _DAY: ", 'L' or '15W'; on= has more, such as 'last weekday'",
        _WEEKDAY: ", 'mon', '5#2' or 'L5' (the last Friday)",
    }.get(field, "")
    hint = did_you_mean(term[:3], field.words)
    return ScheduleError(
        f"has {show(term)} in its {field.name} field.{hint} Write '*', '5', '1-5', '*/2'{remedy}."
    )
