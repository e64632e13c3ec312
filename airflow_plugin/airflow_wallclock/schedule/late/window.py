"""The decision's last step: where the next run's window starts."""

from airflow_wallclock.schedule.engine.slots import Slot, Slots
from airflow_wallclock.schedule.late.facts import Due, LeftOut, PastRun, Question, Reason
from airflow_wallclock.schedule.late.position import joins_windows
from airflow_wallclock.schedule.late.rules import SHORT_PAUSE, Remaining

MICROSECOND = 1e-6
_AFRESH = (Reason.NOT_STARTED, Reason.LONG_BREAK)  # of a DAG that has never run


def with_window(
    slots: Slots, question: Question, last: PastRun | None, successor: Slot | None, remaining: Remaining
) -> Due | None:
    slot = remaining.first
    if slot is None or not question.admits(slot):
        return None
    stored = question.row.stored if question.row else None
    start: float = slot.start
    if joins_windows(slots):
        joint = _joint(slots, slot, last, stored, slot == successor, remaining.left_out)
        # The last window may reach further, as "current month" does, or lie before the start date.
        if joint < slot.end and (question.earliest is None or joint >= question.earliest):
            start = joint
    # Airflow takes a run on a used logical date for done, so such a window starts a little later.
    if last and start <= last.start < start + 1:
        start = last.start + MICROSECOND
    if stored and stored.end == slot.end and start < stored.start < start + 1:
        start = stored.start
    return Due(start, slot.end, slot.at + slots.delay)


def _joint(
    slots: Slots,
    slot: Slot,
    last: PastRun | None,
    stored: Due | None,
    is_successor: bool,
    left_out: tuple[LeftOut, ...],
) -> float:
    """Where a window of "interval", "since last run" or "days since previous run" starts."""
    if last is None:
        # An outage before the first run of "since last run" loses none of the data that was waiting.
        is_afresh = any(times.reason in _AFRESH for times in left_out)
        is_kept = slots.joins_last_run and not is_afresh
        return min(stored.start, slot.start) if stored and is_kept else slot.start
    if slots.joins_last_run or is_successor:
        return last.end
    if left_out or stored is None:
        return max(slot.start, last.end)
    if stored.start == stored.end:  # the schedule had no windows, so nothing tells a pause from the edit
        return last.end if slot.start - last.end <= SHORT_PAUSE else slot.start
    # The data that was waiting: from the last run's end, or from a fresh start since.
    return max(stored.start, last.end)
