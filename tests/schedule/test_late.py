"""The late-run decision, fact by fact. Times are hours since Monday 2 March 2026, 00:00 UTC."""

from dataclasses import dataclass, field
from datetime import datetime, timezone

import pytest

from airflow_wallclock import Schedule, ScheduleError
from airflow_wallclock.schedule.late.decision import next_run
from airflow_wallclock.schedule.late.facts import Asker, Due, PastRun, Question, Reason, Span
from airflow_wallclock.schedule.late.position import declared_for, declared_when_stored
from airflow_wallclock.schedule.late.rules import LateRules

MONDAY = datetime(2026, 3, 2, tzinfo=timezone.utc).timestamp()
SECOND = 1 / 3600
TICK = SECOND / 1e6  # a microsecond

HOURLY = {"every": "1h"}
INTERVAL = HOURLY | {"covers": "interval"}
JOINED = HOURLY | {"covers": "since last run"}
SIX = {"at": "06:00"}
DAILY = SIX | {"covers": "previous day"}
ONCE = {"extra": ["2026-03-02 13:00"]}
CREATION, RUN_END = {"asker": Asker.CREATION}, {"asker": Asker.RUN_END}


def instant(hours):
    return None if hours is None else MONDAY + round(hours * 3600, 6)


def run(start, end, at=None, *, created=None, **facts):
    """Declared at its window's end, and created then, unless told otherwise."""
    at = end if at is None else at
    return PastRun(*map(instant, (start, end, at, at if created is None else created)), **facts)


def by_hand(start, end, created):
    return run(start, end, created=created, is_scheduled=False)


@dataclass
class Row:
    stored: Due | None
    last: PastRun | None
    held_by: PastRun | None
    asker: Asker = Asker.PARSE
    is_paused: bool = False
    queries: list = field(default_factory=list)

    def last_run(self):
        self.queries.append("last")
        return self.last

    def holder(self):
        return self.held_by


def rules_of(arguments):
    late = {name: arguments.get(name) for name in ("missed", "max_delay", "max_pause")}
    schedule = {"timezone": "UTC"} | {name: value for name, value in arguments.items() if name not in late}
    return LateRules(Schedule(**schedule).slots, **late)


def ask(arguments, now, last, stored, facts):
    """`given` is what Airflow passes as its last run, where that is not `last`."""
    facts = dict(facts)
    given = facts.pop("given", last and last[:2])
    given = given and Span(*(given if given == (last and last[:2]) else map(instant, given)))
    bounds = instant(facts.pop("earliest", -10_000)), instant(facts.pop("latest", None))
    catchup = facts.pop("catchup", False)
    row = None
    if not facts.pop("no_row", False):
        row = Row(stored and Due(*map(instant, stored)), last, facts.pop("holder", last), **facts)
    return next_run(rules_of(arguments), Question(instant(now), catchup, given, *bounds, row)), row


def case(name, arguments, now, last, stored, due, *left_out, **facts):
    """`stored` and `due` are a window's start, its end, and when its run may start."""
    return pytest.param(arguments, now, last, stored, facts, due, left_out, id=name)


