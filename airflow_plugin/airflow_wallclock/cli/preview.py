"""Show when a schedule will run, and on what data.

Describe the schedule with flags, named as WallClockTimetable's arguments, or give DAG files or folders.
"""

import argparse
import os
from datetime import datetime, timedelta, timezone
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

from airflow_wallclock.cli.output import (
    FINDINGS,
    FINE,
    answer,
    print_json,
    print_note,
    progress,
)
from airflow_wallclock.cli.preview_calendar import CALENDAR_FLAGS, in_flags, with_calendar
from airflow_wallclock.errors import UsageError
from airflow_wallclock.reports.preview.schedules import (
    MOST_RUNS,
    Preview,
    PreviewRun,
    Span,
    SpanError,
    preview_schedule,
    with_finish_by,
    with_utc_dates,
)
from airflow_wallclock.schedule import Schedule, ScheduleError
from airflow_wallclock.schedule.calendars.fiscal import Fiscal
from airflow_wallclock.schedule.finish import FinishBy, read_finish_by
from airflow_wallclock.schedule.late.rules import LateRules
from airflow_wallclock.schedule.parse.dates import read_datetime
from airflow_wallclock.schedule.parse.text import read_choice

EXAMPLES = """
airflow-wallclock preview --at 06:00 --timezone Asia/Shanghai --covers "previous day"
airflow-wallclock preview --at 18:00 --on "day 25" --calendar DE --roll preceding --timezone Europe/Berlin
airflow-wallclock preview --at 07:00 --calendar DE --holidays docs/holidays.csv --timezone Europe/Berlin
airflow-wallclock preview --cron "30 2 * * *" --timezone Europe/Berlin --from 2027-03-26 --count 5
airflow-wallclock preview dags/sales_report.py --json
airflow-wallclock preview dags/ --until 2027-07-01 --ics runs.ics
airflow-wallclock preview dags/ --html timeline.html
"""

DEFAULT_COUNT = 10
SCHEDULE_FLAGS = {
    "timezone": "Europe/Berlin, UTC, +08:00; required",
    "at": "06:00, 6pm, close+15m; or mon-fri=06:00 for days with times of their own",
    "on": "mon-fri, 'day 15', 'last business day', '2 days before 1st sat', 2027-10-12",
    "months": "jan,apr or apr-sep",
    "every": "10m, '2 weeks'",
    "between": "09:00-17:00 or session, with --every",
    "anchor": "one point of --every's grid",
    "cron": "five fields, or a preset",
    "week_starts": "a weekday",
    "fiscal": "apr, for a year from 1 April",
    "fiscal_ends": "'last sat of aug', 'sat nearest end of jan'; for a year of whole weeks",
    "fiscal_weeks": "4-4-5, 4-5-4, 5-4-4; with --fiscal-ends",
    "calendar": "DE, DE-BY, NYSE",
    **CALENDAR_FLAGS,
    "roll": "skip, following, preceding, 'modified following', 'modified preceding', nearest",
    "skip": "2027-12-24, 2027-12-24..2027-12-31, '2027-12-23 16:00..2028-01-02 10:00', or a file",
    "extra": "'2027-12-23 12:00'",
    "covers": "interval, 'previous day', 'last 7 days'",
    "delay": "15m",
    "gap": "shift, next, skip",
    "fold": "first, second, both",
    "missed": "all, latest; for late runs, so it changes no time shown",
    "max_delay": "30m; likewise",
    "max_pause": "2d; likewise",
    "dates": "local, utc: the clock that ds is on",
    "finish_by": "08:00, 90m: when a run becomes overdue",
}
_REPEATABLE = {"at", "on", "months", "cron", "calendar", "skip", "extra", *CALENDAR_FLAGS}
_STDOUT = Path("-")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a DAG file or a folder")
    parser.add_argument("--dag", action="append", metavar="ID", help="only this DAG; * matches anything")
    parser.add_argument(
        "--from", dest="start", metavar="TIME", help="default now; local unless it has a zone"
    )
    parser.add_argument("--until", metavar="TIME", help="the end, which is left out")
    parser.add_argument("--count", type=int, help=f"runs to show; default {DEFAULT_COUNT}, or all --until")
    parser.add_argument(
        "--ics", nargs="?", const=_STDOUT, type=Path, metavar="FILE", help="write a calendar; default stdout"
    )
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the timeline page")
    parser.add_argument("--details", action="store_true", help="with --json: add all that the table shows")
    schedule = parser.add_argument_group("schedule (repeat a flag for a list)")
    for name, examples in SCHEDULE_FLAGS.items():
        several: dict[str, Any] = (
            {"action": "extend", "nargs": "+"} if name == "between" else {"action": "append"}
        )
        schedule.add_argument(_flag(name), help=examples, **several)
        if "_" in name:  # as copied from a DAG file
            schedule.add_argument(f"--{name}", help=argparse.SUPPRESS, **several)


