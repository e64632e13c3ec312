"""The rules of `check` about the dates that tasks read: utc-date, shifted-twice and removed-in-3."""

import re

import pendulum
import pytest

from tests.harness.checking import dag, echo, interval, rules, trigger
from tests.harness.scheduler_dags import moment, wallclock
from tests.harness.version import AIRFLOW

SHANGHAI = "Asia/Shanghai"
STOCK = interval("0 0 * * *", SHANGHAI)
LOCAL = wallclock("06:00", timezone=SHANGHAI, covers="previous day")
KEEPS_UTC = wallclock("06:00", timezone=SHANGHAI, covers="previous day", dates="utc")
HEADER = f"""\
from airflow.{"sdk" if AIRFLOW >= (3,) else "decorators"} import task
from airflow_wallclock import WallClockTimetable
from airflow_wallclock.macros import local, local_ds
OFFSET = timedelta(hours=8)
"""


def taskflow(parameters, body):
    return f"@task\ndef work({parameters}):\n    {body}\nwork()"


def estate(schedule, cases):
    """A DAG for each template or tasks, named after its place in the list."""
    tasks = (case if "work" in case else echo(case) for case in cases)
    start = moment("2026-01-01", SHANGHAI)
    return {
        f"d{n}": dag(schedule, dag_id=f"d{n}", tasks=each, header=HEADER, start_date=start)
        for n, each in enumerate(tasks)
    }


@pytest.fixture
def found(check):
    def found(rule, schedule, cases, level="error"):
        """Those of the cases that get this finding."""
        findings = check("--json", **estate(schedule, cases)).json
        assert not {"import-error", "timetable-error"} & {each["rule"] for each in findings}, findings
        ids = {each["dag_id"] for each in findings if (each["rule"], each["level"]) == (rule, level)}
        return [case for n, case in enumerate(cases) if f"d{n}" in ids]

    return found


FROM_THE_CONTEXT = [
    "{{ ds }}",
    "{{ yesterday_ds }}",
    "{{ data_interval_end | ds }}",
    "{{ data_interval_end.subtract(days=1) | ds_nodash }}",
    "{{ data_interval_start.strftime('%Y-%m') }}",
    "{{ logical_date.format('YYYYMMDD') }}",
    "{{ logical_date.year }}",
    "{{ ts[:10] }}",
    "{{ ts.split('T')[0] }}",
    "{% set day = logical_date - macros.timedelta(days=7) %}{{ day.date() }}",
    "{% include 'part.sql' %}",
    "BashOperator.partial(task_id='work').expand(bash_command=['{{ ds }}'])",
    "BashOperator(task_id='work', bash_command='', pre_execute=lambda context: context['ds'])",
    taskflow("ds=None", "pass"),
    taskflow("logical_date=None", "return logical_date.date()"),
    taskflow("**given", "n, end = 1, given['data_interval_end']; return end.to_date_string()"),
    taskflow("**context", "return f\"{context['data_interval_start']:%Y%m%d}\""),
]
ALWAYS_UTC = [
    "{{ dag_run.logical_date.date() }}",
    "{{ ts_nodash[:8] }}",
    taskflow("ti=None", "return ti.get_dagrun().data_interval_end.strftime('%d')"),
]
NO_UTC_DATE = [
    "{{ local_ds() }} {{ local(data_interval_end) | ds }} {{ dag_run.logical_date | local_ds }}",
    "{{ data_interval_end.in_timezone('Asia/Shanghai').subtract(days=1) | ds }}",
    "{{ (logical_date + macros.timedelta(hours=8)).strftime('%Y-%m-%d') }}",
    "{{ ts }} {{ ts_nodash }} {{ data_interval_start.strftime('%Y-%m-%d %H:%M') }}",
    taskflow("logical_date=None", "day = logical_date.astimezone(dag.timezone); return day.date()"),
    taskflow("logical_date=None", "return (logical_date + OFFSET).date()"),
    taskflow("", "return local_ds()"),
]


@pytest.mark.parametrize(
    ("schedule", "wrong"),
    [(STOCK, FROM_THE_CONTEXT + ALWAYS_UTC), (KEEPS_UTC, FROM_THE_CONTEXT + ALWAYS_UTC), (LOCAL, ALWAYS_UTC)],
    ids=["stock", "utc", "local"],
)
def test_a_utc_date_is_found_and_not_once_converted(found, tmp_path, schedule, wrong):
    (tmp_path / "part.sql").write_text("{{ ds_nodash }}")
    assert found("utc-date", schedule, FROM_THE_CONTEXT + ALWAYS_UTC + NO_UTC_DATE) == wrong


@pytest.mark.parametrize(
    ("line", "wrong"),
    [("0 0 1 * *", ["{{ ds }}", "{{ ds[:7] }}"]), ("0 0 2 * *", ["{{ ds }}"]), ("0 9 1 * *", [])],
)
def test_a_month_is_wrong_only_where_it_differs(found, line, wrong):
    last_month = "{{ data_interval_end.subtract(days=3).strftime('%Y-%m') }}"
    assert found("utc-date", interval(line, SHANGHAI), ["{{ ds }}", "{{ ds[:7] }}", last_month]) == wrong


