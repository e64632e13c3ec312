"""The timeline of a running Airflow: its stored DAGs, and the runs that they have had."""

import time
from collections.abc import Collection
from dataclasses import replace
from datetime import timezone
from typing import Any

from airflow_wallclock.dags.declared import instant
from airflow_wallclock.dags.declared_stock import DeclaredTimes
from airflow_wallclock.dags.stored import StoredDag, stored_dags
from airflow_wallclock.dags.timetables import Bounds
from airflow_wallclock.db import tables
from airflow_wallclock.db.run_groups import RunGroup, run_groups
from airflow_wallclock.reports.timeline.dags import lane_of
from airflow_wallclock.reports.timeline.lanes import MOST_STARTS, Lane, timeline, whole_seconds


def stored_timeline(dag_ids: Collection[str], start: int, end: int) -> dict[str, Any]:
    declared = DeclaredTimes(*whole_seconds(instant(start), instant(end - 1)), MOST_STARTS)
    with tables.reading() as connection:
        dags = stored_dags(connection, dag_ids)
    return timeline((_lane(dag, declared) for dag in dags if dag.is_active), start, end)


def past_runs(dag_ids: Collection[str], start: int, end: int, size: int) -> dict[str, list[dict[str, Any]]]:
    """Each DAG's runs, those of one kind that were due within one bin of `size` seconds as one entry."""
    merged: dict[str, dict[tuple[int, str], dict[str, Any]]] = {dag_id: {} for dag_id in dag_ids}
    with tables.reading() as connection:
        groups = run_groups(connection, dag_ids, start, end, size, time.time())
    # An entry links to a failed run if it has one, and else to one that has not ended.
    for group in sorted(groups, key=lambda group: (group.state != "failed", group.state == "success")):
        kind = group.kind if group.kind in ("scheduled", "backfill") else "triggered"
        _add(merged[group.dag_id].setdefault((group.bin, kind), _empty_entry(group, kind)), group)
    return {dag_id: [entries[key] for key in sorted(entries)] for dag_id, entries in merged.items()}


def _lane(dag: StoredDag, declared: DeclaredTimes) -> Lane:
    if dag.scheduling is None:
        lane = Lane(dag.dag_id, "", timezone.utc, problem=dag.problem)
    else:
        timetable, restriction, zone, *_ = dag.scheduling
        lane = lane_of(dag.dag_id, timetable, zone, Bounds(*restriction), declared, dag.next_window())
    due = dag.next_run.run_after.timestamp() if dag.next_run else None
    return replace(lane, description=dag.description, paused=dag.is_paused, next=due)


def _empty_entry(group: RunGroup, kind: str) -> dict[str, Any]:
    known = {name: getattr(group, name) for name in ("bin", "first", "last", "run_id")}
    return {**known, "kind": kind, "count": 0, "states": {}, "lateness": None}


def _add(entry: dict[str, Any], group: RunGroup) -> None:
    entry["first"], entry["last"] = min(entry["first"], group.first), max(entry["last"], group.last)
    entry["count"] += group.runs
    entry["states"][group.state] = entry["states"].get(group.state, 0) + group.runs
    if group.lateness is not None:
        entry["lateness"] = round(max(entry["lateness"] or 0, group.lateness), 1)