def run(arguments: argparse.Namespace) -> int:
    span = _span(arguments)
    flags = _schedule_arguments(arguments)
    _refuse_conflicts(arguments, flags)
    failures: list[str] = []
    source = _schedule(**flags) if flags else _load(arguments.paths, arguments.dag, failures)
    # The page works out its own runs, in bulk.
    page_only = arguments.html and not (arguments.json or arguments.ics)
    listed = span._replace(limit=span.limit or 1) if page_only else span
    if isinstance(source, Schedule):
        previews = [_preview_flags(source, listed, flags)]
    else:
        previews = _preview_dags(source, listed, failures)
    if arguments.html:
        _write(arguments.html, _page(source, *_page_range(span, previews)).encode())
    _show(previews, arguments)
    for failure in failures:
        print_note(failure)
    return FINDINGS if failures else FINE


def _span(arguments: argparse.Namespace) -> Span:
    start = datetime.now(timezone.utc)
    if arguments.start not in (None, "now"):
        start = read_datetime(arguments.start, "--from")
    end = None if arguments.until is None else read_datetime(arguments.until, "--until")
    if arguments.count is not None and not 1 <= arguments.count <= MOST_RUNS:
        raise UsageError(f"--count {arguments.count} is out of range; give one from 1 to {MOST_RUNS:,}")
    return Span(start, end, arguments.count or (None if end else DEFAULT_COUNT))


def _schedule_arguments(arguments: argparse.Namespace) -> dict[str, Any]:
    flags: dict[str, Any] = {}
    for name in SCHEDULE_FLAGS:
        values = getattr(arguments, name) or []
        if len(values) > 1 and name not in {*_REPEATABLE, "between"}:
            raise UsageError(f"{_flag(name)} is given {len(values)} times; keep one")
        if name == "at" and any("=" in value for value in values):
            flags[name] = _times_by_days(values)
        elif values:
            flags[name] = values if len(values) > 1 else values[0]
    return flags


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _schedule(
    missed: str | None = None, max_delay: str | None = None, max_pause: str | None = None, **flags: Any
) -> Schedule:
    """Refuses what the timetable would, without importing Airflow."""
    flags = {name: value for name, value in flags.items() if name not in ("finish_by", "dates")}
    try:
        schedule = Schedule(**with_calendar(_with_fiscal(**flags)))
    except ScheduleError as error:
        raise in_flags(error) from None
    schedule.check_for_airflow()
    LateRules(schedule.slots, missed, max_delay, max_pause)
    if missed or max_delay or max_pause:
        print_note(
            "--missed, --max-delay and --max-pause act only on runs that are late, and change no time here."
        )
    return schedule


def _preview_flags(schedule: Schedule, span: Span, flags: dict[str, Any]) -> Preview:
    finish_by = _finish_by(schedule, flags.get("finish_by"))
    preview = with_finish_by(preview_schedule(schedule, span), schedule, finish_by)
    is_utc = read_choice(flags.get("dates", "local"), "dates", ("local", "utc")) == "utc"
    return with_utc_dates(preview) if is_utc else preview


def _finish_by(schedule: Schedule, text: str | None) -> FinishBy | None:
    if text is None:
        return None
    finish_by = read_finish_by(text)
    finish_by.refuse_if_before_start(schedule.slots)
    return finish_by


def _with_fiscal(
    fiscal_ends: str | None = None, fiscal_weeks: str | None = None, **flags: Any
) -> dict[str, Any]:
    if fiscal_ends is None and fiscal_weeks is None:
        return flags
    if fiscal_ends is None or "fiscal" in flags:
        raise UsageError("give --fiscal alone, or --fiscal-ends and with it perhaps --fiscal-weeks")
    return flags | {"fiscal": Fiscal(ends=fiscal_ends, weeks=fiscal_weeks)}


def _times_by_days(values: list[str]) -> dict[str, list[str]]:
    times: dict[str, list[str]] = {}
    for value in values:
        days, _, time = value.rpartition("=")
        if not days:
            raise UsageError(f"--at {value} names no days, and another --at does; write --at mon-fri={time}")
        times.setdefault(days, []).append(time)
    return times


