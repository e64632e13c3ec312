"""Airflow's own names for a run's dates, on the local clock.

Each datetime has the zone's fixed offset of that moment. In a named zone, pendulum's `- timedelta(1)`
after a spring change goes back two dates, and the two halves of a repeated hour compare equal.
"""

from collections.abc import MutableMapping
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any, cast

from lazy_object_proxy import Proxy

from airflow_wallclock.compat import HAS_NEIGHBOURING_DATES
from airflow_wallclock.compat.shapes import Context
from airflow_wallclock.macros.run_dates import RunDates
from airflow_wallclock.schedule.clock import Clock, clock_for
from airflow_wallclock.scheduler.moments import at_offset

_OF_LAST_SUCCESS = ("prev_data_interval_start_success", "prev_data_interval_end_success")
_ONE_DAY = timedelta(days=1)

Names = MutableMapping[str, Any]


def make_local(context: Context) -> None:
    dates = RunDates.of(context)
    if not dates.has_local_context:
        return
    # Airflow 2 warns of a deprecated name, unless it has been set through the context itself.
    names = cast(Names, getattr(context, "_context", context))
    clock = clock_for(dates.zone)
    start, end = (at_offset(edge, clock.offset(edge)) for edge in dates.interval)
    ts = start.isoformat()
    ds = ts[:10]
    names.update(
        logical_date=start,
        data_interval_start=start,
        data_interval_end=end,
        ts=ts,
        ds=ds,
        ds_nodash=ds.replace("-", ""),
    )
    if HAS_NEIGHBOURING_DATES:
        _localise_airflow_2s(names, clock, start)
    elif names.get(_OF_LAST_SUCCESS[0]) is not None:  # reading one costs a request, so they stay lazy
        names.update({name: Proxy(partial(_from_proxy, clock, names[name])) for name in _OF_LAST_SUCCESS})


def _localise_airflow_2s(names: Names, clock: Clock, start: datetime) -> None:
    for name in (*_OF_LAST_SUCCESS, "prev_execution_date_success"):
        names[name] = _local(clock, names[name])
    days: dict[str, date | None] = {"yesterday": start.date() - _ONE_DAY, "tomorrow": start.date() + _ONE_DAY}
    for side in ("prev", "next"):
        # In a manual run, Airflow gives the run's own date for both.
        given = names[f"{side}_execution_date"]
        moment = start if given == names["execution_date"] else _local(clock, given)
        names[f"{side}_execution_date"], days[side] = moment, moment and moment.date()
    for name, day in days.items():
        names[f"{name}_ds"], names[f"{name}_ds_nodash"] = day and f"{day:%Y-%m-%d}", day and f"{day:%Y%m%d}"
    names["execution_date"] = start


def _from_proxy(clock: Clock, proxy: Any) -> datetime | None:
    return _local(clock, proxy.__wrapped__)


def _local(clock: Clock, moment: datetime | None) -> datetime | None:
    return moment and at_offset(moment.timestamp(), clock.offset(moment.timestamp()))
