"""The public face of the calendar arithmetic."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time, timedelta, tzinfo
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

from airflow_wallclock.schedule.calendars.calendar import Calendar, CalendarLike, Dates
from airflow_wallclock.schedule.engine.refusals import refuse_colliding_windows, refuse_if_it_never_fires
from airflow_wallclock.schedule.engine.slots import Slots, slots_of
from airflow_wallclock.schedule.errors import ScheduleError, show
from airflow_wallclock.schedule.parse.text import as_call
from airflow_wallclock.schedule.runs import Run, runs_at
from airflow_wallclock.schedule.spec import VERSION, load_spec
from airflow_wallclock.schedule.spec.arguments import read_arguments

if TYPE_CHECKING:
    from airflow_wallclock.schedule.explain.reasons import Absence

Times: TypeAlias = str | time | Iterable[str | time]
At: TypeAlias = Times | Mapping[str, Times]


class Schedule:
    """When something runs on a named wall clock, and what data each run covers.

    >>> str(Schedule("06:00", on="mon-fri", timezone="Asia/Tokyo"))
    'At 06:00 on Monday to Friday (Asia/Tokyo).'

    docs/schedules.md describes each argument. Bad ones raise ScheduleError.
    """

    def __init__(
        self,
        at: At | None = None,
        *,
        timezone: str | tzinfo | None = None,
        on: str | Iterable[str] | None = None,
        months: int | str | Iterable[int | str] | None = None,
        every: str | timedelta | None = None,
        between: Times | None = None,
        anchor: str | date | None = None,
        cron: str | Iterable[str] | None = None,
        week_starts: str | None = None,
        calendar: "CalendarLike | None" = None,
        roll: str | None = None,
        skip: "Dates | None" = None,
        extra: str | date | Iterable[str | date] | None = None,
        covers: str | None = None,
        delay: str | timedelta | None = None,
        gap: str | None = None,
        fold: str | None = None,
        **unknown: None,
    ) -> None:
        arguments = {name: value for name, value in locals().items() if name not in ("self", "unknown")}
        self.slots: Slots = slots_of(read_arguments(arguments | unknown))
        if not self.slots.is_checked:
            refuse_if_it_never_fires(self.slots)
            refuse_colliding_windows(self.slots)
            self.slots.is_checked = True

    @property
    def zone(self) -> tzinfo:
        return self.slots.clock.zone

    @property
    def calendar(self) -> Calendar:
        """The one given, or Monday to Friday."""
        return self.slots.spec.business_days

    def after(self, instant: datetime) -> Iterator[Run]:
        """The runs declared strictly after an aware datetime, nearest first."""
        return self._runs(self.slots.instants.batches_after(_seconds(instant)))

    def before(self, instant: datetime) -> Iterator[Run]:
        """The runs declared strictly before an aware datetime, nearest first."""
        return self._runs(self.slots.instants.batches_before(_seconds(instant)))

    def absent(self, start: datetime, end: datetime) -> Iterator["Absence"]:
        """The days from `start` to `end` on which a holiday, `skip` or a clock change took runs away."""
        from airflow_wallclock.schedule.explain.reasons import absences

        return iter(absences(self.slots, int(_seconds(start)), int(_seconds(end))))

    def serialize(self) -> dict[str, Any]:
        return {"version": VERSION, **self.slots.spec.arguments()}

    @classmethod
    def deserialize(cls, stored: Mapping[str, Any]) -> "Schedule":
        schedule = cls.__new__(cls)
        schedule.slots = slots_of(load_spec(stored))
        return schedule

    def _runs(self, batches: Iterator[list[int]]) -> Iterator[Run]:
        return chain.from_iterable(map(partial(runs_at, self.slots), batches))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schedule) and self.slots.spec == other.slots.spec

    def __hash__(self) -> int:
        return hash(self.slots.spec)

    def __str__(self) -> str:
        from airflow_wallclock.schedule.explain.sentences import sentence

        return sentence(self.slots.spec)

    def __repr__(self) -> str:
        return as_call("Schedule", self.slots.spec.arguments())


def _seconds(instant: datetime) -> float:
    if not isinstance(instant, datetime) or instant.utcoffset() is None:
        raise ScheduleError(f"{show(instant)} is not an instant. Give a datetime that has a time zone.")
    return instant.timestamp()
