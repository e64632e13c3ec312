"""Epoch seconds as the pendulum objects that Airflow and templates expect."""

from datetime import datetime, tzinfo
from functools import lru_cache
from time import gmtime
from typing import Any

import pendulum
from pendulum import UTC, DateTime


def utc(instant: float) -> DateTime:
    # Pendulum's own constructors take ten times as long.
    if fraction := instant % 1:
        return DateTime(*gmtime(instant)[:6], min(round(fraction * 1e6), 999_999), UTC)
    return DateTime(*gmtime(instant)[:6], 0, UTC)


def as_pendulum(moment: datetime) -> DateTime:
    """The same wall time, in pendulum's form of the same zoneinfo or fixed-offset zone."""
    fields = moment.year, moment.month, moment.day, moment.hour, moment.minute, moment.second
    return DateTime(*fields, moment.microsecond, _pendulum_zone(moment.tzinfo), fold=moment.fold)


@lru_cache(maxsize=1024)
def _pendulum_zone(zone: tzinfo) -> Any:
    name = getattr(zone, "key", None)
    if name is None:
        return pendulum.tz.fixed_timezone(int(zone.utcoffset(None).total_seconds()))  # type: ignore[union-attr]
    from airflow_wallclock.compat.zones import pendulum_zone

    return pendulum_zone(name)
