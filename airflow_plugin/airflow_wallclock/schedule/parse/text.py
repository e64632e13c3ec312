"""What every reader of arguments starts with: tidy text, lists and fixed choices."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from typing import Any, TypeVar

from airflow_wallclock.schedule.errors import ScheduleError, bad, did_you_mean, either

MOST_ENTRIES = 100_000
LONGEST_TEXT = 1_000
_MOST_DAY_SETS = 1_000
_MOST_CHARACTERS = 40 * MOST_ENTRIES

# Dashes, and the marks that nobody sees in pasted text: zero widths, directions, the byte order.
_PASTED = {
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys([*range(0x200B, 0x2010), *range(0x202A, 0x202F), 0x2060, 0xFEFF], ""),
}
_LIST_SEPARATOR = re.compile(r"[,;&]|\band\b")


_Choice = TypeVar("_Choice", bound=str)


def tidy(value: object, name: str, example: str) -> str:
    """Lower case, with single spaces and plain dashes and digits."""
    if not isinstance(value, str):
        raise bad(name, value, f"is of type {type(value).__name__}. Write text such as {example}.")
    if len(value) > LONGEST_TEXT:
        raise bad(name, value, f"is longer than {LONGEST_TEXT:,} characters. Give a list of shorter entries.")
    if not value.isascii():
        value = unicodedata.normalize("NFKC", value).translate(_PASTED)
    return " ".join(value.lower().split())


def split_list(text: str) -> list[str]:
    return [part for piece in _LIST_SEPARATOR.split(text) if (part := piece.strip())] or [text]


def entries(value: object, name: str, *, may_be_empty: bool = False) -> list[Any]:
    """One value or many, as a list."""
    if isinstance(value, (str, bytes, Mapping)) or not isinstance(value, Iterable):
        return [value]
    listed = list(islice(value, MOST_ENTRIES + 1))
    check_count(len(listed), name)
    if len(listed) > 1 and sum(len(entry) for entry in listed if isinstance(entry, str)) > _MOST_CHARACTERS:
        raise ScheduleError(f"{name} has more than {_MOST_CHARACTERS:,} characters, which is the limit.")
    if not listed and not may_be_empty:
        raise bad(name, value, "is empty. Give at least one entry, or leave the argument out.")
    return listed


def check_count(count: int, name: str) -> None:
    if count > MOST_ENTRIES:
        raise ScheduleError(
            f"{name} has more than {MOST_ENTRIES:,} entries, which is the limit."
            " Describe them with a rule (every, on) or a range."
        )


def check_day_sets(count: int, name: str) -> None:
    """Each set of days is searched on its own, at every question."""
    if count > _MOST_DAY_SETS:
        raise ScheduleError(
            f"{name} names more than {_MOST_DAY_SETS:,} different sets of days, which is the limit."
            " Join those that share their times, or list single dates in extra."
        )


def read_choice(value: object, name: str, options: Collection[_Choice]) -> _Choice:
    choice = tidy(value, name, either(options)).replace("_", " ").replace("-", " ")
    for option in options:
        if option == choice:
            return option
    raise bad(name, value, f"is not known.{did_you_mean(choice, options)} Choose {either(options)}.")


def as_call(name: str, arguments: Mapping[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"
