"""What an audit finds, as plain data. Times are epoch seconds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone, tzinfo
from typing import NamedTuple


class Hole(NamedTuple):
    """Consecutive declared times that have no run, for one reason."""

    reason: str
    times: Sequence[float]
    is_fault: bool  # they count as missed


class Overdue(NamedTuple):
    """A declared time that has no successful run, although its `finish_by` has passed."""

    at: float
    cause: str  # such as "its run failed"


class Lateness(NamedTuple):
    """Seconds from when a scheduled run was due until it started."""

    median: float
    worst: float
    worst_run_id: str
    newest: float


@dataclass
class DagAudit:
    dag_id: str
    zone: tzinfo = timezone.utc
    delay: float = 0  # from a declared time to its run's start
    declared: int = 0
    ran: int = 0  # of the declared times, those that have a run of any kind, in any state
    lateness: Lateness | None = None
    holes: list[Hole] = field(default_factory=list)
    failed: list[float] = field(default_factory=list)  # declared times whose every run failed
    overdue: list[Overdue] = field(default_factory=list)
    next_run: float | None = None  # None while it is paused, broken or held back
    last_success: float | None = None  # when the newest successful run ended, in the range or not
    backfill: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_broken: bool = False  # its file fails to import
    problem: str | None = None  # why it could not be audited

    @property
    def missed(self) -> int:
        return sum(len(hole.times) for hole in self.holes if hole.is_fault)


class Stranded(NamedTuple):
    """An unfinished run of a DAG that no file declares any more."""

    dag_id: str
    run_id: str
    state: str
    since: datetime | None
    file: str
    now_in_file: list[str]  # the DAGs that its file declares now: after a rename, its new id


class Audit(NamedTuple):
    start: datetime
    end: datetime
    dags: list[DagAudit]
    stranded: list[Stranded]

    @property
    def has_findings(self) -> bool:
        return bool(self.stranded) or any(dag.overdue or dag.missed or dag.problem for dag in self.dags)
