"""What the rest of the package may ask of a schedule."""

import re
from pathlib import Path

import airflow_wallclock

PACKAGE = Path(airflow_wallclock.__file__).parent


def test_only_the_schedule_package_reads_a_spec_or_instants_that_may_be_no_runs():
    readers = [
        path for path in PACKAGE.rglob("*.py") if re.search(r"slots\.(spec|instants)\b", path.read_text())
    ]

    assert {path.relative_to(PACKAGE).parts[0] for path in readers} == {"schedule"}
