"""Reading weekdays and months, alone and in ranges."""

import re

from airflow_wallclock.schedule.days import MONTH_NAMES, WEEKDAY_NAMES
from airflow_wallclock.schedule.errors import bad, did_you_mean
from airflow_wallclock.schedule.parse.text import entries, split_list, tidy

WEEKDAYS = {
    **{name.lower()[:size]: day for day, name in enumerate(WEEKDAY_NAMES) for size in range(2, 10)},
    **{f"{name.lower()}s": day for day, name in enumerate(WEEKDAY_NAMES)},
}
MONTHS = {name.lower()[:size]: month for month, name in enumerate(MONTH_NAMES, 1) for size in range(3, 10)}
_MONTHS_AND_NUMBERS = MONTHS | {f"{month:{form}}": month for month in range(1, 13) for form in ("", "02")}
RANGE_SEPARATOR = re.compile(r" ?(?:-|\.\.) ?| (?:to|through|thru) ")


def short_weekday(day: int) -> str:
    return WEEKDAY_NAMES[day][:3].lower()


def named_range(text: str, known: dict[str, int], lowest: int, count: int) -> list[int] | None:
    """The members of "apr", "mon-fri" or "fri-mon"; None if the text is no such thing."""
    ends = [known.get(end.rstrip(".")) for end in RANGE_SEPARATOR.split(text)]
    first, last = ends[0], ends[-1]
    if len(ends) > 2 or first is None or last is None:
        return None
    return [lowest + (first - lowest + step) % count for step in range((last - first) % count + 1)]


def read_weekdays(value: object, name: str) -> frozenset[int]:
    chosen: set[int] = set()
    for entry in entries(value, name, may_be_empty=True):
        for part in split_list(tidy(entry, name, "'mon' or 'fri,sat'")):
            if (days := named_range(part, WEEKDAYS, 0, 7)) is None:
                hint = did_you_mean(part, WEEKDAY_NAMES)
                raise bad(name, entry, f"is not a weekday.{hint} Write a name such as 'mon' or 'Sunday'.")
            chosen.update(days)
    return frozenset(chosen)


def read_months(value: object) -> tuple[int, ...]:
    example = "[1, 4], 'jan,apr' or 'apr-sep'"
    chosen: set[int] = set()
    for entry in entries(value, "months"):
        is_number = isinstance(entry, int) and not isinstance(entry, bool)
        if is_number and not 1 <= entry <= 12:
            raise bad("months", entry, "is not a month. Months count from 1 to 12.")
        for part in split_list(tidy(f"{entry:d}" if is_number else entry, "months", example)):
            for word in RANGE_SEPARATOR.sub("-", part).split(" "):
                if (months := named_range(word, _MONTHS_AND_NUMBERS, 1, 12)) is None:
                    hint = did_you_mean(word, MONTH_NAMES)
                    raise bad("months", entry, f"has {word!r}, which is no month.{hint} Write {example}.")
                chosen.update(months)
    return tuple(sorted(chosen))


def ordinal(number: int) -> str:
    teen = 10 <= number % 100 <= 20
    return f"{number}{'th' if teen else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
