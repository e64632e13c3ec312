"""The one error that bad arguments raise, and pieces of its messages."""

import re
import reprlib
from collections.abc import Collection, Iterable, Mapping


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        return "<a very large number>" if x.bit_length() > 64 else repr(x)  # Python refuses to print some


_brief = _Brief()
_brief.maxstring = _brief.maxother = 90


class ScheduleError(ValueError):
    """A schedule's arguments are malformed, contradict each other, or cannot be honoured."""


def show(value: object) -> str:
    """A value as a message quotes it: on one line, and cut short if it is long."""
    return _brief.repr(value)


def bad(name: str, value: object, problem: str) -> ScheduleError:
    return ScheduleError(f"{name}={show(value)} {problem}")


def closest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(word.lower()[:60], by_lower_case, n=1, cutoff=0.7)
    return by_lower_case[close[0]] if close else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the near miss, with a leading space; empty if there is none."""
    return f" Did you mean {close!r}?" if (close := closest(word, known)) else ""


def advice(text: str, by_pattern: Mapping[str, str]) -> str:
    """Likewise, for text that asks for something which is written another way."""
    return next((f" {sentence}" for pattern, sentence in by_pattern.items() if re.search(pattern, text)), "")


def either(options: Collection[str]) -> str:
    *others, last = map(repr, options)
    return f"{', '.join(others)} or {last}" if others else last
