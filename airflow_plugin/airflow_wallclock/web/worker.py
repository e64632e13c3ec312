"""A process for long answers. In a thread they would hold the GIL, and slow every other request.

It starts on demand, answers one question at a time, and ends when it has been idle for a while.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool


class Worker:
    """Only for use on one event loop, which is why it needs no lock."""

    def __init__(self, *, idle_seconds: float = 300, fresh_seconds: float = 20) -> None:
        self._idle_seconds, self._fresh_seconds = idle_seconds, fresh_seconds
        self._pool: ProcessPoolExecutor | None = None
        self._retirement: asyncio.TimerHandle | None = None
        self._answers: dict[Hashable, asyncio.Task[str]] = {}

    async def answer(self, function: Callable[..., str], *arguments: Hashable) -> str:
        """Those who ask the same share one answer, so ten open tabs cost little more than one."""
        question = (function, arguments)
        if question not in self._answers:
            self._answers[question] = asyncio.create_task(self._work_out(function, arguments))
        return await asyncio.shield(self._answers[question])  # one who leaves must not cancel it for all

    async def _work_out(self, function: Callable[..., str], arguments: tuple[Hashable, ...]) -> str:
        loop = asyncio.get_running_loop()
        if self._retirement:
            self._retirement.cancel()
        # A fork would copy the server's threads' locks, and its database connections.
        self._pool = self._pool or ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), _follow_server
        )
        kept_for = 0.0
        try:
            answer = await loop.run_in_executor(self._pool, function, *arguments)
            kept_for = self._fresh_seconds
            return answer
        except BrokenProcessPool:  # killed, as for lack of memory: the next question starts another
            self.retire()
            raise
        finally:
            loop.call_later(kept_for, self._answers.pop, (function, arguments))
            if self._retirement:
                self._retirement.cancel()
            self._retirement = loop.call_later(self._idle_seconds, self.retire)

    def retire(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)  # it finishes what it has been asked
        self._pool = None


def _follow_server() -> None:
    """End with the server, even if that is killed, and leave Ctrl-C to it."""

    def watch() -> None:
        server = multiprocessing.parent_process()
        assert server
        server.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
