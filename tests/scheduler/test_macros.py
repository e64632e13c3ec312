"""The macros, rendered with the context and Jinja environment that Airflow gives a task."""

import inspect
import os
import subprocess
import sys

import jinja2
import pytest

from tests.harness.scheduler import AIRFLOW
from tests.harness.scheduler_dags import dag_file, wallclock

SHANGHAI = "Asia/Shanghai"
PREVIOUS_DAY = wallclock("06:00", timezone=SHANGHAI, covers="previous day")
STOCK_MIDNIGHT = f'CronDataIntervalTimetable("0 0 * * *", "{SHANGHAI}")'

needs_dateless_runs = pytest.mark.skipif(AIRFLOW < (3, 0), reason="every Airflow 2 run has dates")
ours_and_stock = pytest.mark.parametrize("schedule", [PREVIOUS_DAY, STOCK_MIDNIGHT], ids=["ours", "stock"])

# Macro, arguments after the value, and the result for midnight on Monday 1 June 2020 in Shanghai.
# In UTC, that is still Sunday.
OF_A_VALUE = [
    ("local", (), "2020-06-01T00:00:00+08:00"),
    ("local", ("America/New_York",), "2020-05-31T12:00:00-04:00"),
    ("local_dt", (), "2020-06-01 00:00:00"),
    ("local_dt", ("%d.%m. %H:%M", "Asia/Tokyo"), "01.06. 01:00"),
    ("local_ds", (), "2020-06-01"),
    ("local_ds", ("UTC",), "2020-05-31"),
    ("local_ds_nodash", (), "20200601"),
    ("local_ts", (), "2020-06-01T00:00:00+08:00"),
    ("local_ts_nodash", (), "20200601T000000"),
    ("cst", (), "2020-06-01T00:00:00+08:00"),
    ("cst", (9,), "2020-06-01T01:00:00+09:00"),
    ("is_business_day", (), "True"),
]


def run_for_first_of_june(scheduler, schedule=PREVIOUS_DAY, kind="scheduled", **dag):
    """A run of that kind whose data interval is 1 June 2020 in Shanghai."""
    scheduler.set_clock("2020-06-01 17:00", SHANGHAI)
    scheduler.deploy(dag_file(schedule, **dag), paused=kind != "scheduled")
    scheduler.run_until("2020-06-02 15:00")
    if kind == "backfill":
        scheduler.backfill("2020-06-01 00:00", "2020-06-01 12:00")
    elif kind != "scheduled":
        scheduler.trigger(logical_date="now" if kind == "manual" else None)
    return scheduler.runs()[-1]


def in_every_way(scheduler, run, name, *arguments, value=None):
    """What the macro gives in each way of calling it. `value` names a key of the context."""
    from airflow_wallclock import macros

    rest = list(map(repr, arguments))
    listed = ", ".join([value, *rest] if value else rest)
    calls = {"call": f"{name}({listed})", "plugin": f"macros.wallclock.{name}({listed})"}
    if value:
        calls["filter"] = f"{value} | {name}({', '.join(rest)})"
    template = "{%% set it = %s %%}{{ it.isoformat() if it.isoformat is defined else it }}"
    results = scheduler.render(run, {way: template % call for way, call in calls.items()})
    with scheduler.inside_task(run) as context:
        result = getattr(macros, name)(*([context.get(value)] if value else []), *arguments)
    results["import"] = result.isoformat() if hasattr(result, "isoformat") else str(result)
    assert len(set(results.values())) == 1, f"{name} depends on how it is called: {results}"
    return results["call"]


