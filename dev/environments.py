"""Virtual environments that hold a given Airflow release."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from dev.stack import CHECKOUT


class Release(NamedTuple):
    name: str
    install: tuple[str, ...]  # arguments to `uv pip install`
    oldest_python: str
    newest_python: str


def _pinned(version, *pythons, as_of=None):
    return Release(
        version, (f"apache-airflow=={version}", *(["--exclude-newer", as_of] if as_of else [])), *pythons
    )


# `as_of` holds Airflow's dependencies at that date, where today's break it.
RELEASES = (
    _pinned("2.7.2", "3.10", "3.11", as_of="2023-10-20"),
    _pinned("2.11.2", "3.10", "3.12"),
    _pinned("3.0.6", "3.10", "3.12", as_of="2025-09-01"),
    _pinned("3.1.8", "3.10", "3.13"),
    _pinned("3.2.0", "3.10", "3.14", as_of="2026-04-10"),
    Release("newest", ("--group", "airflow"), "3.11", "3.14"),
)


class CommandError(Exception):
    pass


def output_of(*command, cwd=CHECKOUT, env=None):
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    if result.returncode:
        raise CommandError(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def uv(*arguments):
    return output_of(sys.executable, "-m", "uv", "--no-python-downloads", *arguments)


class Environment:
    """A new environment in `folder` with Airflow and nothing else."""

    def __init__(self, folder, release, interpreter=sys.executable):
        self.folder = folder
        self.python = folder / "bin" / "python"
        uv("venv", "--clear", "--python", interpreter, folder)
        self.install(*release.install)

    def install(self, *arguments):
        uv("pip", "install", "--python", self.python, *arguments)

    def pin_installed(self):
        """Arguments for pip or uv under which an install changes no package that is here already."""
        pins = self.folder / "installed.txt"
        pins.write_text("\n".join(self.frozen()))
        return "--constraint", pins

    def frozen(self):
        """What is installed, as `name==version` lines."""
        return set(uv("pip", "freeze", "--python", self.python).splitlines())


def find_python(version):
    """An interpreter of this minor version, or None. Where micromamba exists, a missing one is installed."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    from_conda = CHECKOUT / f".venv-python-{version}"
    for installed in (*pyenv.glob(f"versions/{version}.*/bin/python"), from_conda / "bin" / "python"):
        if installed.exists():
            return installed
    try:
        return Path(uv("python", "find", "--system", "--no-project", version).strip())
    except CommandError:
        pass
    create = ["create", "--yes", "--quiet", "--prefix", from_conda, "--channel", "conda-forge"]
    if shutil.which("micromamba") and not subprocess.call(["micromamba", *create, f"python={version}"]):
        return from_conda / "bin" / "python"
    return None
