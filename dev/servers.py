"""PostgreSQL, MySQL and Redis: private instances on loopback, each with a password."""

import getpass
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from dev.processes import ProcessTree, free_port

SECONDS_TO_START = 120
SECONDS_TO_STOP = 10
MYSQLD = Path(__file__).parents[1] / ".venv-mysql" / "bin" / "mysqld"


class Server:
    def __init__(self, command, url, answers, log, **popen_options):
        self.url = url
        self._command, self._answers, self._log, self._options = command, answers, log, popen_options

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait(SECONDS_TO_STOP)
        self.kill()

    def start(self):
        self._process = ProcessTree(self._command, log=self._log, **self._options)
        deadline = time.monotonic() + SECONDS_TO_START
        while not self._answers():
            if self._process.exit_code is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self._command[0]} did not start:\n{self._log.read_text()}")
            time.sleep(0.2)

    def kill(self):
        self._process.kill()


@contextmanager
def postgres():
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not installed:
        raise RuntimeError("PostgreSQL is not in /usr/lib/postgresql. Install the package `postgresql`.")
    programs, port, password = installed[-1].parent, str(free_port()), secrets.token_hex(16)
    with tempfile.TemporaryDirectory(prefix="wallclock-postgres-") as name:
        folder, options = Path(name), {"cwd": name}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
            shutil.chown(folder, "postgres")
        (folder / "password").write_text(password)
        (folder / "password").chmod(0o644)  # the folder is its owner's alone
        access = ["--username=airflow", "--pwfile=password", "--auth=scram-sha-256"]
        initdb = [programs / "initdb", "--no-sync", "--encoding=UTF8", *access, "data"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **options)
        with Server(
            [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""],
            f"postgresql+psycopg2://airflow:{password}@127.0.0.1:{port}/postgres",
            lambda: subprocess.call([programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", port]) == 0,
            folder / "log",
            **options,
        ) as server:
            yield server


@contextmanager
def mysql():
    if not MYSQLD.exists():
        raise RuntimeError(f"MySQL is not in {MYSQLD.parent}. Run `make mysql`.")
    import pymysql

    port, password = free_port(), secrets.token_hex(16)

    def answers():
        with (
            suppress(pymysql.Error),
            pymysql.connect(host="127.0.0.1", port=port, user="root", password=password),
        ):
            return True
        return False

    with tempfile.TemporaryDirectory(prefix="wallclock-mysql-") as name:
        folder = Path(name)
        (folder / "setup.sql").write_text(
            f"ALTER USER root@localhost IDENTIFIED BY '{password}';\nCREATE DATABASE airflow;\n"
        )
        mysqld = [MYSQLD, "--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        mysqld += ["--skip-log-bin", "--skip-performance-schema", "--default-time-zone=+00:00"]
        initialize = [*mysqld, "--initialize-insecure", f"--init-file={folder}/setup.sql"]
        subprocess.run(initialize, check=True, capture_output=True)
        with Server(
            [
                *mysqld,
                "--bind-address=127.0.0.1",
                f"--port={port}",
                f"--socket={folder}/socket",
                "--mysqlx=OFF",
            ],
            f"mysql+pymysql://root:{password}@127.0.0.1:{port}/airflow",
            answers,
            folder / "log",
            cwd=name,
        ) as server:
            yield server


DATABASES = {"postgresql": postgres, "mysql": mysql}


@contextmanager
def redis():
    port, password = free_port(), secrets.token_hex(16)

    def answers():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with tempfile.TemporaryDirectory(prefix="wallclock-redis-") as name:
        settings = Path(name, "redis.conf")
        settings.write_text(f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\n')
        url = f"redis://:{password}@127.0.0.1:{port}/0"
        with Server(["redis-server", settings], url, answers, Path(name, "log"), cwd=name) as server:
            yield server
