"""Each rule of `check`: what it finds, what it leaves alone, and that its fix keeps the DAG's runs."""

import json
import re
import subprocess
import sys
from datetime import timedelta
from itertools import islice
from pathlib import Path

import airflow
import pendulum
import pytest
from airflow.timetables.base import TimeRestriction

from airflow_wallclock import Calendar, WallClockTimetable
from airflow_wallclock.dags.files import load_dag_files
from airflow_wallclock.dags.timetables import time_part
from tests.harness.checking import NOW, dag, delta, echo, interval, rules, trigger
from tests.harness.command import command
from tests.harness.scheduler_dags import EXAMPLES, moment, wallclock
from tests.harness.version import AIRFLOW


def runs(timetable, earliest):
    """As a catch-up from `earliest` would create them."""
    last = None
    while True:
        restriction = TimeRestriction(earliest, None, True)
        info = timetable.next_dagrun_info(last_automated_data_interval=last, restriction=restriction)
        last = info.data_interval
        yield info.run_after.timestamp(), last.start.timestamp(), last.end.timestamp()


def stock_timetable(folder):
    (file,) = load_dag_files([folder])
    return time_part(file.dags[0].timetable)


def evaluate(fix):
    return eval(fix, {"WallClockTimetable": WallClockTimetable})


def assert_same_runs(stock, fix, earliest, count=8):
    expected = list(islice(runs(stock, earliest), count))
    assert list(islice(runs(evaluate(fix), pendulum.from_timestamp(expected[0][1])), count)) == expected


READS_INTERVAL = echo("{{ data_interval_start }} {{ data_interval_end }}")
SHANGHAI_DS = {"tasks": echo("{{ ds }}"), "start_date": moment("2026-01-01 06:00", "Asia/Shanghai")}
FOUND = [
    (
        "drifts",
        dag(delta("timedelta(days=1)"), start_date=moment("2026-01-01 06:00")),
        "runs at 2026-03-29 07:00 CEST instead of 06:00",
    ),
    ("drifts", dag(delta("timedelta(hours=6)")), "runs at 2026-03-29 07:00 CEST instead of 06:00"),
    (
        "fires-on-unpause",
        dag(trigger("0 4 * * *"), catchup=False),
        "Unpaused at 12:02, this runs at once, for 2026-03-02 04:00 CET, instead of waiting until 2026-03-03",
    ),
    ("fires-on-unpause", dag(interval("0 6 * * 1-5"), catchup=False), "for 2026-03-02 06:00 CET"),
    (
        "first-run-late",
        dag(interval("0 6 * * *"), start_date=moment("2026-06-01 17:00"), catchup=False),
        "nothing runs at 2026-06-02 06:00 CEST: the first run is at 2026-06-03 06:00",
    ),
    ("first-run-late", dag(interval("0 6 * * *")), "the first run is at 2026-01-02 06:00"),
    ("utc-date", dag(interval("0 6 * * *", "Asia/Shanghai"), **SHANGHAI_DS), "{{ local_ds() }}"),
    ("utc-date", dag(trigger("* * * * *", "America/Denver"), tasks=echo("{{ ds_nodash }}")), "17:00 MST"),
    ("utc-date", dag(trigger("30 0 * * *", "Europe/London"), tasks=echo("{{ ds }}")), "00:30 BST"),
    ("moving-start-date", dag(trigger("0 6 * * *"), start_date="datetime.now()"), "may never come"),
    ("uneven-cron", dag(trigger("*/7 * * * *")), "from 56 to the next 0 is 4 minutes"),
    ("uneven-cron", dag(trigger("*/90 * * * *")), "is 60 minutes"),
    ("uneven-cron", dag(trigger("0 */5 * * *", "UTC")), "from 20 to the next 0 is 4 hours"),
    ("uneven-cron", dag(trigger("0 0 */2 * *")), "from 31 to the next 1 is 1 day"),
    ("clock-change", dag(trigger("30 2 * * *")), "02:30 does not exist: on 2026-03-29"),
    ("clock-change", dag(trigger("30 1 * * 0", "America/New_York")), "01:30 comes twice: on 2026-11-01"),
    ("cron-or", dag(trigger("0 6 1-7 * 1")), "also on Tuesday 2026-03-03"),
]


