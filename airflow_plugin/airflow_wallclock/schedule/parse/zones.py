"""Reading a time zone."""

import re
from datetime import timedelta, timezone, tzinfo
from functools import cache, lru_cache
from pkgutil import get_data
from zoneinfo import ZoneInfo

from airflow_wallclock.schedule.errors import ScheduleError, bad, did_you_mean, either
from airflow_wallclock.schedule.parse.text import tidy

_EXAMPLE = "'Europe/Berlin', 'UTC' or '+08:00'"
_OFFSET = r"(?:utc|gmt)?([+-])(\d\d?)(?::?([0-5]\d))?"
_MAY_MEAN = {
    abbreviation: zones.split()
    for abbreviations, zones in {
        "acst acdt": "Australia/Adelaide Australia/Darwin",
        "aest aedt": "Australia/Sydney Australia/Brisbane",
        "akst akdt": "America/Anchorage",
        "ast adt": "America/Halifax America/Puerto_Rico Asia/Riyadh",
        "awst": "Australia/Perth",
        "brt": "America/Sao_Paulo",
        "bst": "Europe/London Asia/Dhaka",
        "cet cest met": "Europe/Berlin Europe/Paris Africa/Algiers",
        "cst": "Asia/Shanghai America/Chicago America/Havana",
        "cdt ct": "America/Chicago America/Havana",
        "eat": "Africa/Nairobi",
        "eet eest": "Europe/Athens Europe/Kyiv Africa/Cairo",
        "est edt et": "America/New_York America/Panama",
        "gmt": "UTC Europe/London",
        "gst": "Asia/Dubai",
        "hkt": "Asia/Hong_Kong",
        "hst": "Pacific/Honolulu",
        "ist": "Asia/Kolkata Asia/Jerusalem Europe/Dublin",
        "jst": "Asia/Tokyo",
        "kst": "Asia/Seoul",
        "msk": "Europe/Moscow",
        "mst mdt mt": "America/Denver America/Phoenix",
        "nzst nzdt": "Pacific/Auckland",
        "pst pdt pt": "America/Los_Angeles Asia/Manila",
        "sast": "Africa/Johannesburg",
        "sgt": "Asia/Singapore",
        "wat": "Africa/Lagos",
        "wet west": "Europe/Lisbon",
        "wib": "Asia/Jakarta",
    }.items()
    for abbreviation in abbreviations.split()
}
_KNOWN_AS = {
    **dict.fromkeys(["beijing", "china"], "Asia/Shanghai"),
    **dict.fromkeys(["delhi", "new_delhi", "mumbai", "india"], "Asia/Kolkata"),
}


def read_zone(value: object, name: str = "timezone") -> tzinfo:
    return zone_named(read_zone_name(value, name))


def read_zone_name(value: object, name: str = "timezone") -> str:
    """The IANA spelling of a zone, or its fixed offset as "+08:00"."""
    if value is None:
        raise ScheduleError(f"{name} is required: a wall clock hangs somewhere. Write {name}={_EXAMPLE}.")
    if isinstance(value, (list, tuple, set, frozenset)) or (
        isinstance(value, str) and "/" in value.partition(",")[2]
    ):
        raise bad(
            name,
            value,
            "is a list, but a schedule has one clock, and each run one local date. Make one DAG for each"
            " zone, in a loop: for zone in zones: DAG(..., schedule=WallClockTimetable(..., timezone=zone)).",
        )
    text = tidy(name_of(value) if isinstance(value, tzinfo) else value, name, _EXAMPLE)
    key = text.replace(" /", "/").replace("/ ", "/").replace(" ", "_")
    if key in _MAY_MEAN:
        raise bad(
            name,
            value,
            "is an abbreviation, which does not say where the clock is or when it changes."
            f" Name the zone: {either(_MAY_MEAN[key])}.",
        )
    names = _iana_names()
    if key in names and not key.startswith(("gmt+", "gmt-")):  # "GMT+0" is an offset, like its neighbours
        return names[key]
    if key == "z":
        return "UTC"
    if offset := re.fullmatch(_OFFSET, text.replace(" ", "")):
        sign, hours, minutes = offset[1], int(offset[2]), int(offset[3] or 0)
        if hours > 14:
            raise bad(name, value, "is further from UTC than any clock. Give an offset within 14 hours.")
        return f"{sign}{hours:02}:{minutes:02}" if hours or minutes else "UTC"
    city = "/" + key.rpartition("/")[2]
    same_city = [zone for lower_case, zone in names.items() if lower_case.endswith(city)]
    same_city = same_city or _KNOWN_AS.get(city[1:], "").split()
    hint = f" Did you mean {either(same_city)}?" if same_city else did_you_mean(key, names.values())
    raise bad(name, value, f"is not a time zone.{hint} Give one such as {_EXAMPLE}.")


def name_of(zone: tzinfo) -> str:
    """The name of a zoneinfo, pendulum, pytz or fixed-offset zone; empty if it has none."""
    for attribute in ("key", "name", "zone"):
        if isinstance(name := getattr(zone, attribute, None), str):
            return name
    offset = zone.utcoffset(None)
    return "" if offset is None else str(timezone(offset))


@lru_cache(maxsize=1024)
def zone_named(name: str) -> tzinfo:
    if name[0] in "+-":
        return timezone(timedelta(hours=int(name[:3]), minutes=int(name[0] + name[4:])))
    return ZoneInfo(name)


@cache
def _iana_names() -> dict[str, str]:
    # tzdata's own list is the same on every machine, and far quicker than a walk through the zone files.
    return {name.lower(): name for name in (get_data("tzdata", "zones") or b"").decode().split()}