# fmt: off
ON_TIME = [
    case("no window", HOURLY, 13.5, run(13, 13), (14, 14, 14), (14, 14, 14)),
    case("a window", DAILY, 12, run(-24, 0, 6), (0, 24, 30), (0, 24, 30)),
    case("a delay", INTERVAL | {"delay": "90m"}, 14.75, run(12, 13), (13, 14, 15.5), (13, 14, 15.5)),
    case("catchup", INTERVAL, 13.5, run(12, 13), (13, 14, 14), (13, 14, 14), catchup=True),
    case("catchup, before the first run", INTERVAL, 2, None, (13, 14, 14), (13, 14, 14), catchup=True, earliest=13),
    case("paused", INTERVAL, 13.5, run(12, 13), (13, 14, 14), (13, 14, 14), is_paused=True),
    case("paused, at the very time", HOURLY, 14, run(13, 13), (14, 14, 14), (14, 14, 14), is_paused=True),
    case("just created", HOURLY, 13, run(13, 13), (14, 14, 14), (14, 14, 14)),
    case("due, and not yet created", INTERVAL, 14.1, run(12, 13), (13, 14, 14), (13, 14, 14)),
    case("... with a delay", INTERVAL | {"delay": "90m"}, 15.75, run(12, 13), (13, 14, 15.5), (13, 14, 15.5)),
    case("... just within max_delay", HOURLY | {"max_delay": "30m", "delay": "15m"}, 14.75, run(13, 13), (14, 14, 14.25), (14, 14, 14.25)),
    case("waiting for the start date", INTERVAL, 13.5, run(12, 13), (20, 21, 21), (20, 21, 21), earliest=20),
    case("a new DAG", INTERVAL, 13.5, None, None, (13, 14, 14)),
    case("never run", INTERVAL, 13.5, None, (13, 14, 14), (13, 14, 14)),
    case("started afresh", INTERVAL, 13.5, run(2, 3), (13, 14, 14), (13, 14, 14)),
    case("a joined window", JOINED, 13.5, run(2, 3), (3, 14, 14), (3, 14, 14)),
    case("a shifted window", INTERVAL, 13.5, run(13, 13), (13 + TICK, 14, 14), (13 + TICK, 14, 14)),
    case("a backfill of the coming day", DAILY, 25, run(-24, 0, 6), (0, 24, 30), (0, 24, 30), given=(0, 24)),
    case("the last time", HOURLY, 13.5, run(13, 13), (14, 14, 14), (14, 14, 14), latest=14),
    case("an old run ends", INTERVAL, 17, run(12, 13), (13, 14, 14), (13, 14, 14), given=(2, 3), **RUN_END),
    case("the one run ends", INTERVAL | {"delay": "30m"}, 14.5, run(12, 13), (12, 13, None), (13, 14, 14.5), **RUN_END),
    case("a run is created", INTERVAL, 13, run(12, 13), (12, 13, 13), (13, 14, 14), **CREATION),
]

BEGINNING = [
    case("a new DAG", DAILY, 6 + SECOND, None, None, (0, 24, 30)),
    case("a new DAG, at the very time", DAILY, 6, None, None, (-24, 0, 6)),
    case("a new DAG with a delay", SIX | {"delay": "2h"}, 7, None, None, (6, 6, 8)),
    case("no start date", INTERVAL | {"delay": "30m"}, 13.51, None, None, (13, 14, 14.5), earliest=None),
    case("no start date, and an outage", INTERVAL, 16.5, None, (12, 13, 13), (12, 13, 13), earliest=None),
    case("no start date, and an edit", HOURLY, 13.5, None, (30, 30, 30), (14, 14, 14), earliest=None),
    case("no start date, and catchup", HOURLY, 13 + SECOND / 2, None, None, (14, 14, 14), earliest=None, catchup=True),
    case("a start date to come", INTERVAL, 13.5, None, None, (20, 21, 21), earliest=20),
    case("a start date that was moved on", INTERVAL, 13.5, run(12, 13), (13, 14, 14), (20, 21, 21), earliest=20),
    case("... to mid-window", INTERVAL, 13.5, run(12, 13), (13, 14, 14), (20, 21, 21), earliest=19.5),
    case("... with since last run", JOINED, 13.5, run(12, 13), (13, 14, 14), (20, 21, 21), earliest=19.5),
    case("before the first unpause", INTERVAL, 15.5, None, (12, 13, 13), (15, 16, 16), (13, 15, Reason.NOT_STARTED), is_paused=True),
    case("... with since last run", JOINED, 15.5, None, (12, 13, 13), (15, 16, 16), (13, 15, Reason.NOT_STARTED), is_paused=True),
    case("an outage before the first run", JOINED, 15.5, None, (12, 13, 13), (12, 15, 15), (13, 14, Reason.SUPERSEDED)),
    case("... and the next parse", JOINED, 15.6, None, (12, 15, 15), (12, 15, 15)),
    case("... and max_delay", JOINED | {"max_delay": "5m"}, 13.5, None, (12, 13, 13), (12, 14, 14), (13, 13, Reason.TOO_LATE)),
    case("... with intervals", INTERVAL | {"missed": "latest"}, 15.5, None, (12, 13, 13), (14, 15, 15), (13, 14, Reason.SUPERSEDED)),
    case("an edit before the first run", SIX | {"covers": "interval"}, 13.5, None, (13, 14, 14), (6, 30, 30)),
    case("a schedule again, after none", INTERVAL, 13.5, run(2, 3), None, (13, 14, 14)),
    case("deployed after its end", ONCE, 14, None, None, None),
    case("edited to have ended", ONCE | {"covers": "previous day"}, 14, None, (0, 24, 30), None),
    case("the end", HOURLY, 13.5, run(13, 13), (14, 14, 14), None, latest=13.9),
    case("the end of the only runs", ONCE, 14, run(13, 13), (13, 13, 13), None, **CREATION),
]