@pytest.mark.parametrize(("rule", "source", "consequence"), FOUND, ids=[case[0] for case in FOUND])
def test_a_finding_shows_its_consequence_and_a_fix_with_the_same_runs(
    check, tmp_path, rule, source, consequence
):
    result = check("--json", dag=source)
    (finding,) = result.json
    is_note = rule in ("fires-on-unpause", "first-run-late", "uneven-cron", "clock-change")
    assert (finding["dag_id"], finding["rule"]) == ("dag", rule)
    assert (result.status, finding["level"]) == ((0, "note") if is_note else (1, "error"))
    assert list(finding) == ["dag_id", "rule", "level", "message", "fix"]
    assert consequence in finding["message"]
    assert_same_runs(stock_timetable(tmp_path), finding["fix"], pendulum.datetime(2026, 1, 1, 5))
    if rule not in ("utc-date", "moving-start-date"):  # those take an edit elsewhere too
        assert (
            check(
                "--json", dag=re.sub(r"schedule=.*, start", f"schedule={finding['fix']}, start", source)
            ).json
            == []
        )


KEPT = [
    interval("@hourly"),
    interval("@monthly", "America/New_York"),
    interval("15 6,18 * * mon-fri", "Asia/Kolkata"),
    interval("0 6 L * *", "UTC"),
    interval("0 6 * * 2#2", "EST"),
    # Older croniters read "*/10" beside a weekday their own way, so there that line gets no fix.
    interval(f"*/25 9-11 {'*/10' if AIRFLOW >= (3, 4) else '1,11,21'} * 5", "Asia/Tokyo"),
    trigger("0 6 * * 1-5", more="interval=timedelta(days=1)"),
    trigger("30 * * * *", more="interval=timedelta(hours=2)"),
    trigger("0 0 1 * *", "UTC", more="interval=relativedelta(months=1)"),
    delta("timedelta(minutes=7)"),
    delta("timedelta(minutes=90)"),
    delta("timedelta(hours=36)"),
    delta("timedelta(weeks=1)"),
    delta("relativedelta(days=2)"),
    *["trigger.DeltaTriggerTimetable(timedelta(hours=4))"] * (AIRFLOW >= (2, 11)),
    *["trigger.MultipleCronTriggerTimetable('0 6 * * *', '30 9 * * 6', timezone='UTC')"] * (AIRFLOW >= (3,)),
]


@pytest.mark.parametrize("schedule", KEPT)
def test_a_fix_keeps_times_and_data_intervals(check, tmp_path, schedule):
    # A file that catches up has times of its own. `pendulum.today` gives each a finding, and so a fix.
    start = pendulum.datetime(2026, 1, 5, 6, 20)
    source = dag(schedule, start_date="pendulum.today('UTC').subtract(days=56).at(6, 20)")
    (fix,) = {finding["fix"] for finding in check("--json", dag=source).json}
    assert_same_runs(stock_timetable(tmp_path), fix, start)


def test_a_fix_for_months_keeps_the_day(check, tmp_path):
    source = dag(delta("relativedelta(months=3)"), start_date="pendulum.datetime(2026, 4, 15, 6)")
    (finding,) = check("--json", dag=source).json
    assert_same_runs(stock_timetable(tmp_path), finding["fix"], pendulum.datetime(2026, 4, 15, 6))


@pytest.mark.parametrize("line", ["30 2 * * *", "0 2 * * 0", "*/20 2 * * *", "0 */2 * * *", "*/30 * * * *"])
@pytest.mark.parametrize("eve", [pendulum.datetime(2026, 3, 28, 20), pendulum.datetime(2026, 10, 24, 20)])
def test_a_fix_does_the_same_at_a_clock_change(check, tmp_path, line, eve):
    if AIRFLOW < (2, 8) and line.startswith(("*/20", "0 */2")):
        pytest.skip("Airflow 2.7 leaves the line's times at a clock change, which the fix mends")
    (fix,) = {finding["fix"] for finding in check("--json", dag=dag(trigger(line), catchup=False)).json}
    assert_same_runs(stock_timetable(tmp_path), fix, eve, count=14)


@pytest.mark.parametrize("line", ["30 1-3 * * *", "*/10 1-3 * * *", "0 6,18 * 3,10 *"])
def test_a_line_that_old_airflows_stumble_over_still_gets_its_fix(check, line):
    source = dag(interval(line, "America/New_York"), catchup=False)
    findings = check("--json", now=pendulum.datetime(2026, 2, 2), dag=source).json
    assert {finding["fix"].partition(", ")[0] for finding in findings} == {f'WallClockTimetable("{line}"'}


