"""Tells a DAG that was given `catchup=True` from one that got it from `catchup_by_default`.

Its file cannot: the word may be in `default_args`, where Airflow ignores it, or in a YAML file far away.
So the default of Airflow's own argument is replaced by a true value that can be recognised.
"""

import inspect
from functools import cache
from importlib import import_module
from types import FunctionType

from airflow.configuration import conf

from airflow_wallclock.compat.operators import DAG
from airflow_wallclock.compat.shapes import Dag


class _Unstated(int):
    __class__ = bool  # type: ignore[assignment]  # Airflow 2.11 refuses a catchup that is no instance of bool


@cache
def mark_default() -> None:
    """For the rest of this process, which must be one that only reads DAGs."""
    if not conf.getboolean("scheduler", "catchup_by_default"):
        return
    try:
        DAG("trial", schedule=None, catchup=_Unstated(True))
    except Exception:  # a later Airflow must lose a finding, and not gain import errors
        return
    # Airflow 2's @dag has a default of its own.
    for function in (DAG.__init__, import_module(DAG.__module__).dag):
        _replace_default(inspect.unwrap(function))


def catches_up_unasked(dag: Dag) -> bool:
    catchup: object = dag.catchup
    return bool(catchup) and (type(catchup) is _Unstated or dag.default_args.get("catchup") is False)


def _replace_default(function: FunctionType) -> None:
    code, defaults = function.__code__, function.__defaults__ or ()
    names = code.co_varnames[code.co_argcount - len(defaults) : code.co_argcount]
    if "catchup" in names:
        pairs = zip(names, defaults, strict=True)
        function.__defaults__ = tuple(_Unstated(True) if name == "catchup" else old for name, old in pairs)
    elif function.__kwdefaults__ and "catchup" in function.__kwdefaults__:
        function.__kwdefaults__["catchup"] = _Unstated(True)
