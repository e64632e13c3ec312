"""The scheduler's two questions, put to the late-run decision: which run is next, and what is its id?

Neither may raise. Airflow stores an error in the first as "no next run", which forgets what is owed. An
error in the second keeps the DAG at the head of the scheduler's queue, in the way of all others.
"""

import logging
from datetime import datetime, timezone
from functools import lru_cache
from time import time
from typing import Any

from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction

from airflow_wallclock.schedule.errors import ScheduleError
from airflow_wallclock.schedule.late.decision import is_catchup_run, next_run
from airflow_wallclock.schedule.late.facts import Asker, Due, LeftOut, Question, Reason, Span
from airflow_wallclock.schedule.late.position import declared_for, declared_when_stored, joins_windows
from airflow_wallclock.schedule.late.rules import LateRules
from airflow_wallclock.scheduler import run_ids
from airflow_wallclock.scheduler.creation import Creation, StaleRunError, find_creation
from airflow_wallclock.scheduler.moments import seconds, utc
from airflow_wallclock.scheduler.row import DagRow, can_find_rows, find_row

log = logging.getLogger("airflow_wallclock.timetable")
# From 3.2 a DagRunInfo also has partition fields, which 3.2.0 gives no defaults.
_NO_PARTITION: tuple[Any, ...] = (None,) * (len(DagRunInfo._fields) - 2)
_new: Any = tuple.__new__  # a named tuple's own constructor takes twice as long


class Dispatcher:
    def __init__(self, rules: LateRules, end_date: float | None) -> None:
        self.rules, self._slots, self._end_date = rules, rules.slots, end_date
        self._joins_windows = joins_windows(rules.slots)

    def latest_logical_date(self, latest: datetime) -> float:
        bound = latest.timestamp()
        return self._slots.latest_start_within(bound) if bound == self._end_date else bound

    def next_info(self, last: DataInterval | None, restriction: TimeRestriction) -> DagRunInfo | None:
        row = find_row()
        if row is None:
            walked = self._next_in_walk(last, restriction) if restriction.catchup and last else None
            return walked or self._with_no_row(last, restriction)
        try:
            return as_info(self._decide(last, restriction, row))
        except Exception as error:
            return as_info(leave_to_next_parse(row, error))

    def _with_no_row(self, last: DataInterval | None, restriction: TimeRestriction) -> DagRunInfo | None:
        if not restriction.catchup and not can_find_rows():
            _log_once(logging.WARNING, _NO_ROW)
        return as_info(next_run(self.rules, self._question(last, restriction, None)).due)

    def _next_in_walk(self, last: DataInterval, restriction: TimeRestriction) -> DagRunInfo | None:
        """A backfill feeds thousands of our answers back. None leaves anything unusual to the decision."""
        earliest, latest, _ = restriction
        last_end = seconds(last.end)
        slot = self._slots.first_ending_after(last_end)
        if slot is None or (latest and slot.start > self.latest_logical_date(latest)):
            return None
        at, start, end = slot
        window_start = window_end = utc(end)
        if start == last_end:
            window_start = last.end if last.end.tzinfo is window_end.tzinfo else utc(start)
        elif self._joins_windows:
            return None
        elif start != end:
            window_start = utc(start)
        if window_start <= last.start or (earliest and window_start < earliest):
            return None
        run_after = at + self._slots.delay
        window = _new(DataInterval, (window_start, window_end))
        info: DagRunInfo = _new(
            DagRunInfo, (window_end if run_after == end else utc(run_after), window, *_NO_PARTITION)
        )
        return info

    def run_id(self, window: DataInterval) -> str:
        # After a switch back, a stock timetable may want the "+00:00" id for a run on another logical date.
        has_window = window.start < window.end
        creation = find_creation()
        if creation is None:
            at = declared_for(self._slots, seconds(window.start), seconds(window.end))
            declared = self._slots.clock.local(seconds(window.end) if at is None else at)
            run_id = run_ids.scheduled_run_id(declared, is_unlike_stock=has_window)
            return run_id if run_ids.is_allowed(run_id) else run_ids.stock_run_id(window.start)
        try:
            return self._create(creation, has_window)
        except StaleRunError:
            raise
        except Exception as error:
            return name_unexamined(creation, self._slots.delay, error)

    def _create(self, creation: Creation, has_window: bool) -> str:
        rules, stored, now = self.rules, creation.stored, time()
        at, catchup = declared_when_stored(self._slots, stored), creation.dag.catchup
        is_behind = rules.is_behind(at, now)
        # The scheduler may see catchup turned off between storing a run and creating it.
        is_catchup = is_behind and (
            catchup or is_catchup_run(creation.row.last_run(), at + self._slots.delay)
        )
        # With a stock id, a run this late would pass for a stock timetable's catch-up.
        is_unlike_stock = has_window or (is_behind and not is_catchup)
        run_id = creation.name(self._slots.clock.local(at), is_unlike_stock=is_unlike_stock)
        creation.note(now, is_catchup=is_catchup)
        # Airflow creates what it has stored, however long ago that was.
        if not catchup and rules.is_too_late(at, now):
            self._drop(creation, at, now)
        return run_id

    def _drop(self, creation: Creation, at: float, now: float) -> None:
        if creation.can_be_stopped:
            creation.row.stored = creation.stored._replace(run_after=None)  # so that it is decided anew
            creation.stop(self._decide(None, creation.dag._time_restriction, creation.row))
        reason = Reason.LONG_BREAK if self.rules.is_after_long_break(at, now) else Reason.TOO_LATE
        self._log(creation.row, LeftOut(at, at, reason))
        creation.fail()

    def _decide(self, last: DataInterval | None, restriction: TimeRestriction, row: DagRow) -> Due | None:
        answer = next_run(self.rules, self._question(last, restriction, row))
        for times in answer.left_out:
            self._log(row, times)
        return answer.due

    def _question(self, last: DataInterval | None, bounds: TimeRestriction, row: DagRow | None) -> Question:
        earliest, latest, catchup = bounds
        return Question(
            time(),
            catchup,
            last and Span(seconds(last.start), seconds(last.end)),
            seconds(earliest) if earliest else None,
            self.latest_logical_date(latest) if latest else None,
            row,
        )

    def _log(self, row: DagRow, times: LeftOut) -> None:
        first, last = (self._slots.clock.local(at).isoformat() for at in (times.first, times.last))
        which = f"The run of {first} is" if first == last else f"The runs of {first} to {last} are"
        level = logging.INFO if times.reason is Reason.NOT_STARTED else logging.WARNING
        log.log(level, "%s: %s left out: %s.", row.model.dag_id, which, times.reason.value)


