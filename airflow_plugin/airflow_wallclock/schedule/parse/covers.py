"""Reading `covers`."""

import re
from typing import NamedTuple

from airflow_wallclock.schedule.errors import bad, did_you_mean
from airflow_wallclock.schedule.parse.text import tidy

INTERVAL, SINCE_LAST_RUN, DAYS_SINCE = "interval", "since last run", "days since previous run"
_BETWEEN_RUNS = (INTERVAL, SINCE_LAST_RUN, DAYS_SINCE)
_EXAMPLE = "'interval', 'previous day', 'current month', '2 days ago' or 'last 7 days'"

_MOST = {
    **{"minute": 1_000_000, "hour": 100_000, "day": 36_500, "business day": 2_600},
    **{"week": 5_200, "month": 1_200, "quarter": 400, "year": 100},
}
_PERIOD = rf"({'|'.join(_MOST)})s?"
_ONE = re.compile(rf"(previous|prev|prior|last|current|this) {_PERIOD}")
_AGO = re.compile(rf"(\d{{1,9}}) ?{_PERIOD} ago")
_MANY = re.compile(rf"(?:last|previous|past) (\d{{1,9}}) ?{_PERIOD}")
_SYNONYMS = {
    "yesterday": "previous day",
    "today": "current day",
    "since previous run": SINCE_LAST_RUN,
    "days since last run": DAYS_SINCE,
}


class Periods(NamedTuple):
    """So many whole periods, the first of them `back` before the one that holds the run."""

    period: str
    back: int
    length: int = 1
    with_closed_days: bool = False  # "last N business days" goes on to the run's own day

    @property
    def is_elapsed(self) -> bool:
        """Minutes and hours are lengths of time. The other periods are made of the clock's days."""
        return self.period in ("minute", "hour")

    def __str__(self) -> str:
        if self.length > 1 or self.with_closed_days:
            return f"last {self.length} {self.period}{'s' * (self.length > 1)}"
        if self.back > 1:
            return f"{self.back} {self.period}s ago"
        return f"{'previous' if self.back else 'current'} {self.period}"


Covers = Periods | str | None


def read_covers(value: object) -> Covers:
    text = tidy(value, "covers", _EXAMPLE).replace("_", " ").replace("-", " ").replace("the ", "")
    text = re.sub(r"\b(?:working|trading) day", "business day", _SYNONYMS.get(text, text))
    if text in _BETWEEN_RUNS:
        return text
    if one := _ONE.fullmatch(text):
        return Periods(one[2], back=0 if one[1] in ("current", "this") else 1)
    if ago := _AGO.fullmatch(text):
        periods = Periods(ago[2], int(ago[1]))
    elif (many := _MANY.fullmatch(text)) and int(many[1]):
        periods = Periods(many[2], int(many[1]), int(many[1]), many[2] == "business day")
    else:
        known = [
            *_BETWEEN_RUNS,
            *(f"{which} {period}" for which in ("previous", "current") for period in _MOST),
        ]
        hint = did_you_mean(text.replace("weekday", "business day"), known)
        raise bad("covers", value, f"is not a window.{hint} Write {_EXAMPLE}.")
    if periods.back > _MOST[periods.period]:
        raise bad("covers", value, f"goes back over {_MOST[periods.period]:,} {periods.period}s, the limit.")
    return periods
