"""The `airflow-wallclock` command.

Each subcommand is a module of this package, imported only when it is asked for. It has a docstring
and `EXAMPLES` for its `--help`, `add_arguments(parser)`, and `run(arguments)`, which returns the
exit status. `--json` and `--traceback` are added here.

A user's mistake is a `UsageError` or a `ScheduleError`. Any other exception is taken for a bug of ours.
"""

import argparse
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from airflow_wallclock import __version__
from airflow_wallclock.cli.output import BAD_USE, INTERNAL_ERROR, print_error, print_note, reserved_stdout
from airflow_wallclock.errors import UsageError

SUBCOMMANDS = {
    "preview": "when will it run, and on what data?",
    "check": "which of these DAGs will surprise me?",
    "audit": "did everything run when it should have?",
    "quiet": "is it safe to deploy now?",
}
EXAMPLES = """\
airflow-wallclock preview --at 06:00 --timezone Asia/Shanghai --covers "previous day"
airflow-wallclock check dags/
airflow-wallclock audit
airflow-wallclock quiet --for 10m --wait
"""


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._negative_number_matcher = re.compile(r"-\d")  # -05:00 is a zone, not a flag

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        arguments = read_command_line(words)
        with reserved_stdout():
            status: int = arguments.run(arguments)
        return status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # `| head` has seen enough
        return 128 + signal.SIGPIPE
    except Exception as error:  # Python's own status would be 1, which here means findings
        return _report(error, with_traceback="--traceback" in words)


def _report(error: Exception, *, with_traceback: bool) -> int:
    from airflow_wallclock.schedule.errors import ScheduleError

    if with_traceback:
        import traceback

        traceback.print_exception(error)
    # A mistake in airflow.cfg can stop Airflow's import, and then its class cannot be imported either.
    if isinstance(error, UsageError | ScheduleError) or type(error).__name__ == "AirflowConfigException":
        print_error(str(error))
        return BAD_USE
    advice = "" if with_traceback else " (add --traceback to see where)"
    print_note(f"internal error: {type(error).__name__}: {' '.join(str(error).split())}{advice}")
    return INTERNAL_ERROR


def read_command_line(words: Sequence[str]) -> argparse.Namespace:
    with reserved_stdout():  # a subcommand's module may import Airflow, which logs
        parser = _parser(chosen=words[0] if words else None)
    arguments, unknown = parser.parse_known_args(words or ["--help"])
    if unknown:  # argparse would point to the main help, which lists no flags
        arguments.parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return arguments


def _parser(chosen: str | None) -> Parser:
    parser = Parser(
        prog="airflow-wallclock",
        description="See a schedule before it bites.\n"
        "Exits 0 for fine, 1 for findings, 2 for bad use, 3 for an internal error.",
        epilog=_epilog(EXAMPLES),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(title="subcommands", metavar="SUBCOMMAND", required=True)
    for name, question in SUBCOMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=question, formatter_class=parser.formatter_class, allow_abbrev=False
        )
        if name == chosen:
            module = import_module(f"{__name__}.{name}")
            subparser.description = module.__doc__
            subparser.epilog = _epilog(module.EXAMPLES)
            module.add_arguments(subparser)
            subparser.add_argument("--json", action="store_true", help="print JSON, and nothing else")
            subparser.add_argument("--traceback", action="store_true", help="show where an error came from")
            subparser.set_defaults(run=module.run)
        subparser.set_defaults(parser=subparser)
    return parser


def _epilog(examples: str) -> str:
    return "examples:\n" + "".join(f"  {line}\n" for line in examples.strip().splitlines())
