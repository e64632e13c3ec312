"""Hold schedules against the oracle at every clock change of every IANA zone from 2000 to 2037.

python -m tests.schedule.sweep [--seed N] [ZONE ...]
"""

import argparse
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from functools import partial
from random import Random
from zoneinfo import ZoneInfo, available_timezones

from tests.schedule import compare, generate
from tests.schedule.oracle import wall

# Refused as time zones. Each that changes its clock is another name for a zone that is swept.
NO_PLACES = {"CET", "EET", "EST", "GMT", "HST", "MET", "MST", "WET", "localtime"}


def schedules_for(random, zone, change):
    """Times at the edges of the change and inside it under each rule, days, hours, and random ones."""
    early, late = sorted(wall(change + n, ZoneInfo(zone)) - timedelta(seconds=n) for n in (-1, 0))
    second = timedelta(seconds=1)
    times = [
        f"{local:%X}" for local in (early - second, early, early + (late - early) / 2, late - second, late)
    ]
    for gap, fold in zip(("shift", "next", "skip"), ("first", "second", "both"), strict=True):
        yield {"timezone": zone, "at": times, "gap": gap, "fold": fold, "covers": "interval"}
    yield {"timezone": zone, "at": times[2], "covers": "previous day"}
    yield {"timezone": zone, "every": "1 hours", "covers": "previous hour"}
    yield generate.arguments(random, zone, change)
    yield generate.company_arguments(random, zone, change)


def sweep_zone(zone, seed):
    """(clock changes, runs compared, failures)."""
    random = Random(f"{zone} {seed}")
    changes, runs, failures = generate.clock_changes(zone), 0, []
    for change in changes:
        for arguments in schedules_for(random, zone, change):
            try:
                runs += compare.check(random, arguments, change, reaches=[1 if "every" in arguments else 3])
            except AssertionError:
                failures.append(traceback.format_exc())
    return len(changes), runs, failures


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("zones", nargs="*", default=sorted(available_timezones() - NO_PLACES))
    parser.add_argument("--seed", default="0")
    arguments = parser.parse_args()
    started, changes, runs, failed = time.monotonic(), 0, 0, 0
    with ProcessPoolExecutor() as processes:
        results = processes.map(partial(sweep_zone, seed=arguments.seed), arguments.zones)
        for zone, (its_changes, its_runs, failures) in zip(arguments.zones, results, strict=True):
            changes, runs, failed = changes + its_changes, runs + its_runs, failed + len(failures)
            print(*failures, f"{zone}: {its_changes} changes, {len(failures)} failed", sep="\n", flush=True)
    print(
        f"{len(arguments.zones)} zones, {changes:,} clock changes, {runs:,} runs compared,"
        f" {failed} failures, in {time.monotonic() - started:.0f} s"
    )
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
