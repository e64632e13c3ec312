"""Listed dates, fiscal periods and market hours, through Airflow's scheduler and its templates."""

import pytest

from tests.harness.scheduler_dags import dag_file, wallclock

RETAIL = {"ends": "sat nearest end of jan", "weeks": "4-5-4"}
DATES = ["2026-03-04 06:00", "2026-03-10 06:00", "2026-03-20 06:00"]


@pytest.mark.parametrize("covers", [None, "interval", "days since previous run", "previous day"])
def test_each_listed_time_runs_once_and_then_none(scheduler, covers):
    scheduler.set_clock("2026-03-01 12:00")
    scheduler.deploy(dag_file(wallclock("06:00", on=[each[:10] for each in DATES], covers=covers)))
    scheduler.deploy(dag_file(wallclock(extra=DATES, covers=covers), dag_id="extra"), "extra.py")
    scheduler.run_until("2026-05-01 00:00")

    for dag_id in ("dag", "extra"):
        assert scheduler.starts(dag_id) == DATES
        assert scheduler.dag_model(dag_id).next_dagrun is None


def test_a_fiscal_close_and_the_macros_for_its_periods(scheduler):
    scheduler.set_clock("2026-03-20 12:00")
    scheduler.deploy(
        dag_file(
            wallclock(
                "06:00",
                on="2 days after last day of fiscal month",
                fiscal=RETAIL,
                covers="previous fiscal month",
            )
        )
    )
    scheduler.run_until("2026-04-30 00:00")
    (run,) = scheduler.runs()
    expected = {
        "period_start('fiscal quarter')": "2026-02-01T00:00:00+01:00",
        "period_end('Fiscal_Quarter')": "2026-05-03T00:00:00+02:00",
        "period_end('fiscal month', None)": "2026-04-05T00:00:00+02:00",
        "period_start('month', data_interval_end)": "2026-04-01T00:00:00+02:00",
        "(data_interval_end | period_start('week'))": "2026-03-30T00:00:00+02:00",
        "period_start('year', value=none, tz='Asia/Tokyo')": "2026-01-01T00:00:00+09:00",
        "macros.wallclock.period_end('fiscal year', '2026-04-01', fiscal='apr')": "2027-04-01T00:00:00+02:00",
    }

    assert scheduler.starts() == ["2026-04-06 06:00"]
    assert scheduler.windows() == [("2026-03-01 00:00", "2026-04-05 00:00")]
    assert scheduler.render(run, {call: f"{{{{ {call}.isoformat() }}}}" for call in expected}) == expected
    for call, message in {
        "period_start('month', {}.get('day'))": "empty value",
        "period_start('mnth')": "Did you mean 'month'",
        "period_start('fiscal month', fiscal={'ends': 'last sat of aug'})": "Add weeks=",
    }.items():
        with pytest.raises(ValueError, match=message):
            scheduler.render(run, f"{{{{ {call} }}}}")


def test_a_run_follows_an_early_close(scheduler):
    pytest.importorskip("exchange_calendars")
    scheduler.set_clock("2026-11-25 12:00", "America/New_York")
    scheduler.deploy(
        dag_file(wallclock("close+15m", calendar="NYSE", covers="current day", timezone="America/New_York"))
    )
    scheduler.run_until("2026-11-30 17:00")

    assert scheduler.starts() == ["2026-11-25 16:15", "2026-11-27 13:15", "2026-11-30 16:15"]
    assert scheduler.logical_dates() == ["2026-11-25 00:00", "2026-11-27 00:00", "2026-11-30 00:00"]
