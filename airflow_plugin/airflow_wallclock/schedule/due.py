"""Which run is due: the timetable's one decision, with no Airflow in it. Times are epoch seconds."""

from typing import Protocol

from airflow_wallclock.schedule.engine.slots import Slot, Slots
from airflow_wallclock.schedule.errors import bad
from airflow_wallclock.schedule.parse.covers import SINCE_LAST_RUN, Periods
from airflow_wallclock.schedule.parse.durations import read_seconds, short_duration
from airflow_wallclock.schedule.parse.text import read_choice

MISSED = ("all", "latest")
MOST_LATE_RUNS = 1_000
GRACE = 300  # how far back runs count as owed where Airflow's records are out of reach
MICROSECOND = 1e-6
_SHIFTS = 1000 * MICROSECOND  # a start this close after another is that one, shifted

Interval = tuple[float, float]


class Records(Protocol):
    """What Airflow has stored about the DAG."""

    @property
    def is_paused(self) -> bool: ...

    @property
    def pending(self) -> Interval | None:
        """The previous answer. It moves past times in a pause, and stays on those that are owed."""

    @property
    def resumes(self) -> bool:
        """Whether the question follows some older run, so that the previous answer counts for more."""

    def last_scheduled(self) -> tuple[float, float] | None:
        """The declared time and window end of the newest scheduled run. Backfills do not count."""

    def pauses(self, since: float) -> list[Interval]:
        """The pauses that Airflow has logged, in order. Empty if none began or ended after `since`."""

    def is_displaced(self) -> bool:
        """Whether the pending run could not be created, as one with another window holds its logical date."""


