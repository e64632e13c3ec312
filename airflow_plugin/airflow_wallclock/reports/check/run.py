"""Every rule, on every DAG: first file by file in other processes, then the rules that compare DAGs."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import partial
from pathlib import Path

from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.dags import unstated_catchup
from airflow_wallclock.dags.files import DagFile, Loader, Progress, open_loader, repeated_id
from airflow_wallclock.dags.workers import Stopped, in_workers
from airflow_wallclock.reports.check import date_rules, time_rules
from airflow_wallclock.reports.check.findings import Finding, Ignore, Problem, Report
from airflow_wallclock.reports.check.sensors import Timing, find_missing_runs, timing_of
from airflow_wallclock.reports.check.staggered import Stage, find_staggered, stage_of
from airflow_wallclock.reports.check.subject import Subject
from airflow_wallclock.schedule.errors import advice

Rule = Callable[[Subject], Problem | None]

_ON_ANY_DAG: dict[str, Rule] = {
    "removed-in-3": date_rules.removed_in_3,
    "shifted-twice": date_rules.shifted_twice,
}
_ON_A_DAG_WITH_TIMES: dict[str, Rule] = {
    "drifts": time_rules.drifts,
    "fires-on-unpause": time_rules.fires_on_unpause,
    "first-run-late": time_rules.first_run_late,
    "utc-date": date_rules.utc_date,
    "moving-start-date": time_rules.moving_start_date,
    "uneven-cron": time_rules.uneven_cron,
    "clock-change": time_rules.clock_change,
    "cron-or": time_rules.cron_or,
    "calendar-ends": time_rules.calendar_ends,
    "empty-window": date_rules.empty_window,
}
_IMPORT_ADVICE = {
    "^ModuleNotFoundError": "If it loads in Airflow, install that module here too, or put it on PYTHONPATH.",
    r"(?i)\b(variable|connection|conn_id)(\b|_)": "If it reads a Variable or a Connection as it is imported,"
    " supply that in the environment, as AIRFLOW_VAR_<NAME> or AIRFLOW_CONN_<NAME>.",
}


@dataclass
class _CheckedDag:
    """What a worker sends back, since a DAG itself may not pickle."""

    dag_id: str
    findings: list[Finding] = field(default_factory=list)
    stage: Stage | None = None
    timing: Timing | None = None


@dataclass
class _CheckedFile:
    path: Path
    failure: Finding | None
    dags: list[_CheckedDag] = field(default_factory=list)


def check_files(paths: Sequence[Path], ignores: Sequence[Ignore] = (), progress: Progress = iter) -> Report:
    with open_loader(paths) as loader:
        results = in_workers(partial(_check_file, loader), loader.files, loader.timeout)
        files = [_as_file(result) for result, _ in zip(results, progress(loader.files), strict=True)]
    dags, found = _each_dag_once(sorted(files, key=lambda file: file.path))
    found += [finding for dag in dags for finding in dag.findings]
    found += find_missing_runs({dag.dag_id: dag.timing for dag in dags if dag.timing})
    found += find_staggered([dag.stage for dag in dags if dag.stage])
    kept = [finding for finding in found if not any(ignore.covers(finding) for ignore in ignores)]
    kept.sort(key=lambda finding: (finding.path, finding.dag_id or ""))
    return Report(kept, len(dags), ignored=len(found) - len(kept))


def _as_file(result: _CheckedFile | Stopped) -> _CheckedFile:
    if isinstance(result, Stopped):
        return _CheckedFile(result.path, _import_error(result.path, result.reason))
    return result


def _each_dag_once(files: Iterable[_CheckedFile]) -> tuple[list[_CheckedDag], list[Finding]]:
    """The DAGs, and what is wrong with whole files."""
    dags, failures = [], []
    defined_in: dict[str, Path] = {}
    for file in files:
        failure = file.failure
        for dag in file.dags:
            if (first := defined_in.setdefault(dag.dag_id, file.path)) == file.path:
                dags.append(dag)
            elif not failure:
                failure = _import_error(file.path, repeated_id(dag.dag_id, first))
        if failure:
            failures.append(failure)
    return dags, failures


def _check_file(loader: Loader, path: Path) -> _CheckedFile:
    unstated_catchup.mark_default()
    file = loader.load(path)
    # A sub-DAG has a schedule, but only its parent starts it.
    dags = [dag for dag in file.dags if not getattr(dag, "parent_dag", None)]
    return _CheckedFile(path, _failure(file), [_check_dag(dag, file) for dag in dags])


def _failure(file: DagFile) -> Finding | None:
    if file.lacks_database:
        consequence = f"{file.path} queries Airflow's database as it is imported, so it was not checked."
        problem = Problem("note", consequence, "Run `airflow db migrate` first.")
        return Finding(file.path, None, "needs-database", problem)
    return _import_error(file.path, file.error) if file.error else None


def _import_error(path: Path, error: str) -> Finding:
    remedy = f"Repair the file.{advice(error, _IMPORT_ADVICE)}"
    # One missing module fails many files, each at its own line. A syntax error is its own file's.
    cause = None if "SyntaxError" in error else re.sub(r" \(line \d+\)", "", error)
    problem = Problem("error", f"{path} fails to import: {error}", remedy, cause=cause)
    return Finding(path, None, "import-error", problem)


def _check_dag(dag: Dag, file: DagFile) -> _CheckedDag:
    checked = _CheckedDag(dag.dag_id)
    try:
        subject = Subject(dag, file, datetime.now(timezone.utc))
        checked.findings += _apply(_ON_ANY_DAG, subject)
        if subject.has_times:
            checked.timing = timing_of(subject)
        if subject.has_times and subject.upcoming:
            checked.findings += _apply(_ON_A_DAG_WITH_TIMES, subject)
            checked.stage = stage_of(subject)
    except Exception as error:  # a custom timetable is someone's code
        consequence = f"It could not be checked: asking for its runs raises {type(error).__name__}: {error}"
        problem = Problem("error", consequence, "Repair the timetable, and check again.")
        checked.findings.append(Finding(file.path, dag.dag_id, "timetable-error", problem))
    return checked


def _apply(rules: dict[str, Rule], subject: Subject) -> Iterator[Finding]:
    timetable = subject.dag.timetable
    for name, rule in rules.items():
        if problem := rule(subject):
            # Pasted over a whole asset schedule, a fix would drop the assets.
            if problem.fix and hasattr(timetable, "timetable"):
                place = f"The fix goes in {type(timetable).__name__}'s timetable=."
                problem = problem._replace(remedy=f"{problem.remedy} {place}")
            yield Finding(subject.file.path, subject.dag.dag_id, name, problem)
