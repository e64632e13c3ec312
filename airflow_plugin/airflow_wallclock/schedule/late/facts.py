"""What the decision is told, and what it answers."""

from enum import Enum, auto
from typing import NamedTuple, Protocol

from airflow_wallclock.schedule.engine.slots import Slot


class Asker(Enum):
    PARSE = auto()  # the DAG processor, every 30 seconds, for a paused DAG too
    CREATION = auto()  # the scheduler has created the stored run, or found its logical date in use
    RUN_END = auto()  # up to Airflow 3.1, the scheduler has ended some run, perhaps an old one


class Span(NamedTuple):
    """A run's data interval. It is empty, at the declared time, for a run with no `covers`."""

    start: float
    end: float


class Due(NamedTuple):
    """A next run, as Airflow stores it."""

    start: float
    end: float
    # None holds the run back until the next question. Up to 3.1 Airflow does that at max_active_runs,
    # and leaves the window in place even if its run has been created.
    run_after: float | None


class PastRun(NamedTuple):
    start: float
    end: float
    at: float | None = None  # its declared time
    created: float = 0  # clearing a run resets this
    is_scheduled: bool = True
    may_be_catchup: bool = False  # it was made with catchup=True or by a stock timetable, and late


class Row(Protocol):
    """The DAG's row, and its own runs. Each of the two methods may cost a query."""

    @property
    def asker(self) -> Asker: ...

    @property
    def is_paused(self) -> bool: ...

    @property
    def stored(self) -> Due | None:
        """The previous answer. Each time before it has run or been left out; each from it on is owed."""

    def last_run(self) -> PastRun | None:
        """The newest scheduled run."""

    def holder(self) -> PastRun | None:
        """The run, of any kind, that has the stored answer's logical date."""


class Question(NamedTuple):
    now: float
    catchup: bool
    last: Span | None  # as Airflow passes it: perhaps a backfill's, or an old run's
    earliest: float | None = None  # these two bound the starts of windows
    latest: float | None = None
    row: Row | None = None  # None where nothing is stored: a backfill, the UI's calendar, a command

    def admits(self, slot: Slot) -> bool:
        earliest, latest = self.earliest, self.latest
        return (earliest is None or slot.start >= earliest) and (latest is None or slot.start <= latest)


class Reason(Enum):
    NOT_STARTED = "the DAG is paused, and has never run"
    LONG_PAUSE = "the DAG is paused for longer than max_pause"
    LONG_BREAK = "the DAG has had a break of over 30 days"
    CATCHUP_OFF = "catchup was turned off"
    EDIT = "the schedule was edited afterwards"
    TOO_LATE = "the start would be more than max_delay late"
    SUPERSEDED = 'a later time is due, and missed is "latest"'
    TOO_MANY = "only the latest 1,000 late times run"
    TAKEN = "a manual or backfill run has taken its place"


class LeftOut(NamedTuple):
    """Declared times that will never get a scheduled run, both ends included."""

    first: float
    last: float
    reason: Reason


class Answer(NamedTuple):
    due: Due | None  # None once the schedule has ended
    left_out: tuple[LeftOut, ...] = ()
