"""A producer's window, written into its asset events for the consumer to read. For Airflow 3."""

from airflow.sdk import AssetAlias

from airflow_wallclock.compat.shapes import Context
from airflow_wallclock.macros.handed_down import handed_down
from airflow_wallclock.macros.produced import EXTRA_KEY, has_stamped_events, stamp
from airflow_wallclock.macros.run_dates import RunDates
from airflow_wallclock.timetable import wallclock_of


def stamp_events(context: Context) -> None:
    """After the task's own code, which may have replaced `extra` whole.

    A stock DAG's events stay as they are, unless it only hands on a window that it was given.
    """
    run = context["dag_run"]
    if not (wallclock_of(context["dag"].timetable) or handed_down(run) or has_stamped_events(run)):
        return
    dates = RunDates.of(context)
    extra = {EXTRA_KEY: stamp(*dates.window, dates.zone_name)}
    for outlet in context["outlets"]:
        try:
            accessor = context["outlet_events"][outlet]
        except TypeError:  # an outlet that is there for lineage, and is no asset
            continue
        for event in accessor.asset_alias_events if isinstance(outlet, AssetAlias) else [accessor]:
            event.extra = {**event.extra, **extra}
