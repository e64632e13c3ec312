"""Ask any timetable, stock ones included, for its runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo
from itertools import chain, dropwhile, islice, pairwise, takewhile
from typing import Any, NamedTuple, TypeAlias

import pendulum
from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction, Timetable
from dateutil.relativedelta import relativedelta

from airflow_wallclock.compat import SDK_IS_SPLIT_FROM_CORE
from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.schedule import Run, Schedule, ScheduleError
from airflow_wallclock.schedule.parse.zones import name_of, zone_named
from airflow_wallclock.schedule.runs import DataWindow
from airflow_wallclock.timetable import wallclock_of

Delta: TypeAlias = timedelta | relativedelta

_TICK = timedelta(microseconds=1)
_STEPS_BEFORE_A_LEAP = 1_000
_MOST_STEPS = 100_000
# By exact class: a subclass may mean something else by the same fields. From 3.2 the SDK has twins of them.
_RUNS_AT_INTERVAL_END = {
    f"{package}.timetables.{name}": name.startswith("interval.")
    for package in ("airflow", "airflow.sdk.definitions")
    for name in (
        "interval.CronDataIntervalTimetable",
        "interval.DeltaDataIntervalTimetable",
        "trigger.CronTriggerTimetable",
        "trigger.DeltaTriggerTimetable",
        "trigger.MultipleCronTriggerTimetable",
    )
}


class StalledError(ValueError):
    """A timetable gave the same run twice, as Airflow 2.7's cron ones can at a clock change."""


class PlannedRun(NamedTuple):
    """Like a `Schedule`'s run. `window` is None where the data interval is empty."""

    at: datetime
    run_after: datetime
    window: DataWindow | None

    @property
    def logical_date(self) -> datetime:
        return self.window[0] if self.window else self.at


class Bounds(NamedTuple):
    """What a DAG tells its timetable. The dates bound logical dates."""

    earliest: datetime | None = None
    latest: datetime | None = None
    catchup: bool = True


@dataclass(frozen=True)
class StockForm:
    """The arguments of one of Airflow's cron or delta timetables."""

    crons: tuple[str, ...]
    delta: Delta | None
    covers_interval: bool
    lookback: Delta  # a trigger timetable's `interval`
    run_immediately: bool


def bounds_of(dag: Dag) -> Bounds:
    """As Airflow works them out; the DAG objects of Airflow 3's SDK cannot be asked."""
    starts = filter(None, (dag.start_date, *(task.start_date for task in dag.tasks)))
    ends = [task.end_date for task in dag.tasks]
    latest = max(filter(None, (dag.end_date, *ends)), default=None) if all(ends) else dag.end_date
    latest = latest and logical_end(dag.timetable, latest)
    return Bounds(min(map(plain_utc, starts), default=None), latest, bool(dag.catchup))


def logical_end(timetable: object, end_date: datetime) -> datetime:
    """The bound on logical dates that a DAG's end date makes. On our timetable it bounds declared times."""
    ours = wallclock_of(timetable)
    if ours is None:
        return plain_utc(end_date)
    return datetime.fromtimestamp(ours.latest_logical_date(end_date), timezone.utc)


def unwrapped(timetable: Any) -> Any:
    """The timetable inside one of Airflow's asset schedules; any other as it is."""
    if type(timetable).__module__.startswith("airflow."):
        return getattr(timetable, "timetable", timetable)
    return timetable


def time_part(timetable: Any) -> Any:
    """The timetable that the scheduler would ask for times: out of an asset wrapper, not the SDK's twin."""
    if ours := wallclock_of(timetable):
        return ours
    if SDK_IS_SPLIT_FROM_CORE:
        from airflow.serialization.encoders import coerce_to_core_timetable

        return coerce_to_core_timetable(unwrapped(timetable))
    return unwrapped(timetable)


def follows_the_clock(timetable: Timetable) -> bool:
    """False for `None`, `@once`, `@continuous` and assets alone. Takes a `time_part`, as all below do."""
    return bool(timetable.periodic and timetable.can_be_scheduled)


def zone_of(timetable: object, default: tzinfo) -> tzinfo:
    """The timetable's own zone if it has one, and else `default`, the DAG's."""
    if ours := wallclock_of(timetable):
        return ours.schedule.zone
    zone = _field(_parts(timetable)[0], "timezone", default)
    name = zone if isinstance(zone, str) else name_of(zone)  # the SDK's twins keep what they were given
    # Not `read_zone`, since Airflow accepts "CET". A fixed offset is named "UTC+08:00".
    return zone_named("UTC" if name.upper() == "UTC" else name.removeprefix("UTC") or "UTC")


