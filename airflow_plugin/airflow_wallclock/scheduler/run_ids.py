"""Ids of scheduled runs, and the declared times in them. Every later release must read all these forms."""

import re
from datetime import datetime, timezone
from typing import Any, Protocol

from airflow_wallclock.schedule import Schedule
from airflow_wallclock.schedule.late import declared_for

_PREFIX = "scheduled__"
_UTC = "+00:00"
_CONF_KEY, _DECLARED = "wallclock", "declared"
# Airflow accepts these whatever `allowed_run_id_pattern` says.
_ALWAYS_ALLOWED = re.compile(r"(manual|scheduled)__\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00")


class AnyRun(Protocol):
    """A run from the database, or from a task's context."""

    @property
    def run_id(self) -> str: ...
    @property
    def run_type(self) -> str: ...
    @property
    def conf(self) -> dict[str, Any] | None: ...
    @property
    def data_interval_start(self) -> datetime | None: ...
    @property
    def data_interval_end(self) -> datetime | None: ...


def scheduled_run_id(declared: datetime, *, is_unlike_stock: bool) -> str:
    """At UTC+0 the plain id is a stock timetable's too. `is_unlike_stock` writes that offset as Z."""
    text = declared.isoformat()
    return _PREFIX + (text.replace(_UTC, "Z") if is_unlike_stock else text)


def second_run_id(run_id: str, logical_date: datetime) -> str:
    """For a declared time that runs again, on other data, after `covers` was edited."""
    return f"{run_id}__{logical_date:%Y%m%dT%H%M%S.%f}"


def stock_run_id(named: datetime) -> str:
    return _PREFIX + named.astimezone(timezone.utc).replace(microsecond=0).isoformat()


def conf_declaring(declared: datetime) -> dict[str, Any]:
    """The conf of a run whose id cannot say its declared time."""
    return {_CONF_KEY: {_DECLARED: declared.isoformat()}}


def is_allowed(run_id: str) -> bool:
    """Whether `[scheduler] allowed_run_id_pattern` lets Airflow create a run with this id."""
    from airflow.configuration import conf

    pattern = conf.get("scheduler", "allowed_run_id_pattern", fallback="").strip()
    try:
        return bool(_ALWAYS_ALLOWED.fullmatch(run_id) or (pattern and re.match(pattern, run_id)))
    except re.error:  # Airflow 2 reads it with re2, which knows a little more
        return False


def declared_time_of(run: AnyRun, schedule: Schedule | None) -> datetime | None:
    """When a scheduled or backfill run was due, `delay` left out, whichever timetable made it."""
    if run.run_type not in ("scheduled", "backfill"):
        return None
    start, end = run.data_interval_start, run.data_interval_end
    if noted := _noted_in_conf(run):
        return noted
    if named := time_in_id(run.run_id):
        # Up to Airflow 3.1, a stock id names the start of the window, and the run is due at its end.
        return end if has_stock_id(run) and start and named.timestamp() == start.timestamp() else named
    if schedule and start and end:
        at = declared_for(schedule.slots, start.timestamp(), end.timestamp())
        if at is not None:
            return schedule.slots.clock.local(at)
    return getattr(run, "run_after", end)


def has_stock_id(run: AnyRun) -> bool:
    """True too of our own runs at UTC+0 that have no window and were on time."""
    is_plain = run.run_id.startswith(_PREFIX) and run.run_id.endswith(_UTC)
    return run.run_type == "scheduled" and is_plain and not _noted_in_conf(run)


def is_stock_run(run: AnyRun, schedule: Schedule) -> bool:
    """Whether a stock timetable scheduled this run of a DAG that is now on that schedule."""
    if not has_stock_id(run):
        return False
    start, end = run.data_interval_start, run.data_interval_end
    # In London's winter, a run with no window is the same in every column whoever made it.
    return start is None or start != end or bool(schedule.slots.clock.offset(int(start.timestamp())))


def time_in_id(run_id: str) -> datetime | None:
    return _read_time(run_id.split("__")[1]) if run_id.startswith(_PREFIX) else None


def _noted_in_conf(run: AnyRun) -> datetime | None:
    note = (run.conf or {}).get(_CONF_KEY)
    return _read_time(str(note.get(_DECLARED))) if isinstance(note, dict) else None


def _read_time(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text.replace("Z", _UTC))
    except ValueError:
        return None
    return moment if moment.tzinfo else None
