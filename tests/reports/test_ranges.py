"""The range of an audit, as people type or paste it."""

from datetime import datetime

from airflow_wallclock.reports.audit.ranges import read_range


def test_a_time_from_the_audits_own_json_is_read():
    start, _ = read_range("2025-12-28T17:15:36.300741+08:00", "2025-12-29")

    assert start == datetime.fromisoformat("2025-12-28T17:15:36+08:00")
