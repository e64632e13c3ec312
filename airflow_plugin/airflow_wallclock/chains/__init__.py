"""Work that is ordered by what has finished, in place of DAGs that only the clock keeps apart."""

from airflow_wallclock.chains.children import chain_dags
from airflow_wallclock.chains.hold import not_before
from airflow_wallclock.chains.upstream import all_runs_of, latest_run_of

__all__ = ["all_runs_of", "chain_dags", "latest_run_of", "not_before"]