def _refuse_conflicts(arguments: argparse.Namespace, flags: dict[str, Any]) -> None:
    if flags and arguments.paths:
        path, flag = arguments.paths[0], _flag(next(iter(flags)))
        if os.path.exists(path):
            raise UsageError(f"the DAGs in {path} have their own schedules; drop {flag}, or the path")
        raise UsageError(
            f"{str(path)!r} belongs to no flag; put a time or a cron line after --at,"
            " repeat a flag for a list, and quote values that have spaces"
        )
    if not flags and not arguments.paths:
        raise UsageError("give a DAG file, a folder, or a schedule such as --at 06:00 --timezone UTC")
    if flags and arguments.dag:
        raise UsageError("--dag picks from DAG files, and none is given; drop it")
    if arguments.json + [arguments.ics, arguments.html].count(_STDOUT) > 1:
        raise UsageError("two outputs would share stdout; give --ics or --html a file")
    for target in (arguments.ics, arguments.html):
        if target and target.suffix == ".py":
            raise UsageError(f"{target} would be overwritten; name the output file after --ics or --html")


def _load(paths: list[Path], patterns: list[str] | None, failures: list[str]) -> list[Any]:
    from airflow_wallclock.dags.files import load_dag_files

    files = list(load_dag_files(paths, partial(progress, description="Loading DAG files")))
    failures += [f"{file.path} fails to import: {file.error}" for file in files if file.error]
    dags = [dag for file in files for dag in file.dags]
    for pattern in patterns or ["*"]:
        if not any(fnmatchcase(dag.dag_id, pattern) for dag in dags):
            wanted = f"DAG {pattern!r}" if patterns else "DAG"
            raise UsageError("; ".join([f"found no {wanted} in {', '.join(map(str, paths))}", *failures[:1]]))
    chosen = (dag for dag in dags if any(fnmatchcase(dag.dag_id, each) for each in patterns or ["*"]))
    return sorted(chosen, key=lambda dag: dag.dag_id)


def _preview_dags(dags: list[Any], span: Span, failures: list[str]) -> list[Preview]:
    from airflow_wallclock.reports.preview.dags import preview_dag

    previews = []
    for dag in progress(dags, "Asking timetables"):
        try:
            previews.append(preview_dag(dag, span))
        except SpanError as error:
            raise UsageError(f"{dag.dag_id}: {error}") from error
        except Exception as error:  # a custom timetable is someone's code
            failures.append(f"the timetable of {dag.dag_id} fails: {type(error).__name__}: {error}")
    return previews


def _page_range(span: Span, previews: list[Preview]) -> tuple[datetime, datetime]:
    """A week unless an end is given; for one schedule, as far as its runs in the table reach."""
    zones = {preview.zone for preview in previews}
    start, end, _ = span.on_clock(zones.pop() if len(zones) == 1 else timezone.utc)
    if end:
        return start, end - timedelta(seconds=1)
    reach = [run.run_after for run in previews[0].runs[-1:]] if len(previews) == 1 else []
    return start, min(max([start + timedelta(days=7), *reach]), start + timedelta(days=366))


def _page(source: Schedule | list[Any], start: datetime, end: datetime) -> str:
    from airflow_wallclock.web.page import standalone_page

    if isinstance(source, Schedule):
        from airflow_wallclock.reports.timeline.lanes import schedule_timeline

        return standalone_page(schedule_timeline(source, start, end))
    from airflow_wallclock.reports.timeline.dags import dags_timeline

    return standalone_page(dags_timeline(source, start, end))


def _show(previews: list[Preview], arguments: argparse.Namespace) -> None:
    if arguments.ics:
        from airflow_wallclock.cli.ics import to_ics

        _write(arguments.ics, to_ics(previews))
    if arguments.json:
        print_json([_as_json(each, run, arguments.details) for each in previews for run in each.runs])
    if arguments.json or arguments.ics or arguments.html:
        for preview in previews:
            for note in preview.notes:
                print_note(f"{preview.dag_id}: {note}" if preview.dag_id else note)
        return
    from airflow_wallclock.cli.preview_table import print_preview

    for index, preview in enumerate(previews):
        answer().write("\n" if index else "")
        print_preview(preview)


def _write(target: Path, content: bytes) -> None:
    if target == _STDOUT:
        answer().buffer.write(content)
    else:
        try:
            target.write_bytes(content)
        except OSError as error:
            raise UsageError(f"cannot write {target}: {error.strerror}; give another file") from error
        print_note(f"wrote {target}")


def _as_json(preview: Preview, run: PreviewRun, details: bool) -> dict[str, Any]:
    data: dict[str, Any] = {"dag_id": preview.dag_id} if preview.dag_id else {}
    if details:
        return data | vars(run) | {"absent_before": [absence._asdict() for absence in run.absent_before]}
    return data | {"at": run.at, "run_after": run.run_after, "window": run.window}