OUTAGES = [
    case("each window runs", INTERVAL, 16.5, run(12, 13), (13, 14, 14), (13, 14, 14)),
    case("... in turn", INTERVAL, 16.5, run(13, 14, created=16.5), (13, 14, 14), (14, 15, 15), **CREATION),
    case("else the latest", HOURLY, 16.5, run(13, 13), (14, 14, 14), (16, 16, 16), (14, 15, Reason.SUPERSEDED)),
    case("... at its very time", HOURLY, 15, run(13, 13), (14, 14, 14), (15, 15, 15), (14, 14, Reason.SUPERSEDED)),
    case("... once its delay is over", HOURLY | {"delay": "45m"}, 16.5, run(13, 13), (14, 14, 14.75), (15, 15, 15.75), (14, 14, Reason.SUPERSEDED)),
    case("... before the end", HOURLY, 18.5, run(13, 13), (14, 14, 14), (15, 15, 15), (14, 14, Reason.SUPERSEDED), latest=15),
    case("... which may be the first", HOURLY, 18.5, run(13, 13), (14, 14, 14), (14, 14, 14), latest=14),
    case("... and joins", JOINED, 16.5, run(12, 13), (13, 14, 14), (13, 16, 16), (14, 15, Reason.SUPERSEDED)),
    case("... from the start date", JOINED, 16.5, run(12, 13), (13, 14, 14), (13, 16, 16), (14, 15, Reason.SUPERSEDED), earliest=13),
    case("... also after the stored run", JOINED, 16.5, run(12, 13), (12, 13, 13), (13, 16, 16), (14, 15, Reason.SUPERSEDED), **CREATION),
    case("... or leaves a gap", INTERVAL | {"missed": "latest"}, 16.5, run(12, 13), (13, 14, 14), (15, 16, 16), (14, 15, Reason.SUPERSEDED)),
    case("what was left out stays so", INTERVAL, 17.5, run(2, 3), (14, 15, 15), (14, 15, 15)),
    case("a slow run", INTERVAL, 16.5, run(12, 13), (12, 13, None), (13, 14, 14), **RUN_END),
    case("a slow old run", INTERVAL, 16.5, run(12, 13), (13, 14, None), (13, 14, 14), given=(2, 3), **RUN_END),
    case("a slow last run", INTERVAL, 13.5, run(12, 13), (12, 13, None), None, latest=12, **RUN_END),
    case("a run that was stopped", JOINED, 13.5, run(2, 3), (12, 13, None), (3, 13, 13), given=None, **RUN_END),
    case("a later backfill", DAILY, 110, run(-24, 0, 6), (0, 24, 30), (0, 24, 30), given=(48, 72)),
    case("just past max_delay", HOURLY | {"max_delay": "30m", "delay": "15m"}, 14.75 + SECOND, run(13, 13), (14, 14, 14.25), (15, 15, 15.25), (14, 14, Reason.TOO_LATE)),
    case("max_delay, then missed", HOURLY | {"max_delay": "2h"}, 17, run(13, 13), (14, 14, 14), (17, 17, 17), (14, 14, Reason.TOO_LATE), (15, 16, Reason.SUPERSEDED)),
    case("max_delay, and no other time", ONCE | {"max_delay": "5m"}, 14, None, (13, 13, 13), None, (13, 13, Reason.TOO_LATE)),
    case("1,000 late times", {"every": "1m", "missed": "all"}, 999 / 60, run(-1 / 60, -1 / 60), (0, 0, 0), (0, 0, 0)),
    case("1,001", {"every": "1m", "missed": "all"}, 1000 / 60, run(-1 / 60, -1 / 60), (0, 0, 0), (1 / 60,) * 3, (0, 0, Reason.TOO_MANY)),
    case("30 days", DAILY | {"delay": "1h"}, 31 + 720, run(-24, 0, 6), (0, 24, 31), (0, 24, 31)),
    case("over 30 days", DAILY | {"delay": "1h"}, 31 + 720 + SECOND, run(-24, 0, 6), (0, 24, 31), (744, 768, 775), (30, 750, Reason.LONG_BREAK)),
    case("... for one time", {"at": "06:00", "on": "day 2", "months": "mar"}, 800, None, (6, 6, 6), (8766, 8766, 8766), (6, 6, Reason.LONG_BREAK)),
    case("... after the end", HOURLY, 800, run(13, 13), (14, 14, 14), None, latest=13),
]

