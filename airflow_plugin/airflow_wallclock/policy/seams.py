"""Putting a function of ours around one of Airflow's. docs/architecture.md lists each use, and why."""

from collections.abc import Callable
from functools import wraps
from pkgutil import resolve_name
from typing import Any

_wrapped: set[tuple[str, str]] = set()


def wrap(owner: str, name: str, wrapper: Callable[..., Any]) -> bool:
    """From now on, `wrapper(original, ...)` is called for that function of "module:Class" or "module".

    Doing so twice changes nothing. False if this Airflow has no such function.
    """
    if (owner, name) in _wrapped:
        return True
    try:
        holder = resolve_name(owner)
        original = getattr(holder, name)
    except (ImportError, AttributeError):
        return False

    @wraps(original)
    def wrapped(*arguments: Any, **named: Any) -> Any:
        return wrapper(original, *arguments, **named)

    setattr(holder, name, wrapped)
    _wrapped.add((owner, name))
    return True
