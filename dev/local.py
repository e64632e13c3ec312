"""A live Airflow made of local processes, all on loopback.

with LocalStack(folder) as stack:
    stack.write_dag("example.py", source)
    stack.wait_for_parse("example")
    stack.unpause("example")
    runs = stack.wait_until(lambda: stack.db.runs("example", state="success"), "a run")
"""

import json
import os
import secrets
import shutil
import signal
import sqlite3
import subprocess
import sysconfig
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from importlib.metadata import version
from pathlib import Path

from packaging.version import Version

from dev import sqlite_savepoints
from dev.metadata import Metadata
from dev.processes import ProcessTree, free_port, stop_signals_handled_by
from dev.stack import Login, Stack

SCHEDULER = ("scheduler", "--skip-serve-logs")  # a log server would listen on every interface
TRIGGERER = ("triggerer", "--skip-serve-logs")
SECONDS_TO_STOP = 10


class LocalStack(Stack):
    """The running interpreter's Airflow, with `home` as AIRFLOW_HOME. New DAGs start paused.

    `config` sets options, as {"core.parallelism": 8}; `env` sets other variables.
    `processes` adds named `airflow` commands, as {"triggerer": TRIGGERER, "scheduler-2": SCHEDULER}.
    `ui` serves Airflow 3's web UI and REST API, beside the API that tasks need.
    """

    def __init__(
        self,
        home,
        *,
        database_url=None,
        dags_folder=None,
        ui=False,
        port=None,
        config=(),
        env=(),
        processes=(),
    ):
        self.airflow_version = Version(version("apache-airflow")).release
        self.home = Path(home).resolve()
        self.dags_folder = Path(dags_folder or self.home / "dags")
        self.database_url = database_url or f"sqlite:///{self.home}/airflow.db?timeout=60"
        self.db = Metadata(self.database_url)
        self.login = Login("admin", secrets.token_urlsafe(12))
        self._port = port or free_port()
        self._server_url = f"http://127.0.0.1:{self._port}"
        self.url = self._server_url if ui and self.airflow_version >= (3,) else None
        self._on_sqlite = self.db.engine.name == "sqlite"
        self.env = self._environment(self._config() | dict(config)) | dict(env)
        self._commands = self._standard_commands() | dict(processes)
        self._running = {}

    def __enter__(self):
        with ExitStack() as cleanup:
            cleanup.enter_context(stop_signals_handled_by(signal.default_int_handler))
            cleanup.callback(self._stop_all)
            self._prepare_home()
            for process in self._commands:
                self.start(process)
            if "api-server" in self._commands:
                self.wait_until(self._server_answers, "the API server")
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def run(self, *command):
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=300)

    def start(self, process, arguments=None):
        """Start a named process; `arguments` to `airflow` define a new one."""
        if arguments:
            self._commands[process] = arguments
        if process not in self._running:
            self._running[process] = ProcessTree(
                ["airflow", *self._commands[process]], env=self.env, log=self.home / f"{process}.log"
            )

    def kill(self, process):
        self._running[process].kill()
        del self._running[process]

    def logs(self):
        return {path.stem: path.read_text(errors="replace") for path in sorted(self.home.glob("*.log"))}

    def crashed(self):
        return [name for name, process in self._running.items() if process.exit_code is not None]

    def _standard_commands(self):
        if self.airflow_version < (3,):
            return {"scheduler": SCHEDULER}  # it parses the DAG files too
        apps = "all" if self.url else "execution"
        return {
            "api-server": ("api-server", "--apps", apps, "--host", "127.0.0.1", "--port", str(self._port)),
            "dag-processor": ("dag-processor",),
            "scheduler": SCHEDULER,
        }

    def _config(self):
        common = {
            "core.dags_folder": self.dags_folder,
            "core.executor": "LocalExecutor",
            "core.load_examples": False,
            "core.min_serialized_dag_update_interval": 0,
            "core.parallelism": 4,
            "database.sql_alchemy_conn": self.database_url,
            "scheduler.orphaned_tasks_check_interval": 5,  # soon resumes what a killed scheduler left
            "scheduler.parsing_cleanup_interval": 2,  # with stale_dag_threshold, soon notices a renamed DAG
        }
        if self._on_sqlite:
            common["database.sql_alchemy_connect_args"] = "sqlite_savepoints.CONNECT_ARGS"
        if self.airflow_version < (3,):
            return common | {
                "api.auth_backends": "airflow.api.auth.backend.basic_auth",
                "core.min_serialized_dag_fetch_interval": 0,
                "scheduler.dag_dir_list_interval": 1,
                "scheduler.min_file_process_interval": 3,
                "scheduler.parsing_processes": 1,
                "scheduler.stale_dag_threshold": 15,
            }
        return common | {
            "api.base_url": self._server_url,
            "api.secret_key": secrets.token_hex(32),
            "api.workers": 1,
            "api_auth.jwt_secret": secrets.token_hex(64),
            "core.execution_api_server_url": f"{self._server_url}/execution/",
            "core.simple_auth_manager_passwords_file": self.home / "passwords.json",
            "core.simple_auth_manager_users": f"{self.login.username}:admin",
            "dag_processor.bundle_refresh_check_interval": 1,
            "dag_processor.min_file_process_interval": 3,
            "dag_processor.refresh_interval": 1,
            "dag_processor.stale_dag_threshold": 15,
        }

    def _environment(self, config):
        # The caller's own Airflow settings must not reach this one, least of all their database.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")}
        options = {f"AIRFLOW__{key.replace('.', '__').upper()}": str(value) for key, value in config.items()}
        return {
            **inherited,
            **options,
            "AIRFLOW_HOME": str(self.home),
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
            "PYTHONUNBUFFERED": "1",
            # Airflow 2 would pair SQLite with an executor that halts the scheduler during each task.
            "_AIRFLOW__SKIP_DATABASE_EXECUTOR_COMPATIBILITY_CHECK": "1",
        }

    def _prepare_home(self):
        self.home.mkdir(parents=True, exist_ok=True)
        self.dags_folder.mkdir(parents=True, exist_ok=True)
        passwords = self.home / "passwords.json"
        passwords.touch(mode=0o600)
        passwords.write_text(json.dumps({self.login.username: self.login.password}))
        if self._on_sqlite:
            (self.home / "config").mkdir(exist_ok=True)  # Airflow puts this folder on its import path
            shutil.copy(sqlite_savepoints.__file__, self.home / "config")
            with closing(sqlite3.connect(self.db.engine.url.database)) as database:
                database.execute("PRAGMA journal_mode=WAL")  # readers then never block the scheduler
        self.airflow("db", "migrate")

    def _server_answers(self):
        try:
            with closing(HTTPConnection("127.0.0.1", self._port, timeout=5)) as connection:
                connection.request("GET", "/execution/health")
                return connection.getresponse().status == 200
        except OSError:
            return False

    def _stop_all(self):
        with stop_signals_handled_by(signal.SIG_IGN):  # a second Ctrl-C must not leave processes behind
            for process in self._running.values():
                process.terminate()
            deadline = time.monotonic() + SECONDS_TO_STOP
            for process in self._running.values():
                process.wait(deadline - time.monotonic())
                process.kill()
            self._running.clear()
