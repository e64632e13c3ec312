"""The entry point through which Airflow learns of the package's settings and its command.

Every Airflow process loads this as it starts, some while Airflow is half imported, so it imports little.
"""

import argparse
import sys

from airflow_wallclock import __version__

_SETTINGS = {
    "pin": {
        "description": (
            "Ids of DAGs on stock schedules to put on the equal WallClockTimetable, with no file edited.\n"
            "Separate them with commas; * matches anything. Removing an id switches that DAG back.\n"
        ),
        "version_added": "0.2.0",
        "type": "string",
        "example": "sales_*, billing",
        "default": "",
    },
}


def get_provider_info() -> dict[str, object]:
    # No "plugins": Airflow reads that key only with `lazy_load_providers` off, and would then find the plugin
    # twice. It has an entry point of its own.
    return {
        "package-name": "airflow-wallclock",
        "name": "Wall clock",
        "description": "DAGs that run at their declared wall-clock time, and load the right day",
        "versions": [__version__],
        "config": {"wallclock": {"description": "Settings of airflow-wallclock.\n", "options": _SETTINGS}},
        "cli": [f"{__name__}.get_cli_commands"],  # read from Airflow 3.2
    }


def get_cli_commands() -> list[object]:
    """`airflow wallclock ...`. It hands its words on unread, so no other command pays for our parsers."""
    from airflow.cli.cli_config import ActionCommand, Arg

    from airflow_wallclock.cli import SUBCOMMANDS

    questions = "\n".join(f"{name:9}{question}" for name, question in SUBCOMMANDS.items())
    return [
        ActionCommand(
            name="wallclock",
            help="Preview, check and audit schedules",
            description=f"The same as airflow-wallclock. Each subcommand has its own --help.\n\n{questions}",
            func=_run_command,
            args=[
                Arg(("words",), nargs=argparse.REMAINDER, help="a subcommand and its arguments"),
                Arg(("--version",), action="store_true", help="show airflow-wallclock's version"),
            ],
        )
    ]


def _run_command(arguments: argparse.Namespace) -> None:
    from airflow_wallclock.cli import main

    sys.exit(main(["--version"] if arguments.version else arguments.words))  # Airflow ignores a result