def test_no_fix_is_offered_that_would_change_the_runs(check):
    source = dag(delta("relativedelta(months=1)"), start_date="pendulum.datetime(2026, 5, 31)")
    (finding,) = check("--json", dag=source).json  # Airflow goes from 30 June to 30 July
    assert not finding["fix"].startswith("WallClockTimetable")


def test_times_that_depend_on_unpausing(check):
    source = dag("timedelta(days=1)", start_date="pendulum.datetime(2026, 1, 1, 6)", catchup=False)
    result = check("--json", dag=source)
    assert rules(result) == ["drifts", "fires-on-unpause"]
    assert result.json[0]["fix"].startswith('WallClockTimetable("06:00", timezone="UTC"')
    # Airflow 2.11 rounds to midnight UTC; the others count from this moment.
    assert ("at 2026-03-03 00:00" if AIRFLOW[:2] == (2, 11) else "at 11:02") in result.json[0]["message"]


@pytest.mark.parametrize("schedule", [trigger("0 6 * * *"), wallclock("06:00", max_delay="1h")])
def test_an_empty_window_gets_one_and_keeps_its_times(check, schedule):
    (finding,) = check("--json", dag=dag(schedule, tasks=READS_INTERVAL)).json
    assert finding["rule"] == "empty-window"
    run = next(evaluate(finding["fix"]).schedule.after(NOW))
    assert [edge.isoformat() for edge in run.window] == [f"2026-03-0{day}T06:00:00+01:00" for day in (2, 3)]
    assert ("max_delay" in finding["fix"]) == ("max_delay" in schedule)


INNOCENT = {
    "manual": dag("None", start_date="datetime.now()", tasks=READS_INTERVAL),
    "once": dag('"@once"', catchup=False),
    "ours": dag(wallclock("02:30", covers="previous day"), catchup=False, tasks=echo("{{ local_ds() }}")),
    "catching up on purpose": dag(interval("@daily"), tasks=READS_INTERVAL),
    "not yet begun": dag(trigger("0 6 * * *"), catchup=False, start_date=moment("2026-06-01")),
    "ended": dag(interval("*/7 2 * * *"), catchup=False, end_date=moment("2026-02-01")),
    "ds is local": dag(trigger("0 12 * * *"), tasks=echo("{{ ds }}")),
    "ds is not read": dag(trigger("0 6 * * *", "Asia/Shanghai"), tasks=echo("echo ds {{ params.ds }}")),
    "one edge is read": dag(trigger("0 6 * * *"), tasks=echo("{{ data_interval_end }}")),
    "even steps": dag(trigger("*/15 */6 * */3 *", "UTC")),
    "steps that stop": dag(trigger("*/45 9 * * *", "UTC")),
    "hourly through a change": dag(trigger("30 * * * *")),
    "never on the day of a change": dag(trigger("30 2 * * 1-5")),
    "a delta that fits the change": dag(delta("timedelta(minutes=30)")),
    "a daily delta in a fixed zone": dag(delta("timedelta(days=1)"), start_date="datetime(2026, 1, 1)"),
    "a fixed fraction": dag(trigger("0 6 * * *"), start_date="datetime(2026, 1, 1, 0, 0, 0, 5)"),
    "a clock read elsewhere": dag(trigger("0 6 * * *"), params="{'start_date': str(datetime.now())}"),
}


@pytest.mark.parametrize("name", INNOCENT)
def test_no_false_alarm(check, name):
    result = check("--json", dag=INNOCENT[name])
    assert (result.status, result.json) == (0, [])


def test_a_moving_start_date_in_shared_default_args(check):
    shared = "import pendulum\ndef recently(): return pendulum.yesterday()\nARGS = {'start_date': recently()}"
    header = "from team_defaults import ARGS"
    result = check(
        "--json",
        team_defaults=shared,
        moving=dag(
            trigger("0 6 * * *"), dag_id="moving", header=header, start_date=None, default_args="ARGS"
        ),
        fixed=dag(trigger("0 6 * * *"), dag_id="fixed", header=header),
    )
    assert [(finding["dag_id"], finding["rule"]) for finding in result.json] == [
        ("moving", "moving-start-date")
    ]


@pytest.mark.parametrize("start", ["datetime.now()", "pendulum.yesterday()"])
def test_a_moving_start_date_under_our_timetable(check, start):
    source = dag(wallclock("06:00", covers="previous day"), start_date=start)
    assert rules(check("--json", dag=source)) == ["moving-start-date"]


