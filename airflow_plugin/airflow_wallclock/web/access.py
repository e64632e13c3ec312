"""Who is signed in to Airflow's API server, and what they may read. For Airflow 3.1.1 and later."""

from collections.abc import Collection

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity, DagDetails
from airflow.api_fastapi.core_api.security import get_user
from airflow.models.dag import DagModel

signed_in_user = get_user  # a FastAPI dependency, which answers 401 for anyone else


def readable_dags(user: BaseUser) -> set[str]:
    """As in Airflow's own list of DAGs."""
    return get_auth_manager().get_authorized_dag_ids(user=user, method="GET")


def with_readable_runs(user: BaseUser, dag_ids: Collection[str]) -> list[str]:
    """Reading a DAG's runs takes a permission of its own, on top of that for the DAG."""
    readable = sorted(readable_dags(user).intersection(dag_ids))
    return [
        dag_id
        for dag_id in readable
        if get_auth_manager().is_authorized_dag(
            method="GET",
            access_entity=DagAccessEntity.RUN,
            details=DagDetails(id=dag_id, team_name=DagModel.get_team_name(dag_id)),
            user=user,
        )
    ]
