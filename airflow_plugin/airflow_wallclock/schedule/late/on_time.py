"""The decision's first step: the answers that need no look at the DAG's runs."""

from math import floor

from airflow_wallclock.schedule.engine.slots import Slot, Slots
from airflow_wallclock.schedule.late.facts import Asker, Due, Question, Row, Span
from airflow_wallclock.schedule.late.position import declared_for, fits, joins_windows
from airflow_wallclock.schedule.late.rules import LateRules


def on_time(rules: LateRules, question: Question, row: Row, stored: Due) -> Due | None:
    """The answer, if the row and Airflow's last run show it."""
    slots, last = rules.slots, question.last
    if stored.run_after is None:
        return _after_full_dag(slots, question, stored) if last == stored[:2] else None
    if row.asker is Asker.RUN_END:
        return stored  # the parse that gave it knew more, and may have had a newer schedule
    slot = slots.at_or_after(stored.run_after - slots.delay)
    if slot is None or slot.at + slots.delay != stored.run_after or not question.admits(slot):
        return None
    if stored.run_after < question.now and (
        row.is_paused or rules.is_behind(slot.at, question.now) or rules.is_too_late(slot.at, question.now)
    ):
        return None
    is_next = _has_none_before(slots, question, slot)
    return stored if is_next and _has_right_window(slots, slot, stored, last) else None


def _after_full_dag(slots: Slots, question: Question, served: Due) -> Due | None:
    """With max_active_runs=1, Airflow up to 3.1 asks for the next run only once the last has ended."""
    at = declared_for(slots, served.start, served.end)
    slot = None if at is None else slots.after(at)
    if slot and slot.at + slots.delay >= question.now and question.admits(slot):
        return Due(slot.start, slot.end, slot.at + slots.delay)
    return None


def _has_none_before(slots: Slots, question: Question, slot: Slot) -> bool:
    """Whether no earlier time needs a run, such as an 18:00 that an edit has put before tomorrow's 06:00."""
    previous = slots.before(slot.at)
    if previous is None or not question.admits(previous):
        return True
    if question.catchup:
        return question.last is not None and question.last.end == previous.end
    return previous.at + slots.delay <= question.now


def _has_right_window(slots: Slots, slot: Slot, stored: Due, last: Span | None) -> bool:
    if not fits(slots, slot, stored.start, stored.end):
        return False
    if last is None or not joins_windows(slots):
        return floor(stored.start) == slot.start
    # After a fresh start, a gap stays. Not so with "since last run".
    leaves_gap = slots.has_own_data and last.end < stored.start == slot.start
    return leaves_gap or floor(last.end) == floor(stored.start)