def test_a_utc_date_in_an_alert_is_a_note(found):
    alert = "BashOperator(task_id='work', bash_command='', on_failure_callback=lambda context: context['ds'])"
    assert found("utc-date", STOCK, [alert, "{{ ds }}"], level="note") == [alert]


def test_the_advice_fits_the_place_and_the_timetable(check):
    cases = ["{{ ds }}", taskflow("ds=None", "print(ds)"), "{{ dag_run.logical_date | ds }}"]
    template, function, run = (each["fix"] for each in check("--json", **estate(KEEPS_UTC, cases)).json)
    assert template.startswith('Write {{ local_ds() }}, or give the timetable dates="local".')
    assert run == "Take the date from local(dag_run.logical_date)."

    # Followed to the letter. As a parameter, local_ds would be None.
    call, statement = re.match(r"Call (\S+) in the function's body, after `(.+?)`", function).groups()
    assert (call, statement) == ("local_ds()", "from airflow_wallclock.macros import local_ds")
    followed = estate(KEEPS_UTC, ["{{ local_ds() }}", taskflow("", f"{statement}; print({call})"), "true"])
    assert check("--json", **followed).json == []


CONTEXT_SHIFTED = [
    "{{ (logical_date + macros.timedelta(hours=8)).strftime('%Y-%m-%d') }}",
    "{{ data_interval_end.add(hours=8) }}",
    "{{ data_interval_start.strftime('%Y-%m-%dT%H:%M:%SZ') }}",
    "{{ ds }}T00:00:00Z",
    taskflow("logical_date=None", "return logical_date + timedelta(days=-1, hours=8)"),
    taskflow("**context", "return context['logical_date'] + OFFSET"),
]
MACRO_SHIFTED = [
    "{{ local() + macros.timedelta(hours=8) }}",
    "{{ local_ds(logical_date + macros.timedelta(hours=8)) }}",
    "{{ local_dt(fmt='%Y-%m-%dT%H:%M:%SZ') }}",
    taskflow("", "return local().add(hours=8)"),
]
SHIFTED_ONCE = [
    "{{ logical_date + macros.timedelta(hours=6) }} {{ logical_date - macros.timedelta(hours=8) }}",
    "{{ (dag_run.logical_date + macros.timedelta(hours=8)) | ds }}",
    "{{ logical_date.in_timezone('UTC').strftime('%Y-%m-%dT%H:%M:%SZ') }}",
    "{{ logical_date.strftime('%H:%M %Z') }} {{ logical_date.format('HH:mmZ') }} {{ ds }}Zone",
    "{{ local_dt(fmt='%H:%MZ', tz='UTC') }} {{ local_dt(logical_date, '%H:%MZ', 'UTC') }}",
    "{{ logical_date.subtract(hours=8).strftime('%H:%MZ') }}",
]


@pytest.mark.parametrize(
    ("schedule", "wrong"),
    [
        (LOCAL, CONTEXT_SHIFTED + MACRO_SHIFTED),
        (STOCK, MACRO_SHIFTED),
        (wallclock("06:00", timezone="UTC"), []),
    ],
    ids=["local", "stock", "in UTC"],
)
def test_shifted_twice(found, schedule, wrong):
    assert found("shifted-twice", schedule, CONTEXT_SHIFTED + MACRO_SHIFTED + SHIFTED_ONCE) == wrong


def test_shifts_west_of_utc_and_the_end_of_an_hour(found):
    west = ["{{ logical_date.subtract(hours=5) | ds }}", "{{ logical_date.add(hours=5) | ds }}"]
    assert found("shifted-twice", wallclock("06:00", timezone="America/New_York"), west) == west[:1]
    berlin = ["{{ logical_date.add(hours=1) | ds }}", "{{ logical_date.add(hours=1) }}"]
    assert found("shifted-twice", wallclock(every="1h"), berlin) == berlin[:1]


def test_names_that_airflow_3_lacks(found):
    removed = [
        "{{ prev_ds }}",
        "{{ local_ds(execution_date) }}",
        "{{ ti.execution_date }}",
        taskflow("**context", "return context['tomorrow_ds_nodash']"),
    ]
    kept = [
        "{{ ds }} {{ params.prev_ds }} {% if execution_date is defined %}2{% endif %}",
        taskflow("**context", "return context.get('logical_date') or context['execution_date']"),
    ]
    assert found("removed-in-3", "None", removed + kept, "error" if AIRFLOW >= (3,) else "note") == removed


def test_what_to_write_for_a_removed_name(check):
    source = dag(trigger("0 6 * * *", "UTC"), tasks=echo("{{ prev_ds_nodash }} {{ execution_date }}"))
    result = check("--json", now=pendulum.datetime(2026, 3, 2), dag=source)
    assert rules(result) == ["removed-in-3"]
    assert result.json[0]["fix"] == (
        "Write logical_date for execution_date, and prev_logical_date() | ds_nodash for prev_ds_nodash."
    )
