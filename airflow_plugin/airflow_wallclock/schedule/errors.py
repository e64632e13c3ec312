"""The one error that bad arguments raise, and pieces of its messages."""

import reprlib
from collections.abc import Collection, Iterable

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 90


class ScheduleError(ValueError):
    """A schedule's arguments are malformed, contradict each other, or cannot be honoured."""


def show(value: object) -> str:
    """A value as a message quotes it: on one line, and cut short if it is long."""
    if isinstance(value, int) and value.bit_length() > 64:
        return "<a very large number>"
    return _brief.repr(value)


def bad(name: str, value: object, problem: str) -> ScheduleError:
    return ScheduleError(f"{name}={show(value)} {problem}")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the near miss, with a leading space; empty if there is none."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(word.lower()[:60], by_lower_case, n=1, cutoff=0.7)
    return f" Did you mean {by_lower_case[close[0]]!r}?" if close else ""


def either(options: Collection[str]) -> str:
    *others, last = map(repr, options)
    return f"{', '.join(others)} or {last}" if others else last
