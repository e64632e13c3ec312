"""Phrases that the reports share."""

from collections.abc import Collection, Iterable
from datetime import datetime, tzinfo

from airflow_wallclock.dags.declared import instant
from airflow_wallclock.errors import UsageError
from airflow_wallclock.schedule.clock import Change
from airflow_wallclock.schedule.errors import did_you_mean


def time_of_day(value: datetime) -> str:
    return value.strftime("%H:%M:%S" if value.second else "%H:%M")


def moment(value: datetime, zone: tzinfo) -> str:
    """Such as "2027-03-28 03:30 CEST"."""
    local = value.astimezone(zone)
    return f"{local:%Y-%m-%d} {time_of_day(local)} {local:%Z}"


def clock_change(change: Change) -> str:
    old, new = (instant(change.at + offset) for offset in change[1:])
    way = "forward" if new > old else "back"
    return f"on {old:%Y-%m-%d} the clock goes {way} from {old:%H:%M} to {new:%H:%M}"


def refuse_unknown_dags(dag_ids: Iterable[str], known: Collection[str]) -> None:
    for dag_id in dag_ids:
        if dag_id not in known:
            raise UsageError(
                f"Airflow's database has no DAG {dag_id!r}.{did_you_mean(dag_id, known)}"
                " Give ids as `airflow dags list` shows them, or none for all."
            )