@ours_and_stock
@pytest.mark.parametrize(
    "kind", ["scheduled", "manual", "backfill", pytest.param("dateless", marks=needs_dateless_runs)]
)
def test_every_macro_in_every_way(scheduler, schedule, kind):
    run = run_for_first_of_june(scheduler, schedule, kind)

    for name, arguments, expected in OF_A_VALUE:
        assert in_every_way(scheduler, run, name, *arguments, value="data_interval_start") == expected
        if not arguments:
            assert in_every_way(scheduler, run, name) == expected
    assert (
        in_every_way(scheduler, run, "add_business_days", -1, value="data_interval_start")[:10]
        == "2020-05-29"
    )

    declared = "06:00" if schedule == PREVIOUS_DAY else "00:00"
    declared = declared if kind in ("scheduled", "backfill") else "15:00"
    assert in_every_way(scheduler, run, "scheduled_at") == f"2020-06-02T{declared}:00+08:00"
    assert in_every_way(scheduler, run, "prev_logical_date") == "2020-05-31T00:00:00+08:00"
    assert in_every_way(scheduler, run, "next_logical_date") == "2020-06-02T00:00:00+08:00"


def test_a_filter_is_not_mistaken_for_a_constant(scheduler):
    run = run_for_first_of_june(scheduler)

    assert (
        scheduler.render(run, "{{ none | local_ds }} {{ logical_date | local_dt(fmt='%H') }}")
        == "2020-06-01 00"
    )


def test_local_gives_a_pendulum_datetime_that_counts_in_local_days(scheduler):
    scheduler.set_clock("2026-03-28 05:00")
    scheduler.deploy(dag_file(wallclock("06:00")))
    scheduler.run_until("2026-03-28 07:00")

    template = "{{ local().add(days=1).isoformat() }}"
    assert scheduler.render(scheduler.runs()[0], template) == "2026-03-29T06:00:00+02:00"


@pytest.mark.parametrize(
    ("schedule", "start_date", "offset"),
    [
        (wallclock("06:00", timezone="Asia/Tokyo"), "Asia/Kolkata", "+0900"),
        ('CronTriggerTimetable("0 6 * * *", timezone="Asia/Tokyo")', "Asia/Kolkata", "+0900"),
        ("'0 6 * * *'", "Asia/Kolkata", "+0530"),
        ("timedelta(days=1)", "Asia/Kolkata", "+0530"),
        ("None", "Asia/Kolkata", "+0530"),
        pytest.param(
            "None", None, "+0000", marks=pytest.mark.skipif(AIRFLOW < (2, 8), reason="it needs a start_date")
        ),
    ],
)
def test_the_zone_is_the_timetables_then_the_dags_then_airflows(scheduler, schedule, start_date, offset):
    start_date = start_date and f"pendulum.datetime(2020, 1, 1, tz={start_date!r})"
    scheduler.deploy(dag_file(schedule, start_date=start_date), paused=True)

    assert scheduler.render(scheduler.trigger(), "{{ local_dt(fmt='%z') }}") == offset


def test_neighbours_of_a_stock_trigger_timetable(scheduler):
    run = run_for_first_of_june(scheduler, f'CronTriggerTimetable("0 6 * * 1-5", timezone="{SHANGHAI}")')

    names = "prev_logical_date", "scheduled_at", "next_logical_date"
    template = ", ".join(f"{{{{ {name}() | local_dt }}}}" for name in names)
    assert scheduler.render(run, template) == "2020-06-01 06:00:00, 2020-06-02 06:00:00, 2020-06-03 06:00:00"


def test_a_run_cleared_after_an_edit_still_knows_its_declared_time(scheduler):
    run = run_for_first_of_june(scheduler)
    scheduler.deploy(dag_file(wallclock("09:00", timezone=SHANGHAI, covers="previous day")))
    scheduler.clear(run)

    assert scheduler.render(run, "{{ local_dt(scheduled_at()) }}") == "2020-06-02 06:00:00"


@needs_dateless_runs
def test_a_dateless_runs_missing_dates_come_from_the_manual_window(scheduler):
    run = run_for_first_of_june(scheduler, kind="dateless")

    names = ["logical_date", "data_interval_start", "data_interval_end"]
    days = ["2020-06-01", "2020-06-01", "2020-06-02"]
    for call in ("local_ds(%s)", "%s | local_ds", "macros.wallclock.local_ds(%s)"):
        assert scheduler.render(run, [f"{{{{ {call % name} }}}}" for name in names]) == days


