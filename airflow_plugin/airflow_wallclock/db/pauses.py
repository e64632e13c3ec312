"""When DAGs were paused and unpaused, as far as Airflow's audit log tells."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime, timezone
from fnmatch import fnmatchcase
from itertools import dropwhile
from math import inf
from typing import Any

import sqlalchemy as sa
from airflow.models.log import Log
from sqlalchemy.engine import Connection

from airflow_wallclock.db.tables import epoch, stream

LOG: Any = Log.__table__.c

_BY_NAME = {"cli_dag_pause": True, "cli_dag_unpause": False, "drain_completed": True}
_ORIGINS = ("", "api.", "ui.")
_FOR_ONE = [*_BY_NAME, "paused", *(f"{origin}patch_dag" for origin in _ORIGINS)]
_FOR_MANY = ["bulk_dags", *(f"{origin}patch_dags" for origin in _ORIGINS)]
_BY_REGEX = "-as-regex"


def pause_events(
    connection: Connection, dag_ids: Collection[str], since: float = 0
) -> dict[str, list[tuple[float, bool]]]:
    """For each DAG, when it was set to paused (True) or unpaused. An event may repeat the one before."""
    query = sa.select(epoch(connection, LOG.dttm), LOG.event, LOG.dag_id, LOG.extra)
    query = query.where(LOG.event.in_(_FOR_ONE + _FOR_MANY)).order_by(LOG.dttm, LOG.id)
    query = query.where(LOG.dttm >= datetime.fromtimestamp(since, timezone.utc))
    if len(dag_ids) == 1:
        may_be_many = LOG.event.in_(_FOR_MANY) | LOG.extra.contains(_BY_REGEX)
        query = query.where(LOG.dag_id.in_(list(dag_ids)) | may_be_many)
    events = defaultdict(list)
    for at, event, logged_id, extra in stream(connection, query):
        try:
            for dag_id, paused in _changes(event, logged_id, extra or "", dag_ids):
                events[dag_id].append((at, paused))
        except Exception:  # Airflow logs a request before it checks it, so this one changed nothing
            continue
    return events


def pauses_of(
    connection: Connection, dag_id: str, active_at: float | None, *, is_paused: bool
) -> list[tuple[float, float]]:
    """When each logged pause after `active_at` began and ended. The DAG's row has the last word on the end.

    A request is logged even if it changes nothing, so a pause has a known start only after a sign that
    the DAG was active: `active_at`, or a request to unpause it.
    """
    events = pause_events(connection, [dag_id], active_at or 0)[dag_id]
    pauses, began = [], None
    for at, paused in events if active_at else dropwhile(lambda event: event[1], events):
        if paused:
            began = began or at
        elif began:
            pauses.append((began, at))
            began = None
    if is_paused and (began or pauses):  # a command is logged a moment before it unpauses the DAG
        pauses.append((began or pauses.pop()[0], inf))
    return pauses


def _changes(event: str, dag_id: str, extra: str, known: Collection[str]) -> Iterator[tuple[str, bool]]:
    if event in _BY_NAME:
        chosen = filter(re.compile(dag_id).search, known) if _BY_REGEX in extra else [dag_id]
        yield from ((each, _BY_NAME[event]) for each in chosen)
    elif extra.startswith("["):
        # The scheduler writes True. The switch in 2.7's UI sends the state that it is leaving.
        yield dag_id, "('is_paused', True)" in extra or "('is_paused', 'false')" in extra
    elif event == "bulk_dags":
        for action in json.loads(extra)["actions"]:
            yield from ((entity["dag_id"], _is_paused(entity)) for entity in action["entities"])
    elif event.endswith("patch_dags"):
        request = json.loads(extra)
        if not {"tags", "owners"} & request.keys():  # which DAGs had those at the time is not recorded
            yield from ((each, _is_paused(request)) for each in _like(request["dag_id_pattern"], known))
    else:
        yield dag_id, _is_paused(json.loads(extra))


def _is_paused(request: dict[str, Any]) -> bool:
    if request.get("is_paused") is not None:
        return bool(request["is_paused"])
    return {"active": False, "paused": True, "draining": True}[request["scheduling_state"]]


def _like(pattern: str, known: Collection[str]) -> Iterator[str]:
    """The ids that hold an SQL pattern, or one of several with | between them."""
    globs = [f"*{part}*".translate(str.maketrans("%_~", "*?*")) for part in pattern.lower().split("|")]
    return (dag_id for dag_id in known if any(fnmatchcase(dag_id.lower(), glob) for glob in globs))
