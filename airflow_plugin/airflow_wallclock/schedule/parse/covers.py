"""Reading `covers`."""

import re
from typing import Final, Literal, NamedTuple, TypeAlias, cast

from airflow_wallclock.schedule.days import Period
from airflow_wallclock.schedule.errors import bad, did_you_mean
from airflow_wallclock.schedule.parse.text import tidy

BetweenRuns: TypeAlias = Literal["interval", "since last run", "days since previous run"]
Unit: TypeAlias = Literal["minute", "hour", "business day"] | Period

INTERVAL: Final = "interval"
SINCE_LAST_RUN: Final = "since last run"
DAYS_SINCE: Final = "days since previous run"
_BETWEEN_RUNS: tuple[BetweenRuns, ...] = (INTERVAL, SINCE_LAST_RUN, DAYS_SINCE)
_EXAMPLE = "'interval', 'previous day', 'current month', '2 days ago' or 'last 7 days'"

_MOST = {
    **{"minute": 1_000_000, "hour": 100_000, "day": 36_500, "business day": 2_600},
    **{"week": 5_200, "month": 1_200, "quarter": 400, "year": 100},
    **{"fiscal month": 1_200, "fiscal quarter": 400, "fiscal year": 100},
}
_PERIOD = rf"({'|'.join(_MOST)})s?"
_ONE = rf"(previous|prev|prior|last|current|this) {_PERIOD}"
_AGO = rf"(\d{{1,9}}) ?{_PERIOD} ago"
_MANY = rf"(?:last|previous|past) (\d{{1,9}}) ?{_PERIOD}"
_TO_DATE = r"(fiscal |f)?(?:(week|month|quarter|year) (?:to date|so far)|([wmqy])td)"
_SYNONYMS = {
    "yesterday": "previous day",
    "today": "current day",
    "since previous run": SINCE_LAST_RUN,
    "days since last run": DAYS_SINCE,
}


class Periods(NamedTuple):
    """So many whole periods, the first of them `back` before the one that holds the run."""

    period: Unit
    back: int
    length: int = 1
    with_closed_days: bool = False  # "last N business days" goes on to the run's own day

    @property
    def is_elapsed(self) -> bool:
        """Minutes and hours are lengths of time. The other periods are made of the clock's days."""
        return self.period in ("minute", "hour")

    @property
    def of_days(self) -> Period | None:
        """The period, if such periods share out all the days among them."""
        return None if self.is_elapsed or self.period == "business day" else cast(Period, self.period)

    def __str__(self) -> str:
        if self.length > 1 or self.with_closed_days:
            return f"last {self.length} {self.period}{'s' if self.length > 1 else ''}"
        if self.back > 1:
            return f"{self.back} {self.period}s ago"
        return f"{'previous' if self.back else 'current'} {self.period}"


Covers = Periods | BetweenRuns | None


def read_covers(value: object) -> Covers:
    text = tidy(value, "covers", _EXAMPLE).replace("_", " ").replace("-", " ").replace("the ", "")
    text = re.sub(r"\b(?:working|trading) day", "business day", _SYNONYMS.get(text, text))
    text = text.replace("financial ", "fiscal ")
    if text in _BETWEEN_RUNS:
        return text
    if one := re.fullmatch(_ONE, text):
        return Periods(cast(Unit, one[2]), back=0 if one[1] in ("current", "this") else 1)
    if ago := re.fullmatch(_AGO, text):
        periods = Periods(cast(Unit, ago[2]), int(ago[1]))
    elif (many := re.fullmatch(_MANY, text)) and int(many[1]):
        periods = Periods(cast(Unit, many[2]), int(many[1]), int(many[1]), many[2] == "business day")
    else:
        raise bad("covers", value, _why_no_window(text))
    if periods.back > _MOST[periods.period]:
        raise bad("covers", value, f"goes back over {_MOST[periods.period]:,} {periods.period}s, the limit.")
    return periods


def _why_no_window(text: str) -> str:
    if to_date := re.search(_TO_DATE, text):
        period = to_date[2] or {"w": "week", "m": "month", "q": "quarter", "y": "year"}[to_date[3]]
        period = f"fiscal {period}" if to_date[1] and period != "week" else period
        return (
            f"would start each window of a {period} at the same time, and Airflow allows one run for each"
            " logical date (the window's start). Write covers='previous day', and have the task read from"
            f" {{{{ period_start({period!r}) }}}} up to {{{{ data_interval_end }}}}."
        )
    known = [*_BETWEEN_RUNS, *(f"{which} {period}" for which in ("previous", "current") for period in _MOST)]
    return f"is not a window.{did_you_mean(text.replace('weekday', 'business day'), known)} Write {_EXAMPLE}."