@pytest.mark.parametrize("kind", ["scheduled", pytest.param("dateless", marks=needs_dateless_runs)])
def test_any_other_undefined_name_is_an_error(scheduler, kind):
    run = run_for_first_of_june(scheduler, kind=kind)

    for call in ("local_ds(logcal_date)", "logcal_date | cst", "macros.wallclock.local(logcal_date)"):
        with pytest.raises(jinja2.UndefinedError, match="logcal_date"):
            scheduler.render(run, f"{{{{ {call} }}}}")
    with pytest.raises(jinja2.UndefinedError, match="logical_date"):
        scheduler.render(run, "{{ local_ds(params.logical_date) }}")


def test_without_parentheses_a_macro_gives_its_value_or_says_what_is_missing(scheduler):
    run = run_for_first_of_june(scheduler)

    names = {name for name, _, _ in OF_A_VALUE} | {"scheduled_at", "prev_logical_date", "next_logical_date"}
    for name in [*names, *(f"macros.wallclock.{name}" for name in names)]:
        try:
            rendered = scheduler.render(run, f"day {{{{ {name} }}}}")
        except Exception as error:
            rendered = error
        if isinstance(rendered, Exception):
            assert f"{name.rpartition('.')[2]}(" in str(rendered)
        else:
            assert rendered == scheduler.render(run, f"day {{{{ {name}() }}}}")


def test_a_dags_own_macro_and_filter_win(scheduler):
    run = run_for_first_of_june(
        scheduler,
        user_defined_macros='{"local_ds": lambda value: f"own macro of {value}", "local": "own text"}',
        user_defined_filters='{"cst": lambda value: f"own filter of {value}"}',
    )

    templates = [
        "{{ local_ds(none) }}",
        "{{ none | cst }}",
        "{{ local }}, {{ local | upper }}{% for cst in [1] %} {{ cst + cst }}{% endfor %}",
        "{{ macros.wallclock.local_ds() }}",
        "{{ local_dt() }}",
    ]
    assert scheduler.render(run, templates) == [
        "own macro of None",
        "own filter of None",
        "own text, OWN TEXT 2",
        "2020-06-01",
        "2020-06-01 00:00:00",
    ]


@pytest.mark.parametrize("undefined", ["StrictUndefined", "Undefined"])
def test_a_stock_dags_own_variables_may_have_the_macros_names(scheduler, undefined):
    from airflow_wallclock.macros import MACROS

    scheduler.deploy(dag_file("None", header="import jinja2", template_undefined=f"jinja2.{undefined}"))
    templates = [
        "{{ NAME | default('remote') }}",
        "{{ NAME if NAME is defined else 'remote' }}",
        "{% if NAME is undefined %}remote{% endif %}",
        "{% set it = NAME %}{{ it | d('remote') }}",
    ]
    if undefined == "Undefined":
        templates += ["{% if not NAME %}remote{% endif %}", "{{ NAME or 'remote' }}", "remote{{ cst }}"]
    run = scheduler.trigger()

    rendered = scheduler.render(run, [text.replace("NAME", name) for text in templates for name in MACROS])
    assert set(rendered) == {"remote"}
    assert scheduler.render(run, "{% if local_ds is defined %}{{ local_ds() }}{% endif %}") == "2026-03-02"


def test_a_macro_shows_the_arguments_that_its_caller_gives():
    from airflow_wallclock.macros import local_dt

    assert list(inspect.signature(local_dt).parameters) == ["value", "fmt", "tz"]


def test_macros_work_in_native_templates(scheduler):
    run = run_for_first_of_june(scheduler, render_template_as_native_obj=True)

    assert scheduler.render(run, ["{{ local_ds() }}", "{{ is_business_day() }}"]) == ["2020-06-01", True]
    assert scheduler.render(run, "{{ local() }}") == run.logical_date


