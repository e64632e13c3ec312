"""Where a task instance builds its context, renders, and announces its assets.

Any DAG may be a chain's child or an asset's consumer, so every process has these wrappers. They import
the rest only for a run that needs it.
"""

import sys
from collections.abc import Callable
from typing import Any

from airflow_wallclock.compat import HAS_TASK_SDK, moved
from airflow_wallclock.compat.shapes import Context
from airflow_wallclock.macros.handed_down import handed_down
from airflow_wallclock.policy.seams import wrap
from airflow_wallclock.timetable import wallclock_of

_LOG_PATHS = ("airflow.utils.log.", "airflow.utils.helpers")


def install() -> bool:
    """Whether the context can be made local on this Airflow."""
    if HAS_TASK_SDK:
        wrap(moved.TASK_RUNNER, "_handle_current_task_success", _succeed)
    return wrap(moved.TASK_INSTANCE, "get_template_context", _context) and wrap(
        moved.TASK_INSTANCE, "render_templates", _render
    )


def _context(original: Callable[..., Context], *arguments: Any, **named: Any) -> Context:
    context = original(*arguments, **named)
    if _may_be_local(context) and not _is_for_a_log_path():
        from airflow_wallclock.policy.local_context import make_local

        make_local(context)
    return context


def _may_be_local(context: Context) -> bool:
    return bool(wallclock_of(context["dag"].timetable) or handed_down(context.get("dag_run")))


def _is_for_a_log_path() -> bool:
    """Airflow 2 may build one from `ts`, and must find the logs of earlier runs where it wrote them."""
    caller = sys._getframe(3)  # past this function, `_context` and the seam
    return not HAS_TASK_SDK and caller.f_globals.get("__name__", "").startswith(_LOG_PATHS)


def _render(
    original: Callable[..., Any], ti: Any, context: Context | None = None, *rest: Any, **named: Any
) -> Any:
    # No context is given where Airflow renders only to look, as when it clears across DAGs.
    if context and (timetable := wallclock_of(context["dag"].timetable)):
        from airflow_wallclock.policy.switch_guard import refuse_unstated_dates

        refuse_unstated_dates(context, timetable)
    return original(ti, context, *rest, **named)


def _succeed(original: Callable[..., Any], context: Context, *arguments: Any, **named: Any) -> Any:
    if context["outlets"]:
        from airflow_wallclock.policy.asset_stamps import stamp_events

        stamp_events(context)
    return original(context, *arguments, **named)
