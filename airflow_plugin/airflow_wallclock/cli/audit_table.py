"""An audit, for a person to read."""

from collections.abc import Collection, Iterator, Sequence
from datetime import timezone
from itertools import groupby
from typing import NamedTuple

from airflow_wallclock.cli.output import plain, say
from airflow_wallclock.dags.declared import instant
from airflow_wallclock.reports.audit.excuses import DROPS
from airflow_wallclock.reports.audit.results import Audit, DagAudit, Stranded
from airflow_wallclock.reports.wording import moment
from airflow_wallclock.schedule.parse.durations import short_duration

MOST_HOLES = 20  # of one DAG
_HEADINGS = ("DAG", "Declared", "Ran", "Overdue", "Missed", "Excused", "Median late", "Worst late")


class _Line(NamedTuple):
    text: str = ""
    style: str | None = None


def print_audit(audit: Audit, too_late: Collection[str]) -> None:
    start, end = (moment(each.replace(microsecond=0), timezone.utc) for each in (audit.start, audit.end))
    lines = [_Line(f"Runs due from {start} to {end}"), _Line()]
    audited = [dag for dag in audit.dags if not dag.problem]
    lines += _table(audited, too_late) if audited else [_Line("No DAG with declared times was audited.")]
    for dag in audit.dags:
        if details := list(_details(dag, dag.dag_id in too_late)):
            lines += [_Line(), _Line(dag.dag_id, "bold"), *details]
    if audit.stranded:
        heading = "Stranded runs: no file declares their DAGs, so they will never end"
        lines += [_Line(), _Line(heading, "bold red"), *map(_stranded, audit.stranded)]
        lines.append(_Line("  Declare the old id again until they end, or mark them as failed."))
    for line in (*lines, _Line(), _verdict(audit, too_late)):
        say(line.text, line.style)


def _table(dags: list[DagAudit], too_late: Collection[str]) -> list[_Line]:
    """Padded by hand: a rich Table of a thousand rows takes a second."""
    rows: list[Sequence[str]] = [_HEADINGS]
    for dag in dags:
        counts = dag.declared, dag.ran, len(dag.overdue), dag.missed, dag.declared - dag.ran - dag.missed
        lateness = map(_seconds, (dag.lateness.median, dag.lateness.worst)) if dag.lateness else "--"
        rows.append((plain(dag.dag_id), *(f"{count:,}" for count in counts), *lateness))
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    styles = ["bold", *("red" if dag.overdue or dag.missed or dag.dag_id in too_late else "" for dag in dags)]
    return [
        _Line("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]), style)
        for (name, *cells), style in zip(rows, styles, strict=True)
    ]


def _details(dag: DagAudit, is_too_late: bool) -> Iterator[_Line]:
    if dag.problem:
        yield _Line(f"  Not audited: {dag.problem}", "red")
    yield from _unfinished(dag)
    shown = sorted(dag.holes, key=lambda hole: not hole.is_fault)[:MOST_HOLES]
    for hole in sorted(shown, key=lambda hole: hole.times[0]):
        yield _Line(f"  {hole.reason}: {_when(hole.times, dag)}", "red" if hole.is_fault else "dim")
    if hidden := len(dag.holes) - len(shown):
        yield _Line(f"  and {hidden:,} more stretches, which --json lists")
    if is_too_late and dag.lateness:
        yield _Line(f"  {dag.lateness.worst_run_id} started {_seconds(dag.lateness.worst)} late", "red")
    yield from (_Line(f"  {note}", "yellow") for note in dag.notes)
    if dag.backfill:
        yield _Line("  To run the missed times:")
        yield from (_Line(f"    {each}", "cyan") for each in dag.backfill)


def _unfinished(dag: DagAudit) -> Iterator[_Line]:
    """One line for each cause."""
    for cause, alike in groupby(sorted(dag.overdue, key=lambda each: each.cause), lambda each: each.cause):
        yield _Line(f"  overdue, {cause}: {_when([each.at for each in alike], dag)}", "bold red")
    if failed := sorted(set(dag.failed) - {each.at for each in dag.overdue}):
        yield _Line(f"  failed: {_when(failed, dag)}", "yellow")


def _when(times: Sequence[float], dag: DagAudit) -> str:
    first = moment(instant(times[0]), dag.zone)
    if len(times) == 1:
        return first
    return f"{first} to {moment(instant(times[-1]), dag.zone)} ({len(times):,} times)"


def _stranded(run: Stranded) -> _Line:
    since = f" since {moment(run.since, timezone.utc)}" if run.since else ""
    successors = f"; {run.file} now declares {', '.join(run.now_in_file[:5])}" if run.now_in_file else ""
    return _Line(f"  {run.dag_id}: {run.run_id}, {run.state}{since}{successors}")


def _verdict(audit: Audit, too_late: Collection[str]) -> _Line:
    counts = {
        "Overdue times": sum(len(dag.overdue) for dag in audit.dags),
        "Missed times": sum(dag.missed for dag in audit.dags),
        "Stranded runs": len(audit.stranded),
        "DAGs that ran too late": len(too_late),
        "DAGs not audited": sum(bool(dag.problem) for dag in audit.dags),
    }
    findings = " ".join(f"{name}: {count:,}." for name, count in counts.items() if count)
    if findings:
        return _Line(findings, "bold red")
    dropped = sum(len(hole.times) for dag in audit.dags for hole in dag.holes if hole.reason in DROPS)
    return _Line("No time was missed." + f" Dropped on purpose: {dropped:,}." * bool(dropped), "green")


def _seconds(seconds: float) -> str:
    return f"{seconds:.1f}s" if seconds < 60 else short_duration(round(seconds))
