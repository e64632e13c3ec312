"""Anchors and steps as Airflow's users write them."""

from datetime import datetime, timedelta, timezone

import pytest

from airflow_wallclock import Schedule

ZONE = "America/New_York"


@pytest.mark.parametrize("at", [None, "09:00"])
@pytest.mark.parametrize("zone", [None, timezone.utc])
def test_a_datetime_at_midnight_is_the_date_as_written(at, zone):
    written = Schedule(at, every="2 weeks", anchor=datetime(2027, 1, 8, tzinfo=zone), timezone=ZONE)

    assert written == Schedule(at, every="2 weeks", anchor="2027-01-08", timezone=ZONE)


def test_so_is_the_schedules_own_midnight_given_in_utc():
    written = Schedule("09:00", every="2 weeks", anchor="2027-01-08T05:00Z", timezone=ZONE)

    assert written == Schedule("09:00", every="2 weeks", anchor="2027-01-08", timezone=ZONE)


def test_a_timedelta_of_whole_weeks_counts_weeks():
    common = {"anchor": "2027-01-08", "on": "mon,fri", "timezone": ZONE}

    assert Schedule(every=timedelta(weeks=2), **common) == Schedule(every="2 weeks", **common)
