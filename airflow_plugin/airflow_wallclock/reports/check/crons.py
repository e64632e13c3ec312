"""What is surprising in a cron line, as its stock timetable runs it."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta, timezone
from itertools import islice, takewhile
from typing import Any, NamedTuple

from airflow_wallclock.dags import timetables
from airflow_wallclock.dags.cron_lines import spelled_out
from airflow_wallclock.dags.declared import instant
from airflow_wallclock.schedule import Schedule
from airflow_wallclock.schedule.clock import Change
from airflow_wallclock.schedule.parse.cron import Cron


class Clash(NamedTuple):
    """A cron line's time that a clock change skips or repeats, and when the timetable runs around it."""

    change: Change
    wall: datetime
    runs: list[datetime] | None  # None if it stalls


def day_matching_one_field(cron: Cron, today: date) -> date | None:
    """The next day that only one of the two day fields chooses."""
    by_day, by_weekday = (
        {run.at.date() for run in islice(_on_walls(line).after(_midnight(today)), 12)}
        for line in (f"0 0 {line.split(maxsplit=2)[2]}" for line in spelled_out(cron))
    )
    return min(by_day ^ by_weekday, default=None)


def clashes(timetable: Any, crons: Sequence[Cron], changes: Iterable[Change]) -> list[Clash]:
    found = []
    for change in changes:
        walls = [wall for cron in crons if (wall := _wall_inside(cron, change))]
        if walls:
            at = instant(change.at)
            size = timedelta(seconds=abs(change.after - change.before))
            start, end = (at, at + size) if change.after > change.before else (at - size, at + size)
            # Asked from a day earlier, as a running DAG would arrive there.
            runs = timetables.runs_from(timetable, start - timedelta(days=1), timetables.Bounds())
            times = takewhile(end.__gt__, (run.at for run in runs))
            try:
                inside = [time for time in times if time >= start]
            except timetables.StalledError:
                inside = None
            found.append(Clash(change, min(walls), inside))
    return found


def _wall_inside(cron: Cron, change: Change) -> datetime | None:
    """The line's first time among those that the change skips or repeats, as if it were a UTC time."""
    if len(cron.hours) == 24:  # it keeps its pace, and nobody misses one time of day
        return None
    start, end = (instant(change.at + offset) for offset in sorted((change.before, change.after)))
    if start.hour not in cron.hours and (end - timedelta(seconds=1)).hour not in cron.hours:
        return None
    wall = next(_on_walls(cron.text).after(start - timedelta(seconds=1))).at
    return wall if wall < end else None


def _on_walls(line: str) -> Schedule:
    return Schedule(cron=line, timezone="UTC")


def _midnight(day: date) -> datetime:
    return datetime(day.year, day.month, day.day, tzinfo=timezone.utc)
