"""What `check` reports, and what it is told to leave out. Imports no Airflow."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from airflow_wallclock.errors import UsageError
from airflow_wallclock.schedule.errors import did_you_mean

# An error is a wrong date, a lost, doubled or drifting run, a flood or a stall.
Level = Literal["error", "note"]

RULES = {
    "drifts": "its times depend on when it was unpaused, or move at a clock change",
    "fires-on-unpause": "unpausing it starts a run at once",
    "first-run-late": "nothing runs at the first time after start_date",
    "utc-date": "its tasks read a UTC date, which is not the local one",
    "shifted-twice": "a date that is already local is shifted by hand, or marked Z",
    "removed-in-3": "its tasks read a name that Airflow 3 lacks, such as prev_ds",
    "sensor-misses": "a sensor will wait for a run that does not exist",
    "moving-start-date": "start_date comes from the clock",
    "uneven-cron": "a cron step, such as */7, does not divide its field",
    "clock-change": "a clock change skips or repeats one of its times",
    "cron-or": "both day fields of a cron line are set",
    "empty-window": "its tasks read a data interval that is empty",
    "staggered": "only the clock orders it after another DAG",
    "calendar-ends": "its holiday data or list of dates ends within 60 days",
    "import-error": "the file fails to import",
    "needs-database": "the file queries the database as it is imported, so it is unchecked",
    "timetable-error": "its timetable raises an exception",
}


class Problem(NamedTuple):
    """What a rule sees."""

    level: Level
    consequence: str
    remedy: str
    fix: str | None = None  # Python to paste, where some would help
    cause: str | None = None  # the same for all DAGs that one edit would mend


class Finding(NamedTuple):
    path: Path
    dag_id: str | None  # None for a whole file
    rule: str
    problem: Problem

    @property
    def name(self) -> str:
        return self.dag_id or self.path.name

    @property
    def is_error(self) -> bool:
        return self.problem.level == "error"


class Report(NamedTuple):
    findings: list[Finding]
    dags: int
    ignored: int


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

    def covers(self, finding: Finding) -> bool:
        return self.rule in (None, finding.rule) and fnmatchcase(finding.name, self.dags)


def error_if(is_error: object) -> Level:
    return "error" if is_error else "note"


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Together: those from one shared line, and those of the DAGs that one file makes with one schedule."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        problem = finding.problem
        cause = problem.cause or (finding.path, problem.consequence, problem.fix)
        groups.setdefault((finding.rule, problem.level, cause), []).append(finding)
    return list(groups.values())
