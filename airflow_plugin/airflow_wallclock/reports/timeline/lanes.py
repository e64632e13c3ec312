"""The timeline as plain data: which DAG starts when. No Airflow here."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from airflow_wallclock.dags.declared import TooManyTimes, schedule_times
from airflow_wallclock.errors import UsageError
from airflow_wallclock.reports.timeline.forms import DagRow, Holiday, SharedSchedule, Stretch, Timeline
from airflow_wallclock.schedule import Calendar, Schedule
from airflow_wallclock.schedule.clock import clock_for
from airflow_wallclock.schedule.days import DAY, date_of

LONGEST_RANGE = 367 * DAY
MOST_STARTS = 50_000  # of one DAG: a month of minutes


@dataclass(frozen=True)
class Lane:
    dag_id: str
    summary: str
    zone: tzinfo
    starts: Sequence[float] = ()
    calendar: Calendar | None = None
    description: str | None = None
    paused: bool = False
    broken: bool = False
    full: bool = False
    first: float | None = None
    last: float | None = None
    next: float | None = None  # when the scheduler is to create its next run
    problem: str | None = None


def schedule_timeline(schedule: Schedule, start: datetime, end: datetime) -> Timeline:
    """Of a schedule that belongs to no DAG."""
    first, last = whole_seconds(start, end)
    starts: Sequence[float] = ()
    problem = None
    try:
        starts = schedule_times(schedule, first, last, MOST_STARTS).starts
    except TooManyTimes as refusal:
        problem = str(refusal)
    lane = Lane("schedule", str(schedule), schedule.zone, starts, schedule.calendar, problem=problem)
    return timeline([lane], first, last)


def whole_seconds(start: datetime, end: datetime) -> tuple[int, int]:
    """The range from `start` to `end`, both included, with its end excluded."""
    first, last = int(start.timestamp()), int(end.timestamp()) + 1
    if not 0 < last - first <= LONGEST_RANGE:
        raise UsageError(
            f"A timeline cannot span {start.isoformat()} to {end.isoformat()}: "
            "it must end after it starts, and within a year"
        )
    return first, last


def timeline(lanes: Iterable[Lane], start: int, end: int) -> Timeline:
    dags = []
    schedules: list[SharedSchedule] = []
    numbers: dict[object, int] = {}
    # DAGs on one timetable share one `starts` object. The list keeps each alive, so no `id` is used twice.
    lanes = sorted(lanes, key=lambda lane: lane.dag_id)
    for lane in lanes:
        key = (lane.summary, lane.zone, id(lane.starts), lane.problem)
        if key not in numbers:
            numbers[key] = len(schedules)
            schedules.append(_schedule(lane, start, end))
        dags.append(
            DagRow(
                id=lane.dag_id,
                schedule=numbers[key],
                description=lane.description,
                paused=lane.paused,
                broken=lane.broken,
                full=lane.full,
                first=lane.first,
                last=lane.last,
                next=lane.next,
            )
        )
    zones = {schedule["zone"] for schedule in schedules}
    return {
        "start": start,
        "end": end,
        "now": time.time(),
        "zone": zones.pop() if len(zones) == 1 else None,
        "dags": dags,
        "schedules": schedules,
    }


def series(instants: Sequence[float]) -> list[Stretch]:
    """As few stretches as one pass finds: 0, 60, 120, 500 is (0, 60, 3) and (500, 1, 1)."""
    found = []
    first, step, length = 0, 1, 0
    for at in map(int, instants):
        if length == 1 and at > first:  # a stretch's second time sets its step
            step = at - first
        if length and at == first + step * length:
            length += 1
            continue
        if length:
            found.append(Stretch(first, step, length))
        first, step, length = at, 1, 1
    return [*found, Stretch(first, step, length)] if length else found


def _schedule(lane: Lane, start: int, end: int) -> SharedSchedule:
    return {
        "summary": lane.summary,
        "zone": _zone_name(lane.zone, start),
        "starts": series(lane.starts),
        "holidays": _holidays(lane.calendar, lane.zone, start, end) if lane.calendar else [],
        "changes": [change._asdict() for change in clock_for(lane.zone).changes(start, end)],
        "problem": lane.problem and f"Not shown: {lane.problem}",
    }


def _holidays(calendar: Calendar, zone: tzinfo, start: int, end: int) -> list[Holiday]:
    clock = clock_for(zone)
    return [
        {
            "date": str(date_of(day)),
            "name": name,
            "start": clock.day_start(day),
            "end": clock.day_start(day + 1),
        }
        for day in range(clock.wall(start) // DAY, clock.wall(end - 1) // DAY + 1)
        if (name := calendar.holiday_name(date_of(day)))
    ]


def _zone_name(zone: tzinfo, at: int) -> str:
    """As browsers know it: an IANA name, or an offset such as "+08:00"."""
    offset = datetime.fromtimestamp(at, zone).isoformat()[19:]
    return getattr(zone, "key", None) or ("UTC" if offset == "+00:00" else offset)
