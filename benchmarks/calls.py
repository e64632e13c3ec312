"""Each scheduling call, beside its peers."""

from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import croniter_rs
import pendulum
from airflow.models.dag import DagModel
from airflow.sdk import DAG
from airflow.timetables.base import TimeRestriction
from airflow.timetables.interval import CronDataIntervalTimetable, DeltaDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable
from airflow_timetables_calendar import CalendarTimetable
from apscheduler.triggers.cron import CronTrigger
from cronsim import CronSim

from airflow_wallclock import Calendar, Fiscal, Schedule, WallClockTimetable, register
from airflow_wallclock.schedule.runs import runs_at
from benchmarks import samples
from benchmarks.timing import forget, header, micro, row, seconds

START = pendulum.datetime(2020, 1, 1)
CATCHUP, NO_CATCHUP = TimeRestriction(START, None, True), TimeRestriction(START, None, False)
STEPS = 200


def main():
    print(f"SEED={samples.SEED}\n")
    header("Call", "Ours", "Peer", "Its time", "Ratio", "Goal")
    timetables()
    stored_forms()
    rendering()
    print()
    header(
        "`Schedule.after`, per run",
        "Runs",
        "Ours",
        "cronsim",
        "APScheduler",
        "croniter-rs",
        "Ratio to fastest",
    )
    for shape in samples.CRON_SHAPES:
        for count in (20, 1000):
            iteration(shape, count)
    print(f"\nMaking one run's datetime and its `Run`, with no search at all, takes {micro(floor())}.")


def floor():
    slots = Schedule("06:00", timezone=samples.zone()).slots
    instants = list(range(1_700_000_000, 1_700_600_000, 600))
    return seconds(lambda: [run.at for run in runs_at(slots, instants)]) / len(instants)


def compare(call, ours, peer_name, peer, goal):
    row(call, micro(ours), f"`{peer_name}`", micro(peer), f"{peer / ours:.1f}x", f"{goal}x")


def ask(timetable, last, restriction):
    return timetable.next_dagrun_info(last_automated_data_interval=last, restriction=restriction)


def walking(build):
    """Each round starts with no run expanded. Zone changes and holidays, which all DAGs share, stay."""

    def walk(timetables):
        for timetable in timetables:
            last = None
            for _ in range(STEPS):
                last = ask(timetable, last, CATCHUP).data_interval

    def fresh():
        forget("slots")
        return build()

    return seconds(walk, fresh) / len(build()) / STEPS


def calculate_dagrun_date_fields(self, timetable, last):
    """Named as the method that asks in Airflow, so that our timetable finds `self`, the DAG's row."""
    return ask(timetable, last, NO_CATCHUP)


def up_to_date(build):
    """What each parse asks: the run after the latest one, which the DAG's row holds already."""
    questions = []
    for timetable in build():
        last = timetable.infer_manual_data_interval(run_after=pendulum.now("UTC"))
        model = DagModel(dag_id="dag")
        info = calculate_dagrun_date_fields(model, timetable, last)
        start, end = info.data_interval
        model.next_dagrun_create_after = info.run_after
        model.next_dagrun = model.next_dagrun_data_interval_start = start
        model.next_dagrun_data_interval_end = end
        questions.append((model, timetable, last))
    asking = seconds(lambda: [calculate_dagrun_date_fields(*each) for each in questions * 20])
    return asking / len(questions) / 20


def company_calendars():
    """Each form's name, its arguments, and the cron line that comes nearest to it."""
    days = [START.date() + timedelta(days) for days in sorted(samples.draw.sample(range(7000), 1000))]
    freezes = [
        (f"{year}-{month:02}-03 16:00", f"{year}-{month:02}-05 10:00")
        for year in (2020, 2027)
        for month in (1, 7)
    ]
    retail = Fiscal(ends="sat nearest end of jan", weeks="4-5-4")
    return [
        ("listed dates", {"at": "09:00", "on": days}, "0 9 * * mon"),
        ("`extra` alone", {"extra": [f"{day} 09:00" for day in days]}, "0 9 * * mon"),
        ("an offset", {"at": "09:00", "on": "3 business days after day 15", "calendar": "US"}, "0 9 18 * *"),
        ("a timed `skip`", {"every": "1h", "skip": freezes}, "0 * * * *"),
        ("fiscal months", {"at": "09:00", "on": "last day of fiscal month", "fiscal": retail}, "0 9 L * *"),
        ("a market's close", {"at": "close+15m", "calendar": "NYSE"}, "15 16 * * 1-5"),
        (
            "a market's session",
            {"every": "15m", "between": "session", "calendar": "HKEX"},
            "*/15 9-15 * * 1-5",
        ),
    ]


