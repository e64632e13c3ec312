"""Work on DAG files in other processes, one for each core, so that a file that hangs or exits harms no other.

`concurrent.futures` would not do: it cannot stop one job, and the death of one process fails them all.
"""

import multiprocessing
import os
import signal
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

Result = TypeVar("Result")


class Stopped(NamedTuple):
    """Stands for the result of a file whose process ended, or had to be ended."""

    path: Path
    reason: str


class _Bug(NamedTuple):
    trace: str


def in_workers(
    work: Callable[[Path], Result], paths: Sequence[Path], timeout: float
) -> Iterator[Result | Stopped]:
    """One result for each path, as they come. The processes are forks, so Airflow is imported only once."""
    waiting = deque(paths)
    workers: list[_Worker[Result]] = []
    most = cores()
    try:
        while waiting or workers:
            while waiting and len(workers) < most:
                workers.append(_Worker(work, timeout, workers))
                workers[-1].begin(waiting.popleft())
            patience = min(worker.deadline for worker in workers) - time.monotonic()
            ready = wait([worker.pipe for worker in workers], max(patience, 0))
            for worker in [each for each in workers if each.pipe in ready or patience <= 0]:
                if (result := worker.result()) is None:
                    continue
                if waiting and not isinstance(result, Stopped):
                    worker.begin(waiting.popleft())
                else:
                    workers.remove(worker)
                    worker.end()
                yield result
    finally:
        for worker in workers:
            worker.end()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker(Generic[Result]):
    def __init__(
        self, work: Callable[[Path], Result], timeout: float, others: Sequence["_Worker[Result]"]
    ) -> None:
        self._timeout = timeout
        self.pipe, far_end = multiprocessing.Pipe()
        inherited = [self.pipe, *(other.pipe for other in others)]
        self._process = multiprocessing.get_context("fork").Process(
            target=_serve, args=(work, far_end, inherited)
        )
        self._process.start()
        far_end.close()

    def begin(self, path: Path) -> None:
        self._path, self.deadline = path, time.monotonic() + self._timeout
        self.pipe.send(path)

    def result(self) -> Result | Stopped | None:
        """None while it is working, and has time left."""
        if not self.pipe.poll():
            is_late = time.monotonic() >= self.deadline
            return Stopped(self._path, f"it was stopped after {self._timeout:g} seconds") if is_late else None
        try:
            result: Result | _Bug = self.pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join(1)
            status = self._process.exitcode or 0  # negative for a signal
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            return Stopped(self._path, f"it ends the process that loads it ({how})")
        if isinstance(result, _Bug):
            raise RuntimeError(f"while reading {self._path}: {result.trace}")
        return result

    def end(self) -> None:
        self._process.kill()  # a DAG file may have left threads that would keep it alive
        self._process.join()
        self.pipe.close()


def _serve(work: Callable[[Path], object], pipe: Connection, inherited: Sequence[Connection]) -> None:
    for each in inherited:  # or a worker would never see that its parent has gone
        each.close()
    # What DAG files print as they load would bury the report.
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
        sys.stdout = sys.stderr = nowhere
        while True:
            path = pipe.recv()
            try:
                pipe.send(work(path))
            except Exception:
                pipe.send(_Bug(traceback.format_exc()))