def as_info(due: Due | None) -> DagRunInfo | None:
    if due is None:
        return None
    end = utc(due.end)
    start = end if due.start == due.end else utc(due.start)
    run_after: Any = end if due.run_after == due.end else due.run_after and utc(due.run_after)
    return DagRunInfo(run_after, DataInterval(start, end), *_NO_PARTITION)


def leave_to_next_parse(row: DagRow, error: Exception) -> Due | None:
    """Keep the cursor where it is. If its run exists, hold it back, or the scheduler would never move on."""
    _report(row.model.dag_id, error)
    if row.stored and row.asker is Asker.CREATION:
        return row.stored._replace(run_after=None)
    return row.stored


def name_unexamined(creation: Creation, delay: int, error: Exception) -> str:
    """The DAG processor has worked the run out, so it can be created without the schedule."""
    _report(creation.row.model.dag_id, error)
    stored = creation.stored
    at = stored.end if stored.run_after is None else stored.run_after - delay
    return creation.name(datetime.fromtimestamp(at, timezone.utc), is_unlike_stock=True)


_NO_ROW = (
    "This Airflow keeps a DAG's next run in a way that airflow-wallclock does not know, so only the last five"
    " minutes count as owed. Upgrade airflow-wallclock."
)


def _report(dag_id: str, error: Exception) -> None:
    message = f"{dag_id}: Its next run is left to the next parse of its file, and none is lost."
    if isinstance(error, ScheduleError):  # it says what to install, and is the same every time
        _log_once(logging.ERROR, f"{message} {error}")
    else:
        log.error(message, exc_info=error)


@lru_cache(maxsize=10_000)
def _log_once(level: int, message: str) -> None:
    log.log(level, message)
