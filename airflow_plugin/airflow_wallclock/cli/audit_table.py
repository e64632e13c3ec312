"""An audit, for a person to read."""

from collections.abc import Collection
from datetime import timezone

from rich.text import Text

from airflow_wallclock.cli.output import console, plain
from airflow_wallclock.dags.declared import instant
from airflow_wallclock.reports.audit.excuses import DROPS, FAULTS
from airflow_wallclock.reports.audit.report import Audit, DagAudit, Hole, Stranded
from airflow_wallclock.reports.wording import moment
from airflow_wallclock.schedule.parse.durations import short_duration

MOST_HOLES = 20  # of one DAG
_HEADINGS = ("DAG", "Declared", "Ran", "Missed", "Excused", "Median late", "Worst late")


def print_audit(audit: Audit, too_late: Collection[str]) -> None:
    start, end = (moment(each.replace(microsecond=0), timezone.utc) for each in audit[:2])
    lines = [Text(f"Runs due from {start} to {end}"), Text()]
    audited = [dag for dag in audit.dags if not dag.problem]
    lines += _table(audited, too_late) if audited else [Text("No DAG with declared times was audited.")]
    for dag in audit.dags:
        if details := _details(dag, dag.dag_id in too_late):
            lines += [Text(), Text(plain(dag.dag_id), "bold"), *details]
    if audit.stranded:
        lines += [
            Text(),
            Text("Stranded runs: no file declares their DAGs, so they will never end", "bold red"),
        ]
        lines += map(_stranded, audit.stranded)
        lines.append(Text("  Declare the old id again until they end, or mark them as failed."))
    out = console()
    for line in (*lines, Text(), _verdict(audit, too_late)):
        out.print(line, soft_wrap=True)  # a command that is broken across lines cannot be pasted


def _table(dags: list[DagAudit], too_late: Collection[str]) -> list[Text]:
    """Padded by hand: a rich Table of a thousand rows takes a second."""
    rows = [_HEADINGS]
    for dag in dags:
        counts = dag.declared, dag.ran, dag.missed, dag.declared - dag.ran - dag.missed
        lateness = map(_seconds, dag.lateness[:2]) if dag.lateness else "--"
        rows.append((plain(dag.dag_id), *(f"{count:,}" for count in counts), *lateness))  # type: ignore[arg-type]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    styles = ["bold", *("red" if dag.missed or dag.dag_id in too_late else "" for dag in dags)]
    return [
        Text("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]), style)
        for (name, *cells), style in zip(rows, styles, strict=True)
    ]


def _details(dag: DagAudit, is_too_late: bool) -> list[Text]:
    if dag.problem:
        return [Text(f"  Not audited: {plain(dag.problem)}", "red")]
    shown = sorted(dag.holes, key=lambda hole: hole.reason not in FAULTS)[:MOST_HOLES]
    lines = [_hole(hole, dag) for hole in sorted(shown, key=lambda hole: hole.times[0])]
    if hidden := len(dag.holes) - len(shown):
        lines.append(Text(f"  and {hidden:,} more stretches, which --json lists"))
    if is_too_late and dag.lateness:
        lines.append(
            Text(f"  {plain(dag.lateness.worst_run_id)} started {_seconds(dag.lateness.worst)} late", "red")
        )
    lines += [Text(f"  {plain(note)}", "yellow") for note in dag.notes]
    if dag.backfill:
        lines += [
            Text("  To run the missed times:"),
            *(Text(f"    {plain(each)}", "cyan") for each in dag.backfill),
        ]
    return lines


def _hole(hole: Hole, dag: DagAudit) -> Text:
    first, last = (moment(instant(hole.times[index]), dag.zone) for index in (0, -1))
    when = first if len(hole.times) == 1 else f"{first} to {last} ({len(hole.times):,} times)"
    return Text(f"  {hole.reason}: {when}", "red" if hole.reason in FAULTS else "dim")


def _stranded(run: Stranded) -> Text:
    since = f" since {moment(run.since, timezone.utc)}" if run.since else ""
    successors = f"; {run.file} now declares {', '.join(run.now_in_file[:5])}" if run.now_in_file else ""
    return Text(plain(f"  {run.dag_id}: {run.run_id}, {run.state}{since}{successors}"))


def _verdict(audit: Audit, too_late: Collection[str]) -> Text:
    counts = {
        "Missed times": sum(dag.missed for dag in audit.dags),
        "Stranded runs": len(audit.stranded),
        "DAGs that ran too late": len(too_late),
        "DAGs not audited": sum(bool(dag.problem) for dag in audit.dags),
    }
    findings = " ".join(f"{name}: {count:,}." for name, count in counts.items() if count)
    if findings:
        return Text(findings, "bold red")
    dropped = sum(len(hole.times) for dag in audit.dags for hole in dag.holes if hole.reason in DROPS)
    return Text("No time was missed." + f" Dropped on purpose: {dropped:,}." * bool(dropped), "green")


def _seconds(seconds: float) -> str:
    return f"{seconds:.1f}s" if seconds < 60 else short_duration(round(seconds))