@pytest.mark.skipif(AIRFLOW < (3,), reason="Airflow 2 needs a start_date")
def test_without_a_start_date_it_still_fires_after_a_pause(check):
    (finding,) = check("--json", dag=dag(trigger("0 6 * * *"), start_date=None, catchup=False)).json
    assert finding["message"].startswith("Paused for a while and unpaused at 12:02, this runs at once")


@pytest.mark.skipif(AIRFLOW < (3,), reason="assets came with Airflow 3")
def test_a_fix_leaves_the_assets_in_place(check):
    source = dag(
        f"AssetOrTimeSchedule(timetable={trigger('0 6 * * *')}, assets=Asset('a'))",
        header="from airflow.sdk import Asset\nfrom airflow.timetables.assets import AssetOrTimeSchedule",
        catchup=False,
    )
    (finding,) = check("--json", dag=source).json
    assert finding["message"].endswith("The fix goes in AssetOrTimeSchedule's timetable=.")


def test_the_end_of_holiday_data(check):
    end = Calendar("CN").known_until()
    last_day = pendulum.datetime(end.year, end.month, end.day, 4)
    source = dag(wallclock("09:00", timezone="Asia/Shanghai", calendar="CN"), start_date=moment("2020-01-01"))
    assert check("--json", now=last_day - timedelta(days=61), dag=source).json == []
    (finding,) = check("--json", now=last_day - timedelta(days=60)).json
    assert (finding["rule"], str(end) in finding["message"]) == ("calendar-ends", True)


def test_stages_ordered_by_the_clock_are_a_note(check):
    lines = {"extract": "0 4 * * *", "transform": "30 4 * * *", "billing": "45 4 * * *", "load": "0 9 * * *"}
    result = check("--json", **{name: dag(trigger(line), dag_id=name) for name, line in lines.items()})
    (finding,) = result.json
    assert (result.status, finding["dag_id"], finding["rule"]) == (0, "transform", "staggered")
    assert "04:30, 30 minutes after extract" in finding["message"]

    sensors = "airflow.providers.standard.sensors" if AIRFLOW >= (3,) else "airflow.sensors"
    waiting = dag(
        trigger(lines["transform"]),
        dag_id="transform",
        header=f"from {sensors}.external_task import ExternalTaskSensor\nHALF = timedelta(minutes=30)",
        tasks="ExternalTaskSensor(task_id='wait', external_dag_id='extract', execution_delta=HALF)",
    )
    assert check("--json", transform=waiting).json == []


def test_a_prefix_that_a_whole_team_uses_makes_no_stages(check):
    files = {f"etl_{n}": dag(trigger(f"{n} 4 * * *", "UTC"), dag_id=f"etl_{n}") for n in range(11)}
    assert check("--json", **files).json == []


def test_a_dag_id_in_two_files(check):
    (finding,) = check("--json", one=dag("None"), other=dag("None")).json
    assert re.search(r"other\.py .* is also in .*one\.py", finding["message"])


def test_ignoring(check):
    files = {name: dag(trigger("*/7 * * * *"), dag_id=name, catchup=False) for name in ("old_a", "new_b")}

    def left(*words):
        return [f"{each['dag_id']}:{each['rule']}" for each in check("--json", *words, **files).json]

    assert left("--ignore", "fires-on-unpause") == ["new_b:uneven-cron", "old_a:uneven-cron"]
    assert left("--ignore-dag", "old_*", "--ignore", "new_b:uneven-cron") == ["new_b:fires-on-unpause"]
    assert check("--ignore", "uneven-cron,fires-on-unpause")[:2] == (
        0,
        "Checked 2 DAGs: 0 errors, 0 notes, 4 ignored.\n",
    )
    check("--ignore", "drift").assert_refused("Did you mean 'drifts'?")


def test_a_broken_file_or_timetable_is_reported_and_the_rest_are_checked(check, tmp_path):
    (tmp_path / ".airflowignore").write_text("left_out.py")
    failing = "class Failing(CronTriggerTimetable):\n def next_dagrun_info(self, **_): raise KeyError('x')"
    result = check(
        "--json",
        a="import airflow  # dag\nraise ValueError('[red]one\\ntwo\\x1b[2J')",
        b="import airflow, sys  # dag\nsys.exit(0)",
        c="import airflow  # dag\ndef (",
        d=dag("Failing('@daily', timezone='UTC')", dag_id="d", header=failing),
        e=dag(trigger("*/7 * * * *"), header="print('noise')"),
        left_out="import airflow  # dag\n1 / 0",
    )
    assert rules(result) == [*["import-error"] * 3, "timetable-error", "uneven-cron"]
    assert r"a.py fails to import: ValueError: [red]one two\x1b[2J (line 2)" in check().out
    assert result.json[2]["message"].endswith("SyntaxError: invalid syntax (line 2)")


