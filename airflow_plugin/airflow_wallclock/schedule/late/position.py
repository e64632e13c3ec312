"""Where a run or a stored answer stands in a schedule. It may come from another: an edit, or a switch."""

from math import floor

from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.engine.slots import Slot, Slots
from airflow_wallclock.schedule.late.facts import Due, PastRun
from airflow_wallclock.schedule.parse.covers import Periods


def joins_windows(slots: Slots) -> bool:
    """Whether a window starts where the last one ended, as opposed to at the edge of a period."""
    return slots.covers is not None and not isinstance(slots.covers, Periods)


def fits(slots: Slots, slot: Slot, start: float, end: float) -> bool:
    """Whether that time's run can have this window, which may have been joined, or begun a little late."""
    return slot.end == end and (slot.start == floor(start) or (joins_windows(slots) and start < end))


def declared_for(slots: Slots, start: float, end: float) -> int | None:
    """The declared time of the run with this window; None if the schedule has no such run."""
    slot = slots.first_ending_after(end - 1)
    return slot.at if slot and fits(slots, slot, start, end) else None


def declared_when_stored(slots: Slots, stored: Due) -> float:
    """The time that an answer was given for.

    The answer knows best. Where the scheduler's holiday data closes Tuesday and the DAG processor's does
    not, the scheduler would take Tuesday's "previous business day" for Wednesday's.
    """
    if stored.start == stored.end:
        return stored.end
    at = declared_for(slots, stored.start, stored.end)
    if stored.run_after is None or (at is not None and slots.ends_at_run):
        return stored.end if at is None else at
    return stored.run_after - slots.delay


def following(slots: Slots, last: PastRun) -> Slot | None:
    """The first time that comes after a run, and does not repeat its data."""
    if last.at is not None and last.at < last.end:
        # The window reaches past its run, as "current month" does, and must not hold up an edited DAG.
        slot = slots.after(last.at)
        is_same_window = slot and (slot.start, slot.end) == (floor(last.start), last.end)
        return slots.after(slot.at) if slot and is_same_window else slot
    slot = slots.first_ending_after(last.end)
    if slot is None or last.at is None or slot.at > last.at:
        return slot
    # "2 days ago" was edited to "previous day": today's time has run, but for the day before yesterday.
    if isinstance(slots.covers, Periods) and last.start < last.end:
        uncovered = slots.first_starting_from(last.end)
        if uncovered and uncovered.at <= last.at:
            return uncovered
    return slots.after(last.at)


def owed_from(slots: Slots, stored: Due, last: PastRun | None) -> float:
    """From when on this schedule's times stand for the stored answer and those after it."""
    if (at := declared_for(slots, stored.start, stored.end)) is not None:
        return at
    if isinstance(slots.covers, Periods) and stored.start < stored.end:
        slot = _first_for_waiting_data(slots, slots.covers, stored)
        return slot.at if slot else stored.end
    old_time = declared_when_stored(slots, stored)
    has_run = last is not None and last.end == stored.end
    # 06:00 has run, and is edited to 07:00 at noon. That day's 07:00 is the same run again.
    if has_run and (slot := slots.after(old_time)) and _day(slots, slot.at) == _day(slots, old_time):
        return slot.at + 1
    return old_time


def _first_for_waiting_data(slots: Slots, covers: Periods, stored: Due) -> Slot | None:
    if covers.length > 1:  # "last 7 days" holds much that was loaded before, so only its end counts
        return slots.first_ending_after(stored.end - 1)
    slot = slots.first_ending_after(stored.start)
    # From UTC days to New York's, the first day that ends later has all but five hours loaded.
    is_mostly_loaded = slot and (slot.start + slot.end) / 2 < stored.start
    return slots.after(slot.at) if slot and is_mostly_loaded else slot


def _day(slots: Slots, instant: float) -> int:
    return slots.clock.wall(floor(instant)) // DAY
