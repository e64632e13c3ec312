"""`chain_dags`: existing DAGs, run one after another with a controller's dates."""

import hashlib
import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta, timezone
from itertools import pairwise
from typing import Any

from airflow_wallclock.chains.child_runs import ChildRun, NoSuchDagError, child_run
from airflow_wallclock.compat.operators import (
    SHORTEST_RESCHEDULE,
    AirflowException,
    AirflowFailException,
    BaseSensorOperator,
)
from airflow_wallclock.compat.shapes import UsersDag
from airflow_wallclock.db.from_task import waiting_since
from airflow_wallclock.macros.handed_down import CONF_KEY, RUN_ID_PREFIX
from airflow_wallclock.macros.run_dates import RunDates
from airflow_wallclock.scheduler.run_ids import is_allowed

LONGEST_PAUSE = 60  # seconds between two looks at a child
SECONDS_TO_START = 30  # many passes of a scheduler that is known to be alive, since it ran this task


def chain_dags(
    *dags: UsersDag | str | Sequence[UsersDag | str],
    conf: Mapping[str, object] | str | None = None,
    rerun_finished: bool | None = None,
    poke_interval: float | timedelta | None = None,
    timeout: float | timedelta | None = None,
    **task_arguments: object,
) -> list["RunDag"]:
    """Run existing DAGs one after another, with this DAG's dates. Gives their tasks, named `run_<dag_id>`.

    :param dags: The DAGs or their ids, in order.
    :param conf: For each child's run. Its values are templated.
    :param rerun_finished: When a task is cleared, run its child again even if that had succeeded.
    :param poke_interval: Seconds between two looks at a child. By default they grow with the wait, to 60.
    :param timeout: Seconds to wait for each child. The default is that of Airflow's sensors.
    :param task_arguments: What any of Airflow's operators takes, such as `retries` or `pool`.
    """
    given = dags[0] if len(dags) == 1 and isinstance(dags[0], (list, tuple)) else dags
    dag_ids: list[Any] = [getattr(dag, "dag_id", dag) for dag in given]
    named = {
        "conf": conf,
        "rerun_finished": rerun_finished,
        "poke_interval": poke_interval,
        "timeout": timeout,
    }
    # One that is not passed on may come from the DAG's default_args.
    arguments: dict[str, Any] = {name: value for name, value in named.items() if value is not None}
    arguments |= task_arguments
    if not dag_ids:
        raise ValueError('chain_dags needs the DAGs to run, as in chain_dags("extract", "publish").')
    for dag_id in dag_ids:
        if not isinstance(dag_id, str) or not re.fullmatch(r"[\w.-]+", dag_id):
            raise ValueError(f"chain_dags: {dag_id!r} is not a DAG id. Give each DAG as its own argument.")
    if repeated := [dag_id for dag_id, count in Counter(dag_ids).items() if count > 1]:
        raise ValueError(
            f"chain_dags: {repeated[0]!r} is given twice, but Airflow allows a DAG one run for each"
            " logical date. Name it once."
        )
    if "task_id" in arguments:
        raise ValueError(
            "chain_dags takes no task_id, since it names each task run_<dag_id>. For a prefix, call it in a"
            " TaskGroup."
        )
    tasks = [RunDag(task_id=f"run_{dag_id}", child_dag_id=dag_id, **arguments) for dag_id in dag_ids]
    for earlier, later in pairwise(tasks):
        earlier.set_downstream(later)
    return tasks


