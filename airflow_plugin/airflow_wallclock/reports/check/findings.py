"""What `check` reports, and what it is told to leave out. Imports no Airflow."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from airflow_wallclock.errors import UsageError
from airflow_wallclock.schedule.errors import did_you_mean

RULES = {
    "drifts": "its times depend on when it was unpaused, or move at a clock change",
    "fires-on-unpause": "unpausing it starts a run at once",
    "first-run-late": "nothing runs at the first time after start_date",
    "utc-date": "its tasks read ds, which is not the local date",
    "moving-start-date": "start_date comes from the clock",
    "uneven-cron": "a cron step, such as */7, does not divide its field",
    "clock-change": "a time is skipped or repeated by a clock change",
    "cron-or": "both day fields of a cron line are set",
    "empty-window": "its tasks read a data interval that is empty",
    "staggered": "only the clock orders it after another DAG (a hint)",
    "calendar-ends": "its holiday data ends within 60 days",
    "import-error": "the file fails to import",
    "needs-database": "the file queries the database as it is imported, so it is unchecked (a hint)",
    "timetable-error": "its timetable raises an exception",
}
HINTS = {"staggered", "needs-database"}


class Problem(NamedTuple):
    """What a rule sees. `fix` is a `WallClockTimetable(...)` call, or None where none would help."""

    consequence: str
    remedy: str
    fix: str | None = None


class Finding(NamedTuple):
    path: Path
    dag_id: str | None
    rule: str
    problem: Problem

    @property
    def is_hint(self) -> bool:
        return self.rule in HINTS


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    dags: int = 0
    ignored: int = 0


class Ignore(NamedTuple):
    dags: str  # a pattern
    rule: str | None

    @classmethod
    def read(cls, text: str) -> "Ignore":
        """From `RULE` or `DAG:RULE`."""
        dags, _, rule = text.strip().rpartition(":")
        rule = rule.lower().replace("_", "-")
        if rule not in RULES:
            raise UsageError(
                f"{text!r} names no rule.{did_you_mean(rule, RULES)} The rules are {', '.join(RULES)};"
                " a whole DAG is left out with --ignore-dag"
            )
        return cls(dags or "*", rule)


def is_ignored(finding: Finding, ignores: Iterable[Ignore]) -> bool:
    """A file that fails to import has no DAG id, and goes by its name."""
    name = finding.dag_id or finding.path.name
    return any(rule in (None, finding.rule) and fnmatchcase(name, dags) for dags, rule in ignores)
