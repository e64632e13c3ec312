"""Schedules that are well formed but cannot mean what their author wants."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, pairwise

from airflow_wallclock.schedule.clock import Clock, clock_for
from airflow_wallclock.schedule.days import DAY, REFERENCE_DAY, datetime_of
from airflow_wallclock.schedule.engine.instants import HORIZON_YEARS
from airflow_wallclock.schedule.engine.slots import Slot, Slots
from airflow_wallclock.schedule.errors import ScheduleError, show
from airflow_wallclock.schedule.parse.covers import DAYS_SINCE, Periods
from airflow_wallclock.schedule.parse.dates import time_text
from airflow_wallclock.schedule.parse.durations import SECONDS_IN
from airflow_wallclock.schedule.parse.zones import zone_named
from airflow_wallclock.schedule.spec import Spec

_SAMPLE_START = REFERENCE_DAY * DAY
_SAMPLE_LENGTH = 400 * DAY
_SAMPLE_RUNS = 3_000
_UNCHANGING = clock_for(zone_named("UTC"))


@lru_cache(maxsize=2_048)
def refuse_unworkable(slots: Slots) -> None:
    """Cached, since the DAGs of one file often share a schedule, and it needs to pass only once."""
    _refuse_if_it_never_fires(slots)
    _refuse_colliding_windows(slots)


def _refuse_if_it_never_fires(slots: Slots) -> None:
    spec = slots.spec
    if slots.instants.after(_SAMPLE_START) is not None or spec.extra:
        return
    remedy = "Choose days that exist, and check that the other arguments leave some."
    if spec.every and spec.every.unit != "second" and spec.every.size > 1:
        remedy += f" The anchor picks one {spec.every.unit} in {spec.every.size}, so give one run's date."
    raise ScheduleError(
        f"{_days_arguments(spec)} never fires: no day in the {HORIZON_YEARS} years from 2027"
        f" matches all of that. {remedy}"
    )


def _refuse_colliding_windows(slots: Slots) -> None:
    """Airflow keeps one run for each logical date, which is the window's start."""
    if slots.ends_at_run:
        return
    if not _has_one_run_a_period(slots):
        for earlier, later in pairwise(_sample(slots.spec, _SAMPLE_LENGTH)):
            _refuse_if_colliding(slots.spec, earlier, later, _UNCHANGING)
    for extra in slots.instants.extra:
        neighbours = slots.instants.before(extra), extra, slots.instants.after(extra)
        runs = [Slot(at, *slots.window(at)) for at in neighbours if at is not None]
        for earlier, later in pairwise(runs):
            _refuse_if_colliding(slots.spec, earlier, later, slots.clock)


def refuse_windows_that_start_late(spec: Spec) -> None:
    """Airflow holds a run back until its logical date, so a window may not start after its run."""
    if not isinstance(spec.covers, Periods) or spec.roll in (None, "skip", "following"):
        return
    for slot in _sample(spec, 2 * _SAMPLE_LENGTH):
        if slot.start > slot.at:
            raise ScheduleError(
                f"With roll={spec.roll!r}, the run of {_text(slot.at)} comes before its window"
                f" (covers={str(spec.covers)!r}) starts on {_text(slot.start)}, and Airflow would hold it"
                " back until then. Cover an earlier period, use roll='following', or drop covers."
            )


def _period(spec: Spec) -> str:
    return spec.covers.period if isinstance(spec.covers, Periods) else "day"


def _has_one_run_a_period(slots: Slots) -> bool:
    """The common cases, which need no sample."""
    spec, (pattern, *other_patterns) = slots.spec, slots.instants.patterns
    period = _period(spec)
    if other_patterns or len(pattern.lines) > 1 or period not in ("minute", "hour", "day"):
        return False
    line, unit = pattern.lines[0], SECONDS_IN[period]
    if line.drift:
        return line.drift >= unit and not spec.roll
    if isinstance(line.times, range) and len(line.times) > 1:
        return line.times.step >= unit and line.times[-1] - line.times[0] <= DAY - unit and not spec.roll
    return len(line.times) == 1 or (not spec.roll and len({t // unit for t in line.times}) == len(line.times))


def _sample(spec: Spec, length: int) -> Iterator[Slot]:
    """The pattern's runs on a clock that never changes, with no single dates added or taken."""
    plain = Slots(spec._replace(timezone="UTC", skip=(), extra=()))
    instants = chain.from_iterable(plain.instants.batches_after(_SAMPLE_START))
    for count, at in enumerate(islice(instants, _SAMPLE_RUNS)):
        if count > 3 and at > _SAMPLE_START + length:
            return
        yield Slot(at, *plain.window(at))


def _refuse_if_colliding(spec: Spec, earlier: Slot, later: Slot, clock: Clock) -> None:
    is_later = later.start > earlier.start and later.end > earlier.end
    if is_later and not (spec.covers == DAYS_SINCE and later.start == later.end):
        return
    first, second = (_text(clock.wall(slot.at)) for slot in (earlier, later))
    raise ScheduleError(
        f"With covers={str(spec.covers)!r}, the run of {second} has no later window than the run of {first}."
        " Airflow allows one run for each logical date (the window's start), so one of them would be lost."
        " Drop covers and name the date with a macro, such as {{ local_ds(local().subtract(days=1)) }}"
        f" for yesterday; or use covers='interval'; or run at most once in each {_period(spec)}."
    )


def _text(wall: int) -> str:
    return f"{datetime_of(wall):%a %Y-%m-%d} {time_text(wall % DAY)}"


def _days_arguments(spec: Spec) -> str:
    arguments = {name: value for name, value in spec.arguments().items() if value != ["00:00"]}
    names = ("cron", "on", "at", "months", "every", "anchor", "calendar", "roll", "skip", "gap")
    return ", ".join(f"{name}={show(arguments[name])}" for name in names if name in arguments)