class RunDag(BaseSensorOperator):  # type: ignore[misc]
    """Starts another DAG's run with this run's dates, and ends as it does. No worker slot is held meanwhile.

    A new attempt waits for a run that is under way, clears one that failed, and accepts one that
    succeeded, unless `rerun_finished`.
    """

    template_fields = ("child_dag_id", "conf")

    def __init__(
        self,
        *,
        child_dag_id: str,
        conf: Mapping[str, Any] | None = None,
        rerun_finished: bool = False,
        poke_interval: float | timedelta | None = None,
        **arguments: Any,
    ) -> None:
        super().__init__(**{**arguments, "mode": "reschedule"}, poke_interval=poke_interval or LONGEST_PAUSE)
        if self.has_dag() and child_dag_id == self.dag_id:
            raise ValueError(
                f"chain_dags: {child_dag_id!r} is the controller itself, which would wait for its own end."
                " Give the controller an id of its own."
            )
        self.child_dag_id = child_dag_id
        self.conf = conf
        self.rerun_finished = rerun_finished
        self.sets_own_pace = poke_interval is None

    def poke(self, context: Mapping[str, Any]) -> bool:
        child = child_run(context, self.child_dag_id, _child_run_id(self.dag_id, context["run_id"]))
        since = waiting_since(context)
        if self.sets_own_pace:  # a short child is noticed soon, and a long one costs few task starts
            waited = (datetime.now(timezone.utc) - since).total_seconds() if since else 0
            self.poke_interval = min(waited / 10, LONGEST_PAUSE)
        self.poke_interval = max(self.poke_interval, SHORTEST_RESCHEDULE)
        try:
            return self._advance(child, context, is_new_attempt=since is None)
        except NoSuchDagError:
            raise AirflowFailException(
                f"Airflow has no DAG {child.dag_id!r}, or its file has an import error."
                " Check the id in chain_dags and that the DAG is deployed, then clear this task."
            ) from None

    def _advance(self, child: ChildRun, context: Mapping[str, Any], is_new_attempt: bool) -> bool:
        state = child.state()
        self.log.info("Run %s of %s: %s", child.run_id, child.dag_id, state or "not yet created")
        is_rerun = is_new_attempt and (state == "failed" or (state == "success" and self.rerun_finished))
        if state in ("success", "failed") and not is_rerun:
            _require_success(child, state)
            return True
        paused = child.dag_is_paused()
        if paused:
            raise AirflowFailException(
                f"The DAG {child.dag_id!r} is paused. Unpause it, then clear this task."
            )
        if state is None:
            _create(child, self._child_conf(context, child.run_id))
        elif is_rerun:
            child.clear()
        elif paused is None:
            _require_start(child)
        return False

    def _child_conf(self, context: Mapping[str, Any], run_id: str) -> dict[str, Any]:
        # Not checked when the file is parsed: a template or an XCom may stand for the mapping.
        if not isinstance(own := self.conf or {}, Mapping):
            raise AirflowFailException(
                f"chain_dags: conf={own!r} is not a mapping. Template its values one by one, as in"
                ' {"day": "{{ local_ds() }}"}, or set render_template_as_native_obj=True on the DAG.'
            )
        dates = RunDates(context).for_child().as_conf()
        if not run_id.startswith(RUN_ID_PREFIX):
            dates[CONF_KEY]["run_id"] = run_id  # the id itself does not show that a chain started the run
        return {**own, **dates}


def _child_run_id(controller_id: str, run_id: str) -> str:
    """The same for each attempt, different for each controller, and within Airflow's 250 characters."""
    digest = hashlib.sha256(f"{controller_id} {run_id}".encode()).hexdigest()
    if is_allowed(telling := f"{RUN_ID_PREFIX}{run_id[:200]}__{digest[:8]}"):
        return telling
    # Whatever allowed_run_id_pattern says, Airflow accepts this shape. A real time in it could be the id of
    # someone else's run, which the chain would then take for its own.
    return "manual__{}{}{}{}-{}{}-{}{}T{}{}:{}{}:{}{}+00:00".format(*str(int(digest, 16))[-14:])


def _create(child: ChildRun, conf: dict[str, Any]) -> None:
    if child.date_is_taken():
        raise AirflowFailException(
            f"The DAG {child.dag_id!r} already has a run for the logical date {child.logical_date}, which"
            " this chain did not start. Give that DAG schedule=None. Then mark this task as a success to"
            " accept the run, or delete the run and clear this task."
        )
    child.create(conf)


def _require_success(child: ChildRun, state: str) -> None:
    if state == "failed":
        raise AirflowException(
            f"Run {child.run_id} of {child.dag_id!r} failed. Clear this task to run that DAG again"
            " and resume the chain."
        )
    if not child.has_tasks():
        raise AirflowFailException(
            f"Run {child.run_id} of {child.dag_id!r} had no tasks: Airflow leaves them out when the logical"
            f" date, {child.logical_date}, is outside their start_date and end_date. Remove those dates or"
            " widen them, delete that run, and clear this task."
        )


def _require_start(child: ChildRun) -> None:
    """Tell a pause by its effect: the run stays queued although no other is in its way."""
    for _ in range(SECONDS_TO_START):
        if child.state() != "queued" or child.dag_is_running():
            return
        time.sleep(1)
    raise AirflowFailException(
        f"The DAG {child.dag_id!r} seems to be paused: its run {child.run_id} has stayed queued for"
        f" {SECONDS_TO_START} seconds with no other running. Unpause it, then clear this task."
    )
