"""What the page is sent, as JSON. Times are epoch seconds."""

from typing import Literal, NamedTuple, TypedDict

RunKind = Literal["scheduled", "backfill", "triggered"]


class Stretch(NamedTuple):
    """Evenly spaced times. JSON makes it a list, so a week of minutes is [first, 60, 10080]."""

    first: int
    step: int
    length: int


class Holiday(TypedDict):
    date: str
    name: str
    start: int
    end: int


class SharedSchedule(TypedDict):
    """Of all the DAGs that start at the same times."""

    summary: str
    zone: str
    starts: list[Stretch]
    holidays: list[Holiday]
    changes: list[dict[str, int]]  # of the clock
    problem: str | None


class DagRow(TypedDict):
    id: str
    schedule: int  # its place in the timeline's "schedules"
    description: str | None
    paused: bool
    first: float | None  # with "last", where the DAG's own dates cut its schedule
    last: float | None
    next: float | None


class Timeline(TypedDict):
    start: int
    end: int
    now: float
    zone: str | None  # if all schedules have the same
    dags: list[DagRow]
    schedules: list[SharedSchedule]


class Mark(TypedDict):
    """A DAG's past runs of one kind that were due within one bin."""

    bin: int
    kind: RunKind
    first: float
    last: float
    run_id: str  # the one to link to
    count: int
    states: dict[str, int]
    lateness: float | None
