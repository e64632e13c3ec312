"""What every subcommand prints with: the answer on stdout, everything else on stderr."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from datetime import date
from typing import TYPE_CHECKING, TextIO, TypeVar

if TYPE_CHECKING:  # imported on use, so that JSON and errors do not wait for it
    from rich.console import Console

FINE, FINDINGS, BAD_USE, INTERNAL_ERROR = 0, 1, 2, 3  # exit statuses

_STDOUT, _STDERR = 1, 2
_UNWRAPPED_WIDTH = 10_000
_CONTROL_CODES = {code: repr(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0))}
_answer: ContextVar[TextIO] = ContextVar("answer")

Item = TypeVar("Item")


@contextmanager
def reserved_stdout() -> Iterator[None]:
    """Keep stdout for `answer()`: what Airflow, a DAG file or its subprocess prints goes to stderr."""
    with open(os.dup(_STDOUT), "w", encoding=sys.stdout.encoding, errors="backslashreplace") as stream:
        token = _answer.set(stream)
        os.dup2(_STDERR, _STDOUT)
        try:
            with redirect_stdout(sys.stderr):
                yield
        finally:
            sys.stdout.flush()
            os.dup2(stream.fileno(), _STDOUT)
            _answer.reset(token)


def answer() -> TextIO:
    """The real stdout. A plain `print` does not reach it, and tests read it with `capfd`."""
    return _answer.get()


def console() -> Console:
    """Prints the answer. Strings are never read as markup, and lines are not wrapped in a pipe."""
    return _console(answer())


def say(text: object = "", style: str | None = None) -> None:
    """One line of the answer, made `plain` and never wrapped. Far quicker than `console()` in bulk."""
    if style and answer().isatty():
        console().print(plain(text), style=style, soft_wrap=True)
    else:
        print(plain(text), file=answer())


def plain(text: object) -> str:
    """Someone else's text on one line, with nothing in it that a terminal would obey."""
    return str(text).translate(_CONTROL_CODES)


def print_json(data: object) -> None:
    """Dates and datetimes become ISO text."""
    print(json.dumps(data, indent=2, default=_iso), file=answer(), flush=True)


def print_error(message: str) -> None:
    print_note(f"error: {' '.join(message.split())}")


def print_note(message: str) -> None:
    print(f"airflow-wallclock: {plain(message)}", file=sys.stderr)


def progress(items: Sequence[Item], description: str) -> Iterable[Item]:
    """`items`, with a bar on a terminal while they are gone through."""
    if not sys.stderr.isatty():
        return items
    from rich.progress import track

    return track(items, description, console=_console(sys.stderr), transient=True)


@contextmanager
def working(description: str) -> Iterator[None]:
    """A spinner on a terminal, for a step of unknown length."""
    with _console(sys.stderr).status(description):
        yield


def _console(stream: TextIO) -> Console:
    from rich.console import Console

    width = None if stream.isatty() else _UNWRAPPED_WIDTH
    return Console(file=stream, width=width, markup=False, emoji=False, highlight=False)


def _iso(value: date) -> str:
    return value.isoformat()
