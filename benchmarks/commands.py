"""The time and memory of a whole process."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

COMMAND = (sys.executable, "-m", "airflow_wallclock.cli")


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(words, airflow_home, *, repeats=1, status=0):
    """The quickest of several runs, which is the one least disturbed."""
    return min(_run(list(map(str, words)), airflow_home, status) for _ in range(repeats))


def _run(words, airflow_home, status):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")}
    environment |= {"AIRFLOW_HOME": str(airflow_home), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    started = time.perf_counter()
    process = subprocess.Popen(words, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, code, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(code)
    if process.returncode != status:
        raise subprocess.CalledProcessError(process.returncode, words)
    return Cost(seconds, usage.ru_maxrss / 1024)
