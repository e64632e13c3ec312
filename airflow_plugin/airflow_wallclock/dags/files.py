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

from airflow_wallclock.compat import moved
from airflow_wallclock.errors import UsageError

Progress = Callable[[Sequence[str]], Iterable[str]]


@dataclass(frozen=True)
class DagFile:
    path: Path
    dags: list[Any]
    error: str | None

    @cached_property
    def source(self) -> str:
        """Empty for a zip file."""
        return decode_source(self.path.read_bytes()) if self.path.suffix == ".py" else ""

    @property
    def lacks_database(self) -> bool:
        """Airflow 2 itself queries its tables to build a sub-DAG, or a schedule on a dataset alias."""
        return not self.dags and "(sqlite3.OperationalError) no such table" in (self.error or "")

    def catchup_is_default(self) -> bool:
        """Whether its DAGs catch up without the file saying so."""
        return conf.getboolean("scheduler", "catchup_by_default") and "catchup" not in (
            self.source or "catchup"
        )


def load_dag_files(paths: Sequence[Path], progress: Progress = iter) -> Iterator[DagFile]:
    """Each file at or under `paths` that has DAGs or fails. `.airflowignore` is honoured."""
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path} does not exist; give a DAG file or a folder of them")
    with _importable(paths), _silenced():
        files = sorted({file for path in paths for file in _files(path.resolve())})
        bag = _empty_bag()
        safe_mode = conf.getboolean("core", "dag_discovery_safe_mode")
        defined_in: dict[str, str] = {}
        for file in progress(files):
            found, error = _load(bag, file, safe_mode)
            dags = []
            for dag_id, dag in sorted({dag.dag_id: dag for dag in found}.items()):
                if defined_in.setdefault(dag_id, file) == file:
                    dags.append(dag)
                else:
                    error = error or f"the DAG {dag_id} is also in {defined_in[dag_id]}"
            if dags or error:
                yield DagFile(Path(file), dags, error)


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


def _load(bag: Any, file: str, safe_mode: bool) -> tuple[list[Any], str | None]:
    bag.import_errors.clear()
    bag.dags.clear()  # for each file, Airflow 3.4 goes through all the DAGs in the bag
    try:
        dags = bag.process_file(file, safe_mode=safe_mode)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # Airflow 2.7 lets a file's sys.exit() through
        return [], f"{type(error).__name__}: {error}"
    errors = "; ".join(_cause(str(trace), file) for trace in bag.import_errors.values())
    return dags, errors or None


def _cause(trace: str, file: str) -> str:
    """The exception that ends a traceback, on one line, and where in `file` it came from."""
    lines = trace.strip().splitlines()
    frames = [index for index, line in enumerate(lines) if line.startswith('  File "')]
    after_frames = lines[frames[-1] + 1 :] if frames else lines
    while len(after_frames) > 1 and after_frames[0].startswith(" "):
        del after_frames[0]
    numbers = re.findall(rf'^  File "{re.escape(file)}", line (\d+)', trace, re.MULTILINE)
    return " ".join(" ".join(after_frames).split()) + (f" (line {numbers[-1]})" if numbers else "")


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
