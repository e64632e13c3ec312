"""The rules about the dates that a DAG's tasks read. Each gives the problem that it sees, or None."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from airflow_wallclock.compat import HAS_NEIGHBOURING_DATES
from airflow_wallclock.dags.declared import instant
from airflow_wallclock.dags.reads import Read
from airflow_wallclock.dags.reads.values import REMOVED_IN_3, Use, Value
from airflow_wallclock.dags.timetables import PlannedRun
from airflow_wallclock.reports.check.findings import Problem, error_if
from airflow_wallclock.reports.check.subject import Subject

_DAY = timedelta(days=1)
_RUNS_SAMPLED = 8
_FORMS = {Use.DAY: "%Y-%m-%d", Use.MONTH: "%Y-%m", Use.YEAR: "%Y"}
_AT_WINDOW_END = ("data_interval_end", "next_execution_date", "next_ds", "next_ds_nodash")
_INSTEAD_OF = {
    "execution_date": "logical_date",
    "prev_execution_date": "prev_logical_date()",
    "next_execution_date": "next_logical_date()",
    "prev_execution_date_success": "prev_data_interval_start_success",
    "prev_ds": "prev_logical_date() | ds",
    "next_ds": "next_logical_date() | ds",
    "yesterday_ds": "macros.ds_add(ds, -1)",
    "tomorrow_ds": "macros.ds_add(ds, 1)",
}


class _WrongDate(NamedTuple):
    read: Read
    run: PlannedRun
    in_utc: str
    local: str


def utc_date(subject: Subject) -> Problem | None:
    if subject.offsets == {0}:
        return None
    # An alert that names the wrong day matters less than a task that loads it.
    reads = sorted(_dates_cut_in_utc(subject), key=lambda read: read.is_in_callback)
    one_of_each: dict[Value, Read] = {}
    for read in reads:
        one_of_each.setdefault(read.value, read)
    wrong = next(filter(None, (_wrong_date(subject, read) for read in one_of_each.values())), None)
    if not wrong:
        return None
    read = wrong.read
    return Problem(
        error_if(not read.is_in_callback),
        f"{_sentence(read)}, a UTC date. In the run at {subject.when(wrong.run.at)} that gives"
        f" {wrong.in_utc}, when in {subject.zone} it is {wrong.local}.",
        _how_to_get_a_local_date(subject, read),
        subject.stock_fix,
        read.value.source,
    )


def _dates_cut_in_utc(subject: Subject) -> Iterator[Read]:
    for read in subject.reads:
        value = read.value
        is_local = subject.is_local(value) or value.hours in subject.offsets - {0}  # converted by hand
        if value.use in _FORMS and not is_local:
            yield read


def _wrong_date(subject: Subject, read: Read) -> _WrongDate | None:
    """A run of the next year in which the UTC date, month or year is not the local one."""
    assert subject.upcoming
    value = read.value
    form = _FORMS[value.use]
    lag = subject.upcoming.at - _instant_read(value, subject.upcoming)
    for midnight in _utc_midnights(subject, value.use):
        # The two dates differ between local and UTC midnight, so even a frequent DAG shows it in a few runs.
        offset = midnight.astimezone(subject.zone).utcoffset() or timedelta()
        times_seen = set()
        runs = subject.runs_from(max(midnight - max(offset, timedelta()) + lag, subject.start))
        for run in islice(runs, _RUNS_SAMPLED):
            edge = _instant_read(value, run)
            in_utc, local = edge.strftime(form), edge.astimezone(subject.zone).strftime(form)
            if in_utc != local:
                return _WrongDate(read, run, in_utc, local)
            if edge.time() in times_seen:
                break
            times_seen.add(edge.time())
    return None


def _instant_read(value: Value, run: PlannedRun) -> datetime:
    is_end = run.window and value.key in _AT_WINDOW_END
    edge = run.window[1] if run.window and is_end else run.logical_date
    return edge + timedelta(days=value.days, hours=value.hours)


def _utc_midnights(subject: Subject, use: Use) -> list[datetime]:
    """One that starts each month, or else one for each offset that the zone has."""
    today = subject.start.replace(hour=0, minute=0, second=0, microsecond=0)
    if use is not Use.DAY:
        return [today + relativedelta(months=count, day=1) for count in range(1, 13)]
    changes = (instant(change.at).replace(hour=0, minute=0, second=0) for change in subject.changes)
    return [day + 2 * _DAY for day in (today, *changes)]


def _how_to_get_a_local_date(subject: Subject, read: Read) -> str:
    value = read.value
    call = f"local({value.name})"
    if value.name in ("ds", "ds_nodash"):
        call = f"local_{value.name}()"
    elif "_ds" in value.name or value.name.startswith("ts"):  # text, from which no macro can tell the time
        call = "local(data_interval_end)" if value.key in _AT_WINDOW_END else "local()"
    remedy = f"Write {{{{ {call} }}}}" if call.startswith("local_") else f"Take the date from {call}"
    if read.is_in_python:
        remedy = (
            f"Call {call} in the function's body, after"
            f" `from airflow_wallclock.macros import {call.partition('(')[0]}`"
        )
    if value.follows_dates and (subject.ours or subject.fix):
        timetable = "the timetable" if subject.ours else "the fix"
        remedy += f', or give {timetable} dates="local". Either one changes the day that the next run loads'
    return f"{remedy}."


def shifted_twice(subject: Subject) -> Problem | None:
    found = [
        problem for read in subject.reads if (problem := _shifted(subject, read) or _marked(subject, read))
    ]
    return min(found, key=lambda problem: problem.level != "error", default=None)


def _shifted(subject: Subject, read: Read) -> Problem | None:
    value = read.value
    is_local = value.in_macro or (subject.is_local(value) and not value.converted)
    if not is_local or not value.hours or value.hours not in _offsets_of(subject, value):
        return None
    # In Berlin, `data_interval_start + timedelta(hours=1)` is as likely to be the end of an hourly window.
    is_small = abs(value.hours) < 3
    if is_small and value.use is Use.WHOLE:
        return None
    return Problem(
        error_if(not is_small or value.use is not Use.TIME),
        f"{_sentence(read)}, and moves it by {value.hours:+g} hours, though it is made local without that.",
        _take_out("the shift", value),
        cause=value.source,
    )


def _marked(subject: Subject, read: Read) -> Problem | None:
    value = read.value
    is_back_in_utc = -value.hours in subject.offsets - {0}  # by hand, as in `- timedelta(hours=8)`
    if not value.says_utc or not subject.is_local(value) or is_back_in_utc:
        return None
    if _offsets_of(subject, value) == {0}:
        return None
    return Problem(
        "error",
        f"{_sentence(read)}, which is local, and writes it with a Z, which says that it is UTC.",
        _take_out("the Z", value, 'Convert it with .in_timezone("UTC") first, or take out'),
        cause=value.source,
    )


def _offsets_of(subject: Subject, value: Value) -> set[float]:
    return {8} if value.name == "cst" else subject.offsets


def _take_out(what: str, value: Value, lead: str = "Take out") -> str:
    keeps_utc = ', or give the timetable dates="utc"' if value.follows_dates and not value.in_macro else ""
    return f"{lead} {what}{keeps_utc}."


def removed_in_3(subject: Subject) -> Problem | None:
    own_names = getattr(subject.dag, "user_defined_macros", None) or {}
    # As in `context.get("logical_date") or context["execution_date"]`, which works on both.
    has_fallback = {read.value.source for read in subject.reads if read.value.key == "logical_date"}
    reads = [
        read
        for read in subject.reads
        if read.value.key in REMOVED_IN_3
        and not read.value.in_library
        and read.value.name not in own_names
        and not (
            read.is_in_python and read.value.key == "execution_date" and read.value.source in has_fallback
        )
    ]
    if not reads:
        return None
    read = min(reads, key=lambda read: read.is_in_callback)
    return Problem(
        error_if(not HAS_NEIGHBOURING_DATES and not read.is_in_callback),
        f"{_sentence(read)}, which Airflow 3 does not have.",
        f"Write {_replacements(reads)}.",
        cause=read.value.source,
    )


def _replacements(reads: Sequence[Read]) -> str:
    phrases = []
    for read in reads:
        name, key = read.value.name, read.value.key
        instead = _INSTEAD_OF[key.removesuffix("_nodash")]
        if name != key:
            instead = "dag_run.logical_date"
        elif key.endswith("_nodash"):
            instead = f"{instead}_nodash" if instead.endswith("| ds") else f"{instead} | replace('-', '')"
        if read.is_in_python:
            instead = _in_python(instead)
        phrases.append(f"{instead} for {name}")
    return ", and ".join(dict.fromkeys(phrases))


def _in_python(expression: str) -> str:
    """A function has no filters, and must import the macros."""
    if expression.startswith("macros."):
        return f"a date from logical_date {'-' if '-1' in expression else '+'} timedelta(days=1)"
    call, _, form = expression.partition(" | ")
    if not call.endswith("()"):
        return call
    return f"{'a date from ' if form else ''}airflow_wallclock.macros.{call}"


def empty_window(subject: Subject) -> Problem | None:
    run = subject.upcoming
    if not run or run.window:
        return None
    keys = {read.value.key for read in subject.reads if not read.is_in_callback and not read.value.in_library}
    if not {"data_interval_start", "data_interval_end"} <= keys:
        return None
    return Problem(
        "error",
        f"Its tasks read data_interval_start and data_interval_end, and in the run at {subject.when(run.at)}"
        " both are that time: there is no data between them.",
        "Give each run a window with covers=, which also moves its logical date to the window's start.",
        subject.fix_with(covers="interval"),
    )


def _sentence(read: Read) -> str:
    text = str(read)
    return text[0].upper() + text[1:]
