from functools import partial

import pytest


@pytest.fixture
def check(capfd, tmp_path):
    """`check("--json", name=source)` writes name.py beside those of earlier calls, and checks them all."""
    from tests.harness.checking import check_in

    return partial(check_in, tmp_path, capfd)


@pytest.fixture
def audit(scheduler, capfd):
    from tests.harness.auditing import ZONE
    from tests.harness.command import command

    scheduler.set_clock("2026-03-01 12:00", ZONE)
    return partial(command, capfd, "audit")
