"""A schedule's runs as short texts."""

from datetime import datetime
from itertools import islice

from airflow_wallclock import Schedule


def runs(after, count, *at, timezone="Europe/Berlin", **arguments):
    schedule = Schedule(*at, timezone=timezone, **arguments)
    return list(islice(schedule.after(datetime.fromisoformat(after).replace(tzinfo=schedule.zone)), count))


def days(after, count, *at, **arguments):
    return [f"{run.at:%Y-%m-%d}" for run in runs(after, count, *at or ["06:00"], **arguments)]


def times(after, count, *at, **arguments):
    return [f"{run.at:%m-%d %H:%M}" for run in runs(after, count, *at, **arguments)]
