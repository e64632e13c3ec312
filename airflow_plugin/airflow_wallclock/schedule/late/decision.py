"""The timetable's one decision: which run is next. docs/late-runs.md has the rule in a table.

It keeps no record of pauses or outages. Airflow stores each answer in the DAG's row, and asks again at
every parse. So the stored answer is a cursor: it stays on a time that is owed, and moves past those that are
left out.
"""

from airflow_wallclock.schedule.engine.slots import Slot, Slots
from airflow_wallclock.schedule.late.facts import (
    Answer,
    Asker,
    Due,
    LeftOut,
    PastRun,
    Question,
    Reason,
    Row,
)
from airflow_wallclock.schedule.late.on_time import on_time
from airflow_wallclock.schedule.late.position import (
    declared_for,
    declared_when_stored,
    following,
    owed_from,
)
from airflow_wallclock.schedule.late.rules import LateRules, Remaining
from airflow_wallclock.schedule.late.window import MICROSECOND, with_window

GRACE = 300  # how far back times count as owed where there is no row


def next_run(rules: LateRules, question: Question) -> Answer:
    slots, row = rules.slots, question.row
    if row is None:
        return _with_no_row(rules, question)
    stored = row.stored
    if stored and row.asker is Asker.CREATION:
        return _after_creation(rules, question, stored, row.holder())

    # 1. Nearly always nothing has happened, which takes no query to see.
    if stored and (due := on_time(rules, question, row, stored)):
        return Answer(due)

    # 2. Find the time that follows the last run.
    last = _last_run(question, row)
    successor = _successor(slots, question, last)

    # 3. Find the first time that is owed. Those between the two were left out by an earlier answer, or
    #    passed before the DAG or its schedule existed.
    owed = _first_owed(rules, question, row, last, successor)

    # 4. Leave out the late times that the rules do not let run.
    remaining = _apply_rules(rules, question, last, successor, owed.first)

    # 5. Give the first that remains its window.
    due = with_window(slots, question, last, successor, remaining)
    return Answer(due, owed.left_out + remaining.left_out)


def is_catchup_run(last: PastRun | None, due: float) -> bool:
    """Whether a run that is due then would go on with a catch-up: the last was made when it was waiting."""
    return last is not None and last.may_be_catchup and due <= last.created


def _with_no_row(rules: LateRules, question: Question) -> Answer:
    slots = rules.slots
    last = question.last and PastRun(*question.last)
    successor = _successor(slots, question, last)
    remaining = Remaining(successor)
    if not question.catchup:
        first = _not_before(slots, successor, question.now - slots.delay - GRACE)
        remaining = rules.thin_out(first, question.now, question.latest) if first else Remaining(None)
    return Answer(with_window(slots, question, last, successor, remaining))


def _after_creation(rules: LateRules, question: Question, stored: Due, holder: PastRun | None) -> Answer:
    slots = rules.slots
    if holder and not _serves(holder, stored):
        # Airflow allows one run for each logical date, so this window starts a little later.
        return Answer(stored._replace(start=stored.start + MICROSECOND))
    at = declared_when_stored(slots, stored)
    last = (holder or PastRun(*stored[:2]))._replace(start=stored.start, end=stored.end, at=at)
    # Never the same time again, whose run id is in use. Only a parse may say that an edit calls for it.
    successor = _not_before(slots, _successor(slots, question, last), at + 1)
    remaining = _apply_rules(rules, question, last, successor, successor)
    taken = () if last.is_scheduled else (LeftOut(at, at, Reason.TAKEN),)
    return Answer(with_window(slots, question, last, successor, remaining), taken + remaining.left_out)


def _serves(holder: PastRun, stored: Due) -> bool:
    """Whether the run that holds the stored answer's logical date does that answer's work."""
    if stored.start == stored.end:
        return True  # there is no later start to give, and Airflow holds that run back until this time
    has_window = holder.start < stored.start + 1 and holder.end == stored.end
    # Today's window, triggered by hand at noon, lacks the afternoon.
    return has_window and (holder.is_scheduled or holder.created >= stored.end)


def _goes_by_airflow(question: Question, row: Row) -> bool:
    """With catchup, every time after Airflow's last run is owed, unless a backfill overtook the schedule."""
    if not question.catchup or row.stored is None:
        return question.catchup
    is_overtaken = question.last is not None and question.last.end >= row.stored.end
    return row.asker is Asker.PARSE and not is_overtaken


def _last_run(question: Question, row: Row) -> PastRun | None:
    given = question.last
    if given is None and row.asker is Asker.PARSE:
        return None
    last = row.last_run()
    # Airflow passes the run with the greatest logical date. That may be a later backfill's. It may also be
    # an older scheduled run's, as after an edit from "previous day" to "last 7 days".
    if given and _goes_by_airflow(question, row) and (last is None or given.end > last.end):
        return PastRun(*given)
    return last


def _successor(slots: Slots, question: Question, last: PastRun | None) -> Slot | None:
    """With neither a run nor a start date, the DAG begins at its stored answer, or else about now."""
    earliest = question.earliest
    if last is None and earliest is None:
        stored = question.row.stored if question.row else None
        ripe = question.now - slots.delay - (0 if question.row else GRACE)
        return slots.at_or_after(min(owed_from(slots, stored, None), ripe) if stored else ripe)
    slot = last and following(slots, last)
    if earliest is not None and (last is None or (slot and slot.start < earliest)):
        return slots.first_starting_from(earliest)
    return slot


def _first_owed(
    rules: LateRules, question: Question, row: Row, last: PastRun | None, successor: Slot | None
) -> Remaining:
    slots, stored = rules.slots, row.stored
    if _goes_by_airflow(question, row):
        return Remaining(successor)
    ripe = question.now - slots.delay
    since = min(owed_from(slots, stored, last), ripe) if stored else ripe
    if last and successor and stored and declared_for(slots, stored.start, stored.end) is None:
        return rules.leave_out(successor, since, Reason.EDIT)
    return Remaining(_not_before(slots, successor, since))


def _apply_rules(
    rules: LateRules, question: Question, last: PastRun | None, successor: Slot | None, first: Slot | None
) -> Remaining:
    ripe = question.now - rules.slots.delay
    if not (first and successor) or question.catchup or first.at >= ripe or not question.admits(first):
        return Remaining(first)
    if reason := _why_afresh(rules, question, last, successor, first):
        return rules.leave_out(first, ripe, reason)
    return rules.thin_out(first, question.now, question.latest)


def _why_afresh(
    rules: LateRules, question: Question, last: PastRun | None, successor: Slot, first: Slot
) -> Reason | None:
    """Why no late time runs at all."""
    now, delay = question.now, rules.slots.delay
    if is_catchup_run(last, first.at + delay) and rules.is_behind(first.at, now):
        return Reason.CATCHUP_OFF
    if question.row and question.row.is_paused:
        if last is None:
            return Reason.NOT_STARTED
        # A DAG that was behind was still at work when its last run was created. Else count from that run's
        # successor, and not from the cursor, which a long pause keeps moving.
        was_behind = first.at + delay <= last.created
        if not rules.is_short_pause(last.created if was_behind else successor.at + delay, now):
            return Reason.LONG_PAUSE
    return Reason.LONG_BREAK if rules.is_after_long_break(first.at, now) else None


def _not_before(slots: Slots, slot: Slot | None, instant: float) -> Slot | None:
    return slots.at_or_after(instant) if slot and slot.at < instant else slot
