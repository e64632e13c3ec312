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
    broken: bool  # its file fails to import, or its timetable cannot be loaded
    full: bool  # it is at max_active_runs
    first: float | None  # with "last", where the DAG's own dates cut its schedule
    last: float | None
    next: float | None


class Listing(TypedDict):
    """All that the page needs to lay out its rows."""

    now: float
    dags: list[str]
    broken: list[str]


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


class Explained(TypedDict):
    """Declared times that share a reason in the audit, as the times at which their runs were to start."""

    reason: str
    is_fault: bool
    starts: list[Stretch]


class Finding(TypedDict):
    """What the audit says of one DAG."""

    overdue: list[Explained]
    holes: list[Explained]
    failed: bool
    notes: list[str]
    problem: str | None  # why it could not be audited


class Findings(TypedDict):
    dags: dict[str, Finding]  # those of which there is something to say
    audited: int  # how many DAGs were asked about
