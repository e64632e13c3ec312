"""The live Airflow of docker-compose.yaml, which pytest-docker starts and stops."""

import json
import shutil
import subprocess

from packaging.version import Version

from dev.metadata import Metadata
from dev.stack import CHECKOUT, Login, Stack

COMPOSE_FILE = CHECKOUT / "docker-compose.yaml"
AIRFLOW_SERVICES = ("api-server", "dag-processor", "scheduler", "triggerer")


def why_docker_is_unusable():
    """A reason to skip, or None where the containers can run."""
    if not shutil.which("docker"):
        return "Docker is not installed"
    if subprocess.run(["docker", "compose", "version"], capture_output=True).returncode:
        return "Docker's compose plugin is not installed"
    engine = subprocess.run(["docker", "version"], capture_output=True, text=True)
    return f"no Docker engine answers: {engine.stderr.strip()}" if engine.returncode else None


class ComposeStack(Stack):
    """The running compose project `project`; `services` is pytest-docker's handle on it."""

    def __init__(self, project, services, dags_folder):
        self._command = ["docker", "compose", "--file", str(COMPOSE_FILE), "--project-name", project]
        self._killed = set()
        self.dags_folder = dags_folder
        self.airflow_version = Version(self.airflow("version").split()[-1]).release
        self.url = f"http://127.0.0.1:{services.port_for('api-server', 8080)}"
        passwords = json.loads(self._read("api-server", "/opt/airflow/passwords.json"))
        self.login = Login("admin", passwords["admin"])
        password = self._read("postgres", "/secrets/postgres")
        port = services.port_for("postgres", 5432)
        self.db = Metadata(f"postgresql+psycopg2://airflow:{password}@127.0.0.1:{port}/airflow")

    def run(self, *command):
        # The API server, since tests kill the scheduler.
        return self._compose("exec", "-T", "api-server", *command, check=False)

    def start(self, process):
        self._compose("up", "--detach", "--no-deps", "--no-recreate", process)
        self._killed.discard(process)

    def kill(self, process):
        self._killed.add(process)
        self._compose("kill", "--signal", "SIGKILL", process)

    def logs(self):
        return {name: self._compose("logs", "--no-log-prefix", name).stdout for name in AIRFLOW_SERVICES}

    def crashed(self):
        running = self._compose("ps", "--services", "--status", "running").stdout.split()
        return [name for name in AIRFLOW_SERVICES if name not in running and name not in self._killed]

    def _read(self, service, path):
        return self._compose("exec", "-T", service, "cat", path).stdout.strip()

    def _compose(self, *arguments, check=True):
        return subprocess.run([*self._command, *arguments], capture_output=True, text=True, check=check)
