"""A stack for DAGs of empty tasks, which the scheduler ends itself: the same processes on every version."""

from dev.local import SCHEDULER, LocalStack

PROCESSOR = "dag-processor"


class SchedulingStack(LocalStack):
    """A scheduler and a DAG processor of its own, with no API server."""

    def _standard_commands(self):
        return {PROCESSOR: (PROCESSOR,), "scheduler": SCHEDULER}

    def _config(self):
        apart = {"scheduler.standalone_dag_processor": True} if self.airflow_version < (3,) else {}
        return super()._config() | apart | {"core.parallelism": 1}