def timetables():
    lines = samples.crons()
    daily = samples.crons(8, ["daily"])
    steps = [
        (timedelta(minutes=samples.draw.choice([1, 5, 20, 60, 360, 1440])), samples.zone()) for _ in range(16)
    ]
    places = [
        ("DE", "Europe/Berlin"),
        ("JP", "Asia/Tokyo"),
        ("US", "America/Chicago"),
        ("BR", "America/Bahia"),
    ]

    def ours(lines, covers=None):
        return lambda: [WallClockTimetable(line, timezone=zone, covers=covers) for line, zone in lines]

    def from_a_file():
        file = Path(__file__).parents[1] / "docs" / "holidays.csv"
        return [
            WallClockTimetable("09:00", calendar=Calendar(code, holidays=file), timezone=zone)
            for code, zone in places
        ]

    zones = [samples.zone() for _ in range(4)]

    def ours_with(arguments):
        return lambda: [WallClockTimetable(timezone=zone, **arguments) for zone in zones]

    def stock(kind, lines):
        return lambda: [kind(line, timezone=zone) for line, zone in lines]

    pairs = [
        ("cron", ours(lines), stock(CronTriggerTimetable, lines), 10),
        ("cron, interval", ours(lines, "interval"), stock(CronDataIntervalTimetable, lines), 10),
        ("previous day", ours(daily, "previous day"), stock(CronDataIntervalTimetable, daily), 10),
        (
            "`every`, interval",
            lambda: [
                WallClockTimetable(every=step, timezone=zone, covers="interval") for step, zone in steps
            ],
            lambda: [DeltaDataIntervalTimetable(step) for step, _ in steps],
            2,
        ),
        (
            "business days",
            lambda: [WallClockTimetable("09:00", calendar=code, timezone=zone) for code, zone in places],
            lambda: [CalendarTimetable(calendar_id=code, hour=9, timezone=zone) for code, zone in places],
            10,
        ),
        (
            "a holiday file",
            from_a_file,
            stock(CronTriggerTimetable, [("0 9 * * 1-5", z) for _, z in places]),
            10,
        ),
    ]
    pairs += [
        (name, ours_with(arguments), stock(CronTriggerTimetable, [(line, zone) for zone in zones]), 10)
        for name, arguments, line in company_calendars()
    ]
    for name, build, build_peer, goal in pairs:
        peer_name = type(build_peer()[0]).__name__
        for situation, measure in (("catching up", walking), ("up to date", up_to_date)):
            compare(f"Next run, {name}, {situation}", measure(build), peer_name, measure(build_peer), goal)

    def first_question(kind):
        times = [
            seconds(lambda _, line=line, zone=zone: ask(kind(line, timezone=zone), None, NO_CATCHUP), forget)
            for line, zone in lines[::2]
        ]
        return sum(times) / len(times)

    cold, peer = first_question(WallClockTimetable), first_question(CronTriggerTimetable)
    compare("Build and first question, nothing cached", cold, "CronTriggerTimetable", peer, 1)


def stored_forms():
    lines = samples.crons()

    def opening(kind):
        forms = [kind(line, timezone=zone).serialize() for line, zone in lines] * 20
        return seconds(lambda: list(map(kind.deserialize, forms))) / len(forms)

    for kind in (CronTriggerTimetable, CronDataIntervalTimetable):
        compare("`deserialize`, seen before", opening(WallClockTimetable), kind.__name__, opening(kind), 20)


def rendering():
    zone = samples.zone()
    by_hand = {"by_hand": lambda moment: moment.in_timezone(zone).strftime("%Y-%m-%d %H:%M:%S")}

    def rendered(schedule, name):
        dag = DAG("bench", schedule=schedule, start_date=START.in_timezone(zone), user_defined_macros=by_hand)
        register(dag)
        template = dag.get_template_env().from_string(f"{{{{ {name}(logical_date) }}}}")
        context = {"dag": dag, "dag_run": SimpleNamespace(), "logical_date": START}
        return seconds(lambda: [template.render(context) for _ in range(2000)]) / 2000

    for kind, schedule in (("our", WallClockTimetable("06:00", timezone=zone)), ("a stock", "0 6 * * *")):
        ours, peer = rendered(schedule, "local_dt"), rendered(schedule, "by_hand")
        compare(f"Rendering `local_dt`, {kind} timetable", ours, "lambda", peer, 1)


def iteration(shape, count):
    """From a schedule that is built, to `count` aware datetimes."""
    cases = [
        (line, zone, datetime(2024, 5, 6, tzinfo=ZoneInfo(zone)))
        for line, zone in samples.crons(max(6, 1000 // count), [shape])
    ]

    def apscheduler(trigger, moment):
        for _ in range(count):
            moment = trigger.get_next_fire_time(moment, moment + timedelta(seconds=1))

    def timed(build, walk):
        def walk_all(built):
            for each, (_, _, start) in zip(built, cases, strict=True):
                walk(each, start)

        return (
            seconds(walk_all, lambda: forget("slots") or [build(*case) for case in cases])
            / len(cases)
            / count
        )

    ours = timed(
        lambda line, zone, _: Schedule(line, timezone=zone),
        lambda schedule, start: [run.at for run in islice(schedule.after(start), count)],
    )
    peers = [
        timed(lambda line, _, start: CronSim(line, start), lambda runs, _: list(islice(runs, count))),
        timed(lambda line, zone, _: CronTrigger.from_crontab(line, ZoneInfo(zone)), apscheduler),
        timed(
            lambda line, _, start: croniter_rs.croniter(line, start),
            lambda runs, _: [runs.get_next(datetime) for _ in range(count)],
        ),
    ]
    row(shape, count, micro(ours), *map(micro, peers), f"{min(peers) / ours:.1f}x")
