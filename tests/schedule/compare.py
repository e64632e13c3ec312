"""Ask a schedule in every way there is, and hold each answer against the oracle's runs."""

import json
from datetime import datetime, timezone
from itertools import islice, pairwise, takewhile

from airflow_wallclock import Schedule, ScheduleError
from tests.schedule.oracle import Oracle

DAY = 86_400
# What the random arguments may rightly be refused for. Any other refusal is a fault.
REFUSALS = (
    "never fires",
    "no later window",
    "no business day. Say what",
    "one moment or the whole day",
    "does not end after it begins",
)


def moment(instant):
    return datetime.fromtimestamp(instant, timezone.utc)


def seconds(run):
    return run.at.timestamp(), run.window and tuple(edge.timestamp() for edge in run.window)


def accepted(arguments):
    try:
        return Schedule(**arguments)
    except ScheduleError as error:
        if not any(refusal in str(error) for refusal in REFUSALS):
            raise
    return None


def expected_runs(arguments, instant, reaches=(1.5, 12, 100, 800)):
    """Enough of the oracle's runs around the instant, less the first, whose window it cannot know."""
    oracle = Oracle(**arguments)
    for days in reaches:
        runs = oracle.runs(instant - int(days * DAY), instant + int(days * DAY))[1:]
        if len(runs) >= 6:
            break
    return runs


def check_iterators(schedule, runs):
    first, last = runs[0][0], runs[-1][0]
    forwards = takewhile(lambda run: run[0] <= last, map(seconds, schedule.after(moment(first - 1))))
    assert list(forwards) == runs
    assert list(map(seconds, islice(schedule.before(moment(last + 1)), len(runs)))) == runs[::-1]


def check_in_bulk(random, schedule, runs):
    times, slots = [at for at, _ in runs], schedule.slots
    some = random.randint(1, len(times))
    assert slots.times_between(times[0], times[-1] + 1, len(times) + 1) == times
    assert slots.times_between(times[0], times[-1] + 1, some) == times[:some]
    assert slots.first_of_latest(some, times[0], times[-1]).at == times[-some]
    assert slots.first_of_latest(len(times) + 1, times[0], times[-1]).at == times[0]


def check_stored_form(schedule):
    stored = json.loads(json.dumps(schedule.serialize()))
    assert Schedule.deserialize(stored) == schedule
    assert Schedule.deserialize(stored).serialize() == stored
    assert Schedule(**{name: value for name, value in stored.items() if name != "version"}) == schedule


def check_windows_join(arguments, runs):
    if arguments.get("covers") in ("interval", "since last run", "days since previous run"):
        assert all(earlier[1] == later[0] for (_, earlier), (_, later) in pairwise(runs))


def questions(random, runs, count):
    """(method of `slots`, instant, right answer), in no order, at and beside the edges that matter."""
    slots = [(at, *(window or (at, at))) for at, window in runs]
    methods = [
        ("after", 0, lambda t: next(slot for slot in slots if slot[0] > t)),
        ("before", 0, lambda t: [slot for slot in slots if slot[0] < t][-1]),
        ("at_or_after", 0, lambda t: next(slot for slot in slots if slot[0] >= t)),
        ("at_or_before", 0, lambda t: [slot for slot in slots if slot[0] <= t][-1]),
        ("first_ending_after", 2, lambda t: next(slot for slot in slots if slot[2] > t)),
        ("first_starting_from", 1, lambda t: next(slot for slot in slots if slot[1] >= t)),
        ("last_starting_by", 1, lambda t: [slot for slot in slots if slot[1] <= t][-1]),
    ]
    for _ in range(count):
        method, edge, answer = random.choice(methods)
        low, high = slots[0][edge], slots[-1][edge]
        beside = random.choice(slots)[edge] + random.choice([-1, -0.5, 0, 0, 0.000001, 1])
        instant = random.choice([beside, beside, random.uniform(low, high)])
        if low < instant < high:
            yield method, instant, answer(instant)


def check_single_steps(schedule, asked):
    for method, instant, answer in asked:
        assert getattr(schedule.slots, method)(instant) == answer, f"{method}({instant})"


def check_any_start(random, schedule, runs):
    for (at, _), following in random.sample(list(pairwise(runs)), min(3, len(runs) - 1)):
        between = moment(random.choice([at, at + 0.5, following[0] - 0.5])).astimezone(schedule.zone)
        assert seconds(next(schedule.after(between))) == following
        assert next(schedule.before(moment(following[0]))).at.timestamp() == at


def check(random, arguments, instant, **options):
    """The number of runs compared: none if the schedule is refused, or has no runs there."""
    try:
        schedule = accepted(arguments)
        runs = schedule and expected_runs(arguments, instant, **options)
        if not runs:
            return 0
        check_iterators(schedule, runs)
        check_in_bulk(random, schedule, runs)
        check_windows_join(arguments, runs)
        check_any_start(random, schedule, runs)
        check_single_steps(schedule, questions(random, runs, 25))
        check_stored_form(schedule)
    except Exception as error:
        raise AssertionError(f"Schedule(**{arguments}) around {moment(instant)}") from error
    return len(runs)
