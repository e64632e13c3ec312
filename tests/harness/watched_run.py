"""One run on a live Airflow, as an operator watches and clears it."""


def activate(stack, *dag_ids):
    for dag_id in dag_ids:
        stack.wait_until(lambda dag_id=dag_id: stack.db.dag(dag_id), f"a parse of {dag_id}")
        stack.unpause(dag_id)


class WatchedRun:
    """The DAG's first run, once there is one, or the one with `run_id`."""

    def __init__(self, stack, dag_id, run_id=None):
        self.stack, self.dag_id = stack, dag_id
        self.run_id = run_id or self.wait_until(lambda: stack.db.runs(dag_id), "a run")[0].run_id

    @property
    def row(self):
        return self.stack.db.runs(self.dag_id, run_id=self.run_id)[0]

    @property
    def tasks(self):
        return self.stack.db.task_instances(self.dag_id, self.run_id)

    def states(self, *task_ids):
        tasks = self.tasks
        return [tasks[task_id].state if task_id in tasks else None for task_id in task_ids]

    def xcom(self, task_id, key="return_value"):
        return self.stack.db.xcom(self.dag_id, self.run_id, task_id, key)

    def log(self, task_id):
        folder = f"dag_id={self.dag_id}/run_id={self.run_id}/task_id={task_id}"
        return self.stack.run("sh", "-c", 'grep -rh "" "$AIRFLOW_HOME/logs/$0"', folder).stdout

    def wait_until(self, condition, what):
        return self.stack.wait_until(condition, f"{what} in {self.dag_id}", timeout=240)

    def wait_for(self, task_id, state):
        self.wait_until(lambda: self.states(task_id) == [state], f"{task_id} to be {state}")

    def outcome(self):
        return self.stack.wait_for_run(self.dag_id, self.run_id, timeout=240).state

    def clear_failed(self):
        """Clear the failed tasks of the DAG, and those that they held back."""
        self.stack.airflow("tasks", "clear", self.dag_id, "--only-failed", "--yes")
