"""`audit --prometheus`, and the manual's alert rules, before Prometheus's own `promtool`."""

import json
import os
import re
import shutil
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families

from dev.stack import CHECKOUT
from tests.harness.auditing import ZONE, deploy, outage_until
from tests.harness.scheduler_dags import wallclock


@pytest.fixture
def promtool(tmp_path):
    program = shutil.which("promtool", path=f"{CHECKOUT}/.venv-promtool/usr/bin:{os.environ['PATH']}")
    if not program:
        pytest.skip("promtool is not installed; `make test-quick` unpacks it")

    def run(*words, text=None):
        result = subprocess.run([program, *words], input=text, text=True, capture_output=True, cwd=tmp_path)
        assert result.returncode == 0, result.stdout + result.stderr

    return run


@pytest.fixture
def metrics(scheduler, audit):
    daily = wallclock("06:00", timezone=ZONE, finish_by="08:00")
    deploy(scheduler, fine=daily, late=daily, unreadable=wallclock(every="1s"))
    scheduler.pause("unreadable")
    outage_until(scheduler, "2026-03-02 06:00:02")
    scheduler.pause("late")
    scheduler.set_clock("2026-03-03 06:00:07")
    scheduler.settle()
    scheduler.set_clock("2026-03-03 09:00")
    result = audit("--prometheus", "--from", "12d")
    assert result.status == 0
    return result.out


def samples(text):
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def test_each_dag_has_its_gauges(scheduler, audit, metrics):
    def at(when):
        return scheduler.instant(when).timestamp()

    assert {(sample.name, sample.labels["dag_id"]): sample.value for sample in samples(metrics)} == {
        ("wallclock_overdue_runs", "fine"): 0,
        ("wallclock_overdue_runs", "late"): 1,
        ("wallclock_missed_runs", "fine"): 0,
        ("wallclock_missed_runs", "late"): 0,
        ("wallclock_start_delay_seconds", "fine"): 7,
        ("wallclock_start_delay_seconds", "late"): 2,
        ("wallclock_next_run_timestamp_seconds", "fine"): at("2026-03-04 06:00"),
        ("wallclock_last_success_timestamp_seconds", "fine"): at("2026-03-03 06:00:07"),
        ("wallclock_last_success_timestamp_seconds", "late"): at("2026-03-02 06:00:02"),
        ("wallclock_not_audited", "unreadable"): 1,
    }
    audit("--prometheus", "--json").assert_refused("--prometheus", "--json")


def test_promtool_accepts_them_and_the_manuals_rules_fire_on_them(promtool, metrics, tmp_path):
    (rules,) = re.findall(r"```yaml\n(.*?)```", (CHECKOUT / "docs/on-call.md").read_text(), re.DOTALL)
    (tmp_path / "rules.yml").write_text(rules)
    series = [
        {
            "series": f'{sample.name}{{dag_id="{sample.labels["dag_id"]}"}}',
            "values": f"{sample.value:.0f}+0x30",
        }
        for sample in samples(metrics)
    ]
    series.append({"series": 'node_textfile_mtime_seconds{file="/a/wallclock.prom"}', "values": "0+0x30"})

    def firing(minute, *alerts):
        query = 'count by (alertname, dag_id) (ALERTS{alertstate="firing"})'
        expected = [{"labels": f"{{{labels}}}", "value": 1} for labels in alerts]
        return {"expr": query, "eval_time": f"{minute}m", "exp_samples": expected}

    of_dags = 'alertname="DagOverdue",dag_id="late"', 'alertname="DagNotAudited",dag_id="unreadable"'
    tests = [
        {
            "input_series": series,
            "promql_expr_test": [firing(2, *of_dags), firing(25, *of_dags, 'alertname="AuditIsStale"')],
        },
        {"input_series": [], "promql_expr_test": [firing(25, 'alertname="AuditIsStale"')]},
    ]
    unit_tests = {"rule_files": ["rules.yml"], "tests": [test | {"interval": "1m"} for test in tests]}
    (tmp_path / "tests.yml").write_text(json.dumps(unit_tests))

    promtool("check", "metrics", text=metrics)
    promtool("check", "rules", "rules.yml")
    promtool("test", "rules", "tests.yml")
