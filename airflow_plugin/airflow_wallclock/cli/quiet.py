"""Is it safe to deploy now? Yes (exit 0) if no run is active and none is due within --for.

Reads Airflow's metadata database, and changes nothing in it.
"""

from __future__ import annotations

import argparse
import time
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING

from airflow_wallclock.cli.output import FINDINGS, FINE, console, plain, print_json, print_note
from airflow_wallclock.errors import UsageError
from airflow_wallclock.schedule.parse.durations import read_seconds, short_duration

if TYPE_CHECKING:
    from airflow_wallclock.reports.quiet import Obstacle, Quiet

EXAMPLES = """\
airflow-wallclock quiet
airflow-wallclock quiet sales_report --for 10m --wait --timeout 1h && ./deploy.sh
"""
SECONDS_BETWEEN_LOOKS = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dag_ids", nargs="*", metavar="DAG_ID", help="the DAGs to deploy (default: all)")
    parser.add_argument(
        "--for",
        dest="length",
        default="10m",
        metavar="DURATION",
        help="how long the deploy takes, until Airflow has parsed the new files (default: 10m)",
    )
    parser.add_argument("--wait", action="store_true", help="block until it is quiet")
    parser.add_argument("--timeout", metavar="DURATION", help="with --wait, when to give up (default: 1h)")


def run(arguments: argparse.Namespace) -> int:
    length = read_seconds(arguments.length, "--for")
    if arguments.timeout is not None and not arguments.wait:
        raise UsageError("--timeout limits how long --wait blocks. Add --wait, or drop --timeout.")
    timeout = read_seconds("1h" if arguments.timeout is None else arguments.timeout, "--timeout")
    patience = timeout if arguments.wait else 0

    quiet = _wait(arguments.dag_ids or None, length, patience)

    if arguments.json:
        print_json(
            {
                "quiet": not quiet.waiting_for,
                "waiting_for": [obstacle._asdict() for obstacle in quiet.waiting_for],
                "stranded": [obstacle._asdict() for obstacle in quiet.stranded],
            }
        )
    else:
        _print(quiet, length, patience)
    return FINDINGS if quiet.waiting_for else FINE


def _wait(dag_ids: list[str] | None, length: int, patience: int) -> Quiet:
    from airflow_wallclock.reports.quiet import find_obstacles  # slow, so not for --help or bad arguments

    deadline = time.monotonic() + patience
    named: set[Obstacle] = set()
    while True:
        quiet = find_obstacles(dag_ids, timedelta(seconds=length))
        left = deadline - time.monotonic()
        if not quiet.waiting_for or left <= 0:
            return quiet
        for obstacle in quiet.waiting_for:
            if obstacle not in named:
                print_note(f"waiting for {_describe(obstacle)}")
        named = set(quiet.waiting_for)
        time.sleep(min(SECONDS_BETWEEN_LOOKS, left))


def _print(quiet: Quiet, length: int, patience: int) -> None:
    out = console()
    if quiet.waiting_for:
        out.print(f"Not quiet after {short_duration(patience)}:" if patience else "Not quiet:", style="red")
    else:
        out.print(f"Quiet: no run is active, and none is due within {short_duration(length)}.", style="green")
    for obstacle in quiet.waiting_for:
        out.print(f"  {_describe(obstacle)}")
    if quiet.stranded:
        out.print("Not waited for, because their DAGs are gone or fail to import:", style="yellow")
    for obstacle in quiet.stranded:
        out.print(f"  {_describe(obstacle._replace(paused=False))}")


def _describe(obstacle: Obstacle) -> str:
    when = f"{obstacle.at.astimezone(timezone.utc):%Y-%m-%d %H:%M:%S} UTC" if obstacle.at else None
    if obstacle.run_id is None:
        is_late = obstacle.at and obstacle.at < datetime.now(timezone.utc)
        return plain(f"{obstacle.dag_id}: a run {'has been due since' if is_late else 'is due at'} {when}")
    text = f"{obstacle.dag_id}: run {obstacle.run_id}, {obstacle.state}{f' since {when}' if when else ''}"
    advice = " (the DAG is paused: unpause it, or mark the run as failed)" if obstacle.paused else ""
    return plain(text + advice)
