"""`make test-versions` and `make test-live-versions`: one suite on several Airflow releases."""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from typing import NamedTuple

from dev.environments import RELEASES, CommandError, Environment, find_python, output_of
from dev.stack import CHECKOUT


class Suite(NamedTuple):
    folders: tuple[str, ...]
    groups: tuple[str, ...]
    releases: tuple[str, ...]
    at_once: int


ALL_RELEASES = tuple(release.name for release in RELEASES)
SUITES = {
    "quick": Suite(("tests/scheduler", "tests/reports"), ("test",), ALL_RELEASES, at_once=2),
    "live": Suite(("tests/live",), ("test", "browser"), ("2.7.2", "2.11.2", "newest"), at_once=1),
}


def combinations(names, one_python):
    """Each named release with its oldest and newest Python, or with each in turn."""
    for release, turn in zip(RELEASES, cycle((0, 1))):
        pythons = (release.oldest_python, release.newest_python)
        if release.name in names:
            yield from ((release, python) for python in ([pythons[turn]] if one_python else pythons))


def passes(suite, interpreters, combination):
    release, python = combination
    label = f"Airflow {release.name:<6} on Python {python}"
    interpreter = interpreters[python]
    if interpreter is None:
        label = f"Airflow {release.name:<6} on Python {sys.version.split()[0]}, as {python} is NOT AVAILABLE"
    started = time.monotonic()
    try:
        folder = CHECKOUT / f".venv-airflow-{release.name}-{python}"
        environment = Environment(folder, release, interpreter or sys.executable)
        environment.install("--editable", ".", *environment.pin_installed())
        environment.install(*(f"--group={group}" for group in suite.groups))
        report = output_of(environment.python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *suite.folders)
    except CommandError as error:
        print(f"{error}\n{label}: FAILED", flush=True)
        return False
    print(f"{label}: {report.splitlines()[-1]}; {time.monotonic() - started:.0f} s with set-up", flush=True)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--airflow", nargs="+", choices=ALL_RELEASES, help="only these releases")
    parser.add_argument("--tests", nargs="+", help="only these files or folders")
    parser.add_argument(
        "--one-python", action="store_true", help="one Python for each release, oldest and newest in turn"
    )
    options = parser.parse_args()
    suite = SUITES[options.suite]
    suite = suite._replace(folders=options.tests or suite.folders)
    planned = list(combinations(options.airflow or suite.releases, options.one_python))
    print(f"Running {' '.join(suite.folders)} in {len(planned)} new environments", flush=True)
    interpreters = {python: find_python(python) for python in {python for _, python in planned}}
    pool = ThreadPoolExecutor(suite.at_once)
    try:
        failures = list(pool.map(partial(passes, suite, interpreters), planned)).count(False)
    finally:
        pool.shutdown(cancel_futures=True)  # after Ctrl-C, start no more
    if failures:
        sys.exit(f"{failures} of {len(planned)} environments failed")


if __name__ == "__main__":
    main()
