"""`sensor-misses`: an ExternalTaskSensor that will wait for a run that does not exist."""

import pytest

from tests.harness.checking import MORE_IMPORTS, dag, delta, interval, trigger
from tests.harness.scheduler_dags import moment, wallclock
from tests.harness.version import AIRFLOW

TORONTO = "America/Toronto"
STANDARD = "airflow.providers.standard" if AIRFLOW >= (3,) else "airflow"
HEADER = f"""{MORE_IMPORTS}
from {STANDARD}.operators.python import ShortCircuitOperator
from {STANDARD}.sensors.external_task import ExternalTaskSensor
from airflow_wallclock import latest_run_of
class Custom(CronTriggerTimetable): pass
"""
DAILY, WEEKLY = interval("0 3 * * *", TORONTO), interval("0 4 * * MON", TORONTO)


@pytest.fixture
def misses(check):
    def misses(upstream, downstream, way="", before="", **arguments):
        sensor = f"{before}ExternalTaskSensor(task_id='wait', external_dag_id='up', {way})"
        findings = check(
            "--json",
            up=dag(upstream, dag_id="up", header=HEADER, **arguments),
            down=dag(downstream, dag_id="down", header=HEADER, tasks=sensor),
        ).json
        assert not {"import-error", "timetable-error"} & {each["rule"] for each in findings}, findings
        return [each for each in findings if each["rule"] == "sensor-misses"]

    return misses


def test_a_weekly_sensor_hangs_in_both_clock_change_weeks_until_the_fix_is_pasted(misses):
    (finding,) = misses(DAILY, WEEKLY, "execution_delta=timedelta(days=-6, hours=1)")
    assert (finding["dag_id"], finding["level"]) == ("down", "error")
    assert finding["message"].startswith(
        "In the run at 2026-03-09 04:00 EDT, task wait waits for up's run with the logical date"
        " 2026-03-08 04:00 EDT, and there is none. That happens on 2 days of the next year."
    )
    assert "not the one wanted" not in finding["message"]
    assert finding["fix"].startswith(
        'latest_run_of(WallClockTimetable("0 3 * * *", timezone="America/Toronto"'
    )
    assert misses(DAILY, WEEKLY, f"execution_date_fn={finding['fix']}") == []


MISSED = [
    (trigger("0 3 * * *"), trigger("0 4 * * *"), "", "on every day that it runs"),
    (trigger("0 6 * * 1-5"), trigger("0 6 * * *"), "", "In the run at 2026-03-07 06:00"),
    (trigger("0 5 * * *", "UTC"), trigger("0 6 * * *"), "", "In the run at 2026-03-29 06:00"),
    (wallclock("06:00", covers="previous day"), wallclock("06:00"), "", "on every day"),
    (wallclock(every="5m", skip=["2026-12-25"]), wallclock(every="5m"), "", "on 1 day of"),
    (delta("timedelta(days=1)"), interval("@daily"), "", "In the run at 2026-03-31 00:00"),
    ("Custom('0 6 1-30 * *', timezone='UTC')", trigger("0 6 * * *", "UTC"), "", "on 7 days"),
    (DAILY, WEEKLY, "execution_date_fn=lambda day, **_: [day + timedelta(days=6, hours=-1)]", "on 2 days"),
    (DAILY, WEEKLY, f"execution_date_fn=latest_run_of({wallclock('05:00')})", "on every day"),
    (
        DAILY,
        interval("0 4 * * *", TORONTO),
        "execution_delta=timedelta(days=1, hours=1)",
        "not the one wanted now",
    ),
]


@pytest.mark.parametrize(("upstream", "downstream", "way", "words"), MISSED)
def test_a_run_that_will_not_exist(misses, upstream, downstream, way, words):
    (finding,) = misses(upstream, downstream, way)
    assert words in finding["message"]


@pytest.mark.parametrize(
    ("upstream", "downstream", "way"),
    [
        (DAILY, DAILY, ""),
        (DAILY, interval("0 4 * * *", TORONTO), "execution_delta=timedelta(hours=1)"),
        (interval("@hourly"), wallclock("06:00", covers="previous day"), ""),
        (delta("timedelta(hours=6)"), delta("timedelta(days=1)"), "execution_delta=timedelta(hours=-18)"),
        ("None", WEEKLY, ""),
        (DAILY, WEEKLY, "execution_date_fn=lambda day, ti: day"),
    ],
)
def test_no_false_alarm(misses, upstream, downstream, way):
    assert misses(upstream, downstream, way) == []


def test_a_function_that_does_more_than_arithmetic_is_not_called(misses, tmp_path):
    mark = tmp_path / "called"
    assert misses(DAILY, WEEKLY, f"execution_date_fn=lambda day: open({str(mark)!r}, 'w') and day") == []
    assert not mark.exists()


def test_a_timedelta_gets_no_fix_that_would_miss_too(misses):
    (finding,) = misses(delta("timedelta(days=1)"), interval("@daily"))
    assert finding["fix"].startswith(
        "Give the sensor execution_date_fn=latest_run_of(...), with up's timetable"
    )


def test_an_upstream_that_ends(misses):
    (finding,) = misses(DAILY, DAILY, end_date=moment("2026-06-01"))
    assert finding["fix"] == "Move up's end_date, or this DAG's."


def test_a_sensor_that_a_branch_may_skip_is_a_note(misses):
    branch = "ShortCircuitOperator(task_id='on_weekdays', python_callable=lambda: True) >> "
    (finding,) = misses(trigger("0 6 * * 1-5"), trigger("0 6 * * *"), before=branch)
    assert finding["level"] == "note"
