"""Times as the reports' sentences give them."""

from datetime import datetime, timezone, tzinfo

from airflow_wallclock.schedule.clock import Change


def time_of_day(value: datetime) -> str:
    return value.strftime("%H:%M:%S" if value.second else "%H:%M")


def moment(value: datetime, zone: tzinfo) -> str:
    """Such as "2027-03-28 03:30 CEST"."""
    local = value.astimezone(zone)
    return f"{local:%Y-%m-%d} {time_of_day(local)} {local:%Z}"


def clock_change(change: Change) -> str:
    old, new = (datetime.fromtimestamp(change.at + offset, timezone.utc) for offset in change[1:])
    way = "forward" if new > old else "back"
    return f"on {old:%Y-%m-%d} the clock goes {way} from {old:%H:%M} to {new:%H:%M}"
