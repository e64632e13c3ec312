"""The period that holds a date, for `period_start` and `period_end`."""

from datetime import datetime, tzinfo
from typing import get_args

from airflow_wallclock.schedule import Schedule
from airflow_wallclock.schedule.calendars.fiscal import check_period, read_fiscal
from airflow_wallclock.schedule.calendars.periods import division
from airflow_wallclock.schedule.clock import clock_for
from airflow_wallclock.schedule.days import Period, number_of
from airflow_wallclock.schedule.parse.text import read_choice

PERIODS: tuple[Period, ...] = get_args(Period)


def names_a_period(value: object) -> bool:
    """Any date has digits."""
    return isinstance(value, str) and not any(map(str.isdigit, value))


def edges(
    period: object, moment: datetime, zone: tzinfo, schedule: Schedule | None, fiscal: object
) -> tuple[datetime, datetime]:
    """Its first instant, and the next period's. They are the edges that `covers` gives."""
    chosen = read_choice(period, "period", PERIODS)
    year = read_fiscal(fiscal) if fiscal is not None else schedule.slots.fiscal if schedule else None
    check_period(chosen, year)
    periods, clock = division(chosen, schedule.slots.week_starts if schedule else 0, year), clock_for(zone)
    number = periods.number_of(number_of(moment))
    start, end = (clock.local(clock.day_start(periods.first_day_of(each))) for each in (number, number + 1))
    return start, end
