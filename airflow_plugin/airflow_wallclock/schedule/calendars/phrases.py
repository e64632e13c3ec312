"""Day phrases, such as "mon-fri", "2027-10-12" and "2 days before last business day of quarter"."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from airflow_wallclock.schedule.calendars import daysets
from airflow_wallclock.schedule.calendars.calendar import Calendar
from airflow_wallclock.schedule.calendars.kinds import SHORT_WEEKDAYS, Kind, days_of_kind
from airflow_wallclock.schedule.calendars.offsets import Offsets
from airflow_wallclock.schedule.calendars.periods import Division
from airflow_wallclock.schedule.days import Period, date_of
from airflow_wallclock.schedule.parse.names import ordinal


class Phrase(NamedTuple):
    """All days of a kind, the one at a position in each period, or one date; then moved by `offsets`."""

    position: int = 0  # 1 is the first, -1 the last, and 0 all of them
    period: Period = "day"  # only a position has another
    kind: Kind = "day"
    date: int | None = None
    offsets: Offsets = ()

    def __str__(self) -> str:
        return " ".join([*map(str, self.offsets), self._unmoved_text()])

    def _unmoved_text(self) -> str:
        if self.date is not None:
            return str(date_of(self.date))
        if not self.position:
            return "business days" if self.kind == "business day" else self.kind
        counted = f"day {self.position}" if self.is_day_number else self.counted(self.kind)
        return counted if self.period == "month" else f"{counted} of {self.period}"

    def counted(self, noun: str) -> str:
        if self.position == -1:
            return f"last {noun}"
        return f"{ordinal(abs(self.position))} {'last ' if self.position < 0 else ''}{noun}"

    @property
    def is_day_number(self) -> bool:
        return self.kind == "day" and self.position > 0

    @property
    def gives_business_days(self) -> bool:
        """True of "1 business day after day 15", but not of "1 day after last business day"."""
        return (self.offsets[0].kind if self.offsets else self.kind) == "business day"


Phrases = tuple[Phrase, ...]
BUSINESS_DAYS = Phrase(kind="business day")


def in_reading_order(phrases: Iterable[Phrase]) -> Phrases:
    """Each once. This is the order of the stored form, so it may not change."""

    def key(phrase: Phrase) -> tuple[Offsets, bool, int, bool, str, bool, int, int, str]:
        position, period, kind, date, offsets = phrase
        weekday = SHORT_WEEKDAYS.index(kind) if kind in SHORT_WEEKDAYS else 7
        return (
            offsets,
            date is not None,
            date or 0,
            bool(position),
            period,
            position < 0,
            position,
            weekday,
            kind,
        )

    return tuple(sorted(set(phrases), key=key))


def phrases_text(phrases: Iterable[Phrase]) -> str:
    return ",".join(map(str, phrases))


def by_offsets(phrases: Phrases) -> dict[Offsets, list[Phrase]]:
    groups = defaultdict(list)
    for phrase in phrases:
        groups[phrase.offsets].append(phrase)
    return groups


def weekdays_of(phrases: Iterable[Phrase]) -> list[int]:
    return [SHORT_WEEKDAYS.index(p.kind) for p in phrases if not p.position and p.kind in SHORT_WEEKDAYS]


def dates_of(phrases: Iterable[Phrase]) -> list[int]:
    return [phrase.date for phrase in phrases if phrase.date is not None]


def unmoved_days(
    phrases: list[Phrase], calendar: Calendar, division: Callable[[Period], Division]
) -> daysets.DaySet:
    """The days that the phrases name, before their offsets."""
    positions: dict[tuple[Kind, Period], list[int]] = defaultdict(list)
    for phrase in phrases:
        if phrase.position:
            positions[phrase.kind, phrase.period].append(phrase.position)
    sets = [
        daysets.counted(days_of_kind(kind, calendar), wanted, division(period), clamp=kind == "day")
        for (kind, period), wanted in positions.items()
    ]
    if weekdays := weekdays_of(phrases):
        sets.append(daysets.on_weekdays(weekdays))
    if any(phrase.kind == "business day" and not phrase.position for phrase in phrases):
        sets.append(calendar.open_days)
    if dates := dates_of(phrases):
        sets.append(daysets.listed(dates))
    return daysets.any_of(sets)
