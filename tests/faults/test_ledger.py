"""The ledger notices each fault, and excuses only what it names."""

import pytest

from tests.faults.ledger import Edit, History, Pause, Run, Verdict, judge

ORDINARY = (Verdict.RAN, Verdict.LEFT_OUT)
PAUSED = {"pauses": [Pause(15, 35)]}
SHORTENED = {"pauses": [Pause(15, 27)], "parses": [26], "edits": [Edit(28, 5)]}


def on_time(*times, step=10):
    return [Run(at - step, at, at + 1) for at in times]


@pytest.mark.parametrize(
    ("runs", "happened", "expected"),
    [
        (on_time(10, 20, 30, 40), {}, {}),
        (on_time(10, 30), {}, {20: Verdict.LOST, 40: Verdict.LOST}),
        (on_time(10, 20, 20, 30, 40), {}, {20: Verdict.DOUBLED}),
        (on_time(10, 20, 25, 30, 40), {}, {25: Verdict.UNDECLARED}),
        (on_time(10, 20, 30) + on_time(40, step=20), {}, {40: Verdict.UNDECLARED}),
        (on_time(10, 30, 40), {"manual": {10}}, {20: Verdict.TAKEN_BY_HAND}),
        (on_time(10, 40), PAUSED, {}),
        (on_time(10), PAUSED, {40: Verdict.LOST}),
        (on_time(10, 30, 40), PAUSED | {"parses": [32]}, {30: Verdict.FROM_A_PAUSE}),
        (on_time(10, 30, 40), PAUSED | {"parses": [28, 36]}, {30: Verdict.UNSEEN_PAUSE}),
        (on_time(10, 20, 30, 40), PAUSED, {20: Verdict.UNSEEN_PAUSE, 30: Verdict.FROM_A_PAUSE}),
        (on_time(10, 40), {"pauses": [Pause(22, 35)], "parses": [32]}, {20: Verdict.LOST}),
        (on_time(10) + on_time(30, step=15), {"edits": [Edit(12, 15)]}, {15: Verdict.LOST}),
        (on_time(10) + on_time(30, step=15), {"edits": [Edit(16, 15)]}, {15: Verdict.ACROSS_AN_EDIT}),
        (on_time(10), {"edits": [Edit(35, 15)]}, {15: Verdict.ACROSS_AN_EDIT, 30: Verdict.LOST}),
        ([*on_time(10), *on_time(30, 35, 40, step=5)], SHORTENED, {}),
        (
            [*on_time(10), Run(20, 25, 29), *on_time(30, 35, 40, step=5)],
            SHORTENED,
            {25: Verdict.FROM_A_PAUSE},
        ),
        ([*on_time(10), Run(15, 20, 29), *on_time(30, 35, 40, step=5)], SHORTENED, {20: Verdict.UNDECLARED}),
    ],
)
def test_verdicts(runs, happened, expected):
    history = History(
        edits=[Edit(0, 10), *happened.get("edits", [])],
        pauses=[Pause(0, 2), *happened.get("pauses", [])],
        parses=happened.get("parses", []),
        runs=runs,
        manual_dates=happened.get("manual", set()),
    )

    verdicts = judge(history, until=40)

    assert {at: verdict for at, verdict in verdicts.items() if verdict not in ORDINARY} == expected
