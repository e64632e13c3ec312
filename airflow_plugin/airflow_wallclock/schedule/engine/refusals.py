"""Schedules that are well formed but cannot mean what their author wants."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, pairwise

from airflow_wallclock.schedule.calendars.phrases import dates_of
from airflow_wallclock.schedule.days import DAY, REFERENCE_DAY, datetime_of
from airflow_wallclock.schedule.engine.instants import HORIZON_YEARS
from airflow_wallclock.schedule.engine.slots import Slot, Slots
from airflow_wallclock.schedule.engine.spans import EARLIEST, LATEST
from airflow_wallclock.schedule.errors import ScheduleError, show
from airflow_wallclock.schedule.parse.covers import DAYS_SINCE, Periods
from airflow_wallclock.schedule.parse.dates import time_text
from airflow_wallclock.schedule.parse.durations import SECONDS_IN
from airflow_wallclock.schedule.spec import NO_DAYS, Spec

_SAMPLE_START = REFERENCE_DAY * DAY
_SAMPLE_LENGTH = 400 * DAY
_SAMPLE_RUNS = 3_000


@lru_cache(maxsize=2_048)
def refuse_unworkable(slots: Slots) -> None:
    """Cached, since the DAGs of one file often share a schedule, and it needs to pass only once."""
    _refuse_if_it_never_fires(slots)
    _refuse_colliding_windows(slots)


def _refuse_if_it_never_fires(slots: Slots) -> None:
    spec = slots.spec
    if spec.extra or _fires_each_week(spec):
        return
    # Listed dates that have all passed did fire, and their DAG must stay loadable.
    if slots.instants.after(EARLIEST if spec.is_listed else _SAMPLE_START) is not None:
        return
    remedy = "Choose days that exist, and check that the other arguments leave some."
    if spec.every and not spec.every.seconds and spec.every.size > 1:
        remedy += f" The anchor picks one {spec.every.unit} in {spec.every.size}, so give one run's date."
    searched = "listed day" if spec.is_listed else f"day in the {HORIZON_YEARS} years from 2027"
    raise ScheduleError(f"{_days_arguments(spec)} never fires: no {searched} matches all of that. {remedy}")


def _fires_each_week(spec: Spec) -> bool:
    """The common cases, which need no search: weekdays, with nothing that takes days away."""
    if spec.calendar or spec.roll or spec.anchor or spec.skip.ranges or spec.skip_times:
        return False
    if spec.cron:
        return any(not (line.days.days or line.days.nearest or line.days.counted) for line in spec.cron)
    return all(not phrase.position and phrase.date is None for phrase in spec.phrases)


def _refuse_colliding_windows(slots: Slots) -> None:
    """Airflow keeps one run for each logical date, which is the window's start."""
    if slots.ends_at_run:
        return
    if not _has_one_run_a_period(slots):
        plain = _plain(slots.spec)
        for earlier, later in pairwise(_sample(plain, _SAMPLE_LENGTH)):
            _refuse_if_colliding(plain, earlier, later)
        for at in _on_listed_dates(plain.spec):  # beside a rule, a date may lie far beyond the sample
            _refuse_if_colliding_near(plain, at)
    for extra in slots.instants.extra:
        _refuse_if_colliding_near(slots, extra)


def refuse_windows_that_start_late(spec: Spec) -> None:
    """Airflow holds a run back until its logical date, so a window may not start after its run."""
    rolls_back = spec.moves_days and spec.roll != "following"
    if not isinstance(spec.covers, Periods) or not (rolls_back or spec.follows_a_market):
        return
    plain = _plain(spec)
    for slot in _sample(plain, 2 * _SAMPLE_LENGTH):
        if slot.start > slot.at:
            at, start = _text(plain.clock.wall(slot.at)), _text(plain.clock.wall(slot.start))
            cause = f"With roll={spec.roll!r}" if rolls_back else "By the market's hours"
            remedy = "use roll='following'" if rolls_back else "give the market's own zone"
            raise ScheduleError(
                f"{cause}, the run of {at} comes before its window (covers={str(spec.covers)!r}) starts on"
                f" {start}, and Airflow would hold it back until then. Cover an earlier period, {remedy}, or"
                " drop covers."
            )


def _period(spec: Spec) -> str:
    return spec.covers.period if isinstance(spec.covers, Periods) else "day"


def _has_one_run_a_period(slots: Slots) -> bool:
    """The common cases, which need no sample."""
    spec, period = slots.spec, _period(slots.spec)
    lines = [line for pattern in slots.instants.by_the_clock for line in pattern.lines]
    if len(lines) != 1 or spec.follows_a_market or period not in ("minute", "hour", "day"):
        return False
    times, unit = lines[0].times, SECONDS_IN[period]
    if lines[0].drift:
        return lines[0].drift >= unit and not spec.roll
    if isinstance(times, range) and len(times) > 1:
        return times.step >= unit and times[-1] - times[0] <= DAY - unit and not spec.roll
    return len(times) == 1 or (not spec.roll and len({time // unit for time in times}) == len(times))


def _plain(spec: Spec) -> Slots:
    """The pattern with no single dates added or taken, and but for a market on a clock that never changes."""
    zone = spec.timezone if spec.follows_a_market else "UTC"
    return Slots(spec._replace(timezone=zone, skip=NO_DAYS, skip_times=(), extra=()))


def _sample(plain: Slots, length: int) -> Iterator[Slot]:
    start, end = (EARLIEST, LATEST) if plain.spec.is_listed else (_SAMPLE_START, _SAMPLE_START + length)
    for count, at in enumerate(_first_instants(plain, start)):
        if count > 3 and at > end:
            return
        yield Slot(at, *plain.window(at))


def _first_instants(slots: Slots, start: int) -> Iterator[int]:
    return islice(chain.from_iterable(slots.instants.batches_after(start)), _SAMPLE_RUNS)


def _on_listed_dates(spec: Spec) -> Iterator[int]:
    if spec.is_listed or not dates_of(spec.phrases):
        return iter(())
    on = tuple(phrase for phrase in spec.on if phrase.date is not None)
    at = tuple(each for each in spec.at if not each.days or dates_of(each.days))
    return _first_instants(Slots(spec._replace(on=on, at=at)), EARLIEST)


def _refuse_if_colliding_near(slots: Slots, at: int) -> None:
    neighbours = slots.instants.before(at), at, slots.instants.after(at)
    for earlier, later in pairwise(
        Slot(each, *slots.window(each)) for each in neighbours if each is not None
    ):
        _refuse_if_colliding(slots, earlier, later)


def _refuse_if_colliding(slots: Slots, earlier: Slot, later: Slot) -> None:
    spec = slots.spec
    if spec.covers == DAYS_SINCE:  # each window begins where the last one ended, so it only needs a day
        has_later_window = later.start < later.end
    else:
        has_later_window = later.start > earlier.start and later.end > earlier.end
    if has_later_window:
        return
    first, second = (_text(slots.clock.wall(slot.at)) for slot in (earlier, later))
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
    names = (
        "cron",
        "on",
        "at",
        "months",
        "every",
        "between",
        "anchor",
        "fiscal",
        "calendar",
        "roll",
        "skip",
        "gap",
    )
    return ", ".join(f"{name}={show(arguments[name])}" for name in names if name in arguments)
