"""The rules of docs/architecture.md that .importlinter cannot hold."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "airflow_plugin" / "airflow_wallclock"
GUIDE = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text()


def holding(pattern):
    return {
        path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py") if re.search(pattern, path.read_text())
    }


def test_only_compat_knows_airflows_version():
    assert holding(r"\b_AIRFLOW\b|airflow\.__version__") == {Path("compat/__init__.py")}


def test_only_db_holds_queries():
    found = holding(r"\.(query|execute|scalars?)\(|\b(sa|sqlalchemy)\.(select|text)\(|import sqlalchemy")
    found |= holding(r"from sqlalchemy(\.sql)? import .*\b(select|text|insert|update|delete)\b")

    assert {path.parts[0] for path in found} == {"db"}, found


def test_the_guide_shows_the_packages_layout():
    shown = re.findall(r"(?<!\S)(\w+/|\w+\.py)(?!\S)", GUIDE.split("```")[1])
    rooms = [f"{file.parent.name}/" for file in PACKAGE.glob("*/__init__.py")]

    assert sorted(shown) == sorted([*rooms, *(file.name for file in PACKAGE.glob("[!_]*.py"))])


def test_the_guide_lists_the_private_seams():
    first_cells = re.findall(r"^\| (.+?) \|", GUIDE.partition("## Private seams")[2], re.MULTILINE)
    listed = {Path(name) for cell in first_cells for name in re.findall(r"`(.+?)`", cell)}

    assert {path for path in listed if not (PACKAGE / path).exists()} == set()
    assert (
        holding(r"sys\._getframe|event\.listen|\bwrap\(|\b(dag|task|bag|timetable)\._[a-z]\w+ = ") <= listed
    )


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
