"""Airflow's base operators and their exceptions, wherever this version keeps them."""

from importlib import import_module
from typing import Any

from airflow_wallclock.compat import HAS_TASK_SDK, moved
from airflow_wallclock.compat.shapes import Dag

_exceptions = import_module(moved.EXCEPTIONS)

DAG: Any = import_module("airflow.sdk" if HAS_TASK_SDK else "airflow.models.dag").DAG
BaseOperator: Any = import_module("airflow.sdk" if HAS_TASK_SDK else "airflow.models").BaseOperator
BaseSensorOperator: Any = import_module(
    "airflow.sdk" if HAS_TASK_SDK else "airflow.sensors.base"
).BaseSensorOperator
AirflowException: type[Exception] = _exceptions.AirflowException
AirflowFailException: type[Exception] = _exceptions.AirflowFailException  # fails a task without retries
AirflowRescheduleException: type[Exception] = _exceptions.AirflowRescheduleException

# Airflow 3 fails a sensor that comes due again before its executor has reported the last look as ended,
# which can take five seconds on an idle machine.
SHORTEST_RESCHEDULE = 15 if HAS_TASK_SDK else 5


def fails_fast(dag: Dag) -> bool:
    return bool(getattr(dag, "fail_fast" if HAS_TASK_SDK else "fail_stop"))
