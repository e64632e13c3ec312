"""An auth manager with rights for each DAG, which Airflow's simple one lacks.

A user named `team_a` reads the DAGs whose ids start so, but not the runs of those that end in `no_runs`.
"""

from airflow.api_fastapi.auth.managers.base_auth_manager import BaseAuthManager
from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager


class PerDagAuthManager(SimpleAuthManager):
    filter_authorized_dag_ids = BaseAuthManager.filter_authorized_dag_ids

    def is_authorized_dag(self, *, method, user, access_entity=None, details=None):
        dag_id = details and details.id
        if dag_id and not dag_id.startswith(user.get_name()):
            return False
        return method == "GET" and not (access_entity and dag_id and dag_id.endswith("no_runs"))
