"""Timing and tables."""

import gc
import sys
from time import process_time

ROUNDS = 5


def seconds(work, before=None):
    """The least CPU time that `work` takes in a few rounds. `before` runs untimed, and feeds it."""
    best = float("inf")
    for _ in range(ROUNDS):
        arguments = [before()] if before else []
        gc.collect()
        start = process_time()
        work(*arguments)
        best = min(best, process_time() - start)
    return best


def forget(*modules):
    """Empty our bounded caches: those of the modules named, or all."""
    for name, module in list(sys.modules.items()):
        if name.startswith("airflow_wallclock.") and (not modules or name.endswith(modules)):
            for value in vars(module).values():
                is_cache = getattr(value, "__module__", None) == name and hasattr(value, "cache_info")
                if is_cache and value.cache_info().maxsize:
                    value.cache_clear()


def header(*columns):
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def micro(value):
    return f"{value * 1e6:.{2 if value < 1e-5 else 0}f} µs"
