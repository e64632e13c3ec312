"""The window of a run that an asset triggered: that of the runs which produced the events.

Airflow 2 stores that window with the run, and a task can look up the producer's zone. An Airflow 3 task
can do neither, so a producer writes both into its events' `extra`.
"""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta, timezone, tzinfo
from importlib import import_module
from itertools import chain
from typing import Any, NamedTuple

from airflow_wallclock.compat import HAS_TASK_SDK, moved
from airflow_wallclock.compat.shapes import Context, DagRun
from airflow_wallclock.dags.timetables import zone_of
from airflow_wallclock.macros.handed_down import handed_down
from airflow_wallclock.schedule.chosen import Interval
from airflow_wallclock.schedule.parse.zones import zone_named
from airflow_wallclock.timetable import wallclock_of

EXTRA_KEY = "wallclock"
_STAMP = re.compile(r"(\S+)/(\S+) (\S+)")
_DATE_KEY = re.compile(r"(\d{4})[-/]?(\d\d)[-/]?(\d\d)(?:[T ](\d\d)(?::(\d\d)(?::(\d\d))?)?)?")


class Produced(NamedTuple):
    window: Interval
    zone: tzinfo | None  # None where the producer names none, or it cannot be known


def stamp(start: datetime, end: datetime, zone_name: str) -> str:
    """Text, since Airflow 3.0 hashes the values of an alias's `extra`."""
    return f"{start.isoformat()}/{end.isoformat()} {zone_name}"


def produced(context: Context) -> Produced | None:
    """None if no asset triggered the run, or nothing tells of a producer."""
    run = context["dag_run"]
    kind = getattr(run, "run_type", None)  # a unit test's stand-in may have none
    if kind == "dataset_triggered" and run.data_interval_start and run.data_interval_end:
        window = Interval(run.data_interval_start.timestamp(), run.data_interval_end.timestamp())
        return Produced(window, _stored_producers_zone(run))
    if not HAS_TASK_SDK or kind != "asset_triggered":
        return None
    if not (sources := sorted(_sources(context), key=lambda source: source.window)):
        return None
    window = Interval(sources[0].window.start, max(source.window.end for source in sources))
    return Produced(window, next((source.zone for source in sources if source.zone), None))


def has_stamped_events(run: DagRun) -> bool:
    return any(EXTRA_KEY in (event.extra or ()) for event in getattr(run, "consumed_asset_events", ()))


def partition_window(run: DagRun, zone: tzinfo) -> Interval | None:
    """The local day that the run's partition names, or the instant if it has a time of day."""
    start = _key_as_date(getattr(run, "partition_key", None) or "")
    if start is None:
        if (instant := getattr(run, "partition_date", None)) is None:
            return None
        in_utc, local = (datetime.fromtimestamp(instant.timestamp(), each) for each in (timezone.utc, zone))
        start = in_utc if in_utc.time() == time() else local
    start = start.replace(tzinfo=zone)
    end = start + timedelta(days=1) if start.time() == time() else start
    return Interval(start.timestamp(), end.timestamp())


def _key_as_date(key: str) -> datetime | None:
    if parts := _DATE_KEY.fullmatch(key.strip()):
        with suppress(ValueError):  # eight digits that are an order number
            year, month, day, hour, minute, second = (int(part or 0) for part in parts.groups())
            return datetime(year, month, day, hour, minute, second)
    return None


def _sources(context: Context) -> Iterator[Produced]:
    events = chain.from_iterable(context["triggering_asset_events"].values())
    for event in {(event.source_dag_id, event.source_run_id): event for event in events}.values():
        if source := _from_stamp(event) or _from_source_run(event):
            yield source


def _from_stamp(event: Any) -> Produced | None:
    if parts := _STAMP.fullmatch(str((event.extra or {}).get(EXTRA_KEY))):
        start, end = (datetime.fromisoformat(edge).timestamp() for edge in parts.group(1, 2))
        return Produced(Interval(start, end), zone_named(parts[3]))
    return None


def _from_source_run(event: Any) -> Produced | None:
    """For a stock producer, from Airflow 3.2."""
    if _is_in_dag_processor():  # a callback's question about another run would never be answered
        return None
    try:
        run = getattr(event, "source_dag_run", None)
    except import_module(moved.EXCEPTIONS).AirflowRuntimeError:  # the run has been deleted
        return None
    if run is None or run.data_interval_start is None:
        return None
    return Produced(Interval(run.data_interval_start.timestamp(), run.data_interval_end.timestamp()), None)


def _is_in_dag_processor() -> bool:
    frame = sys._getframe().f_back
    while frame and frame.f_globals.get("__name__") != "airflow.dag_processing.processor":
        frame = frame.f_back
    return frame is not None


def _stored_producers_zone(run: Any) -> tzinfo | None:
    # Imported here, as Airflow 3 forbids its tasks the database.
    from airflow_wallclock.dags.stored import stored_dags
    from airflow_wallclock.db.run_origins import first_producer
    from airflow_wallclock.db.tables import reading

    while (run := first_producer(run)) and run.run_type == "dataset_triggered":
        pass
    if run is None:
        return None
    if handed := handed_down(run):
        return zone_named(handed.zone)
    with reading() as connection:
        scheduling = next((dag.scheduling for dag in stored_dags(connection, [run.dag_id])), None)
    if scheduling is None:
        return None
    zone = zone_of(scheduling.timetable, scheduling.timezone)
    return zone if wallclock_of(scheduling.timetable) or zone != zone_named("UTC") else None