PAUSED = {"is_paused": True}
PAUSES = [
    case("five minutes", DAILY, 30.1, run(-24, 0, 6), (0, 24, 30), (0, 24, 30), **PAUSED),
    case("a week", DAILY | {"delay": "1h"}, 31 + 168, run(-24, 0, 6), (0, 24, 31), (0, 24, 31), **PAUSED),
    case("over a week", DAILY | {"delay": "1h"}, 31 + 168 + SECOND, run(-24, 0, 6), (0, 24, 31), (192, 216, 223), (30, 198, Reason.LONG_PAUSE), **PAUSED),
    case("... and from then on", DAILY, 223, run(-24, 0, 6), (192, 216, 222), (216, 240, 246), (222, 222, Reason.LONG_PAUSE), **PAUSED),
    case("100 runs", INTERVAL | {"delay": "30m"}, 114.5 - SECOND, run(12, 13), (13, 14, 14.5), (13, 14, 14.5), **PAUSED),
    case("101 runs", INTERVAL | {"delay": "30m"}, 114.5, run(12, 13), (13, 14, 14.5), (113, 114, 114.5), (14, 113, Reason.LONG_PAUSE), **PAUSED),
    case("with no window", HOURLY, 14 + SECOND, run(13, 13), (14, 14, 14), (15, 15, 15), (14, 14, Reason.LONG_PAUSE), **PAUSED),
    case("... even just after a run", HOURLY | {"missed": "all"}, 15.5, run(13, 13, created=15.5), (14, 14, 14), (16, 16, 16), (14, 15, Reason.LONG_PAUSE), **PAUSED),
    case("since last run", JOINED, 15.5, run(12, 13), (13, 14, 14), (13, 16, 16), (14, 15, Reason.LONG_PAUSE), **PAUSED),
    case("within max_pause", HOURLY | {"max_pause": "2h"}, 16, run(13, 13), (14, 14, 14), (16, 16, 16), (14, 15, Reason.SUPERSEDED), **PAUSED),
    case("past max_pause", HOURLY | {"max_pause": "2h"}, 16.1, run(13, 13), (16, 16, 16), (17, 17, 17), (16, 16, Reason.LONG_PAUSE), **PAUSED),
    case("max_pause of none", INTERVAL | {"max_pause": "0s"}, 14.1, run(12, 13), (13, 14, 14), (14, 15, 15), (14, 14, Reason.LONG_PAUSE), **PAUSED),
    case("max_pause over 100 runs", INTERVAL | {"max_pause": "9d"}, 220, run(12, 13), (13, 14, 14), (13, 14, 14), **PAUSED),
    case("max_pause over 30 days", INTERVAL | {"max_pause": "60d"}, 800.5, run(12, 13), (13, 14, 14), (800, 801, 801), (14, 800, Reason.LONG_BREAK), **PAUSED),
    case("a backlog", DAILY, 400, run(-24, 0, 6, created=300), (0, 24, 30), (0, 24, 30), **PAUSED),
    case("... in a long pause", DAILY, 469, run(-24, 0, 6, created=300), (0, 24, 30), (456, 480, 486), (30, 462, Reason.LONG_PAUSE), **PAUSED),
    case("... made as the next came due", DAILY, 223, run(-24, 0, 6, created=222), (192, 216, 222), (192, 216, 222), **PAUSED),
    case("the last run is cleared in a long pause", DAILY | {"delay": "1h"}, 224, run(-24, 0, 6, created=222.5), (192, 216, 223), (216, 240, 247), (222, 222, Reason.LONG_PAUSE), **PAUSED),
]

