"""A schedule in English."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from itertools import groupby, pairwise

from airflow_wallclock.schedule.calendars.phrases import (
    BUSINESS_DAYS,
    SHORT_WEEKDAYS,
    Phrase,
    Phrases,
    weekdays_of,
)
from airflow_wallclock.schedule.days import DAY, MONTH_NAMES, WEEKDAY_NAMES, date_of
from airflow_wallclock.schedule.parse.covers import DAYS_SINCE, INTERVAL, SINCE_LAST_RUN, Periods
from airflow_wallclock.schedule.parse.cron import Cron, CronDays
from airflow_wallclock.schedule.parse.dates import time_text
from airflow_wallclock.schedule.parse.durations import SECONDS_IN, Step, split_duration
from airflow_wallclock.schedule.parse.names import WEEKDAYS
from airflow_wallclock.schedule.spec import Spec

_MOST_LISTED = 16
_MOST_PARTS = 4
_FEWEST_DAYS = {"week": 7, "month": 28, "quarter": 90, "year": 365}
_ROLLS = {
    "skip": "skipped if that is no business day",
    "following": "moved to the next business day if needed",
    "preceding": "moved to the previous business day if needed",
    "modified following": "moved to the next business day if needed (the previous one at a month's end)",
    "modified preceding": "moved to the previous business day if needed (the next one at a month's start)",
    "nearest": "moved to the nearest business day if needed",
}
_COVERS = {
    INTERVAL: "the time since the previous declared time",
    SINCE_LAST_RUN: "the time since the last run",
    DAYS_SINCE: "the days since the previous run",
}
_GAPS = {"shift": "moves on with the clock", "next": "runs right after the jump", "skip": "does not run"}
_FOLDS = {"first": "the first time", "second": "the second time", "both": "both times"}


def sentence(spec: Spec) -> str:
    clauses = [headline(spec)]
    if periods := _periods_too_short(spec):
        clauses.append(f"or on the last day of a shorter {' or '.join(periods)}")
    if spec.roll:
        clauses.append(_ROLLS[spec.roll])
    if spec.calendar:
        clauses.append(f"by the {spec.calendar} calendar{'s' * (' and ' in str(spec.calendar))}")
    if spec.skip:
        spans = [
            f"{date_of(a)} to {date_of(b)}" if b > a else str(date_of(a)) for a, b in spec.skip[:_MOST_PARTS]
        ]
        clauses.append(f"except for {_listed(spans, _MOST_PARTS, len(spec.skip))}")
    if spec.extra:
        moments = [_moment(datetime.fromisoformat(text)) for text in spec.extra[:_MOST_PARTS]]
        clauses.append(f"and also on {_listed(moments, _MOST_PARTS, len(spec.extra))}")
    if isinstance(spec.covers, Periods):
        period, back, length, _ = spec.covers
        clauses.append(
            f"covering the {f'{period} {back} {period}s before' if back > length else spec.covers}"
        )
    elif spec.covers:
        clauses.append(f"covering {_COVERS[spec.covers]}")
    if spec.week_starts and _counts_weeks(spec):
        clauses.append(f"with weeks that start on {WEEKDAY_NAMES[spec.week_starts]}")
    if spec.delay:
        clauses.append(f"starting {duration(spec.delay)} later")
    gap = spec.gap and f"a time that the clock skips {_GAPS[spec.gap]}"
    fold = spec.fold and f"a time that the clock repeats runs {_FOLDS[spec.fold]}"
    return "; ".join(filter(None, [", ".join(clauses), gap, fold])) + "."


def headline(spec: Spec) -> str:
    """When it runs, and where."""
    if spec.cron:
        parts = [_cron(line) for line in spec.cron[:_MOST_PARTS]]
    else:
        parts = [_line(spec, days or spec.on, times) for days, times in spec.at[:_MOST_PARTS] or [((), ())]]
    text = _listed(parts, _MOST_PARTS, len(spec.cron or spec.at), ", and ")
    zone = f"UTC{spec.timezone}" if spec.timezone[0] in "+-" else spec.timezone
    return f"{text[0].upper()}{text[1:]} ({zone})"


def duration(seconds: int) -> str:
    parts = split_duration(seconds)
    smallest = parts[-1][1]
    if (total := seconds // SECONDS_IN[smallest]) < 100:  # "90 minutes", but "2 hours 30 minutes"
        parts = [(total, smallest)]
    return " ".join(f"{count} {unit}{'s' * (count != 1)}" for count, unit in parts)


def _periods_too_short(spec: Spec) -> list[str]:
    """Those that may lack a day which the schedule names by its number."""
    numbered = [(period, position) for position, period, kind in spec.phrases if kind == "day"]
    if spec.anchor and spec.every and not spec.phrases:
        is_one_date = spec.every.unit == "year" and not spec.months
        if spec.every.unit in ("month", "year") and not (is_one_date and spec.anchor.month != 2):
            numbered.append(("month", spec.anchor.day))
    return sorted({period for period, number in numbered if number > _FEWEST_DAYS[period]})


def _counts_weeks(spec: Spec) -> bool:
    return (
        any(phrase.period == "week" for phrase in spec.phrases)
        or (isinstance(spec.covers, Periods) and spec.covers.period == "week")
        or bool(spec.phrases and spec.every and spec.every.unit == "week" and spec.every.size > 1)
    )


def _line(spec: Spec, phrases: Phrases, times: Sequence[int]) -> str:
    every = spec.every if spec.every != (1, "day") else None
    at = f"at {_listed(map(time_text, times))}" if times else ""
    days = _phrases(phrases)
    if every and every.unit == "second":
        words = [_every(every)]
        if spec.between:
            words.append(_from_to(*spec.between))
        elif spec.anchor:
            words.append(f"counted from {_moment(spec.anchor)}")
        elif any(seconds % every.size for seconds in times):
            first, *others = sorted({seconds % every.size for seconds in times})
            starts = f"from each of {_listed(map(time_text, [first, *others]))}"
            words.append(starts if others else _from_to(first, first + DAY - every.size))
        words.append(days)
    elif every:
        counted = f"{_every(every)} counted from {spec.anchor}" if every.size > 1 else ""
        words = [at, days if phrases else _day_in_period(spec, every.unit), counted]
        words[1] = words[1] or ("" if every.unit == "day" else "every day," if counted else "every day")
    else:
        words = [at, days or "every day"]
    return " ".join(filter(None, [*words, _months(spec.months)]))


def _every(step: Step) -> str:
    text = duration(step.size) if step.unit == "second" else str(step)
    return f"every {text.removeprefix('1 ') if text.count(' ') == 1 else text}"


def _from_to(first: int, last: int) -> str:
    return f"from {time_text(first)} to {time_text(last)}{' the next day' * (last < first)}"


def _day_in_period(spec: Spec, period: str) -> str:
    if period == "day":
        return ""
    if period == "week":
        return f"on {WEEKDAY_NAMES[spec.anchor.weekday() if spec.anchor else spec.week_starts]}"
    anchor = spec.anchor or date(2000, 1, 1)
    if period == "year" and not spec.months:
        return f"on {anchor.day} {MONTH_NAMES[anchor.month - 1]}"
    return f"on day {anchor.day} of the month"


def _phrases(phrases: Phrases) -> str:
    weekdays = weekdays_of(phrases)
    if len(weekdays) == 7:
        return ""
    parts = _round_spans(weekdays, WEEKDAY_NAMES) + ["business days"] * (BUSINESS_DAYS[0] in phrases)
    for period in sorted({phrase.period for phrase in phrases if phrase.position}):
        alike = [phrase for phrase in phrases if phrase.period == period]
        numbers = [position for position, _, kind in alike if kind == "day" and position > 0]
        others = [_counted(phrase) for phrase in alike if phrase.kind != "day" or phrase.position < 0]
        parts.append(
            f"{_listed([_numbered('day', numbers), *others] if numbers else others)} of the {period}"
        )
    return f"on {_listed(parts)}" if parts else ""


def _counted(phrase: Phrase) -> str:
    noun = WEEKDAY_NAMES[WEEKDAYS[phrase.kind]] if phrase.kind in SHORT_WEEKDAYS else phrase.kind
    return f"the {phrase.counted(noun)}"


def _months(months: Sequence[int]) -> str:
    return (
        f"in {_listed(_round_spans([month - 1 for month in months], MONTH_NAMES))}"
        if 0 < len(months) < 12
        else ""
    )


def _cron(line: Cron) -> str:
    times = [hour * 3600 + minute * 60 for hour in line.hours for minute in line.minutes]
    steps = {later - earlier for earlier, later in pairwise(times)}
    days = _cron_days(line.days)
    if len(times) <= _MOST_PARTS:
        when, days = f"at {_listed(map(time_text, times))}", days or "every day"
    elif len(steps) == 1:
        step = steps.pop()
        span = f" {_from_to(times[0], times[-1])}"
        when = _every(Step(step, "second")) + span * (times[0] > 0 or step * len(times) != DAY)
    else:
        hours = "every hour" if len(line.hours) == 24 else _numbered("hour", line.hours)
        when = f"at {_numbered('minute', line.minutes)} of {hours}"
    months = _months(line.days.months)
    # The months limit both of the day fields, not only the one that is named last.
    return " ".join(filter(None, [when, days + "," * bool(months and " and also " in days), months]))


def _cron_days(days: CronDays) -> str:
    numbers = [day for day in days.days if day > 0]
    by_month = [_numbered("day", numbers)] if numbers else []
    by_month += ["the last day"] * (-1 in days.days)
    by_month += [f"the weekday nearest day {days.nearest}"] * bool(days.nearest)
    by_week = _phrases(
        (
            *(Phrase(0, "", SHORT_WEEKDAYS[day]) for day in days.weekdays),
            *(Phrase(position, "month", SHORT_WEEKDAYS[day]) for position, day in days.counted),
        )
    )
    if not by_month or (days.is_either and not by_week):
        return by_week
    joint = " and also " if days.is_either else " if that falls "
    return joint.join(filter(None, [f"on {_listed(by_month)} of the month", by_week]))


def _numbered(noun: str, values: Sequence[int]) -> str:
    return f"{noun}{'s' * (len(values) > 1)} {_listed(_spans(values, str))}"


def _spans(values: Iterable[int], name: Callable[[int], str]) -> list[str]:
    """Names, with three or more in a row as "Monday to Friday"."""
    spans: list[str] = []
    for _, pairs in groupby(enumerate(sorted(values)), lambda pair: pair[1] - pair[0]):
        row = [name(value) for _, value in pairs]
        spans += [f"{row[0]} to {row[-1]}"] if len(row) > 2 else row
    return spans


def _round_spans(values: Sequence[int], names: Sequence[str]) -> list[str]:
    """As `_spans`, and a row may go round the end: "Sunday to Thursday"."""
    count = len(names)
    turned = [[(value + turn) % count - turn for value in values] for turn in range(count)]
    return min((_spans(each, names.__getitem__) for each in turned), key=len)


def _moment(moment: date) -> str:
    if not isinstance(moment, datetime):
        return str(moment)
    return moment.isoformat(" ", "seconds" if moment.second else "minutes")


def _listed(items: Iterable[str], most: int = _MOST_LISTED, total: int = 0, joint: str = " and ") -> str:
    listed = list(items)
    if (total := total or len(listed)) > most:
        listed = [*listed[: most - 1], f"{total - most + 1:,} more"]
    return joint.join(filter(None, [", ".join(listed[:-1]), listed[-1]]))