@pytest.mark.parametrize("ours", [True, False], ids=["ours", "stock"])
@pytest.mark.parametrize(("zone", "offset"), [("America/Mexico_City", "-06:00"), ("Asia/Almaty", "+05:00")])
def test_zone_rules_are_current_even_where_pendulums_are_old(scheduler, zone, offset, ours):
    scheduler.set_clock("2026-07-15 05:00", zone)
    scheduler.deploy(
        dag_file(
            wallclock("06:00", timezone=zone) if ours else "None",
            start_date=f"pendulum.datetime(2020, 1, 1, tz={zone!r})",
        )
    )
    scheduler.run_until("2026-07-15 06:00")
    run = scheduler.runs()[0] if ours else scheduler.trigger()

    six = f"2026-07-15T06:00:00{offset}"
    assert run.created == scheduler.instant(six)
    templates = ["{{ local_ts() }}", "{{ local().isoformat() }}", "{{ scheduled_at().isoformat() }}"]
    assert scheduler.render(run, templates) == [six] * 3
    assert scheduler.render(run, "{{ local().add(days=1).isoformat() }}") == f"2026-07-16T06:00:00{offset}"
    assert (
        scheduler.render(run, "{{ local().start_of('day').isoformat() }}") == f"2026-07-15T00:00:00{offset}"
    )


def test_business_days_follow_the_timetables_calendar_unless_one_is_given(scheduler):
    scheduler.set_clock("2026-04-03 09:00")  # Good Friday
    scheduler.deploy(dag_file(wallclock("06:00", calendar="DE")))
    run = scheduler.trigger()

    templates = {
        "{{ is_business_day() }}": "False",
        "{{ is_business_day(calendar='JP') }}": "True",
        "{{ add_business_days(logical_date, 1) | local_ds }}": "2026-04-07",
        "{{ add_business_days(logical_date, 1, calendar='JP') | local_ds }}": "2026-04-06",
        "{{ logical_date | add_business_days(-2) | local_ds }}": "2026-04-01",
    }
    assert scheduler.render(run, list(templates)) == list(templates.values())


def assert_refused(scheduler, run, message, *templates):
    for template in templates:
        with pytest.raises((TypeError, ValueError, jinja2.UndefinedError), match=message):
            scheduler.render(run, template)


native_or_not = pytest.mark.parametrize("native", [False, True], ids=["text", "native"])


@native_or_not
def test_a_macro_that_is_not_called_is_never_taken_for_its_value(scheduler, native):
    assert_refused(
        scheduler,
        run_for_first_of_june(scheduler, render_template_as_native_obj=native),
        "with parentheses",
        "{% if is_business_day %}open{% endif %}",
        "{{ local_ds == '2020-06-01' }}",
        "{{ {'days': [local_ds]} }}",
        "{{ [[macros.wallclock.local_ds]] }}",
        "{{ local_ds[:4] }}",
        "{{ scheduled_at.year }}",
        "{{ scheduled_at | local_dt }}",
    )


@native_or_not
def test_an_empty_value_is_never_taken_for_the_runs_own_date(scheduler, native):
    run = run_for_first_of_june(scheduler, render_template_as_native_obj=native, params='{"day": None}')

    assert_refused(
        scheduler,
        run,
        "empty value",
        "{{ local_ds(params.day) }}",
        "{{ local_dt(fmt='%Y', value=params.day) }}",
        "{{ params.day | cst }}",
        "{{ macros.wallclock.add_business_days(params.get('other'), 1) }}",
        "{{ [params.day] | map('local_ds') | list }}",
        "{{ local_ds(none) }} {{ local_ds(params.day) }}",
    )
    if AIRFLOW < (3, 0):  # Airflow 3's are lazy, as in the test below
        name = "prev_data_interval_start_success"
        assert_refused(scheduler, run, "empty value", f"{{{{ local({name}) }}}}", f"{{{{ {name} | local }}}}")

    written = [
        "{{ local_dt(None, '%Y-%m-%d') }}",
        "{{ local_ds(value=none) }}",
        "{{ none | local_ds }}",
        "{{ macros.wallclock.local_ds(none, none) }}",
        "{{ local_ds(params.day or none) }}",
        "{{ (params.day if params.day else none) | local_ds }}",
        "{{ local_ds(add_business_days(none, 0)) }}",
        "{{ local_ds if local_ds is defined else ds }}",
    ]
    assert scheduler.render(run, written) == ["2020-06-01"] * len(written)


