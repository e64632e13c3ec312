import pytest


@pytest.fixture
def scheduler(scheduler):
    """Unless a test says otherwise, it begins on Monday 2 March 2026 at 12:10 in Berlin."""
    scheduler.set_clock("2026-03-02 12:10", "Europe/Berlin")
    return scheduler