def test_an_import_error_has_its_own_remedy_and_no_traceback(tmp_path):
    files = {
        "cron": dag("'0 25 * * *'"),
        "module": "import airflow, no_such_module  # dag",
        "variable": "import airflow  # dag\nraise KeyError('Variable line does not exist')",
    }
    for name, source in files.items():
        (tmp_path / f"{name}.py").write_text(source)

    # In a process of its own, since pytest takes over Airflow's logging.
    words = [sys.executable, "-m", "airflow_wallclock.cli", "check", tmp_path, "--json"]
    finished = subprocess.run(words, capture_output=True, text=True, check=False)

    cron, module, variable = (finding["fix"] for finding in json.loads(finished.stdout))
    assert (cron, "PYTHONPATH" in module, "AIRFLOW_VAR_" in variable) == ("Repair the file.", True, True)
    assert "Traceback" not in finished.stderr
    assert str(tmp_path) not in finished.stderr


def test_a_file_in_a_subfolder_imports_from_the_dags_folder(capfd, tmp_path):
    (team := tmp_path / "dags" / "team").mkdir(parents=True)
    (team.parent / "shared_lines.py").write_text("LINE = '*/7 * * * *'")
    (team / "report.py").write_text(dag("LINE", header="from shared_lines import LINE"))
    assert rules(command(capfd, "check", team / "report.py", "--json")) == ["uneven-cron"]


def test_a_file_that_queries_a_missing_database_is_a_note(check):
    query = "import sqlalchemy as s  # airflow dag\n"
    query += "s.create_engine('sqlite://').connect().execute(s.text('select * from dag'))"
    result = check("--json", dag=query)
    assert (result.status, rules(result)) == (0, ["needs-database"])


def test_a_variable_comes_from_the_environment(check, monkeypatch):
    monkeypatch.setenv("AIRFLOW_VAR_LINE", "*/7 * * * *")
    header = f"from airflow.{'sdk' if AIRFLOW >= (3, 1) else 'models'} import Variable"
    assert rules(check("--json", dag=dag("Variable.get('line')", header=header))) == ["uneven-cron"]


def test_the_terminal_shows_one_fix_for_a_dag(check):
    lines = check(
        "--strict", dag=dag(trigger("0 6 * * *"), catchup=False, tasks=READS_INTERVAL)
    ).out.splitlines()
    assert [line for line in lines if "WallClockTimetable" in line] == [
        '  fix: WallClockTimetable("0 6 * * *", timezone="Europe/Berlin", covers="interval",'
        ' dates="utc", missed="latest")'
    ]
    assert lines[-1] == "Checked 1 DAG: 1 error, 1 note."


def test_a_wrong_path_does_not_pass(check, capfd, tmp_path):
    check().assert_refused("found no DAG")
    command(capfd, "check", tmp_path / "dag").assert_refused("does not exist")


def test_this_projects_examples_are_clean(capfd):
    assert set(rules(command(capfd, "check", EXAMPLES, "--json"))) <= {"calendar-ends"}


def test_airflows_own_examples(capfd):
    folder = Path(airflow.__file__).with_name("example_dags")
    findings = command(
        capfd, "check", folder, "--json", "--ignore=needs-database,import-error,removed-in-3"
    ).json
    dags = {dag.dag_id: dag for file in load_dag_files([folder]) for dag in file.dags}
    assert {finding["rule"] for finding in findings} - {"drifts"} == {"fires-on-unpause"}
    assert len({(finding["dag_id"], finding["rule"]) for finding in findings}) == len(findings)
    for finding in findings:
        stock = time_part(dags[finding["dag_id"]].timetable)
        restriction = TimeRestriction(pendulum.datetime(2021, 1, 1), None, dags[finding["dag_id"]].catchup)
        first = stock.next_dagrun_info(last_automated_data_interval=None, restriction=restriction)
        assert first.run_after <= pendulum.now()
        if finding["fix"].startswith("WallClockTimetable"):
            start = next(runs(evaluate(finding["fix"]), pendulum.datetime(2026, 1, 1)))[1]
            assert_same_runs(stock, finding["fix"], pendulum.from_timestamp(start))
