"""The context of the task that is running in this process."""

import sys
from collections.abc import Mapping
from importlib import import_module
from types import FrameType
from typing import Any

from airflow_wallclock.compat import HAS_TASK_SDK, moved

_OutsideTask = RuntimeError if HAS_TASK_SDK else import_module("airflow.exceptions").AirflowException
_source = import_module(moved.CURRENT_CONTEXT)


def current_context() -> Mapping[str, Any]:
    """That of the running task or callback; empty elsewhere."""
    try:
        context: Mapping[str, Any] = _source.get_current_context()
    except _OutsideTask:
        return _callback_context()
    return context


def _callback_context() -> Mapping[str, Any]:
    """Airflow sets no current context for a callback, but its own frame that makes the call holds one."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals.get("__name__", "").startswith("airflow."):
            context = frame.f_locals.get("context")
            if isinstance(context, Mapping) and "dag" in context:
                return context
        frame = frame.f_back
    return {}
