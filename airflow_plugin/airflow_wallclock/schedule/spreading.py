"""Delays that keep many DAGs from starting in the same second."""

from datetime import timedelta

from airflow_wallclock.schedule.errors import bad
from airflow_wallclock.schedule.parse.durations import read_seconds


def spread(key: str, within: str | timedelta) -> timedelta:
    """A delay of whole seconds below `within`, the same for the same key in every process and release."""
    from hashlib import sha256

    if not isinstance(key, str):
        raise bad("key", key, "is not text. Give text that never changes, such as the DAG's id.")
    seconds = read_seconds(within, "within")
    if not seconds:
        raise bad("within", within, "leaves no room to spread over. Give a length such as '10m'.")
    return timedelta(
        seconds=int.from_bytes(sha256(key.encode(errors="surrogatepass")).digest(), "big") % seconds
    )
