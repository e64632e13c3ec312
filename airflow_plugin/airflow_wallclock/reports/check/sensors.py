"""`ExternalTaskSensor`s that will wait for a run that does not exist.

The two DAGs are often in different files, and so in different processes. Each gives a `Timing`, and those
are compared. Times are epoch seconds.
"""

import dis
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import partial
from itertools import islice, takewhile
from math import inf
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import NamedTuple, Protocol

from airflow_wallclock.compat.shapes import Dag, Task
from airflow_wallclock.dags import timetables
from airflow_wallclock.dags.declared import instant
from airflow_wallclock.dags.reads.sources import class_of, closure
from airflow_wallclock.dags.tasks import arguments_of, operator_of
from airflow_wallclock.reports.check.findings import Finding, Problem, error_if
from airflow_wallclock.reports.check.subject import Subject
from airflow_wallclock.reports.wording import moment
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.engine.slots import Slot
from airflow_wallclock.scheduler.moments import as_pendulum

_YEAR = 366 * DAY
_HOUR = 3600
_ALL_RUNS_UP_TO = 1_500  # then one an hour
_MOST_LISTED = 800
_DATE_LIBRARIES = ("datetime", "pendulum", "dateutil")
_HARMLESS_BUILTINS = {"range", "int", "min", "max", "list", "sorted"}


class Runs(Protocol):
    """The part of `Slots` that is needed here."""

    def after(self, time: float, /) -> Slot | None: ...

    def first_starting_from(self, time: float, /) -> Slot | None: ...