def stock_form(timetable: object) -> StockForm | None:
    """None for any but Airflow's own cron and delta timetables, and the SDK's twins of them."""
    covers_interval = _RUNS_AT_INTERVAL_END.get(_path_of(timetable))
    if covers_interval is None:
        return None
    parts = _parts(timetable)
    return StockForm(
        crons=tuple(line for part in parts if (line := _field(part, "expression", None))),
        delta=_field(timetable, "delta", None),
        covers_interval=covers_interval,
        lookback=_field(parts[0], "interval", timedelta()),
        run_immediately=bool(_field(parts[0], "run_immediately", False)),
    )


def _path_of(timetable: object) -> str:
    return f"{type(timetable).__module__}.{type(timetable).__name__}"


def _parts(timetable: object) -> Sequence[object]:
    """A `MultipleCronTriggerTimetable` has one timetable for each line."""
    return _field(timetable, "timetables", None) or [timetable]


def _field(timetable: object, name: str, default: Any) -> Any:
    """The scheduler's timetables have `_delta` where the SDK's have `delta`."""
    is_twin = type(timetable).__module__.startswith("airflow.sdk.")
    return getattr(timetable, name if is_twin else f"_{name}", default)


def fixed_length(delta: Delta) -> timedelta | None:
    """None for months, years and the like. Airflow adds days in UTC, so they have 24 hours."""
    if isinstance(delta, timedelta):
        return timedelta(seconds=delta.total_seconds())
    parts = {name: getattr(delta, name) for name in ("days", "hours", "minutes", "seconds")}
    return timedelta(**parts) if delta == relativedelta(**parts) else None


def next_run(timetable: Timetable, bounds: Bounds, last: PlannedRun | None = None) -> PlannedRun | None:
    """What the scheduler would be told at this moment, in UTC."""
    earliest, latest = (bound and _pendulum(bound) for bound in (bounds.earliest, bounds.latest))
    restriction = TimeRestriction(earliest, latest, bounds.catchup)  # type: ignore[arg-type]
    interval = DataInterval(*map(_pendulum, last.window or (last.at, last.at))) if last else None
    if getattr(timetable, "partitioned", False):
        previous = DagRunInfo.exact(_pendulum(last.at)) if last else None
        info = timetable.next_dagrun_info_v2(last_dagrun_info=previous, restriction=restriction)
    else:
        info = timetable.next_dagrun_info(last_automated_data_interval=interval, restriction=restriction)
    if info is None:
        return None
    at = plain_utc(info.run_after)
    start, end = map(plain_utc, info.data_interval or (at, at))
    return PlannedRun(at, at, None if start == end == at else (start, end))


def runs_from(
    timetable: Timetable, start: datetime, bounds: Bounds, last: PlannedRun | None = None
) -> Iterator[PlannedRun]:
    """The runs declared at or after `start`, in UTC, if the DAG is never paused. There may be no end.

    A delta timetable has no times of its own. They are counted from `last`, any real run, or else
    from the run that unpausing the DAG now would give.
    """
    if not follows_the_clock(timetable):
        return iter(())
    start = plain_utc(start)
    if ours := wallclock_of(timetable):
        return schedule_runs(ours.schedule, start, bounds)
    if bounds.earliest and counts_from_its_start(timetable, bounds.earliest):
        runs = _counted_runs(timetable, start, bounds, last)
    else:
        runs = asked_runs(timetable, bounds._replace(earliest=_ask_from(timetable, start, bounds, last)))
    return dropwhile(lambda run: run.at < start, runs)


def counts_from_its_start(timetable: Timetable, start_date: datetime) -> bool:
    """Whether a custom timetable may have no times of its own, as one that goes on in steps of 28 days.

    One that has them still finds its second run when it is given a start between the first two.
    """
    if stock_form(timetable):
        return False
    first_two = list(islice(asked_runs(timetable, Bounds(start_date)), 2))
    if len(first_two) < 2:
        return True
    first, second = first_two
    between = first.logical_date + (second.logical_date - first.logical_date) / 3
    return next_run(timetable, Bounds(between)) != second


