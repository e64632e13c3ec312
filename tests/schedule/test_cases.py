"""Schedules with their right answers (model-labelled). Most restate a known scheduler fault."""

import json
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

import pytest

from airflow_wallclock import Schedule

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())


def shown(runs):
    def text(moment):
        return moment.isoformat(timespec="minutes")

    return [
        {"at": text(run.at)} | ({"window": list(map(text, run.window))} if run.window else {}) for run in runs
    ]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    written = Schedule(**case["schedule"])
    expected = case["runs"]
    end = datetime.fromisoformat(expected[-1]["at"]) + timedelta(seconds=1)
    for schedule in written, Schedule.deserialize(json.loads(json.dumps(written.serialize()))):
        assert shown(islice(schedule.after(datetime.fromisoformat(case["after"])), len(expected))) == expected
        assert shown(islice(schedule.before(end), len(expected))) == expected[::-1]
