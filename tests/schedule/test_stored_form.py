"""Users' databases hold these forms, so later releases must read them. Add to the files; never edit them."""

import json
import os
import subprocess
import sys
from datetime import datetime, timezone
from itertools import islice
from pathlib import Path

import pytest

from airflow_wallclock import Schedule, ScheduleError
from airflow_wallclock.schedule.spec import Spec

FILES = sorted(Path(__file__).parent.glob("stored_version_*.json"))
FORMS = [form for file in FILES for form in json.loads(file.read_text())]
AFTER = datetime(2027, 3, 27, 12, tzinfo=timezone.utc)


@pytest.mark.parametrize("form", FORMS, ids=lambda form: "+".join(form["written"]))
def test_a_stored_form_gives_the_runs_that_it_always_gave(form):
    runs = islice(Schedule.deserialize(form["stored"]).after(AFTER), 3)

    shown = [" ".join(moment.isoformat() for moment in (run.run_after, *(run.window or ()))) for run in runs]
    assert shown == form["runs"]


def test_the_files_have_every_argument():
    assert {name for form in FORMS for name in form["stored"]} == {"version", *Spec._fields} - {"skip_times"}


@pytest.mark.parametrize("seed", ["1", "2"])
def test_every_process_writes_the_same_text(seed):
    program = (
        "import json, sys; from airflow_wallclock import Schedule;"
        "print(json.dumps([Schedule(**form['written']).serialize() for form in json.load(sys.stdin)]))"
    )
    written = subprocess.check_output(
        [sys.executable, "-c", program],
        input=json.dumps(FORMS).encode(),
        env=os.environ | {"PYTHONHASHSEED": seed},
    )

    assert written.decode().strip() == json.dumps([form["stored"] for form in FORMS])


def test_a_newer_version_is_refused_with_the_remedy():
    with pytest.raises(
        ScheduleError, match=r"format version 3, .* reads versions up to 2\. Install the same, newest"
    ):
        Schedule.deserialize({"version": 3, "timezone": "UTC", "moon": "full"})


@pytest.mark.parametrize("newer", [{"timezone": "Europe/Atlantis"}, {"calendar": "ZZ"}])
def test_a_name_that_only_another_component_knows_is_refused_with_the_remedy(newer):
    stored = Schedule(calendar="DE", timezone="UTC").serialize() | newer

    with pytest.raises(ScheduleError, match="on every Airflow component"):
        next(Schedule.deserialize(stored).after(AFTER))


def test_opening_a_stored_form_repeats_no_refusal():
    never = Schedule.deserialize({"version": 1, "timezone": "UTC", "cron": ["0 0 30 2 *"]})

    assert list(never.after(AFTER)) == []
