"""Day phrases in English."""

from airflow_wallclock.schedule.calendars.kinds import SHORT_WEEKDAYS, Kind
from airflow_wallclock.schedule.calendars.offsets import Offsets
from airflow_wallclock.schedule.calendars.phrases import Phrase, Phrases, by_offsets, dates_of, weekdays_of
from airflow_wallclock.schedule.days import WEEKDAY_NAMES, date_of
from airflow_wallclock.schedule.explain.lists import MOST_PARTS, listed, numbered, round_spans


def on_days(phrases: Phrases) -> str:
    """ "on Monday to Friday"; empty for every day."""
    groups = by_offsets(phrases)
    if len(weekdays_of(groups.get((), []))) == 7:
        return ""
    parts = []
    for offsets, alike in groups.items():
        days = listed(_unmoved(alike))
        the_day = "the day " if offsets and offsets[0].is_a_length else ""
        parts.append(f"on {the_day}{offsets_text(offsets)} {days}" if offsets else f"on {days}")
    return listed(parts, MOST_PARTS)


def offsets_text(offsets: Offsets) -> str:
    """ "2 days before", "the Friday after"."""
    return " ".join(("" if each.is_a_length else "the ") + each.worded(_noun(each.kind)) for each in offsets)


def _unmoved(phrases: list[Phrase]) -> list[str]:
    parts = round_spans(weekdays_of(phrases), WEEKDAY_NAMES)
    if any(phrase.kind == "business day" and not phrase.position for phrase in phrases):
        parts.append("business days")
    for period in sorted({phrase.period for phrase in phrases if phrase.position}):
        alike = [phrase for phrase in phrases if phrase.position and phrase.period == period]
        numbers = [phrase.position for phrase in alike if phrase.is_day_number]
        others = [f"the {phrase.counted(_noun(phrase.kind))}" for phrase in alike if not phrase.is_day_number]
        parts.append(f"{listed([numbered('day', numbers), *others] if numbers else others)} of the {period}")
    if dates := dates_of(phrases):
        parts.append(listed((str(date_of(day)) for day in dates[:MOST_PARTS]), MOST_PARTS, len(dates)))
    return parts


def _noun(kind: Kind) -> str:
    return WEEKDAY_NAMES[SHORT_WEEKDAYS.index(kind)] if kind in SHORT_WEEKDAYS else kind
