"""Did everything run when it should have? Declared times against the runs in the metadata database."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from math import ceil
from typing import NamedTuple

from airflow_wallclock.dags.declared import instant
from airflow_wallclock.dags.declared_stock import DeclaredTimes
from airflow_wallclock.dags.stored import StoredDag, stored_dags
from airflow_wallclock.dags.timetables import follows_the_clock, unwrapped
from airflow_wallclock.db import tables
from airflow_wallclock.db.history import History, HistoryReader
from airflow_wallclock.reports.audit.one_dag import audit_dag
from airflow_wallclock.reports.audit.results import Audit, DagAudit, Stranded
from airflow_wallclock.reports.audit.subject import Subject
from airflow_wallclock.reports.wording import refuse_unknown_dags

MOST_TIMES = 1_000_000  # of one DAG
DAGS_AT_ONCE = 500  # for each round of queries; only one DAG's runs are in memory


class Part(NamedTuple):
    """What was found in one batch of DAGs."""

    dags: list[DagAudit]
    stranded: list[Stranded]


Mapper = Callable[[Callable[[list[str]], Part], Sequence[list[str]]], Iterable[Part]]


def audit(
    start: datetime,
    end: datetime,
    dag_ids: Collection[str] | None = None,
    grace: int = 60,
    *,
    sees_all: bool = False,
    mapper: Mapper = map,
) -> Audit:
    """Of the runs due from `start` up to `end`, or up to now. The newest has `grace` seconds to appear.

    Nothing is said of a DAG outside `dag_ids`, and unknown ids are passed over. For a caller that
    `sees_all`, they are refused with the nearest id, and a renamed DAG's new id is named.
    `mapper` may work on the batches in other processes.
    """
    now = time.time()
    end = min(end, instant(now))
    with tables.reading() as connection:
        files = tables.dag_files(connection, None if sees_all else dag_ids)
        if sees_all and dag_ids:
            refuse_unknown_dags(dag_ids, files)
        chosen = sorted(files if dag_ids is None else files.keys() & dag_ids)
        auditor = _Auditor(HistoryReader(connection, chosen, start, end), files, now, grace)
    batches = [chosen[first : first + DAGS_AT_ONCE] for first in range(0, len(chosen), DAGS_AT_ONCE)]
    found = Audit(start, end, [], [])
    for part in mapper(auditor.audit_batch, batches):
        found.dags.extend(part.dags)
        found.stranded.extend(part.stranded)
    return found


class _Auditor:
    def __init__(self, reader: HistoryReader, files: dict[str, str | None], now: float, grace: int) -> None:
        self._reader, self._now, self._grace = reader, now, grace
        start, end = ceil(reader.start.timestamp()), ceil(reader.end.timestamp())
        self._declared = DeclaredTimes(start, max(start, end), MOST_TIMES)
        self._in_file: dict[str | None, list[str]] = {}
        for dag_id, file in sorted(files.items()):
            self._in_file.setdefault(file, []).append(dag_id)

    def audit_batch(self, dag_ids: list[str]) -> Part:
        part = Part([], [])
        with tables.reading() as connection:
            dags = {dag.dag_id: dag for dag in stored_dags(connection, dag_ids)}
            for dag_id, history in self._reader.histories(connection, list(dags)):
                if report := self._audit(dags[dag_id], history):
                    part.dags.append(report)
                part.stranded.extend(self._stranded(dags[dag_id], history))
        part.dags.sort(key=lambda dag: dag.dag_id)  # the database has its own idea of order
        part.stranded.sort(key=lambda run: run.dag_id)
        return part

    def _audit(self, dag: StoredDag, history: History) -> DagAudit | None:
        """None for a DAG that declares no times."""
        problem = dag.problem
        try:
            if dag.scheduling and follows_the_clock(unwrapped(dag.scheduling.timetable)):
                subject = Subject(dag, dag.scheduling, history, self._declared, self._now)
                return audit_dag(subject, self._grace)
        except Exception as error:  # one DAG's timetable must not end the audit of the others
            problem = str(error) or type(error).__name__
        return DagAudit(dag.dag_id, problem=problem, is_broken=dag.has_import_errors) if problem else None

    def _stranded(self, dag: StoredDag, history: History) -> Iterator[Stranded]:
        if dag.is_active or dag.has_import_errors:
            return
        successors = self._in_file.get(dag.file, [])
        for run in history.runs:
            if run.state in tables.ACTIVE_STATES:
                since = instant(run.created) if run.created else None
                yield Stranded(dag.dag_id, run.run_id, run.state, since, dag.file, successors)
