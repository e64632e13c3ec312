"""A cron line of another dialect is refused, with arguments that mean the same."""

import re

import pytest

from airflow_wallclock import Schedule, ScheduleError


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("0 0 6 ? * 2-6", {"Quartz": "'0 6 * * mon-fri'"}),
        ("0 0 6 ? * MON-FRI *", {"Quartz": "'0 6 * * mon-fri'"}),
        ("0 0/15 9-17 ? JAN 1,7", {"Quartz": "'*/15 9-17 * jan sun,sat'"}),
        ("0 15 10 ? * 6L", {"Quartz": "'15 10 * * L5'"}),
        ("0 15 10 ? * 6#3", {"Quartz": "'15 10 * * fri#3'"}),
        ("0 0 6 ? * 2/2", {"Quartz": "'0 6 * * mon/2'"}),
        ("0 15 10 L-2 * ?", {"Quartz": "at='10:15', on='3rd last day'"}),
        ("0 0 18 LW 3,6 ?", {"Quartz": "at='18:00', on='last weekday', months='3,6'"}),
        ("30 0 6 * * ?", {"Quartz": "at='06:00:30'"}),
        ("30 0 6 1 * ?", {"Quartz": "'0 6 1 * *' with delay='30s'"}),
        ("0/10 * * * * ?", {"Quartz": "every='10s'"}),
        ("0 0 6 * * ? 2027", {"Quartz": "'0 6 * * *', and bound the years with start_date and end_date"}),
        ("0 6 ? * 2-6 *", {"EventBridge": "'0 6 * * mon-fri'"}),
        ("0 6 * * * 30", {"Airflow": "at='06:00:30'"}),
        ("0 6 * * 1-5 15", {"Airflow": "'0 6 * * 1-5' with delay='15s'"}),
        ("0 30 6 * * 1-5", {"Spring": "'30 6 * * 1-5'"}),
        ("0 6 * * * 0", {"Airflow": "'0 6 * * *'", "Spring": "'6 * * * 0'"}),
        ("0 0 99 ? * 2-6", {}),
    ],
)
def test_what_is_offered(line, offered):
    with pytest.raises(ScheduleError, match="needs five fields") as refusal:
        Schedule(line, timezone="UTC")

    assert dict(re.findall(r"If it is (\w+)'s, [^,]+, write (.+?)\.(?: |$)", str(refusal.value))) == offered
    for arguments in offered.values():
        assert eval(f"Schedule({arguments.replace(' with ', ', ').partition(', and')[0]}, timezone='UTC')")
