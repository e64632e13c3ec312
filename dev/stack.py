"""A live Airflow, as the end-to-end tests see it. `local` and `compose` implement it."""

import textwrap
import time
from abc import ABC, abstractmethod
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from dev.metadata import Metadata

CHECKOUT = Path(__file__).parents[1]
LOG_TAIL_LINES = 25


class Login(NamedTuple):
    username: str
    password: str


def now():
    return datetime.now(timezone.utc)


class Stack(ABC):
    airflow_version: tuple[int, ...]
    dags_folder: Path
    db: Metadata
    url: str | None  # of the UI; None where none is served
    login: Login

    @abstractmethod
    def run(self, *command):
        """Run a program where Airflow is installed and configured. Returns the CompletedProcess."""

    @abstractmethod
    def kill(self, process):
        """SIGKILL "scheduler", "dag-processor", "api-server" or another named process, with its children."""

    @abstractmethod
    def start(self, process):
        """Start a named process, unless it is running."""

    @abstractmethod
    def logs(self):
        """Each process's output so far, by name."""

    @abstractmethod
    def crashed(self):
        """The names of processes that ended without being told to."""

    def airflow(self, *arguments):
        """Run an `airflow` command, which takes seconds, and return its standard output."""
        result = self.run("airflow", *arguments)
        assert result.returncode == 0, f"{result.args} failed:\n{result.stdout}\n{result.stderr}"
        return result.stdout

    def write_dag(self, filename, source):
        path = self.dags_folder / filename
        draft = path.with_suffix(".draft")  # renamed into place, so that no parse sees half a file
        draft.write_text(textwrap.dedent(source))
        draft.replace(path)
        return path

    def remove_dag(self, filename):
        (self.dags_folder / filename).unlink()

    def pause(self, dag_id):
        self.db.set_paused(dag_id, True)

    def unpause(self, dag_id):
        self.db.set_paused(dag_id, False)

    def trigger(self, dag_id, logical_date=None):
        """Start a manual run and return its id. On Airflow 3, it has no dates without `logical_date`."""
        run_id = f"by_hand_{uuid4().hex[:8]}"
        date_flag = "--logical-date" if self.airflow_version >= (3,) else "--exec-date"
        date = [date_flag, logical_date.isoformat()] if logical_date else []
        self.airflow("dags", "trigger", dag_id, "--run-id", run_id, *date)
        return run_id

    def wait_until(self, condition, what, timeout=120):
        """Return the first true value of `condition()`, or fail with the end of each log."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            if crashed := self.crashed():
                raise AssertionError(f"{', '.join(crashed)} ended while waiting for {what}{self._evidence()}")
            if time.monotonic() > deadline:
                raise AssertionError(f"Waited {timeout} s for {what}{self._evidence()}")
            time.sleep(0.25)
        return value

    def wait_for_parse(self, dag_id, after=None):
        """Wait until a parse of the DAG is stored later than `after` (default: now). Returns its row."""
        after = after or now()

        def parsed():
            dag = self.db.dag(dag_id)
            return dag and dag.last_parsed_time and dag.last_parsed_time > after and dag

        return self.wait_until(parsed, f"a parse of {dag_id}")

    def wait_for_run(self, dag_id, run_id, timeout=120):
        """Wait until the run has succeeded or failed. Returns its row."""

        def ended():
            return [run for run in self.db.runs(dag_id, run_id=run_id) if run.state in ("success", "failed")]

        return self.wait_until(ended, f"the end of {dag_id} {run_id}", timeout)[0]

    def _evidence(self):
        texts = self.logs() | {
            f"import error in {name}": text for name, text in self.db.import_errors().items()
        }
        return "".join(
            f"\n\n--- {name} ---\n" + "\n".join(text.splitlines()[-LOG_TAIL_LINES:])
            for name, text in texts.items()
        )