CATCHUP = {"catchup": True}
BEHIND = run(2, 3, created=13, may_be_catchup=True)
CATCHUPS = [
    case("from the start date", INTERVAL, 13.5, None, None, (2, 3, 3), earliest=2, **CATCHUP),
    case("whatever the pause", HOURLY | {"max_delay": "1m"}, 900, run(3, 3), (4, 4, 4), (4, 4, 4), **CATCHUP, **PAUSED),
    case("turned on", INTERVAL, 13.5, run(2, 3), (13, 14, 14), (3, 4, 4), **CATCHUP),
    case("... before any run", INTERVAL, 13.5, None, (13, 14, 14), (2, 3, 3), earliest=2, **CATCHUP),
    case("... after a backfill", INTERVAL, 13.5, run(2, 3), (13, 14, 14), (6, 7, 7), given=(5, 6), **CATCHUP),
    case("... and only a backfill", INTERVAL, 13.5, None, None, (6, 7, 7), given=(5, 6), **CATCHUP),
    case("overtaken by a backfill", INTERVAL, 13.5, run(2, 3), (5, 6, 6), (5, 6, 6), given=(8, 9), **CATCHUP),
    case("... of the stored window", INTERVAL, 13.5, run(2, 3), (5, 6, 6), (5, 6, 6), given=(5, 6), **CATCHUP),
    case("a run ends", INTERVAL, 13.5, run(2, 3), (5, 6, None), (5, 6, 6), given=(2, 3), **CATCHUP, **RUN_END),
    case("a longer window", SIX | {"covers": "last 3 days"}, 100, run(-48, 24, 30), (-24, 48, 54), (-24, 48, 54), given=(-24, 0), **CATCHUP),
    case("from days to instants", HOURLY, 12, run(-24, 0, 6), (0, 24, 30), (7, 7, 7), **CATCHUP),
    case("from days to intervals", INTERVAL, 12, run(-24, 0, 6), (0, 24, 30), (0, 7, 7), **CATCHUP),
    case("from instants to days", {"covers": "current day"}, 12, run(0, 0), (24, 24, 24), (24, 48, 24), **CATCHUP),
    case("turned off", INTERVAL, 13.5, BEHIND, (3, 4, 4), (13, 14, 14), (4, 13, Reason.CATCHUP_OFF)),
    case("... at max_active_runs", INTERVAL, 13.5, BEHIND, (2, 3, None), (13, 14, 14), (4, 13, Reason.CATCHUP_OFF), **RUN_END),
    case("... as a run is created", INTERVAL, 13.5, BEHIND, (2, 3, 3), (13, 14, 14), (4, 13, Reason.CATCHUP_OFF), **CREATION),
    case("... with one to go", INTERVAL, 4.5, run(2, 3, created=4, may_be_catchup=True), (2, 3, None), (3, 4, 4)),
    case("... just behind", INTERVAL, 5.5, run(2, 3, created=4, may_be_catchup=True), (3, 4, 4), (5, 6, 6), (4, 5, Reason.CATCHUP_OFF)),
    case("an outage after it ended", INTERVAL, 16.5, BEHIND, (13, 14, 14), (13, 14, 14)),
    case("a stock run within its delay", INTERVAL | {"delay": "2h"}, 9, run(2, 3, created=5, may_be_catchup=True), (3, 4, 6), (3, 4, 6)),
]

