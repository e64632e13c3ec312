"""The rules of docs/architecture.md."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "airflow_plugin" / "airflow_wallclock"
SOURCES = {path.relative_to(PACKAGE): path.read_text() for path in sorted(PACKAGE.rglob("*.py"))}
LAYERS = {"schedule": 0, "reports": 2, "cli": 3, "web": 3, "plugin.py": 3, "__init__.py": 3}
AIRFLOW_MODULES = 1


def imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer(name):
    return LAYERS.get(name, LAYERS.get(f"{name}.py", AIRFLOW_MODULES))


def test_imports_point_one_way():
    upward = [
        f"{path} imports {name}"
        for path, source in SOURCES.items()
        for name in imports(source)
        if name.startswith("airflow_wallclock.") and layer(name.split(".")[1]) > layer(path.parts[0])
    ]
    assert upward == []


def test_only_compat_knows_airflows_versions_or_its_database():
    leaks = [
        str(path)
        for path, source in SOURCES.items()
        if path.parts[0] != "compat"
        and (
            re.search(r"\bAIRFLOW\b|airflow\.__version__", source)
            or any(
                name.startswith(("sqlalchemy", "airflow.models", "airflow.utils.session"))
                for name in imports(source)
            )
        )
    ]
    assert leaks == []


@pytest.mark.parametrize(
    ("program", "absent"),
    [
        (
            "from airflow_wallclock import Schedule; Schedule('06:00', timezone='UTC')",
            ["airflow", "holidays"],
        ),
        ("import airflow_wallclock.policy, airflow_wallclock.plugin", ["airflow_wallclock.schedule"]),
    ],
    ids=["a schedule needs no Airflow", "other people's DAGs pay for no schedule"],
)
def test_what_is_not_imported(program, absent):
    report = f"import sys; print('Loaded:', [name for name in {absent} if name in sys.modules])"

    assert "Loaded: []" in subprocess.check_output([sys.executable, "-c", f"{program}; {report}"], text=True)