def test_lazy_values(scheduler):
    from lazy_object_proxy import Proxy

    from airflow_wallclock.macros import local_dt

    run = run_for_first_of_june(scheduler)
    with scheduler.inside_task(run):
        assert local_dt(Proxy(lambda: run.logical_date)) == "2020-06-01 00:00:00"
        with pytest.raises(ValueError, match="empty value"):
            local_dt(Proxy(lambda: None))


def test_airflows_own_formats_are_read_or_refused_with_the_cause(scheduler):
    run = run_for_first_of_june(scheduler)

    values = ["ts", "ts_nodash_with_tz", "local_ts()", "'2020-05-31T16:00:00.5Z'", "'20200531T160000.5+0000'"]
    rendered = scheduler.render(run, [f"{{{{ {value} | local_dt }}}}" for value in values])
    assert rendered == ["2020-06-01 00:00:00"] * len(values)
    assert_refused(scheduler, run, "has no zone: it is UTC if", "{{ ts_nodash | local_dt }}")


def test_a_ds_in_utc_is_not_passed_off_as_local(scheduler):
    run = run_for_first_of_june(scheduler, STOCK_MIDNIGHT)

    assert_refused(scheduler, run, "Airflow's ds, a UTC date", "{{ ds | local_ds }}", "{{ cst(ds_nodash) }}")
    as_asked = "{{ local_ds(ds, 'UTC') }} {{ local_ds('2020-05-31') }} {{ add_business_days(ds, 1) }}"
    assert scheduler.render(run, as_asked) == "2020-05-31 2020-05-31 2020-06-01"


def test_a_mistaken_call_is_told_what_the_macro_takes(scheduler):
    run = run_for_first_of_june(scheduler)

    assert_refused(scheduler, run, r"Write local_dt\(fmt='%Y'\)", "{{ local_dt('%Y') }}")
    assert_refused(scheduler, run, r"^scheduled_at\(\): too many", "{{ scheduled_at(logical_date) }}")
    assert_refused(scheduler, run, r"^local\(value=None, tz=None\): .*'zone'", "{{ local(zone='UTC') }}")


def test_a_file_that_a_template_imports_has_the_runs_zone_and_date(scheduler, tmp_path):
    (tmp_path / "days.sql").write_text("{% macro of(it) %}{{ local_ds(it) }} {{ local_ds() }}{% endmacro %}")
    run = run_for_first_of_june(scheduler, template_searchpath=repr(str(tmp_path)))

    template = "{% import 'days.sql' as days %}{{ days.of(logical_date) }}"
    assert scheduler.render(run, template) == "2020-06-01 2020-06-01"


@pytest.mark.skipif(AIRFLOW >= (3, 0), reason="Airflow 3 dropped these names")
def test_airflow_2s_own_neighbours_work_on_our_timetable(scheduler):
    template = "{{ local_ds(prev_execution_date) }} {{ local_ds(next_execution_date) }}"

    assert scheduler.render(run_for_first_of_june(scheduler), template) == "2020-05-31 2020-06-02"


def test_in_a_process_that_a_task_started_the_zone_must_be_given():
    program = "from airflow_wallclock.macros import *; print(local_ds(VALUE, 'Asia/Tokyo')); local_ds(VALUE)"
    result = subprocess.run(
        [sys.executable, "-c", program.replace("VALUE", "'2020-05-31T16:00Z'")],
        env={**os.environ, "AIRFLOW_CTX_DAG_ID": "dag"},
        capture_output=True,
        text=True,
    )

    assert "2020-06-01" in result.stdout
    assert "Give a zone as tz=" in result.stderr
