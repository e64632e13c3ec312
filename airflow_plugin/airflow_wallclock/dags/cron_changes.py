"""The `gap` and `fold` that do at a clock change what Airflow's cron timetables do.

A line that matches every hour keeps its pace. Any other takes the second of two equal times. Where times
are skipped, it runs the first of them as much later as the clock jumps, and goes on from there.
"""

from collections.abc import Sequence
from datetime import datetime, timezone, tzinfo
from time import time

from airflow_wallclock.schedule.clock import FOLDS, GAPS, Change, clock_for
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.parse.cron import Cron

_YEAR = 366 * DAY
_NIGHT = {21, 22, 23, 0, 1, 2, 3, 4}  # every zone changes its clock in these hours


class NoSuchRule(Exception):
    """Neither value of `gap`, or of `fold`, does what Airflow does."""


def rules_at_changes(crons: Sequence[Cron], zone: tzinfo) -> dict[str, str]:
    """Only those that the next year's changes need, and that are not the lines' defaults."""
    # Finding a zone's changes takes as long as all the rest of pinning.
    if all(len(cron.hours) == 24 or _NIGHT.isdisjoint(cron.hours) for cron in crons):
        return {}
    now = int(time())
    changes = clock_for(zone).changes(now, now + _YEAR)
    rules: dict[str, str] = {}
    for name, choices, is_gap in (("gap", GAPS, True), ("fold", FOLDS, False)):
        ours = [change for change in changes if (change.after > change.before) == is_gap]
        fitting = {cron: _fitting(cron, ours, choices) for cron in crons}
        if all(_default(cron, is_gap) in fits for cron, fits in fitting.items()):
            continue
        common = [choice for choice in choices if all(choice in fits for fits in fitting.values())]
        if not common:
            lines = " and ".join(f'"{cron.text}"' for cron in crons)
            happens = "skips" if is_gap else "repeats"
            raise NoSuchRule(f"no {name}= does what Airflow does with {lines} when the clock {happens} times")
        rules[name] = common[0]
    return rules


def _default(cron: Cron, is_gap: bool) -> str:
    if cron.is_frequent:
        return "skip" if is_gap else "both"
    return "shift" if is_gap else "first"


def _fitting(cron: Cron, changes: Sequence[Change], choices: Sequence[str]) -> set[str]:
    return set(choices).intersection(*(_fitting_at(cron, change) for change in changes))


def _fitting_at(cron: Cron, change: Change) -> set[str]:
    size = abs(change.after - change.before)
    start = change.at + min(change.before, change.after)  # on the wall clock
    inside = _times(cron, start, start + size)
    if not inside:
        return {*GAPS, *FOLDS}
    if len(cron.hours) == 24:
        return {"skip", "both"}
    if change.after < change.before:
        return {"second"}
    # From 02:00 to 03:00, "0,30 2 * * *" runs at 03:00 alone, which is "next"; "30 2 * * *" is "shift".
    following = _times(cron, start + size, start + 2 * size)
    moved = min(inside) + size
    stock = {moved} | {wall for wall in following if wall > moved}
    ours = {"shift": {wall + size for wall in inside}, "next": {start + size}, "skip": set()}
    return {choice for choice, times in ours.items() if times | following == stock}


def _times(cron: Cron, start: int, end: int) -> set[int]:
    """The line's times among these walls. Days of the month are left out: each year has other ones."""
    days = cron.days
    found = set()
    for hour in range(start - start % 3600, end, 3600):
        wall = datetime.fromtimestamp(hour, timezone.utc)
        is_its_weekday = not days.weekdays or days.is_either or wall.weekday() in days.weekdays
        if wall.hour in cron.hours and is_its_weekday and (not days.months or wall.month in days.months):
            found |= {hour + 60 * minute for minute in cron.minutes if start <= hour + 60 * minute < end}
    return found
