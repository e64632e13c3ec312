"""Load DAG files as Airflow's parser does, policies included, with no database."""

import logging
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from airflow.configuration import conf

from airflow_wallclock.compat import HAS_TASK_SDK, moved
from airflow_wallclock.compat.shapes import Dag
from airflow_wallclock.errors import UsageError

Progress = Callable[[Sequence[Path]], Iterable[Path]]


@dataclass(frozen=True)
class DagFile:
    path: Path
    dags: list[Dag]
    error: str | None

    @cached_property
    def source(self) -> str:
        """Empty for a zip file."""
        return decode_source(self.path.read_bytes()) if self.path.suffix == ".py" else ""

    @property
    def lacks_database(self) -> bool:
        """Airflow 2 itself queries its tables to build a sub-DAG, or a schedule on a dataset alias."""
        return not self.dags and "(sqlite3.OperationalError) no such table" in (self.error or "")


class Loader:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.files = sorted({Path(file) for path in paths for file in _files(path.resolve())})
        # How long Airflow lets one file take, in seconds.
        self.timeout = conf.getint("dag_processor" if HAS_TASK_SDK else "core", "dag_file_processor_timeout")
        self._bag = _empty_bag()
        self._safe_mode = conf.getboolean("core", "dag_discovery_safe_mode")

    def load(self, path: Path) -> DagFile:
        self._bag.import_errors.clear()
        self._bag.dags.clear()  # for each file, Airflow 3.4 goes through all the DAGs in the bag
        try:
            found = self._bag.process_file(str(path), safe_mode=self._safe_mode)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # Airflow 2.7 lets a file's sys.exit() through
            return DagFile(path, [], f"{type(error).__name__}: {error}")
        errors = "; ".join(_cause(str(trace), str(path)) for trace in self._bag.import_errors.values())
        by_id = {dag.dag_id: dag for dag in found}
        return DagFile(path, [by_id[dag_id] for dag_id in sorted(by_id)], errors or None)


@contextmanager
def open_loader(paths: Sequence[Path]) -> Iterator[Loader]:
    """For the files at or under `paths`. `.airflowignore` is honoured."""
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path} does not exist; give a DAG file or a folder of them")
    with _importable(paths), _silenced():
        yield Loader(paths)


def load_dag_files(paths: Sequence[Path], progress: Progress = iter) -> Iterator[DagFile]:
    """Each file that has DAGs or fails, loaded in this process."""
    with open_loader(paths) as loader:
        defined_in: dict[str, Path] = {}
        for path in progress(loader.files):
            file = loader.load(path)
            dags, error = [], file.error
            for dag in file.dags:
                if (first := defined_in.setdefault(dag.dag_id, path)) == path:
                    dags.append(dag)
                else:
                    error = error or repeated_id(dag.dag_id, first)
            if dags or error:
                yield DagFile(path, dags, error)


def repeated_id(dag_id: str, first: Path) -> str:
    return f"the DAG {dag_id} is also in {first}"


def _files(path: Path) -> list[str]:
    if not path.is_dir():
        return [str(path)]
    module = import_module(moved.FILE_SEARCH)
    found = module.find_path_from_directory(
        path, ".airflowignore", conf.get("core", "dag_ignore_file_syntax")
    )
    return [file for file in found if file.endswith((".py", ".zip"))]


def _empty_bag() -> Any:
    module = import_module(moved.DAG_BAG)
    bag = module.DagBag(collect_dags=False)
    bag._log = logging.getLogger(__name__)  # from 3.1 its own is structlog's, which `_silenced` cannot reach
    return bag


def _cause(trace: str, file: str) -> str:
    """The exception that ends a traceback, on one line, and where it came from."""
    lines = trace.strip().splitlines()
    frames = [index for index, line in enumerate(lines) if line.startswith('  File "')]
    after_frames = lines[frames[-1] + 1 :] if frames else lines
    while len(after_frames) > 1 and after_frames[0].startswith(" "):
        del after_frames[0]
    return " ".join(" ".join(after_frames).split()) + _place(trace, file)


def _place(trace: str, file: str) -> str:
    """Airflow keeps only a traceback's last frames, which may all be in a module that `file` imports."""
    frames = re.findall(r'^  File "([^<].*)", line (\d+)', trace, re.MULTILINE)
    if lines := [line for path, line in frames if path == file]:
        return f" (line {lines[-1]})"
    return " ({}, line {})".format(*frames[-1]) if frames else ""


@contextmanager
def _importable(paths: Sequence[Path]) -> Iterator[None]:
    """DAG files import their neighbours, since Airflow has the DAG folder on `sys.path`."""
    named = [path.resolve() if path.is_dir() else path.resolve().parent for path in paths]
    # A commit hook names single files, such as dags/team/report.py.
    above = [parent for folder in named for parent in folder.parents if parent.name == "dags"]
    folders = list(dict.fromkeys(map(str, (*above, *named))))
    sys.path.extend(folders)
    try:
        yield
    finally:
        for folder in folders:
            sys.path.remove(folder)


@contextmanager
def _silenced() -> Iterator[None]:
    """Airflow logs a traceback for each error that is reported here anyway."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(before)
