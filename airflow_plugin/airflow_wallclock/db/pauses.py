"""The requests to pause and unpause DAGs in Airflow's audit log. They are no record of states."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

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


class PauseRequest(NamedTuple):
    at: float
    paused: bool  # False to unpause


def pause_requests(connection: Connection, dag_ids: Collection[str]) -> dict[str, list[PauseRequest]]:
    """For each DAG, in order. A request may repeat the one before, or have been refused."""
    query = sa.select(epoch(connection, LOG.dttm), LOG.event, LOG.dag_id, LOG.extra)
    query = query.where(LOG.event.in_(_FOR_ONE + _FOR_MANY)).order_by(LOG.dttm, LOG.id)
    if len(dag_ids) == 1:
        may_be_many = LOG.event.in_(_FOR_MANY) | LOG.extra.contains(_BY_REGEX)
        query = query.where(LOG.dag_id.in_(list(dag_ids)) | may_be_many)
    events = defaultdict(list)
    for at, event, logged_id, extra in stream(connection, query):
        try:
            for dag_id, paused in _changes(event, logged_id, extra or "", dag_ids):
                events[dag_id].append(PauseRequest(at, paused))
        except Exception:  # Airflow logs a request before it checks it, so this one changed nothing
            continue
    return events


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
