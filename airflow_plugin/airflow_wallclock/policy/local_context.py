"""Airflow's own names for a run's dates, on the local clock.

Each datetime has the zone's fixed offset of that moment. In a named zone, pendulum's `- timedelta(1)`
after a spring change goes back two dates, and the two halves of a repeated hour compare equal.
"""

from collections.abc import MutableMapping
from datetime import date, datetime, timedelta, tzinfo
from functools import partial
from typing import Any, cast

from lazy_object_proxy import Proxy

from airflow_wallclock.compat import HAS_NEIGHBOURING_DATES
from airflow_wallclock.compat.shapes import Context
from airflow_wallclock.macros.run_dates import RunDates
from airflow_wallclock.scheduler.moments import at_fixed_offset

_OF_LAST_SUCCESS = ("prev_data_interval_start_success", "prev_data_interval_end_success")
_ONE_DAY = timedelta(days=1)

Names = MutableMapping[str, Any]


def make_local(context: Context) -> None:
    dates = RunDates.of(context)
    if not dates.has_local_context:
        return
    # Airflow 2 warns of a deprecated name, unless it has been set through the context itself.
    names = cast(Names, getattr(context, "_context", context))
    zone, interval = dates.zone, dates.interval
    start, end = at_fixed_offset(interval.start, zone), at_fixed_offset(interval.end, zone)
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
        _localise_airflow_2s(names, zone, start)
    elif names.get(_OF_LAST_SUCCESS[0]) is not None:  # reading one costs a request, so they stay lazy
        names.update({name: Proxy(partial(_from_proxy, zone, names[name])) for name in _OF_LAST_SUCCESS})


def _localise_airflow_2s(names: Names, zone: tzinfo, start: datetime) -> None:
    for name in (*_OF_LAST_SUCCESS, "prev_execution_date_success"):
        names[name] = _local(zone, names[name])
    own = date.fromisoformat(names["ds"])
    days: dict[str, date | None] = {"yesterday": own - _ONE_DAY, "tomorrow": own + _ONE_DAY}
    for side in ("prev", "next"):
        # In a manual run, Airflow gives the run's own date for both.
        given = names[f"{side}_execution_date"]
        names[f"{side}_execution_date"] = days[side] = (
            start if given == names["execution_date"] else _local(zone, given)
        )
    for name, day in days.items():
        text = date.isoformat(day) if day else None  # of a datetime too
        names[f"{name}_ds"], names[f"{name}_ds_nodash"] = text, text and text.replace("-", "")
    names["execution_date"] = start


def _from_proxy(zone: tzinfo, proxy: Any) -> datetime | None:
    return _local(zone, proxy.__wrapped__)


def _local(zone: tzinfo, moment: datetime | None) -> datetime | None:
    return moment and at_fixed_offset(moment.timestamp(), zone)
