"""A backfill's dates, read as local days."""

from argparse import Namespace
from collections.abc import Callable
from datetime import datetime

from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.schedule.chosen import ScheduleWindows, backfill_range
from airflow_wallclock.scheduler.moments import utc
from airflow_wallclock.scheduler.typed_dates import read_chosen
from airflow_wallclock.timetable import wallclock_of


def local_bounds(dag: Dag, first: datetime, last: datetime) -> tuple[datetime, datetime]:
    timetable = wallclock_of(dag.timetable)
    if timetable is None or timetable.dates == "utc":
        return first, last
    slots = timetable.schedule.slots
    source = ScheduleWindows(slots)
    start, end = backfill_range(source, read_chosen(first, source), read_chosen(last, source))
    # Airflow 2 waives depends_on_past only for a run whose logical date is the range's very start.
    earliest = slots.first_starting_from(start)
    return utc(earliest.start if earliest and earliest.start <= end else start), utc(end)


def run_command(original: Callable[..., None], dags: list[Dag], args: Namespace) -> None:
    """Airflow 2's command. Its own arguments have to move, since --reset-dagruns clears between them."""
    for dag in dags:
        first, last = local_bounds(dag, args.start_date or args.end_date, args.end_date or args.start_date)
        original([dag], Namespace(**vars(args) | {"start_date": first, "end_date": last}))
