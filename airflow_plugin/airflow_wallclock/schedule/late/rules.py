"""A timetable's arguments about late runs, and what they let run."""

from math import ceil, floor
from typing import Literal, NamedTuple, get_args

from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.engine.slots import Slot, Slots
from airflow_wallclock.schedule.errors import bad
from airflow_wallclock.schedule.late.facts import LeftOut, Reason
from airflow_wallclock.schedule.parse.durations import read_seconds, short_duration
from airflow_wallclock.schedule.parse.text import read_choice

Missed = Literal["all", "latest"]

SHORT_PAUSE = 7 * DAY
MOST_RUNS_IN_A_SHORT_PAUSE = 100
LONGEST_BREAK = 30 * DAY
MOST_LATE_RUNS = 1_000


class Remaining(NamedTuple):
    first: Slot | None
    left_out: tuple[LeftOut, ...] = ()


class LateRules:
    def __init__(
        self, slots: Slots, missed: object = None, max_delay: object = None, max_pause: object = None
    ) -> None:
        self.slots = slots
        self._usual_missed: Missed = "all" if slots.has_own_data else "latest"
        choice = self._usual_missed if missed is None else read_choice(missed, "missed", get_args(Missed))
        self.missed: Missed = "all" if choice == "all" else "latest"
        self.max_delay = None if max_delay is None else read_seconds(max_delay, "max_delay")
        if self.max_delay == 0:
            raise bad("max_delay", max_delay, "would drop every run, as each starts a little late. Try '5m'.")
        self.max_pause = None if max_pause is None else read_seconds(max_pause, "max_pause")

    def arguments(self) -> dict[str, str]:
        given: dict[str, str] = {} if self.missed == self._usual_missed else {"missed": self.missed}
        lengths = {"max_delay": self.max_delay, "max_pause": self.max_pause}
        return given | {name: short_duration(value) for name, value in lengths.items() if value is not None}

    def is_behind(self, at: float, now: float) -> bool:
        """Whether the time after this one is due too."""
        following = self.slots.after(at)
        return following is not None and following.at + self.slots.delay <= now

    def is_after_long_break(self, at: float, now: float) -> bool:
        return now - (at + self.slots.delay) > LONGEST_BREAK

    def is_too_late(self, at: float, now: float) -> bool:
        is_past_max_delay = self.max_delay is not None and now - (at + self.slots.delay) > self.max_delay
        return is_past_max_delay or self.is_after_long_break(at, now)

    def is_short_pause(self, since: float, now: float) -> bool:
        if self.max_pause is not None or not self.slots.has_own_data:
            return bool(self.max_pause and now - since <= self.max_pause)
        if now - since > SHORT_PAUSE:
            return False
        delay, most = self.slots.delay, MOST_RUNS_IN_A_SHORT_PAUSE
        return len(self.slots.times_between(ceil(since - delay), floor(now - delay) + 1, most + 1)) <= most

    def thin_out(self, first: Slot, now: float, latest: float | None = None) -> Remaining:
        """What `max_delay`, `missed` and the limit of 1,000 leave of the times from `first` on.

        `latest` bounds the starts of windows: of a DAG that has ended, its own last time is the latest.
        """
        slots, ripe = self.slots, now - self.slots.delay
        fresh = Remaining(first)
        if self.max_delay is not None:
            fresh = self.leave_out(first, ripe - self.max_delay, Reason.TOO_LATE)
        newest = slots.at_or_before(ripe)
        if newest and latest is not None and newest.start > latest:
            newest = slots.last_starting_by(latest)
        if fresh.first is None or newest is None or newest.at <= fresh.first.at:
            return fresh
        count, reason = (
            (1, Reason.SUPERSEDED) if self.missed == "latest" else (MOST_LATE_RUNS, Reason.TOO_MANY)
        )
        kept = slots.first_of_latest(count, fresh.first.at, newest.at) or newest
        rest = self.leave_out(fresh.first, kept.at, reason)
        return Remaining(rest.first, fresh.left_out + rest.left_out)

    def leave_out(self, first: Slot, until: float, reason: Reason) -> Remaining:
        """Pass over the times from `first` up to `until`."""
        last = self.slots.before(until)
        if last is None or last.at < first.at:
            return Remaining(first)
        return Remaining(self.slots.after(last.at), (LeftOut(first.at, last.at, reason),))
