"""A private seam: a timetable is given neither the DAG's row nor a session, but its callers hold both.

Where a release names them differently, nothing is found, and the timetable goes on without.
"""

import sys
from types import FrameType

STORING = "calculate_dagrun_date_fields"  # of DagModel: asks for the next run, and stores it
CREATING = "_create_dag_runs"  # of the scheduler
ENDING = ("_schedule_dag_run", "_update_dag_next_dagruns")
_SCHEDULER = "airflow.jobs.scheduler_job_runner"


def frame_of(function: str, nearest: int, furthest: int) -> FrameType | None:
    """The nearest caller of that name, so many frames above this function's own."""
    try:
        frame: FrameType | None = sys._getframe(nearest)
    except ValueError:
        return None
    for _ in range(nearest, furthest):
        if frame is None or frame.f_code.co_name == function:
            return frame
        frame = frame.f_back
    return None


def is_inside_scheduler() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__") != _SCHEDULER:
        frame = frame.f_back
    return frame is not None
