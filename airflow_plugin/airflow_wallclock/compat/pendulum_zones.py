"""Pendulum zones with current rules. Pendulum 2, which Airflow 2.7 has, carries those of 2020."""

import zoneinfo
from datetime import datetime, timedelta
from typing import Any, Literal, TypeVar

import pendulum
from pendulum.tz.timezone import Timezone

Moment = TypeVar("Moment", bound=datetime)


class _CurrentZone(Timezone):
    """A pendulum 2 zone that leaves every question to zoneinfo."""

    def __init__(self, name: str) -> None:
        self._name, self._rules = name, zoneinfo.ZoneInfo(name)

    def utcoffset(self, moment: datetime | None) -> timedelta | None:
        return self._rules.utcoffset(moment)

    def dst(self, moment: datetime | None) -> timedelta | None:
        return self._rules.dst(moment)

    def tzname(self, moment: datetime | None) -> str | None:
        return self._rules.tzname(moment)

    def fromutc(self, moment: Moment) -> Moment:
        plain = datetime.combine(moment.date(), moment.time(), self._rules)
        return self._like(moment, self._rules.fromutc(plain))

    def convert(self, moment: Moment, dst_rule: Literal["pre", "post", "error"] | None = None) -> Moment:  # type: ignore[override]
        fold = moment.fold if dst_rule is None else int(dst_rule != "pre")
        plain = datetime.combine(moment.date(), moment.time(), moment.tzinfo or self._rules)
        if moment.tzinfo is None:
            # Pendulum's "post" is the later instant, in a gap as in a fold: Berlin's skipped 02:30 is 03:30.
            instant = (max if fold else min)(plain.replace(fold=each).timestamp() for each in (0, 1))
        else:
            instant = moment.timestamp()
        return self._like(moment, datetime.fromtimestamp(instant, self._rules))

    def _like(self, original: Moment, local: datetime) -> Moment:
        return type(original)(*local.timetuple()[:6], local.microsecond, self, fold=local.fold)


def pendulum_zone(name: str) -> Any:
    return pendulum.timezone(name) if issubclass(Timezone, zoneinfo.ZoneInfo) else _CurrentZone(name)
