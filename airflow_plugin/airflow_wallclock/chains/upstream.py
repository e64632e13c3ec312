"""`latest_run_of` and `all_runs_of`: which runs of another DAG a sensor should wait for."""

from collections.abc import Callable
from datetime import datetime, timezone
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from airflow import settings

from airflow_wallclock.compat import SENSOR_TAKES_NO_DATES_FOR_ALL
from airflow_wallclock.compat.shapes import Context, DagRun
from airflow_wallclock.dags.neighbours import Times, latest_run, runs_within
from airflow_wallclock.dags.timetables import follows_the_clock, plain_utc, stock_form, time_part
from airflow_wallclock.macros.run_dates import RunDates
from airflow_wallclock.schedule import Schedule, ScheduleError
from airflow_wallclock.scheduler.moments import utc
from airflow_wallclock.timetable import wallclock_of

MOST_RUNS = 10_000


class Upstream(NamedTuple):
    times: Times
    earliest: datetime | None  # logical date


def latest_run_of(schedule: object, *, start_date: datetime | None = None) -> Callable[..., datetime]:
    """An `execution_date_fn` for `ExternalTaskSensor`: wait for the upstream DAG's latest run.

    That is its latest at or before this run's declared time. A manual run goes by its logical date.

    :param schedule: The upstream's timetable, ours or a stock one, or its `Schedule`.
    :param start_date: The upstream's. A timetable that counts from it, as a `timedelta` does, needs it.
    """
    return partial(_latest_logical_date, _read_upstream("latest_run_of", schedule, start_date))


def all_runs_of(upstream: object, *, start_date: datetime | None = None) -> Callable[..., list[datetime]]:
    """An `execution_date_fn` for `ExternalTaskSensor`: wait for every upstream run with this run's data.

    Those are the runs whose window overlaps this run's or, if the upstream has no windows, that are declared
    inside it. So a day waits for its 23, 24 or 25 hours.

    :param upstream: The upstream's timetable, ours or a stock one, or its `Schedule`.
    :param start_date: The upstream's, so that no run before it is waited for. A timetable that counts from
        it, as a `timedelta` does, needs it.
    """
    return partial(_all_logical_dates, _read_upstream("all_runs_of", upstream, start_date))


def _read_upstream(function: str, given: object, start_date: datetime | None) -> Upstream:
    earliest = None if start_date is None else _read_start_date(function, start_date)
    ours = wallclock_of(given)
    schedule = ours.schedule if ours else given
    if isinstance(schedule, Schedule):
        if earliest and not (ours and ours.bounds == "logical dates"):
            earliest = utc(schedule.slots.earliest_start_within(earliest.timestamp()))
        return Upstream(schedule, earliest)
    is_timetable = hasattr(given, "can_be_scheduled") and not isinstance(given, type)
    if not is_timetable or not follows_the_clock(timetable := time_part(given)):
        raise ScheduleError(
            f"{function} needs the upstream DAG's timetable, one that follows the clock, or its Schedule, not"
            f' {given!r}. Write, for example, {function}(WallClockTimetable("07:00", timezone="UTC")),'
            f' {function}(CronTriggerTimetable("0 7 * * *", timezone="UTC")) or {function}(dag.timetable).'
        )
    if (form := stock_form(timetable)) and form.delta and not earliest:
        raise ScheduleError(
            f"{function} cannot tell when a timetable of {form.delta!r} runs: a step has no times of its own."
            " Add start_date=, with the logical date of the first run that is in step with today's."
        )
    return Upstream(timetable, earliest)


def _read_start_date(function: str, value: object) -> datetime:
    if not isinstance(value, datetime):
        raise ScheduleError(f"{function} needs a datetime as start_date, as a DAG does, not {value!r}.")
    return plain_utc(value if value.tzinfo else value.replace(tzinfo=settings.TIMEZONE))


def _latest_logical_date(
    upstream: Upstream, logical_date: datetime, context: Context | None = None, **_: Any
) -> datetime:
    # The sensor always passes its context.
    moment = _stands_at(RunDates.of(context), context["dag_run"]) if context else logical_date
    run = latest_run(upstream.times, moment, upstream.earliest)
    if run is None:
        raise ScheduleError(f"The upstream schedule has no run at or before {moment}: {upstream.times}")
    return utc(run.logical_date.timestamp())


def _stands_at(dates: RunDates, run: DagRun) -> datetime:
    """The declared time, which with `covers` is not the logical date; in a manual run, the date chosen."""
    if not dates.is_manual or run.logical_date is None:
        return dates.scheduled_at
    chosen = plain_utc(run.logical_date)
    start, end = map(plain_utc, dates.window)
    # Reloading 3 March, with covers="previous day", needs the same upstream run as 4 March's 06:00 did.
    if dates.schedule and chosen < end <= datetime.now(timezone.utc):
        slot = dates.schedule.slots.first_starting_from(start.timestamp())
        if slot and slot.end == end.timestamp():
            return utc(slot.at)
    return chosen


def _all_logical_dates(
    upstream: Upstream, _logical_date: datetime, context: Context, **_: Any
) -> list[datetime]:
    start, end = RunDates.of(context).window
    if start.timestamp() == end.timestamp():
        raise ScheduleError(
            f"all_runs_of needs this run's window, and it has none: its data interval is the instant {start}."
            ' Give the DAG one, with covers="previous day" for example, or use latest_run_of.'
        )
    runs = list(islice(runs_within(upstream.times, start, end, upstream.earliest), MOST_RUNS + 1))
    if len(runs) > MOST_RUNS:
        raise ScheduleError(
            f"all_runs_of finds over {MOST_RUNS:,} upstream runs from {start} to {end}, which is its limit."
            " Wait for a DAG in between that sums them up, or use latest_run_of."
        )
    if not runs and SENSOR_TAKES_NO_DATES_FOR_ALL:
        # Sunday has no run of a weekday job. An empty list would wait for ever, so it waits for Friday's.
        return [_latest_logical_date(upstream, start)]
    return [utc(run.logical_date.timestamp()) for run in runs]
