"""dags/month_end_close.py, in Airflow's scheduler."""

from tests.harness.scheduler_dags import EXAMPLES


def test_each_month_is_closed_on_the_fourth_business_day_of_the_next(scheduler):
    scheduler.set_clock("2026-12-15 12:00", "America/New_York")
    scheduler.deploy(EXAMPLES / "month_end_close.py")
    scheduler.run_until("2027-02-10 12:00")

    december, january = scheduler.runs("month_end_close")
    assert scheduler.starts("month_end_close") == ["2027-01-07 09:00", "2027-02-04 09:00"]
    assert december.tasks == {"close": "success", "report": "success"}
    assert scheduler.command(december, "close") == "echo close --from 2026-12-01 --before 2027-01-01"
    assert scheduler.command(december, "report") == "echo report --due 2027-01-11"

    by_hand = scheduler.trigger("month_end_close")
    assert scheduler.command(january, "close") == "echo close --from 2027-01-01 --before 2027-02-01"
    assert scheduler.command(by_hand, "close") == scheduler.command(january, "close")
