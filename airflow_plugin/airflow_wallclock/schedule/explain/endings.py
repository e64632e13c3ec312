"""Notice that something a schedule rests on is about to run out."""

from datetime import date

from airflow_wallclock.schedule.calendars.listed_days import ending_soon
from airflow_wallclock.schedule.calendars.phrases import dates_of
from airflow_wallclock.schedule.days import date_of
from airflow_wallclock.schedule.spec import Spec


def ending_notice(spec: Spec, today: date) -> str | None:
    notices = [
        spec.business_days.ending_notice(today),
        spec.skip.listed.ending_notice(today) if spec.skip.listed else None,
        _of_market_hours(spec, today),
        _of_listed_days(spec, today),
    ]
    return " ".join(filter(None, notices)) or None


def _of_market_hours(spec: Spec, today: date) -> str | None:
    if not spec.follows_a_market:
        return None
    from airflow_wallclock.schedule.calendars.markets import market_named, market_of

    market = market_named(market_of(spec.business_days))
    if not (ending := ending_soon(market.known_until, today)):
        return None
    return (
        f"The table of market hours for {market.name} {ending}; later days get the"
        " usual hours. Upgrade the exchange_calendars package when the next year is announced."
    )


def _of_listed_days(spec: Spec, today: date) -> str | None:
    dates = dates_of(spec.phrases) if spec.is_listed else []
    if len(set(dates)) < 2 or not (
        ending := ending_soon(date_of(max(dates)), today)
    ):  # one date is a one-off
        return None
    return (
        f"The list of dates to run on {ending}, and no run follows it. Add later dates; or, if it is meant"
        " to end, give its runs as extra= alone."
    )