SEVEN = {"at": "07:00"}
EDITS = [
    case("a later time", SEVEN, 12, run(6, 6), (30, 30, 30), (31, 31, 31), (7, 7, Reason.EDIT)),
    case("one more time", {"at": ["06:00", "18:00"]}, 12, run(6, 6), (30, 30, 30), (18, 18, 18)),
    case("... within its delay", {"at": ["06:00", "11:00"], "delay": "2h"}, 12, run(6, 6), (30, 30, 32), (11, 11, 13)),
    case("more times, some past", HOURLY | {"missed": "all"}, 12.5, run(6, 6), (30, 30, 30), (13, 13, 13)),
    case("a delay", SIX | {"delay": "2h"}, 12, run(6, 6), (30, 30, 30), (30, 30, 32)),
    case("less delay", SIX | {"covers": "interval"}, 31, run(-18, 6), (6, 30, 32), (6, 30, 30)),
    case("a later time, while one is owed", SEVEN, 36, run(6, 6), (30, 30, 30), (31, 31, 31), (7, 7, Reason.EDIT)),
    case("... that had a window", SEVEN, 36, run(-24, 0, 6), (0, 24, 32), (55, 55, 55), (7, 31, Reason.EDIT)),
    case("a later time, behind a slow run", SEVEN, 12, run(6, 6), (6, 6, None), (31, 31, 31), (7, 7, Reason.EDIT), **RUN_END),
    case("... of the day before", SEVEN, 36, run(18, 18), (18, 18, None), (31, 31, 31), **RUN_END),
    case("... a second apart", {"every": "1s", "between": "07:00-08:00", "missed": "all"}, 7.1, run(6, 6), (6, 6, None), (7 + SECOND,) * 3, (7, 7, Reason.EDIT)),
    case("the oldest late day is skipped", DAILY | {"skip": ["2026-03-03"]}, 110, run(-24, 0, 6), (0, 24, 30), (24, 48, 54)),
    case("windows meet", SEVEN | {"covers": "interval"}, 12, run(-19, 5), (5, 29, 29), (5, 31, 31), (7, 7, Reason.EDIT)),
    case("... and do not overlap", SIX | {"covers": "interval"}, 12.5, run(11, 12), (12, 13, 13), (12, 30, 30)),
    case("... after a fresh start", SIX | {"covers": "interval"}, 112.5, run(11, 12), (112, 113, 113), (112, 126, 126), (30, 102, Reason.EDIT)),
    case("... with a far stored window", INTERVAL, 12.5, run(-24, 0, 6), (14, 24, 30), (12, 13, 13)),
    case("... after a gap that the old schedule left", SIX | {"covers": "interval"}, 12, run(5, 6), (29, 30, 30.5), (6, 30, 30)),
    case("... after overlapping ones", {"covers": "interval"}, 12, run(-168, 0), (-144, 24, 24), (0, 24, 24)),
    case("... after none", SEVEN | {"covers": "interval"}, 12, run(6, 6), (30, 30, 30), (6 + TICK, 31, 31), (7, 7, Reason.EDIT)),
    case("... after none, a week ago", SEVEN | {"covers": "interval"}, 180, run(7, 7), (198, 198, 198), (7 + TICK, 199, 199), (31, 175, Reason.EDIT)),
    case("... after none, long ago", SEVEN | {"covers": "interval"}, 180, run(6, 6), (198, 198, 198), (175, 199, 199), (7, 175, Reason.EDIT)),
    case("... in days", {"on": "thu", "covers": "days since previous run"}, 12, run(-24, 0, 6), (0, 24, 30), (0, 72, 72)),
    case("... unless missed drops a time", INTERVAL | {"missed": "latest"}, 33.5, run(-18, 6), (6, 30, 30), (32, 33, 33), (30, 32, Reason.SUPERSEDED)),
    case("since last run closes an old gap", JOINED, 13.5, run(2, 3), (13, 14, 14), (3, 14, 14)),
    case("a window that reaches on", INTERVAL, 12.5, run(0, 24, 6), (24, 48, 30), (12, 13, 13)),
    case("... to this one's end", INTERVAL, 23.5, run(0, 24, 6), (24, 48, 30), (23, 24, 24)),
    case("today again", {"at": "18:00", "covers": "current day"}, 12, run(0, 24, 6), (24, 48, 30), (24, 48, 42)),
    case("a loaded day", {"at": "18:00", "covers": "previous day"}, 12, run(-24, 0, 6), (0, 24, 30), (0, 24, 42)),
    case("a waiting day", SEVEN | {"covers": "previous day"}, 36, run(-24, 0, 18), (0, 24, 42), (0, 24, 31)),
    case("a shorter lag", DAILY, 12, run(-48, -24, 6), (-24, 0, 30), (-24, 0, 6)),
    case("a longer lag", SIX | {"covers": "2 days ago"}, 12, run(-24, 0, 6), (0, 24, 30), (0, 24, 54)),
    case("... after intervals", SIX | {"covers": "2 days ago"}, 3, run(-24, 0), (0, 24, 24), (0, 24, 54)),
    case("a shorter lag and a longer window", SIX | {"covers": "last 3 days"}, 12, run(-48, -24, 6), (-24, 0, 30), (-48 + TICK, 24, 30), catchup=True),
    case("a window for a time that is owed", DAILY, 36, run(6, 6), (30, 30, 30), (0, 24, 30)),
    case("a shorter overlap", SIX | {"covers": "last 2 days"}, 80, None, (0, 72, 78), (24, 72, 78)),
    case("... that ends a second sooner", SIX | {"covers": "last 2 days"}, 80, None, (0, 72 + SECOND, 78), (48, 96, 102)),
    case("a longer window", SIX | {"covers": "last 3 days"}, 60, run(-24, 0, 6), (0, 24, 30), (-48, 24, 30)),
    case("... after a fresh start", SIX | {"covers": "last 3 days"}, 110, run(-24, 0, 6), (48, 72, 78), (0, 72, 78), (30, 54, Reason.EDIT)),
    case("a waiting day, in hours", HOURLY | {"covers": "previous hour"}, 12, run(-24, 0, 6), (0, 24, 30), (0, 1, 1)),
    case("a day after an instant", SIX | {"covers": "current day"}, 12, run(6, 6), (30, 30, 30), (24, 48, 30)),
    case("a day that is mostly loaded", DAILY | {"timezone": "America/New_York"}, 18, run(-24, 0), (0, 24, 24), (5, 29, 35), (11, 11, Reason.EDIT)),
    case("a day that is half loaded", DAILY, 32, run(-12, 12), (12, 36, 36), (0, 24, 30)),
]