class _Steps(NamedTuple):
    """A stock `timedelta`'s runs, which keep their pace through a clock change."""

    known: Slot
    step: int

    def after(self, time: float) -> Slot:
        return self._moved(int((time - self.known.at) // self.step) + 1)

    def first_starting_from(self, time: float) -> Slot:
        return self._moved(-int((self.known.start - time) // self.step))

    def _moved(self, steps: int) -> Slot:
        return Slot(*(edge + steps * self.step for edge in self.known))


class _Listed(NamedTuple):
    """The next runs of a custom timetable, which cannot leave its process."""

    slots: Sequence[Slot]

    def after(self, time: float) -> Slot | None:
        return self._at(bisect_right(self.slots, time, key=lambda slot: slot.at))

    def first_starting_from(self, time: float) -> Slot | None:
        return self._at(bisect_left(self.slots, time, key=lambda slot: slot.start))

    def _at(self, index: int) -> Slot | None:
        return self.slots[index] if index < len(self.slots) else None


class _Span(NamedTuple):
    first: float = -inf
    last: float = inf

    def holds(self, time: float) -> bool:
        return self.first <= time <= self.last


class _Want(NamedTuple):
    """A run of the sensor's DAG, and a logical date that the sensor waits for in it."""

    at: int
    logical_date: float


class _Sensor(NamedTuple):
    task_id: str
    upstream_id: str
    wants: tuple[_Want, ...]
    is_optional: bool  # a branch before it may leave it out on just those days


class Timing(NamedTuple):
    path: Path
    zone: tzinfo
    runs: Runs
    allowed: _Span  # the logical dates that its start_date and end_date let in
    known: _Span  # those for which `runs` can answer
    call: str | None  # a WallClockTimetable with these runs
    sensors: list[_Sensor]


def timing_of(subject: Subject) -> Timing | None:
    """None if the DAG's times depend on when it is unpaused, which is a finding of its own."""
    if subject.starts_when_unpaused:
        return None
    runs, known = _runs_of(subject), _Span()
    if isinstance(runs, _Listed):
        known = _Span(runs.slots[0].start, runs.slots[-1].start) if runs.slots else _Span(inf, -inf)
    earliest, latest = subject.bounds.earliest, subject.bounds.latest
    first = earliest.timestamp() if earliest and not subject.moving_start_date else -inf
    allowed = _Span(first, latest.timestamp() if latest else inf)
    sensors = []
    if waiting := [task for task in subject.dag.tasks if _is_plain_sensor(task)]:
        slots = list(_next_year(runs, subject.start.timestamp(), allowed))
        shared: dict[object, tuple[_Want, ...]] = {}
        sensors = [sensor for task in waiting for sensor in _sensors(task, slots, subject, shared)]
    # A timedelta's fix keeps to the wall clock, and so names runs that the timedelta itself does not have.
    call = None if subject.form and subject.form.delta else subject.fix
    return Timing(subject.file.path, subject.zone, runs, allowed, known, call, sensors)


def _runs_of(subject: Subject) -> Runs:
    delta = subject.form and subject.form.delta
    if not delta and subject.schedule:
        return subject.schedule.slots
    if delta and subject.upcoming and (step := timetables.fixed_length(delta)):
        return _Steps(_slot(subject.upcoming), int(step.total_seconds()))
    end = subject.start + timedelta(seconds=_YEAR)
    runs = takewhile(lambda run: run.at < end, subject.runs_from(subject.start))
    return _Listed([_slot(run) for run in islice(runs, _MOST_LISTED)])


def _slot(run: timetables.PlannedRun) -> Slot:
    start, end = run.window or (run.at, run.at)
    return Slot(*(int(edge.timestamp()) for edge in (run.at, start, end)))


def _next_year(runs: Runs, start: float, allowed: _Span) -> Iterator[Slot]:
    count, slot = 0, runs.after(start - 1)
    while slot and slot.at < start + _YEAR and slot.start <= allowed.last:
        if slot.start >= allowed.first:
            yield slot
        count += 1
        slot = runs.after(slot.at if count < _ALL_RUNS_UP_TO else slot.at + _HOUR - 1)


def _is_plain_sensor(task: Task) -> bool:
    """Airflow's own, or a subclass that leaves the choice of runs to it."""
    for each in class_of(operator_of(task)).__mro__:
        if each.__name__ == "ExternalTaskSensor" and each.__module__.startswith("airflow."):
            return True
        if {"poke", "_get_dttm_filter"} & vars(each).keys():
            return False
    return False


def _sensors(
    task: Task, slots: Sequence[Slot], subject: Subject, shared: dict[object, tuple[_Want, ...]]
) -> list[_Sensor]:
    """One for each DAG that the task waits for. `shared` has what its other sensors want."""
    given = arguments_of(task)
    way = given.get("execution_delta") or given.get("execution_date_fn") or timedelta()
    if not isinstance(way, timedelta) and not _only_computes_dates(way):
        return []
    if way not in shared:
        shared[way] = _wants(way, slots, subject)
    ids = given.get("external_dag_id")
    is_optional = any(map(_may_skip, _tasks_before(task, subject.dag)))
    return [
        _Sensor(task.task_id, upstream_id, shared[way], is_optional)
        for upstream_id in (ids if isinstance(ids, list) else [ids])
        if isinstance(upstream_id, str)
    ]


def _wants(
    way: timedelta | Callable[[datetime], datetime | list[datetime]], slots: Sequence[Slot], subject: Subject
) -> tuple[_Want, ...]:
    if isinstance(way, timedelta):
        return tuple(_Want(slot.at, slot.start - way.total_seconds()) for slot in slots)
    wants = []
    # `latest_run_of` goes by the declared time, and is slow to ask where it has a stock timetable.
    is_ours = _is_ours(way)
    for slot in slots[:_MOST_LISTED] if is_ours else slots:
        start = instant(slot.at if is_ours else slot.start)
        offset = start.astimezone(subject.zone).utcoffset() if subject.has_local_context else None
        try:
            dates = way(as_pendulum(start.astimezone(timezone(offset or timedelta()))))
            listed = dates if isinstance(dates, list) else [dates]
            wants += [_Want(slot.at, timetables.plain_utc(each).timestamp()) for each in listed]
        except Exception:  # it needs more of the context than its logical date
            return ()
    return tuple(wants)


def _is_ours(function: object) -> bool:
    return isinstance(function, partial) and function.func.__module__.startswith("airflow_wallclock.")


def _only_computes_dates(function: object) -> bool:
    """Whether it is safe to call: many an `execution_date_fn` asks the database for the latest run."""
    if _is_ours(function):
        return True
    if not isinstance(function, FunctionType):
        return False
    steps = list(_instructions(function.__code__))
    if any(step.opname == "IMPORT_NAME" for step in steps):
        return False
    names = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"} - _HARMLESS_BUILTINS
    outside = [function.__globals__.get(name, NotImplemented) for name in names]
    return all(map(_is_harmless, (*outside, *closure(function).values(), *(function.__defaults__ or ()))))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Those of its comprehensions too."""
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _is_harmless(value: object) -> bool:
    if value is None or isinstance(value, (int, float, str, date, timedelta, tzinfo)):
        return True
    module = value.__name__ if isinstance(value, ModuleType) else str(getattr(value, "__module__", ""))
    return module.partition(".")[0] in _DATE_LIBRARIES


def _tasks_before(task: Task, dag: Dag) -> list[Task]:
    found: set[str] = set()
    waiting = [task]
    while waiting:
        new = waiting.pop().upstream_task_ids - found
        found |= new
        waiting += [dag.task_dict[task_id] for task_id in new]
    return [dag.task_dict[task_id] for task_id in found]


def _may_skip(task: Task) -> bool:
    names = {each.__name__ for each in class_of(operator_of(task)).__mro__}
    return "SkipMixin" in names and names.isdisjoint({"LatestOnlyOperator", "BaseSensorOperator"})


def find_missing_runs(timings: Mapping[str, Timing]) -> Iterator[Finding]:
    """One finding for each DAG and upstream. An upstream that no clock starts, or not seen, is left out."""
    for dag_id, timing in timings.items():
        asked, reported = set(), set()
        for sensor in sorted(timing.sensors, key=lambda sensor: sensor.is_optional):
            upstream, question = timings.get(sensor.upstream_id), (sensor.upstream_id, sensor.wants)
            if not upstream or sensor.upstream_id in reported or question in asked:
                continue
            asked.add(question)
            if misses := [want for want in sensor.wants if _is_missing(want, upstream)]:
                reported.add(sensor.upstream_id)
                yield Finding(
                    timing.path, dag_id, "sensor-misses", _problem(sensor, misses, timing, upstream)
                )


def _is_missing(want: _Want, upstream: Timing) -> bool:
    if not upstream.allowed.holds(want.logical_date):
        return True
    return upstream.known.holds(want.logical_date) and not _run_for(want, upstream)


def _run_for(want: _Want, upstream: Timing) -> Slot | None:
    slot = upstream.runs.first_starting_from(want.logical_date)
    return slot if slot and slot.start == want.logical_date else None


def _problem(sensor: _Sensor, misses: Sequence[_Want], timing: Timing, upstream: Timing) -> Problem:
    first, name = misses[0], sensor.upstream_id
    days, all_days = (
        len({instant(want.at).astimezone(timing.zone).date() for want in wants})
        for wants in (misses, sensor.wants)
    )
    how_often = f"on {days} day{'s' * (days != 1)} of the next year"
    consequence = (
        f"In the run at {moment(instant(first.at), timing.zone)}, task {sensor.task_id} waits for {name}'s"
        f" run with the logical date {moment(instant(first.logical_date), upstream.zone)}, and there is none."
        f" That happens {'on every day that it runs' if days == all_days else how_often}."
    )
    level = error_if(not sensor.is_optional)
    if not upstream.allowed.holds(first.logical_date):
        bound = "start_date" if first.logical_date < upstream.allowed.first else "end_date"
        return Problem(level, consequence, f"Move {name}'s {bound}, or this DAG's.")
    remedy = (
        f"Give the sensor execution_date_fn=latest_run_of(...), with {name}'s timetable, and no"
        " execution_delta. Import it from airflow_wallclock."
    )
    if not _waits_for_the_latest(sensor, upstream):
        remedy += " It waits for the latest run that is due, which on other days is not the one wanted now."
    return Problem(level, consequence, remedy, upstream.call and f"latest_run_of({upstream.call})")


def _waits_for_the_latest(sensor: _Sensor, upstream: Timing) -> bool:
    """Judged by the first run in which the sensor succeeds."""
    for want in sensor.wants:
        if slot := _run_for(want, upstream):
            following = upstream.runs.after(slot.at)
            return slot.at <= want.at and (not following or following.at > want.at)
    return True
