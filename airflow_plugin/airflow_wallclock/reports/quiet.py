"""Is it safe to deploy now? Yes if no run is under way and none is about to start."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta, timezone
from typing import Literal, NamedTuple

from airflow_wallclock.dags.declared import instant
from airflow_wallclock.db.activity import DagActivity, read_activity
from airflow_wallclock.db.tables import StoredRun
from airflow_wallclock.reports.wording import refuse_unknown_dags


class Obstacle(NamedTuple):
    dag_id: str
    state: Literal["running", "queued", "due"]
    run_id: str | None  # None for a run that does not exist yet
    at: datetime | None  # when it started, was queued, or is due
    paused: bool


class Quiet(NamedTuple):
    waiting_for: list[Obstacle]
    stranded: list[Obstacle]  # runs of DAGs that are gone or broken: they cannot end, so nothing waits


def find_obstacles(dag_ids: Collection[str] | None, length: timedelta) -> Quiet:
    """What stands in the way of a deploy of this length, for the named DAGs or for all."""
    until = datetime.now(timezone.utc) + length
    dags, runs = read_activity(dag_ids)
    if dag_ids and not dags.keys() >= set(dag_ids):
        all_dags, _ = read_activity(None)
        refuse_unknown_dags(dag_ids, known=all_dags)
    quiet = Quiet(waiting_for=[], stranded=[])
    for run in runs:
        dag = dags.get(run.dag_id)
        obstacle = _obstacle(run, paused=bool(dag and dag.is_paused))
        if not (dag and dag.is_active):
            quiet.stranded.append(obstacle)
        elif run.state == "running" or (run.run_after or run.logical_date or 0) <= until.timestamp():
            quiet.waiting_for.append(obstacle)  # a run triggered for next week is not in the way
    busy = {obstacle.dag_id for obstacle in quiet.waiting_for}
    quiet.waiting_for.extend(_due(dags.values(), busy, until))
    quiet.waiting_for.sort(key=lambda obstacle: (obstacle.dag_id, obstacle.run_id is None))
    return quiet


def _due(dags: Collection[DagActivity], busy: Collection[str], until: datetime) -> Iterator[Obstacle]:
    for dag in dags:
        is_scheduled = dag.is_active and not dag.is_paused and not dag.has_import_errors
        # At max_active_runs, Airflow up to 3.1 blanks `due`, and the window's end is a guess at it. While a
        # run is in the way, that window may be the run's own, and would list it twice.
        due = dag.due or (None if dag.dag_id in busy else dag.window_end)
        if is_scheduled and due and due <= until:
            yield Obstacle(dag.dag_id, "due", run_id=None, at=due, paused=False)


def _obstacle(run: StoredRun, paused: bool) -> Obstacle:
    since = run.started or run.created
    at = instant(since) if since else None
    return Obstacle(run.dag_id, "running" if run.state == "running" else "queued", run.run_id, at, paused)