class Dispatcher:
    def __init__(self, slots: Slots, missed: object = None, max_delay: object = None) -> None:
        covers = slots.spec.covers
        self.slots, self.delay = slots, slots.spec.delay
        self.max_delay = None if max_delay is None else read_seconds(max_delay, "max_delay")
        if self.max_delay == 0:
            raise bad("max_delay", max_delay, "would drop every run, as each starts a little late. Try '5m'.")
        self.has_own_data = covers not in (None, SINCE_LAST_RUN)
        self._usual_missed = "all" if self.has_own_data else "latest"
        self.missed = self._usual_missed if missed is None else read_choice(missed, "missed", MISSED)
        self._joins_last_run = covers == SINCE_LAST_RUN

    def arguments(self) -> dict[str, str]:
        given = {"missed": self.missed} if self.missed != self._usual_missed else {}
        return given | {"max_delay": short_duration(self.max_delay)} if self.max_delay else given

    def next_due(
        self,
        last: Interval | None,
        bounds: tuple[float | None, float | None],
        catchup: bool,
        now: float,
        records: Records | None,
    ) -> tuple[int, float, float] | None:
        """The declared time, window start and window end of the run that follows the last one.

        `bounds` are the earliest and the latest logical date.
        """
        earliest, latest = bounds
        slot = pending = None
        if records and (pending := records.pending):
            if pending[0] < pending[1] and records.is_displaced():
                at = self.declared_for(*pending)
                if at is not None:
                    return at, pending[0] + MICROSECOND, pending[1]
            slot = self._resumed(last, pending, records)
        if last and not slot and not (slot := self._following(last, now, records)):
            return None
        if earliest is not None and (slot is None or slot.start < earliest):
            slot = self.slots.first_starting_from(earliest)
            if slot is None:
                return None
        if slot is None or (not catchup and slot.at + self.delay < now):
            slot = self._first_owed(slot, latest, now, records)
        if slot is None or (latest is not None and slot.start > latest):
            return None
        start: float = slot.start
        if self._joins_last_run and (joint := self._joint(last, records)) is not None and joint < slot.end:
            start = joint if earliest is None else max(joint, earliest)
        # Airflow takes a run on a used logical date for done, so such a window starts a little later.
        if start < slot.end:
            if last and start <= last[0] < start + _SHIFTS:
                start = last[0] + MICROSECOND
            if pending and start < pending[0] < start + _SHIFTS:
                start = pending[0]
        return slot.at, start, slot.end

    def declared_for(self, start: float, end: float) -> int | None:
        """The declared time of the run with this window; None if the schedule has no such run."""
        slot = self.slots.first_ending_after(end - 1)
        if slot and not self.slots.ends_at_run and slot.start < start // 1:
            slot = self.slots.first_starting_from(start // 1)
        if slot and slot.end == end and (self._joins_last_run or slot.start == start // 1):
            return slot.at
        return None

    def is_stale(self, at: float, now: float) -> bool:
        return self.max_delay is not None and at + self.delay + self.max_delay < now

    def _resumed(self, last: Interval | None, pending: Interval, records: Records) -> Slot | None:
        """The pending run, where Airflow's last one is a backfill that overtook it, or an old one."""
        is_overtaken = last is not None and last[1] > pending[1]
        if is_overtaken or (records.resumes and (last is None or last[1] < pending[1])):
            at = self.declared_for(*pending)
            return None if at is None else Slot(at, *self.slots.window(at))
        return None

    def _joint(self, last: Interval | None, records: Records | None) -> float | None:
        """Where the last scheduled run's window ended."""
        if records and (pending := records.pending):
            is_in_doubt = last[1] not in pending if last else records.resumes
            if is_in_doubt:
                scheduled = records.last_scheduled()
                return scheduled and scheduled[1]
        return last and last[1]

    def _following(self, last: Interval, now: float, records: Records | None) -> Slot | None:
        start, end = last
        slots = self.slots
        if slots.ends_at_run:
            slot = slots.after(end)
            if start == end or (slot and slot.start == end and (end <= now or not records)):
                return slot
        else:
            slot = slots.first_ending_after(end)
            previous = slots.instants.before(slot.at) if slot else None
            if previous is not None and slots.window(previous) == (start // 1, end):
                return slot
        # The last run came from another schedule, and its window does not tell when it ran.
        declared = end
        if records:
            scheduled = records.last_scheduled()
            declared = scheduled[0] if scheduled and scheduled[0] >= start else min(end, now)
        if declared < end:
            slot = slots.after(declared)
            return slots.after(slot.at) if slot and slot[1:] == last else slot
        if slot and slot.at <= declared:
            uncovered = slots.first_starting_from(end) if self.has_own_data and start < end else None
            return uncovered if uncovered and uncovered.at <= declared else slots.after(declared)
        return slot

    def _first_owed(
        self, candidate: Slot | None, latest: float | None, now: float, records: Records | None
    ) -> Slot | None:
        slots, ripe = self.slots, now - self.delay
        if records is None:
            floor = ripe - GRACE
        elif not (pending := records.pending):
            floor = ripe
        else:
            waiting = self._first_waiting(*pending)
            floor = ripe if waiting is None else min(waiting, ripe)
        if self.max_delay is not None:
            floor = max(floor, ripe - self.max_delay)
        slot = candidate if candidate and candidate.at >= floor else slots.at_or_after(floor)
        if slot is None or slot.at >= ripe:
            return slot
        pauses = records.pauses(slot.at) if records else []
        if records and records.is_paused and not pauses:
            return slots.at_or_after(ripe)  # nothing tells when the pause began
        if self.missed == "latest":
            slot = self._within_last(1, slot, ripe, latest)
        for began, ended in pauses:
            if slot.at + self.delay < began:
                ripe = min(ripe, began - self.delay)
                break
            if slot.at + self.delay < ended and not (slot := slots.at_or_after(min(ended, now) - self.delay)):
                return None
        return self._within_last(MOST_LATE_RUNS, slot, ripe, latest)

    def _within_last(self, count: int, slot: Slot, until: float, latest: float | None) -> Slot:
        """The first of the last `count` runs from this one to `until`."""
        slots = self.slots
        newest = slots.at_or_before(until)
        if newest and latest is not None and newest.start > latest:
            newest = slots.last_starting_by(latest)
        if newest is None or newest.at <= slot.at:
            return slot
        at = slots.instants.between(slot.at, newest.at + 1, -count)[0]
        return slots.at_or_after(at) or slot

    def _first_waiting(self, start: float, end: float) -> int | None:
        """The first declared time that the pending run stands for, even after an edit."""
        slots, covers = self.slots, self.slots.spec.covers
        if (at := self.declared_for(start, end)) is not None:
            return at
        if not self.has_own_data or start == end:
            slot = slots.first_ending_after(end - 1)
            return slot.at if slot and slots.ends_at_run and slot.end == end else None
        if isinstance(covers, Periods) and covers.length > 1:
            slot = slots.first_ending_after(end - 1)
        elif (slot := slots.first_ending_after(start)) and slot.start + slot.end < 2 * start:
            slot = slots.after(slot.at)  # most of that window lies before the data that is waiting
        return slot.at if slot else None
