"""Every rule, on every DAG."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timezone

from airflow_wallclock.dags import timetables
from airflow_wallclock.dags.files import DagFile
from airflow_wallclock.reports.check import rules
from airflow_wallclock.reports.check.findings import Finding, Ignore, Problem, Report, is_ignored
from airflow_wallclock.reports.check.staggered import Stage, find_staggered, stage_of
from airflow_wallclock.reports.check.subject import Subject
from airflow_wallclock.schedule.errors import advice

_IMPORT_ADVICE = {
    "^ModuleNotFoundError": "If it loads in Airflow, install that module here too, or put it on PYTHONPATH.",
    r"(?i)\b(variable|connection|conn_id)(\b|_)": "If it reads a Variable or a Connection as it is imported,"
    " supply that in the environment, as AIRFLOW_VAR_<NAME> or AIRFLOW_CONN_<NAME>.",
}


def check_files(files: Iterable[DagFile], ignores: Sequence[Ignore] = ()) -> Report:
    report = Report()
    found: list[Finding] = []
    stages: list[Stage] = []
    for file in files:
        report.dags += len(file.dags)
        found += _check_file(file, stages)
    found += find_staggered(stages)
    report.findings = [finding for finding in found if not is_ignored(finding, ignores)]
    report.findings.sort(key=lambda finding: (finding.path, finding.dag_id or ""))
    report.ignored = len(found) - len(report.findings)
    return report


def _check_file(file: DagFile, stages: list[Stage]) -> Iterator[Finding]:
    if file.lacks_database:
        consequence = f"{file.path} queries Airflow's database as it is imported, so it was not checked."
        yield Finding(
            file.path, None, "needs-database", Problem(consequence, "Run `airflow db migrate` first.")
        )
    elif file.error:
        remedy = f"Repair the file.{advice(file.error, _IMPORT_ADVICE)}"
        problem = Problem(f"{file.path} fails to import: {file.error}", remedy)
        yield Finding(file.path, None, "import-error", problem)
    for dag in file.dags:
        try:
            timetable = timetables.time_part(dag.timetable)
            # A run for a partition has no data interval, and no WallClockTimetable could replace it.
            if not timetables.follows_the_clock(timetable) or getattr(timetable, "partitioned", False):
                continue
            subject = Subject(dag, file, timetable, datetime.now(timezone.utc))
            if subject.upcoming is None:
                continue
            for name, rule in rules.ON_ONE_DAG.items():
                if found := rule(subject):
                    yield Finding(file.path, dag.dag_id, name, _placed(found, dag.timetable))
            stages += filter(None, [stage_of(subject)])
        except Exception as error:  # a custom timetable is someone's code
            consequence = (
                f"It could not be checked: asking for its runs raises {type(error).__name__}: {error}"
            )
            problem = Problem(consequence, "Repair the timetable, and check again.")
            yield Finding(file.path, dag.dag_id, "timetable-error", problem)


def _placed(problem: Problem, timetable: object) -> Problem:
    """Pasted over a whole asset schedule, a fix would drop the assets."""
    if not problem.fix or not hasattr(timetable, "timetable"):
        return problem
    return problem._replace(
        remedy=f"{problem.remedy} The fix goes in {type(timetable).__name__}'s timetable=."
    )
