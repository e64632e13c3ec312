"""What `every`, `between`, `anchor` and `at` mean together."""

from datetime import date, datetime, time, timedelta

from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.errors import ScheduleError, bad
from airflow_wallclock.schedule.parse.dates import seconds_of
from airflow_wallclock.schedule.parse.durations import EVERY_DAY, Step
from airflow_wallclock.schedule.parse.text import check_count
from airflow_wallclock.schedule.spec import Spec
from airflow_wallclock.schedule.spec.moments import on_the_clock
from airflow_wallclock.schedule.spec.times import DayTimes


def settle_grid(spec: Spec) -> Spec:
    every = spec.every
    if spec.between:
        if every is None or not 0 < every.seconds <= DAY:
            raise ScheduleError(
                f"between={str(spec.between)!r} needs a step of less than a day,"
                f" and every is {repr(str(every)) if every else 'not given'}. Add one such as every='30m'."
            )
        return spec
    if every is not None:
        return _settle_step(spec, every)
    if spec.anchor:
        raise bad(
            "anchor",
            str(spec.anchor),
            "sets the phase of every=, which is not given. Add it, or use start_date.",
        )
    return spec if spec.at or spec.cron else spec._replace(at=(DayTimes((), (0,)),))


def _settle_step(spec: Spec, every: Step) -> Spec:
    if every.seconds and spec.follows_a_market:
        raise bad(
            "every",
            str(every),
            "cannot repeat a market's open or close. Drop at=, and add between='session'.",
        )
    anchor = _local_anchor(spec, every)
    repeats_daily = every.seconds > 0 and DAY % every.seconds == 0
    if anchor is None and every.size > 1 and not repeats_daily:
        raise bad(
            "every",
            str(every),
            "does not say where its count begins. Add anchor='2027-01-04' (any one run's date or time)"
            + (", or between= to restart it each day." if every.seconds else "."),
        )
    if anchor and every.seconds and not repeats_daily:  # "7h" falls on other times each day
        return spec._replace(at=(), anchor=_phase_point(spec, every, anchor))
    at = spec.at or (DayTimes((), (seconds_of(anchor) if isinstance(anchor, datetime) else 0,)),)
    if isinstance(anchor, datetime):
        _check_passes_through(at, anchor, every.seconds or DAY)
        anchor = anchor.date()
    if repeats_daily:
        phases = [len({seconds % every.size for seconds in each.clock_times}) for each in at]
        check_count(sum(count * DAY // every.size for count in phases if count > 1), "at, repeated by every,")
    return spec._replace(at=at, anchor=None if repeats_daily or every == EVERY_DAY else anchor)


def _local_anchor(spec: Spec, every: Step) -> date | None:
    """Airflow's users write a date as a datetime at midnight, often in UTC. It is still that date."""
    if not isinstance(spec.anchor, datetime):
        return spec.anchor
    local = on_the_clock(spec.anchor, spec.clock, "anchor")
    midnights = [moment.date() for moment in (spec.anchor, local) if not seconds_of(moment)]
    return midnights[0] if midnights and (spec.at or not every.seconds) else local


def _check_passes_through(at: tuple[DayTimes, ...], anchor: datetime, cycle: int) -> None:
    if all((seconds - seconds_of(anchor)) % cycle for each in at for seconds in each.clock_times):
        raise bad(
            "anchor", str(anchor), "has a time of day that at= does not pass through. Give its date alone."
        )


def _phase_point(spec: Spec, every: Step, anchor: date) -> datetime:
    """The one point from which a step that does not divide the day runs on."""
    midnight = datetime.combine(anchor, time())
    if not spec.at:
        return anchor if isinstance(anchor, datetime) else midnight
    only, *others = spec.at
    point = midnight + timedelta(seconds=only.clock_times[0])
    if only.days or others or len(only.clock_times) > 1 or (isinstance(anchor, datetime) and anchor != point):
        raise bad(
            "every",
            str(every),
            "does not divide the day, so it cannot pass through at= on each day."
            " Drop at=, and put one run's date and time in anchor=.",
        )
    return point
