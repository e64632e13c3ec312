"""Background processes that are stopped together with everything they started."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class ProcessTree:
    def __init__(self, command, *, log, **popen_options):
        with open(log, "ab") as output:
            self._leader = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                **popen_options,
            )
        self._seen = set()

    @property
    def exit_code(self):
        """None while the process runs."""
        return self._leader.poll()

    def terminate(self):
        """Ask the process to end; `wait` gives it time, and `kill` ends whatever is left."""
        self._members()  # noted now, since a child cannot be traced once its parent has gone
        self._leader.terminate()

    def wait(self, seconds):
        with suppress(subprocess.TimeoutExpired):
            self._leader.wait(seconds)

    def kill(self):
        """SIGKILL the process and all that it started, as the loss of its machine would."""
        while members := self._members():
            for member in members:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            time.sleep(0.02)
        self._leader.wait()

    def _members(self):
        # Airflow's children leave the process group, and some the session, so follow parents too.
        for process in psutil.process_iter():
            with suppress(psutil.NoSuchProcess, ProcessLookupError, PermissionError):
                if os.getsid(process.pid) == self._leader.pid:
                    self._seen.update([process, *process.children(recursive=True)])
        return [process for process in self._seen if _is_alive(process)]


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def stop_signals_handled_by(handler):
    previous = {number: signal.signal(number, handler) for number in STOP_SIGNALS}
    try:
        yield
    finally:
        for number, earlier_handler in previous.items():
            signal.signal(number, earlier_handler)


def free_port(preferred=0):
    """A loopback port that nothing listens on: `preferred` if it is one."""
    try:
        listener = socket.create_server(("127.0.0.1", preferred))
    except OSError:
        listener = socket.create_server(("127.0.0.1", 0))
    with listener:
        return listener.getsockname()[1]
