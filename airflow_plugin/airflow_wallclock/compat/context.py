"""The context of the task that is running in this process."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from airflow_wallclock.compat import AIRFLOW

_OutsideTask = RuntimeError if AIRFLOW >= (3, 0) else import_module("airflow.exceptions").AirflowException
_source = import_module("airflow.sdk" if AIRFLOW >= (3, 0) else "airflow.operators.python")


def current_context() -> Mapping[str, Any]:
    """Empty outside a task."""
    try:
        context: Mapping[str, Any] = _source.get_current_context()
    except _OutsideTask:
        return {}
    return context
