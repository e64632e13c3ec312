"""What docs/late-runs.md promises, worked out from what really happened. It shares no code with the package.

The timetable sees only a row and some runs. The ledger is told of each pause, outage and edit.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, time, timedelta, timezone
from itertools import pairwise
from zoneinfo import ZoneInfo

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
PERIODS = ("previous day", "previous hour")
RUNS, MAY_RUN, LEFT_OUT = "runs", "may run", "is left out"


@dataclass(frozen=True)
class Plan:
    """One version of the DAG's file."""

    hours: tuple[int, ...]
    zone: str
    covers: str | None
    catchup: bool

    @property
    def has_own_data(self):
        return self.covers not in (None, "since last run")

    def times(self, after, until):
        zone = ZoneInfo(self.zone)
        days = (after.date() + number * DAY for number in range(-1, (until - after).days + 3))
        local = (datetime.combine(day, time(hour), zone) for day in days for hour in self.hours)
        return [at for each in local if after < (at := each.astimezone(timezone.utc)) <= until]

    def window(self, at):
        if self.covers == "previous day":
            day = at.astimezone(ZoneInfo(self.zone)).date()
            edges = (datetime.combine(each, time(), ZoneInfo(self.zone)) for each in (day - DAY, day))
            return tuple(edge.astimezone(timezone.utc) for edge in edges)
        if self.covers == "previous hour":
            return at - HOUR, at
        return (self.times(at - 2 * DAY, at)[-2], at) if self.covers else (at, at)


@dataclass(frozen=True)
class Entry:
    """A run, to the second. `at` is None unless it is a scheduled one."""

    at: datetime | None
    logical_date: datetime
    start: datetime
    end: datetime
    plan: Plan  # when it was created


class Ledger:
    def __init__(self, now, plan):
        self.now, self.plan = now, plan
        self.owed = []
        self.verdicts = {}  # by declared time, each with the plan that declared it
        self.breaks = []  # times at which data may be left out
        self.runs = {}  # by id, in order of creation; a deleted run stays
        self._last_served = now
        self._has_run_since_fresh_start = False

    # What happens

    def outage(self, until):
        """Also a broken file, and a wait at max_active_runs."""
        self.owed += self.plan.times(self.now, until)
        self.now = until

    def pause(self, until):
        self.outage(until)
        if self.owed and not self.plan.catchup:
            if not self.plan.has_own_data or until - self.owed[0] > 7 * DAY:
                self.start_afresh()
            elif not self._has_run_since_fresh_start:
                self.breaks += self.owed
                self._settle(self.owed, MAY_RUN)

    def work(self, until):
        """Airflow is healthy: what is late runs now, and the rest on time."""
        if self.owed and not self.plan.catchup:
            if self.now - self.owed[0] > 30 * DAY:
                self.start_afresh()
            elif not self.plan.has_own_data:
                self._settle(self.owed[:-1], LEFT_OUT)
        self.outage(until)
        if self.owed:
            self._last_served, self._has_run_since_fresh_start = self.owed[-1], True
        self._settle(self.owed, RUNS)

    def create_first_owed(self):
        """The scheduler is back for one loop, before any parse."""
        self._last_served, self._has_run_since_fresh_start = self.owed[0], True
        self._settle(self.owed[:1], RUNS)

    def start_afresh(self):
        self.breaks += self.owed
        self._settle(self.owed, LEFT_OUT)
        self._has_run_since_fresh_start = False

    def edit(self, plan):
        old, self.plan = self.plan, plan
        since = (
            self._last_served if plan.catchup else self.owed[0] - timedelta(seconds=1) if self.owed else None
        )
        self.owed = plan.times(since, self.now) if since else []
        if old.covers in PERIODS or plan.covers in PERIODS:
            # Here it goes by which data was waiting, so `faults` looks at the windows instead.
            unsure = plan.times(min(since or self.now, self._last_served) - 2 * DAY, self.now)
            self._settle([at for at in unsure if self.verdicts.get(at, (None,))[0] != RUNS], MAY_RUN)
            self.owed = []
        self._unsure_until = self.now + 2 * DAY if old != plan and plan.covers in PERIODS else None

    _unsure_until = None

    def _settle(self, times, verdict):
        for at in list(times):
            is_unsure = verdict == RUNS and self._unsure_until and at <= self._unsure_until
            self.verdicts[at] = MAY_RUN if is_unsure else verdict, self.plan
            if at in self.owed:
                self.owed.remove(at)

    def see(self, runs):
        for run in runs:
            is_scheduled = run.kind == "scheduled"
            at = (
                _plain(datetime.fromisoformat(run.run_id.split("__")[1].replace("Z", "+00:00")))
                if is_scheduled
                else None
            )
            self.runs.setdefault(
                run.run_id, Entry(at, *map(_plain, (run.logical_date, *run.window)), self.plan)
            )

    # The judgement

    def faults(self):
        scheduled = [run for run in self.runs.values() if run.at]
        return [*self._wrong_times(scheduled), *self._wrong_windows(scheduled)]

    def _wrong_times(self, scheduled):
        ran = {run.at for run in scheduled}
        for at, (verdict, plan) in self.verdicts.items():
            if verdict == RUNS and at not in ran and not self._is_taken(at, plan):
                yield f"{at} is lost"
        for at in ran:
            if self.verdicts.get(at, (LEFT_OUT,))[0] == LEFT_OUT:
                yield f"{at} ran, but was not owed"

    def _is_taken(self, at, plan):
        start, end = plan.window(at)
        others = (run for run in self.runs.values() if run.at is None and run.logical_date == start)
        return any(start == end or (run.start, run.end) == (start, end) for run in others)

    def _wrong_windows(self, scheduled):
        for (start, end), count in Counter((run.start, run.end) for run in scheduled).items():
            if count > 1:
                yield f"{start} to {end} ran {count} times"
        for run in scheduled:
            start, end = run.plan.window(run.at)
            if run.end != end or (
                run.start != start and run.plan.covers not in ("interval", "since last run")
            ):
                yield f"{run.at} has the window {run.start} to {run.end}"
        for last, run in pairwise(scheduled):
            if self._must_not_overlap(last, run) and run.start < last.end:
                yield f"{run.at} overlaps the run before it"
            if self._must_meet(last, run) and self._covered_until(last.end) < run.start:
                yield f"{last.end} to {run.start} is in no window"

    def _must_not_overlap(self, last, run):
        if run.plan.covers in PERIODS:
            return (last.plan.covers, last.plan.zone) == (run.plan.covers, run.plan.zone)
        return run.plan.covers is not None

    def _must_meet(self, last, run):
        if run.plan.covers == "since last run":
            return True
        is_unbroken = not any(last.at < at <= run.at + DAY for at in self.breaks)
        was_thinned = any(
            last.at < at < run.at for at, (verdict, _) in self.verdicts.items() if verdict == LEFT_OUT
        )
        has_no_gaps = run.plan.covers in ("interval", "previous day")
        return is_unbroken and not was_thinned and has_no_gaps and self._must_not_overlap(last, run)

    def _covered_until(self, instant):
        """By manual and backfill runs, from the instant on."""
        for run in sorted((run for run in self.runs.values() if run.at is None), key=lambda run: run.start):
            if run.start <= instant < run.end:
                instant = run.end
        return instant


def _plain(moment):
    return datetime.fromtimestamp(int(moment.timestamp()), timezone.utc)