TAKEN = (14, 14, Reason.TAKEN)
CREATIONS = [
    case("another window holds the date", INTERVAL, 14, None, (13, 14, 14), (13 + TICK, 14, 14), holder=by_hand(12, 13, 14), **CREATION),
    case("a shorter one", JOINED, 16, None, (13, 16, 16), (13 + TICK, 16, 16), holder=by_hand(15, 16, 16), **CREATION),
    case("shorter by a second", JOINED, 16, None, (13, 16, 16), (13 + TICK, 16, 16), holder=by_hand(13 + SECOND, 16, 16), **CREATION),
    case("the same, too early", INTERVAL, 14, None, (13, 14, 14), (13 + TICK, 14, 14), holder=by_hand(13, 14, 13.9), **CREATION),
    case("the same, once ended", INTERVAL, 14, None, (13, 14, 14), (14, 15, 15), TAKEN, holder=by_hand(13, 14, 14), **CREATION),
    case("no window", HOURLY, 14, None, (14, 14, 14), (15, 15, 15), TAKEN, holder=by_hand(9, 9, 9), **CREATION),
    case("our own, before its window ends", SIX | {"covers": "current day"}, 6, run(0, 24, 6), (0, 24, 6), (24, 48, 30), **CREATION),
    case("a holder that is gone", INTERVAL, 14, None, (13, 14, 14), (14, 15, 15), **CREATION),
    case("a shifted start is kept", INTERVAL, 16.5, run(12, 13), (13 + TICK, 14, 14), (13 + TICK, 14, 14)),
    case("... for that run alone", DAILY, 12, run(-24, 0, 6), (TICK, 12, 12), (0, 24, 30)),
    case("a second later is another date", DAILY, 12, run(SECOND, 12), (SECOND, 24, 30), (0, 24, 30)),
    case("the scheduler has an older schedule", HOURLY, 6, None, (0, 24, 6), (7, 7, 7), **CREATION),
    case("... with a longer lag", SIX | {"covers": "2 days ago"}, 6, run(-24, 0, 6), (-24, 0, 6), (0, 24, 54), **CREATION),
    case("... with windows", INTERVAL, 14, None, (14, 14, 14), (14 + TICK, 15, 15), TAKEN, holder=by_hand(9, 9, 9), **CREATION),
    case("other holidays", SIX | {"covers": "previous business day", "calendar": "DE", "skip": ["2026-03-03"], "delay": "1h"}, 31, run(0, 24, 30), (0, 24, 31), (24, 48, 55), **CREATION),
    case("never the same time twice", DAILY, 6, run(-48, -24, 6), (-48, -24, 6), (0, 24, 30), **CREATION),
    case("... but the next second", {"every": "1s"}, 6, run(6, 6), (6, 6, 6), (6 + SECOND,) * 3, **CREATION),
    case("another delay", INTERVAL, 16, run(12, 13), (12, 13, 16), (13, 14, 14), **CREATION),
]

