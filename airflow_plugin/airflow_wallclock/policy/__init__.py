"""The DAG policy. Airflow imports this while it is itself half imported, so it must import little."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, cast

from pluggy import HookimplMarker

from airflow_wallclock.policy.pin_setting import pin_if_named

if TYPE_CHECKING:
    from airflow_wallclock.compat.shapes import Dag, UsersDag

# By name, so that a DAG which does not use us holds none of our objects, and unpickles where we are absent.
_OUR_EXTENSION = "airflow_wallclock.macros.syntax.WallClockMacros"
_AIRFLOWS_EXTENSIONS = ["jinja2.ext.do"]  # which a DAG's own list replaces
_OUR_GUARD = "airflow_wallclock.deploys.guard"


# Last, since a cluster policy may call `pin`, or change the dates that are fitted here.
@HookimplMarker("airflow.policy")(trylast=True)
def dag_policy(dag: UsersDag) -> None:
    register(dag)


def register(dag: UsersDag) -> None:
    """Give a DAG the macros, and on our timetable its local dates. Doing so twice changes nothing.

    Airflow calls this for every DAG that it loads. Call it yourself, after adding the tasks, only before
    a bare `dag.test()` or in a unit test.
    """
    if not hasattr(dag, "task_dict"):
        raise TypeError(f"{dag!r} is not a DAG. For a @dag function, call it, as in register(my_dag()).")
    _fit(cast("Dag", dag))


def _fit(dag: Dag) -> None:
    from airflow_wallclock.policy.install import install
    from airflow_wallclock.timetable import wallclock_of

    pin_if_named(dag)
    options = dag.jinja_environment_kwargs or {}
    if _OUR_EXTENSION not in (extensions := options.get("extensions", _AIRFLOWS_EXTENSIONS)):
        dag.jinja_environment_kwargs = {**options, "extensions": [*extensions, _OUR_EXTENSION]}
    if guard := sys.modules.get(_OUR_GUARD):
        guard.cover_later_tasks(dag)
    install()
    if getattr(dag, "deadline", None):
        from airflow_wallclock.policy.deadline_alerts import refuse_deadlines_that_never_fall

        refuse_deadlines_that_never_fall(dag)
    if timetable := wallclock_of(dag.timetable):
        from airflow_wallclock.policy.bind import bind

        bind(dag, timetable)
