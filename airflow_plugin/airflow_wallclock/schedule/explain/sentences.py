"""A schedule in English."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import pairwise

from airflow_wallclock.schedule.calendars.kinds import SHORT_WEEKDAYS
from airflow_wallclock.schedule.calendars.phrases import Phrase
from airflow_wallclock.schedule.days import DAY, MONTH_NAMES, WEEKDAY_NAMES, date_of
from airflow_wallclock.schedule.explain.day_phrases import on_days
from airflow_wallclock.schedule.explain.lists import MOST_PARTS, listed, numbered, plural, round_spans
from airflow_wallclock.schedule.parse.covers import DAYS_SINCE, INTERVAL, SINCE_LAST_RUN, Periods
from airflow_wallclock.schedule.parse.cron import LAST, Cron, CronDays
from airflow_wallclock.schedule.parse.dates import time_text
from airflow_wallclock.schedule.parse.durations import EVERY_DAY, SECONDS_IN, Step, split_duration
from airflow_wallclock.schedule.spec import Spec
from airflow_wallclock.schedule.spec.times import SESSION, ClockSpan, DayTimes, MarketTime

_FEWEST_DAYS = {
    **{"week": 7, "month": 28, "quarter": 90, "year": 365},
    **{"fiscal month": 28, "fiscal quarter": 89, "fiscal year": 364},
}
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
    clauses = [*_when(spec), _covering(spec)]
    if spec.fiscal:
        clauses.append(f"in {spec.fiscal}")
    if spec.week_starts and _counts_weeks(spec):
        clauses.append(f"with weeks that start on {WEEKDAY_NAMES[spec.week_starts]}")
    gap = spec.gap and f"a time that the clock skips {_GAPS[spec.gap]}"
    fold = spec.fold and f"a time that the clock repeats runs {_FOLDS[spec.fold]}"
    return _joined("; ", _joined(", ", *clauses, _starting(spec)), gap, fold) + "."


def headline(spec: Spec) -> str:
    """When its runs start: all that moves or removes one, but nothing of their data or of clock changes."""
    return _joined(", ", *_when(spec), _starting(spec))


def duration(seconds: int) -> str:
    parts = split_duration(seconds)
    smallest = parts[-1].unit
    if (total := seconds // SECONDS_IN[smallest]) < 100:  # "90 minutes", but "2 hours 30 minutes"
        return f"{total} {plural(smallest, total)}"
    return " ".join(f"{count} {plural(unit, count)}" for count, unit in parts)


def _joined(joint: str, *parts: str | None) -> str:
    return joint.join(filter(None, parts))


def _when(spec: Spec) -> Iterator[str]:
    text = _times_and_days(spec)
    # Every day, less those that are no business days, is said more truly as business days.
    is_business_days = (
        spec.roll == "skip"
        and text.endswith(" every day")
        and text.count("every day") == len(spec.cron or spec.at)
    )
    if is_business_days:
        text = text.replace("every day", "on business days")
    zone = f"UTC{spec.timezone}" if spec.timezone[0] in "+-" else spec.timezone
    yield f"{text[0].upper()}{text[1:]} ({zone})"
    if periods := _periods_too_short(spec):
        yield f"or on the last day of a shorter {' or '.join(periods)}"
    if spec.roll and not is_business_days:
        yield _ROLLS[spec.roll]
    if spec.calendar:
        yield f"by the {spec.calendar} {'calendars' if ' and ' in str(spec.calendar) else 'calendar'}"
    if spec.skip.ranges or spec.skip_times:
        yield f"except for {_skipped(spec)}"
    if spec.extra and not spec.is_extra_alone:
        yield f"and also on {_extra(spec)}"


def _times_and_days(spec: Spec) -> str:
    if spec.is_extra_alone:
        return f"only on {_extra(spec)}"
    if spec.cron:
        parts = [_cron(line) for line in spec.cron[:MOST_PARTS]]
    else:
        parts = [_line(spec, each) for each in spec.at[:MOST_PARTS] or [DayTimes((), ())]]
    return listed(parts, MOST_PARTS, len(spec.cron or spec.at), ", and ")


def _skipped(spec: Spec) -> str:
    days = [
        f"{date_of(first)} to {date_of(last)}" if last > first else str(date_of(first))
        for first, last in spec.skip.ranges[:MOST_PARTS]
    ]
    times = [
        f"{_stored_moment(first)} up to {_stored_moment(end)}" for first, end in spec.skip_times[:MOST_PARTS]
    ]
    return listed(sorted([*days, *times]), MOST_PARTS, len(spec.skip.ranges) + len(spec.skip_times))


def _extra(spec: Spec) -> str:
    return listed(map(_stored_moment, spec.extra[:MOST_PARTS]), MOST_PARTS, len(spec.extra))


def _covering(spec: Spec) -> str | None:
    covers = spec.covers
    if not isinstance(covers, Periods):
        return covers and f"covering {_COVERS[covers]}"
    if covers.back > covers.length:
        return f"covering the {covers.period} {covers.back} {covers.period}s before"
    return f"covering the {covers}"


def _starting(spec: Spec) -> str | None:
    return f"starting {duration(spec.delay)} later" if spec.delay else None


def _periods_too_short(spec: Spec) -> list[str]:
    """Those that may lack a day which the schedule names by its number."""
    numbers = [phrase for phrase in spec.phrases if phrase.is_day_number and not phrase.offsets]
    if spec.anchor and spec.every and not spec.phrases:
        # Each year has 31 March, but not 29 February.
        is_safe_date = spec.every.unit == "year" and not spec.months and spec.anchor.month != 2
        if spec.every.unit in ("month", "year") and not is_safe_date:
            numbers.append(Phrase(spec.anchor.day, "month"))
    return sorted({each.period for each in numbers if each.position > _FEWEST_DAYS[each.period]})


def _counts_weeks(spec: Spec) -> bool:
    return (
        any(phrase.period == "week" for phrase in spec.phrases)
        or (isinstance(spec.covers, Periods) and spec.covers.period == "week")
        or bool(spec.phrases and spec.every and spec.every.unit == "week" and spec.every.size > 1)
    )


def _line(spec: Spec, times: DayTimes) -> str:
    every, phrases = spec.every, times.days or spec.on
    days, months = on_days(phrases), _months(spec.months)
    if every and every.seconds:
        return _joined(" ", _every(every), _grid(spec, every.seconds, times.clock_times), days, months)
    at = f"at {listed([*map(time_text, times.clock_times), *map(_market_time, times.market_times)])}"
    if times.market_times and not times.clock_times and times.market_times[0].seconds:
        at = at.removeprefix("at ")  # "15 minutes after the close"
    if every is None or every == EVERY_DAY:
        return _joined(" ", at, days or "every day", months)
    counted = f"{_every(every)} counted from {spec.anchor}" if every.size > 1 else ""
    days = days if phrases else _day_in_period(spec, every)
    if not days and every.unit != "day":
        days = "every day," if counted else "every day"
    return _joined(" ", at, days, counted, months)


def _grid(spec: Spec, step: int, times: Sequence[int]) -> str:
    """Where a step of less than a day begins and ends."""
    if isinstance(spec.between, ClockSpan):
        return _from_to(*spec.between)
    if spec.between == SESSION:
        return "while the market is open"
    if spec.between:
        return f"from {_market_time(spec.between.first)} to {_market_time(spec.between.last)}"
    if spec.anchor:
        return f"counted from {_moment(spec.anchor)}"
    firsts = sorted({seconds % step for seconds in times})
    if len(firsts) > 1:
        return f"from each of {listed(map(time_text, firsts))}"
    return _from_to(firsts[0], firsts[0] + DAY - step) if any(firsts) else ""


def _market_time(time: MarketTime) -> str:
    edge = f"the market's {time.edge}"
    if not time.seconds:
        return edge
    return f"{duration(abs(time.seconds))} {'after' if time.seconds > 0 else 'before'} {edge}"


def _every(step: Step) -> str:
    text = duration(step.seconds) if step.seconds else str(step)
    return f"every {text.removeprefix('1 ') if text.count(' ') == 1 else text}"


def _from_to(first: int, last: int) -> str:
    return f"from {time_text(first)} to {time_text(last)}{' the next day' if last < first else ''}"


def _day_in_period(spec: Spec, every: Step) -> str:
    if every.unit == "day":
        return ""
    if every.unit == "week":
        return f"on {WEEKDAY_NAMES[spec.anchor.weekday() if spec.anchor else spec.week_starts]}"
    anchor = spec.anchor or date(2000, 1, 1)
    if every.unit == "year" and not spec.months:
        return f"on {anchor.day} {MONTH_NAMES[anchor.month - 1]}"
    return f"on day {anchor.day} of the month"


def _months(months: Sequence[int]) -> str:
    if not 0 < len(months) < 12:
        return ""
    return f"in {listed(round_spans([month - 1 for month in months], MONTH_NAMES))}"


def _cron(line: Cron) -> str:
    times = [hour * 3600 + minute * 60 for hour in line.hours for minute in line.minutes]
    steps = {later - earlier for earlier, later in pairwise(times)}
    days, months = _cron_days(line.days), _months(line.days.months)
    if len(times) <= MOST_PARTS:
        when, days = f"at {listed(map(time_text, times))}", days or "every day"
    elif len(steps) == 1:
        step = steps.pop()
        when = _every(Step(step, "second"))
        if times[0] > 0 or step * len(times) != DAY:
            when += f" {_from_to(times[0], times[-1])}"
    else:
        hours = "every hour" if len(line.hours) == 24 else numbered("hour", line.hours)
        when = f"at {numbered('minute', line.minutes)} of {hours}"
    if months and " and also " in days:
        days += ","  # the months limit both of the day fields, not only the one that is named last
    return _joined(" ", when, days, months)


def _cron_days(days: CronDays) -> str:
    by_month = []
    if numbers := [day for day in days.days if day != LAST]:
        by_month.append(numbered("day", numbers))
    if LAST in days.days:
        by_month.append("the last day")
    if days.nearest:
        by_month.append(f"the weekday nearest day {days.nearest}")
    by_week = on_days(
        (
            *(Phrase(kind=SHORT_WEEKDAYS[day]) for day in days.weekdays),
            *(Phrase(each.position, "month", SHORT_WEEKDAYS[each.weekday]) for each in days.counted),
        )
    )
    if not by_month or (days.is_either and not by_week):
        return by_week
    joint = " and also " if days.is_either else " if that falls "
    return _joined(joint, f"on {listed(by_month)} of the month", by_week)


def _stored_moment(text: str) -> str:
    return _moment(datetime.fromisoformat(text))


def _moment(moment: date) -> str:
    if not isinstance(moment, datetime):
        return str(moment)
    return moment.isoformat(" ", "seconds" if moment.second else "minutes")
