"""The timeline of a running Airflow: its stored DAGs, and the runs that they have had."""

import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import timezone

from airflow_wallclock.dags.declared import instant
from airflow_wallclock.dags.declared_stock import DeclaredTimes
from airflow_wallclock.dags.stored import StoredDag, stored_dags
from airflow_wallclock.dags.timetables import Bounds
from airflow_wallclock.db import overview, tables
from airflow_wallclock.db.run_groups import RunGroup, run_groups
from airflow_wallclock.reports.timeline.dags import lane_of
from airflow_wallclock.reports.timeline.forms import Listing, Mark, RunKind, Timeline
from airflow_wallclock.reports.timeline.lanes import MOST_STARTS, Lane, timeline, whole_seconds

KINDS: dict[str, RunKind] = {"scheduled": "scheduled", "backfill": "backfill"}  # any other is triggered


def listing(dag_ids: Collection[str]) -> Listing:
    with tables.reading() as connection:
        is_broken = overview.declared_dags(connection)
    shown = sorted(is_broken.keys() & dag_ids)
    return Listing(now=time.time(), dags=shown, broken=[dag_id for dag_id in shown if is_broken[dag_id]])


def stored_timeline(dag_ids: Collection[str], start: int, end: int) -> Timeline:
    declared = DeclaredTimes(*whole_seconds(instant(start), instant(end - 1)), MOST_STARTS)
    with tables.reading() as connection:
        dags = stored_dags(connection, dag_ids)
        full = overview.at_max_active_runs(connection)
    shown = (dag for dag in dags if dag.is_active or dag.has_import_errors)
    return timeline((_lane(dag, declared, dag.dag_id in full) for dag in shown), start, end)


def past_runs(dag_ids: Collection[str], start: int, end: int, size: int) -> dict[str, list[Mark]]:
    """Each DAG's runs, those of one kind that were due within one bin of `size` seconds as one mark."""
    merged: dict[str, dict[tuple[int, RunKind], Mark]] = defaultdict(dict)
    with tables.reading() as connection:
        groups = run_groups(connection, dag_ids, start, end, size, time.time())
    # A mark links to a failed run if it has one, and else to one that has not ended.
    for group in sorted(groups, key=lambda group: (group.state != "failed", group.state == "success")):
        kind = KINDS.get(group.kind, "triggered")
        _add(merged[group.dag_id].setdefault((group.bin, kind), _empty_mark(group, kind)), group)
    return {dag_id: [marks[key] for key in sorted(marks)] for dag_id, marks in merged.items()}


def _lane(dag: StoredDag, declared: DeclaredTimes, is_full: bool) -> Lane:
    if dag.scheduling is None:
        lane = Lane(dag.dag_id, "", timezone.utc, problem=dag.problem)
    else:
        stored, bounds = dag.scheduling, Bounds(*dag.scheduling.restriction)
        lane = lane_of(dag.dag_id, stored.timetable, stored.timezone, bounds, declared, dag.next_window())
    due = dag.next_run.run_after.timestamp() if dag.next_run else None
    is_broken = dag.has_import_errors or dag.problem is not None
    return replace(
        lane, description=dag.description, paused=dag.is_paused, broken=is_broken, full=is_full, next=due
    )


def _empty_mark(group: RunGroup, kind: RunKind) -> Mark:
    return Mark(
        bin=group.bin,
        kind=kind,
        first=group.first,
        last=group.last,
        run_id=group.run_id,
        count=0,
        states={},
        lateness=None,
    )


def _add(mark: Mark, group: RunGroup) -> None:
    mark["first"], mark["last"] = min(mark["first"], group.first), max(mark["last"], group.last)
    mark["count"] += group.runs
    mark["states"][group.state] = mark["states"].get(group.state, 0) + group.runs
    if group.lateness is not None:
        mark["lateness"] = round(max(mark["lateness"] or 0, group.lateness), 1)