NO_ROW = {"no_row": True}
WITH_NO_ROW = [
    case("a backfill begins", INTERVAL, 50, None, None, (2, 3, 3), earliest=2, **CATCHUP, **NO_ROW),
    case("... goes on", DAILY, 500, run(-24, 0), None, (0, 24, 30), **CATCHUP, **NO_ROW),
    case("... and ends", DAILY, 500, run(-24, 0), None, None, latest=-1, **CATCHUP, **NO_ROW),
    case("before the only time", ONCE, 12, None, None, (13, 13, 13), **NO_ROW),
    case("after it", ONCE | {"max_delay": "1m"}, 14, None, None, None, **NO_ROW),
    case("after another schedule", SIX | {"covers": "interval"}, 12.5, run(11, 12), None, (12, 30, 30), **NO_ROW),
    case("five minutes count as owed", INTERVAL | {"delay": "1h"}, 15 + 5 / 60, run(2, 3), None, (13, 14, 15), **NO_ROW),
    case("... and no more", INTERVAL | {"delay": "1h"}, 15 + 5 / 60 + SECOND, run(2, 3), None, (14, 15, 16), **NO_ROW),
    case("... with no start date", HOURLY, 14.05, None, None, (14, 14, 14), earliest=None, **NO_ROW),
    case("... the latest of them", {"every": "1m"}, 14, None, None, (14 - 1 / 60,) * 3, latest=14 - 1 / 60, **NO_ROW),
]
# fmt: on

COLUMNS = ("arguments", "now", "last", "stored", "facts", "due", "left_out")


def check(answer, due, left_out):
    assert answer.due == (due and pytest.approx(tuple(map(instant, due)), abs=4e-7, rel=0))
    assert list(answer.left_out) == [(instant(first), instant(last), why) for first, last, why in left_out]


@pytest.mark.parametrize(COLUMNS, ON_TIME)
def test_on_time_it_asks_for_no_run(arguments, now, last, stored, facts, due, left_out):
    answer, row = ask(arguments, now, last, stored, facts)

    check(answer, due, left_out)
    assert row.queries == []


@pytest.mark.parametrize(
    COLUMNS, [*BEGINNING, *OUTAGES, *PAUSES, *CATCHUPS, *EDITS, *CREATIONS, *WITH_NO_ROW]
)
def test_the_answer(arguments, now, last, stored, facts, due, left_out):
    answer, row = ask(arguments, now, last, stored, facts)

    check(answer, due, left_out)
    assert row is None or len(row.queries) <= 1


@pytest.mark.parametrize(COLUMNS, [*BEGINNING, *OUTAGES, *PAUSES, *CATCHUPS, *EDITS])
def test_the_next_parse_agrees_and_leaves_nothing_out_again(
    arguments, now, last, stored, facts, due, left_out
):
    if facts.get("asker") is Asker.RUN_END:
        facts = {name: value for name, value in facts.items() if name != "given" and name != "asker"}
        due = due if not facts.get("catchup") else None  # a parse goes by Airflow's last run
    if due:
        answer, _ = ask(arguments, now, last, due, facts | {"asker": Asker.PARSE})

        check(answer, due, ())


@pytest.mark.parametrize(
    ("arguments", "stored", "by_window", "when_stored"),
    [
        (HOURLY, (14, 14, 15), 14, 14),
        (INTERVAL, (3, 14, 15), 14, 14),
        (INTERVAL, (14, 14, 14), None, 14),
        (DAILY | {"delay": "1h"}, (0, 24, 33), 30, 32),
        (DAILY, (TICK, 24, None), 30, 30),
        (DAILY, (1, 24, None), None, 24),
    ],
)
def test_the_declared_time_of_a_window_and_of_a_stored_answer(arguments, stored, by_window, when_stored):
    slots, stored = rules_of(arguments).slots, Due(*map(instant, stored))

    assert declared_for(slots, stored.start, stored.end) == instant(by_window)
    assert declared_when_stored(slots, stored) == instant(when_stored)


def test_the_arguments_are_read_as_people_write_them():
    rules = rules_of(DAILY | {"missed": " Latest", "max_delay": "90 minutes", "max_pause": "2 Days"})

    assert rules.arguments() == {"missed": "latest", "max_delay": "1h30m", "max_pause": "2d"}
    assert (
        rules_of(DAILY | {"missed": "all"}).arguments()
        == rules_of(SIX | {"missed": "latest"}).arguments()
        == {}
    )


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("missed", "lastest", "missed='lastest' is not known. Did you mean 'latest'?"),
        ("max_delay", "0s", "max_delay='0s' would drop every run, as each starts a little late. Try '5m'."),
        ("max_delay", "soon", "max_delay='soon' is not a length of time."),
        ("max_pause", "1 month", "max_pause='1 month' counts months or years"),
    ],
)
def test_a_bad_argument_is_named(name, value, message):
    with pytest.raises(ScheduleError) as refusal:
        rules_of(SIX | {name: value})

    assert str(refusal.value).startswith(message)
