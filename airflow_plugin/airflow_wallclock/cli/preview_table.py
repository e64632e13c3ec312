"""Previews on a terminal."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timezone
from itertools import groupby

from airflow_wallclock.cli.output import say
from airflow_wallclock.reports.preview.schedules import Preview, PreviewRun
from airflow_wallclock.reports.wording import moment, time_of_day
from airflow_wallclock.schedule.explain.reasons import Absence
from airflow_wallclock.schedule.runs import DataWindow


def print_preview(preview: Preview) -> None:
    say(": ".join(filter(None, (preview.dag_id, preview.description))), style="bold")
    columns = _columns(preview)
    widths = [max(map(len, (title, *cells))) for title, cells in columns.items()]
    header, *rows = (
        "  ".join(map(str.ljust, cells, widths)).rstrip()
        for cells in (columns, *zip(*columns.values(), strict=True))
    )
    if rows:
        say(header, style="dim")
    for run, row in zip(preview.runs, rows, strict=True):
        for remark in _remarks_before(run):
            say(f"  - {remark}", style="yellow")
        say(row)
        for reason in run.moved:
            say(f"  ^ {reason}", style="cyan")
    for remark in _absences(preview.absent_after):
        say(f"  - {remark}", style="yellow")
    for note in preview.notes or ([] if rows else ["No runs in this range."]):
        say(note, style="yellow")


def _columns(preview: Preview) -> dict[str, list[str]]:
    runs, zone = preview.runs, preview.zone
    columns = {
        str(zone) + " time": [f"{run.at:%a} {moment(run.at, zone)}" for run in runs],
        "UTC": [_wall(run.at.astimezone(timezone.utc)) for run in runs],
    }
    if any(run.run_after.timestamp() != run.at.timestamp() for run in runs):
        columns["starts"] = [_wall(run.run_after) for run in runs]
    if finishes := [_wall(run.finish_by) for run in runs if run.finish_by]:
        columns["finish by"] = finishes
    return columns | {
        "window": [_window(run.window) if run.window else "none" for run in runs],
        "ds": [str(run.ds) for run in runs],
        "local_ds": [str(run.local_ds) + " (differs)" * (run.ds != run.local_ds) for run in runs],
    }


def _remarks_before(run: PreviewRun) -> Iterator[str]:
    yield from _absences(run.absent_before)
    if run.uncovered_before:
        yield f"no window covers {_window(run.uncovered_before)}"


def _absences(absences: Iterable[Absence]) -> Iterator[str]:
    for reason, alike in groupby(absences, key=lambda absence: absence.reason):
        first, *others = (f"{absence.day:%a %Y-%m-%d}" for absence in alike)
        yield f"no run {f'from {first} to {others[-1]}' if others else f'on {first}'}: {reason}"


def _window(window: DataWindow) -> str:
    start, end = window
    if start.utcoffset() != end.utcoffset():
        return f"{_wall(start)} {start:%Z} to {_wall(end)} {end:%Z}"
    return f"{_wall(start)} to {_wall(end)}"


def _wall(value: datetime) -> str:
    return f"{value:%Y-%m-%d} {time_of_day(value)}"
