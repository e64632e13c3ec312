"""Epoch seconds as the pendulum objects that Airflow and templates expect."""

from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any

import pendulum
from pendulum import UTC, DateTime

_EPOCH, _SECOND = DateTime(1970, 1, 1, tzinfo=UTC), timedelta(seconds=1)
# The plain datetime's arithmetic: pendulum's own takes many times as long as a whole scheduling call.
_add: Any = datetime.__add__
_subtract: Any = datetime.__sub__


def utc(instant: float) -> DateTime:
    return _add(_EPOCH, _SECOND * instant)  # type: ignore[no-any-return]


def at_fixed_offset(instant: float, zone: tzinfo) -> DateTime:
    """At the offset from UTC that the zone has just then."""
    offset: Any = datetime.fromtimestamp(instant, zone).utcoffset()
    return _add(_midnight_of_1970(offset), _SECOND * instant + offset)  # type: ignore[no-any-return]


@lru_cache(maxsize=256)
def _midnight_of_1970(offset: timedelta) -> DateTime:
    return DateTime(1970, 1, 1, tzinfo=pendulum.tz.fixed_timezone(offset // _SECOND)) if offset else _EPOCH


def seconds(moment: datetime) -> float:
    return _subtract(moment, _EPOCH).total_seconds()  # type: ignore[no-any-return]


def as_pendulum(moment: datetime) -> DateTime:
    """The same wall time, in pendulum's form of the same zoneinfo or fixed-offset zone."""
    fields = moment.year, moment.month, moment.day, moment.hour, moment.minute, moment.second
    return DateTime(*fields, moment.microsecond, _pendulum_zone(moment.tzinfo), fold=moment.fold)


@lru_cache(maxsize=1024)
def _pendulum_zone(zone: tzinfo) -> Any:
    name = getattr(zone, "key", None)
    if name is None:
        return pendulum.tz.fixed_timezone(int(zone.utcoffset(None).total_seconds()))  # type: ignore[union-attr]
    from airflow_wallclock.compat.pendulum_zones import pendulum_zone

    return pendulum_zone(name)
