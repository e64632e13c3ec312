"""Lists and counts in English."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

MOST_PARTS = 4  # of a list whose entries are long
_MOST_LISTED = 16


def plural(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}s"


def listed(items: Iterable[str], most: int = _MOST_LISTED, total: int = 0, joint: str = " and ") -> str:
    """ "a, b and 9 more". Give the `total` if `items` are only the first few."""
    shown = list(items)
    if (total := total or len(shown)) > most:
        shown = [*shown[: most - 1], f"{total - most + 1:,} more"]
    return joint.join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def numbered(noun: str, values: Sequence[int]) -> str:
    return f"{plural(noun, len(values))} {listed(_spans(values, str))}"


def round_spans(values: Sequence[int], names: Sequence[str]) -> list[str]:
    """As `_spans`, and a row may go round the end: "Sunday to Thursday"."""
    count = len(names)
    turned = [[(value + turn) % count - turn for value in values] for turn in range(count)]
    return min((_spans(each, names.__getitem__) for each in turned), key=len)


def _spans(values: Iterable[int], name: Callable[[int], str]) -> list[str]:
    """Names, with three or more in a row as "Monday to Friday"."""
    spans: list[str] = []
    for _, pairs in groupby(enumerate(sorted(values)), lambda pair: pair[1] - pair[0]):
        row = [name(value) for _, value in pairs]
        spans += [f"{row[0]} to {row[-1]}"] if len(row) > 2 else row
    return spans
