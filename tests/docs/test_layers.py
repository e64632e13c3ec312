""".importlinter fails on each kind of import that the architecture guide forbids."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BETWEEN_FILES = "No circle between files"


@pytest.mark.parametrize(
    ("planted", "broken"),
    [
        ({"db/a.py": "db.b", "db/b.py": "db.a"}, BETWEEN_FILES),
        ({"db/__init__.py": "db.a", "db/a.py": "db"}, BETWEEN_FILES),
        ({"db/a.py": "db.inner.b", "db/inner/__init__.py": "db.a", "db/inner/b.py": "errors"}, BETWEEN_FILES),
        ({"db/a.py": "timetable"}, "The package's layers"),
        ({"schedule/parse/a.py": "schedule.engine"}, "The layers inside schedule/"),
        (
            {"reports/audit/a.py": "reports.check"},
            "No report leans on another, but the timeline on the audit",
        ),
    ],
    ids=["two files", "own __init__", "an __init__ on the way", "layers", "schedule", "reports"],
)
def test_a_planted_import_breaks_its_contract(planted, broken, tmp_path):
    package = tmp_path / "airflow_wallclock"
    shutil.copytree(ROOT / "airflow_plugin" / package.name, package, ignore=shutil.ignore_patterns("*.pyc"))
    for file, module in planted.items():
        (package / file).parent.mkdir(exist_ok=True)
        (package / file).write_text(f"import airflow_wallclock.{module}\n")

    result = subprocess.run(
        [Path(sys.executable).with_name("lint-imports"), "--no-cache"],
        cwd=ROOT,
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )

    assert result.returncode == 1
    assert f"{broken} BROKEN" in result.stdout
