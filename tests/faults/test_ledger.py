"""The ledger notices each fault, and excuses only what it names."""

import pytest

from tests.faults.ledger import Edit, History, Parse, Pause, Run, Verdict, judge

PAUSED = {"pauses": [Pause(15, 35)], "paused_parses": [Parse(24, 25)]}


def windows(*times, step=10):
    return [Run(at - step, at, at + 1) for at in times]


def instants(*times):
    return windows(*times, step=0)


def unusual(has_windows, runs, happened):
    facts = {"pauses": [], "paused_parses": [], "manual_runs": {}} | happened
    history = History(
        has_windows, **facts | {"edits": [Edit(0, 10), *happened.get("edits", [])], "runs": runs}
    )
    return {at: verdict for at, verdict in judge(history, 10, 40).items() if verdict != Verdict.RAN}


@pytest.mark.parametrize(
    ("runs", "happened", "expected"),
    [
        (windows(10, 20, 30, 40), {}, {}),
        (windows(10, 30), {}, {20: Verdict.LOST, 40: Verdict.LOST}),
        (windows(10, 40), PAUSED, {20: Verdict.LOST, 30: Verdict.LOST}),
        (windows(10, 20, 20, 30, 40), {}, {20: Verdict.DOUBLED}),
        (windows(10, 20) + windows(40, step=20), {}, {40: Verdict.UNDECLARED}),
        (windows(10, 30, 40), {"manual_runs": {10: Run(10, 20, 20)}}, {}),
        (windows(10, 30, 40), {"manual_runs": {10: Run(10, 20, 19)}}, {20: Verdict.LOST}),
        ([*windows(10), Run(10, 30, 31)], {"edits": [Edit(16, 15)]}, {}),
        (windows(10) + windows(30, step=15), {"edits": [Edit(12, 15)]}, {15: Verdict.LOST}),
        (
            windows(10, 20) + windows(30, step=15),
            {"edits": [Edit(22, 15)]},
            dict.fromkeys([20, 30], Verdict.OVERLAPPED),
        ),
    ],
)
def test_with_windows(runs, happened, expected):
    assert unusual(True, runs, happened) == expected


@pytest.mark.parametrize(
    ("runs", "happened", "expected"),
    [
        (instants(10, 20, 30, 40), {}, {}),
        (instants(10, 30, 30, 40), {}, {20: Verdict.LOST, 30: Verdict.DOUBLED}),
        (instants(10, 20, 25, 30, 40), {}, {25: Verdict.UNDECLARED}),
        (instants(10, 30, 40), {"manual_runs": {20: Run(20, 20, 5)}}, {20: Verdict.TAKEN_BY_HAND}),
        (
            [*instants(10), Run(30, 30, 36), *instants(40)],
            PAUSED,
            {20: Verdict.LEFT_OUT, 30: Verdict.UNSEEN_PAUSE},
        ),
        (
            [*instants(10), Run(20, 20, 36)],
            PAUSED,
            {20: Verdict.FROM_A_PAUSE, 30: Verdict.LOST, 40: Verdict.LOST},
        ),
        (instants(10, 30, 40), {"paused_parses": [Parse(33, 34)]}, {20: Verdict.LOST}),
        (instants(10, 30), {"edits": [Edit(22, 15)]}, {20: Verdict.EDITED_AWAY}),
        (instants(10, 25, 30, 35, 40), {"edits": [Edit(22, 5)]}, {20: Verdict.LOST}),
    ],
)
def test_with_no_windows(runs, happened, expected):
    assert unusual(False, runs, happened) == expected
