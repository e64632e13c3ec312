"""`check` on many files: levels, what is said once, and files that hang or exit."""

import pytest

from tests.harness.checking import dag, delta, echo, interval, rules, trigger
from tests.harness.scheduler_dags import IMPORTS, moment
from tests.harness.version import AIRFLOW

DAG_FILE = "import airflow, os, signal, time  # dag\n"
UNEVEN = dag(trigger("*/7 * * * *"))


def levels(result):
    return {(each["dag_id"], each["rule"]): each["level"] for each in result.json}


def test_notes_take_one_line_and_fail_only_when_strict(check):
    files = {name: dag(trigger("0 6 * * *"), dag_id=name, catchup=False) for name in "abcd"}
    assert check(**files)[:2] == (
        0,
        "note: fires-on-unpause in 4 DAGs (a, b, c, ...): unpausing it starts a run at once\n"
        "The setting `[wallclock] pin = *` gives 4 DAGs their fix, with no file edited.\n"
        "Checked 4 DAGs: 0 errors, 4 notes. --strict lists them all.\n",
    )
    strict = check("--strict")
    assert (strict.status, strict.out.count("  fix: WallClockTimetable(")) == (1, 4)
    assert (check("--json").status, check("--json", "--strict").status, len(check("--json").json)) == (
        0,
        1,
        4,
    )


def test_many_errors_fit_two_screens_and_all_are_named(check):
    files = {
        f"job{n}": dag(delta(f"timedelta(days={n})"), dag_id=f"job{n}", catchup=False) for n in range(1, 41)
    }
    out = check(**files, last=dag(trigger("0 6 1-7 * 1"), dag_id="last")).out
    assert len(out.splitlines()) < 60
    assert "  cron-or: " in out
    assert all(f"{name} " in out.replace(",", " ").replace("\n", " ") for name in files)


def test_pinning_mends_what_the_report_says_that_it_does(check, monkeypatch):
    files = {name: dag(delta("timedelta(days=1)"), dag_id=name, catchup=False) for name in "abcd"}
    assert "pin = *` gives 4 DAGs their fix" in check(**files).out
    monkeypatch.setenv("AIRFLOW__WALLCLOCK__PIN", "*")
    assert check("--strict")[:2] == (0, "Checked 4 DAGs: 0 errors, 0 notes.\n")


def test_one_shared_line_is_said_once(check):
    shared = "import pendulum\nARGS = {'start_date': pendulum.now()}\ndef day(context): return context['ds']"
    tasks = "BashOperator(task_id='work', bash_command='', pre_execute=day)"
    arguments = {
        "header": "from team_lines import *",
        "start_date": None,
        "default_args": "ARGS",
        "tasks": tasks,
    }
    files = {f"d{n}": dag(trigger(f"{n} 0 * * *"), dag_id=f"d{n}", **arguments) for n in range(5)}
    out = check("--strict", team_lines=shared, **files).out
    assert (out.count("moving-start-date"), out.count("utc-date")) == (1, 1)
    assert out.count("The same in 4 more DAGs (d1, d2, d3, ...).") == 2
    assert "team_lines.py, line 2" in out
    assert rules(check("--json")).count("moving-start-date") == 5


def test_a_moving_start_date_is_an_error_if_no_run_can_come(check):
    yesterday = {"start_date": "pendulum.yesterday('UTC')", "catchup": False}
    found = levels(
        check(
            "--json",
            daily=dag(interval("0 6 * * *", "UTC"), dag_id="daily", **yesterday),
            weekly=dag(interval("0 6 * * 1", "UTC"), dag_id="weekly", **yesterday),
        )
    )
    assert (found["daily", "moving-start-date"], found["weekly", "moving-start-date"]) == ("note", "error")


def test_catching_up_goes_by_the_dag_and_not_by_a_word_in_its_file(check, tmp_path, monkeypatch):
    if AIRFLOW >= (3,):
        monkeypatch.setenv("AIRFLOW__SCHEDULER__CATCHUP_BY_DEFAULT", "True")
    (tmp_path / "meant.json").write_text('{"catchup": true}')
    source = f"""{IMPORTS}
import json, pathlib
from airflow.{"sdk" if AIRFLOW >= (3,) else "decorators"} import dag
old = dict(schedule={trigger("0 6 * * *")}, start_date={moment("2019-01-01")})
a = DAG("ignored", default_args={{"catchup": False}}, **old)
b = DAG("unstated", **old)
c = dag("decorated", **old)(lambda: None)()
d = DAG("meant", **json.loads(pathlib.Path(__file__).with_name("meant.json").read_text()), **old)
e = DAG("new", **old | dict(start_date={moment("2026-03-02")}))
"""
    result = check("--json", dags=source)
    assert {dag_id: level for (dag_id, _), level in levels(result).items()} == {
        "decorated": "error",
        "ignored": "error",
        "new": "note",
        "unstated": "error",
    }
    assert "every run since 2019-01-01 06:00 CET. Airflow ignores catchup in" in result.json[1]["message"]


def test_a_first_day_long_ago_is_left_out(check):
    assert check("--json", dag=dag(interval("0 6 * * *"), start_date=moment("2019-05-01"))).json == []


def test_a_twin_in_another_region_is_no_stage(check):
    def stage(dag_id, line, task_id):
        return dag(trigger(line), dag_id=dag_id, tasks=echo("true").replace("work", task_id))

    files = {
        "a": stage("sales_load_paris", "0 4 * * *", "load_paris"),
        "b": stage("sales_load_tokyo", "10 4 * * *", "load_tokyo"),
        "c": stage("stock_eu", "0 8 * * *", "count"),
        "d": stage("stock_apac", "10 8 * * *", "recount"),
    }
    assert check("--json", **files).json == []
    assert rules(check("--json", e=stage("stock_totals", "30 8 * * *", "add"))) == ["staggered"]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("os._exit(3)", "it ends the process that loads it (exit status 3)"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "it ends the process that loads it (Killed"),
    ],
)
def test_files_that_end_their_process_stop_no_other(check, code, reason):
    result = check("--json", **dict.fromkeys("abc", DAG_FILE + code), z=UNEVEN)
    assert rules(result) == [*["import-error"] * 3, "uneven-cron"]
    assert reason in result.json[0]["message"]


def test_a_file_that_hangs_stops_no_other(check, monkeypatch):
    section = "DAG_PROCESSOR" if AIRFLOW >= (3,) else "CORE"
    monkeypatch.setenv(f"AIRFLOW__{section}__DAG_FILE_PROCESSOR_TIMEOUT", "5")
    deaf = DAG_FILE + "signal.signal(signal.SIGALRM, signal.SIG_IGN)\ntime.sleep(600)"
    thread = "import threading, time\nthreading.Thread(target=time.sleep, args=[600]).start()\n"
    result = check("--json", a=deaf, z=thread + UNEVEN)
    assert rules(result) == ["import-error", "uneven-cron"]
    assert result.json[0]["message"].endswith("a.py fails to import: it was stopped after 5 seconds")