def _counted_runs(
    timetable: Timetable, start: datetime, bounds: Bounds, last: PlannedRun | None
) -> Iterator[PlannedRun]:
    """From a real run if it is early enough, and else from the DAG's first, since each follows the last."""
    walked = []
    for run in (runs := asked_runs(timetable, bounds, last if last and last.at < start else None)):
        if run.at >= start:
            return chain([run], runs)
        walked.append(run)
        # Five-minute steps since 2020 are 700,000 questions. If they keep an even pace, leap.
        if len(walked) == _STEPS_BEFORE_A_LEAP and (step := _even_step(walked)):
            leap = (start - _TICK - run.at) // step * step
            window = run.window and (run.window[0] + leap, run.window[1] + leap)
            return asked_runs(timetable, bounds, PlannedRun(run.at + leap, run.run_after + leap, window))
        if len(walked) > _MOST_STEPS:
            raise ScheduleError(
                f"{type(timetable).__name__} counts its runs from start_date, and has over {_MOST_STEPS:,}"
                f" before {start:%Y-%m-%d}, which is the limit. Choose an earlier date."
            )
    return iter(())


def _even_step(runs: Sequence[PlannedRun]) -> timedelta | None:
    """None for days of 24 hours that span under a year: the next clock change may make one shorter."""
    step, *others = {later.at - run.at for run, later in pairwise(runs)}
    is_sure = step <= timedelta(hours=1) or runs[-1].at - runs[0].at > timedelta(days=366)
    return step if step and is_sure and not others else None


def planned(run: Run) -> PlannedRun:
    """A `Schedule`'s run in UTC, where the two halves of a repeated hour do not compare equal."""
    window = run.window and (plain_utc(run.window[0]), plain_utc(run.window[1]))
    return PlannedRun(plain_utc(run.at), plain_utc(run.run_after), window)


def schedule_runs(schedule: Schedule, start: datetime, bounds: Bounds) -> Iterator[PlannedRun]:
    earliest, latest = bounds.earliest, bounds.latest
    runs = map(planned, schedule.after(max(start, plain_utc(earliest or start)) - _TICK))
    begun = dropwhile(lambda run: earliest and run.logical_date < earliest, runs)
    return takewhile(lambda run: not latest or run.logical_date <= latest, begun)


def asked_runs(timetable: Timetable, bounds: Bounds, last: PlannedRun | None = None) -> Iterator[PlannedRun]:
    bounds = bounds._replace(catchup=True)
    while run := next_run(timetable, bounds, last):
        if last and run.at <= last.at and run.logical_date <= last.logical_date:
            raise StalledError(f"{type(timetable).__name__} does not advance past {last.at.isoformat()}")
        yield run
        last = run


def _ask_from(timetable: Timetable, start: datetime, bounds: Bounds, last: PlannedRun | None) -> datetime:
    """An `earliest` shortly before `start` that gives the same runs as all the DAG's history would."""
    form = stock_form(timetable)
    if form and form.delta:
        return _delta_origin(timetable, form, start, bounds, last)
    if form is None or form.covers_interval:
        manual = timetable.infer_manual_data_interval(run_after=_pendulum(start - _TICK))
        start = min(start, plain_utc(manual.start))
    return max(start, plain_utc(bounds.earliest or start))


def _delta_origin(
    timetable: Timetable, form: StockForm, start: datetime, bounds: Bounds, last: PlannedRun | None
) -> datetime:
    assert form.delta
    known = last or next_run(timetable, bounds._replace(latest=None))
    if known is None:
        return start
    origin = known.logical_date if form.covers_interval else known.at
    step = fixed_length(form.delta)
    if step is None:
        return origin
    steps = (start - origin) // step - 1
    if bounds.earliest:
        steps = max(steps, -((origin - plain_utc(bounds.earliest)) // step))
    return origin + steps * step


def plain_utc(value: datetime) -> datetime:
    """A plain datetime: pendulum's arithmetic is slow, and its zone rules can be years old."""
    if type(value) is datetime:
        return value.astimezone(timezone.utc)
    return datetime.combine(value.date(), value.time(), timezone.utc) - (value.utcoffset() or timedelta())


def _pendulum(value: datetime) -> pendulum.DateTime:
    at = plain_utc(value)
    return pendulum.DateTime(
        at.year, at.month, at.day, at.hour, at.minute, at.second, at.microsecond, pendulum.UTC
    )
