"""`preview`'s flags and reasons for fiscal years and timed skips."""

import shlex

import pytest

from tests.harness.command import command


@pytest.fixture
def preview(capfd):
    return lambda line: command(capfd, "preview", "--timezone", "UTC", *shlex.split(line))


@pytest.mark.parametrize(
    ("flags", "first"),
    [
        ("--fiscal feb", "2027-04-30"),
        ("--fiscal-ends 'sat nearest end of jan' --fiscal-weeks 4-5-4", "2027-05-01"),
    ],
)
def test_fiscal_flags(preview, flags, first):
    result = preview(f"{flags} --on 'last day of fiscal quarter' --from 2027-03-01 --count 1 --json")

    assert result.json[0]["at"].startswith(first)


@pytest.mark.parametrize("flags", ["--fiscal apr --fiscal-ends 'last sat of aug'", "--fiscal-weeks 4-4-5"])
def test_fiscal_flags_that_do_not_go_together(preview, flags):
    result = preview(flags)

    assert result.status == 2
    assert "--fiscal-ends" in result.err


def test_a_timed_skip_is_shown_between_the_runs_on_either_side_of_it(preview):
    result = preview(
        "--every 6h --skip '2027-12-23 16:00..2027-12-26 10:00' --from '2027-12-23 12:00' --count 2"
    )

    assert [line.partition(" UTC")[0] for line in result.out.splitlines()[-5:]] == [
        "Thu 2027-12-23 12:00",
        "  - no run on Thu 2027-12-23: listed in skip from 16:00",
        "  - no run from Fri 2027-12-24 to Sat 2027-12-25: listed in skip",
        "  - no run on Sun 2027-12-26: listed in skip up to 10:00",
        "Sun 2027-12-26 12:00",
    ]
