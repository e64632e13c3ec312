"""The audit of a large estate, shared out among the cores."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

from airflow_wallclock.cli.output import progress
from airflow_wallclock.dags.workers import cores
from airflow_wallclock.db.tables import forget_connections
from airflow_wallclock.reports.audit.report import Part

_MOST_PROCESSES = 4  # each asks the database
_BATCHES_FOR_A_PROCESS = 2  # fewer do not pay for its start

Work = Callable[[list[str]], Part]
_work: Work  # in a worker, which inherits it with its caches


def in_processes(work: Work, batches: Sequence[list[str]]) -> Iterator[Part]:
    count = min(cores(), _MOST_PROCESSES, len(batches) // _BATCHES_FOR_A_PROCESS)
    if count < 2:
        yield from map(work, progress(batches, "Auditing"))
        return
    yield work(batches[0])  # so that the workers share the modules and zones that it loads
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _begin, (work,))
    try:
        for future in progress([pool.submit(_do, batch) for batch in batches[1:]], "Auditing"):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _begin(work: Work) -> None:
    global _work
    _work = work
    forget_connections()


def _do(batch: list[str]) -> Part:
    return _work(batch)
