"""Who is signed in to Airflow's API server, and what they may read. For Airflow 3.1.1 and later."""

from collections.abc import Collection

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity, DagDetails
from airflow.api_fastapi.core_api.security import get_user
from airflow.models.dag import DagModel

from airflow_wallclock.compat import LISTS_TEAMS_OF_DAGS

signed_in_user = get_user  # a FastAPI dependency, which answers 401 for anyone else


def readable_dags(user: BaseUser, among: Collection[str] | None = None) -> list[str]:
    """As in Airflow's own list of DAGs or, for the few `among`, as on each one's own page."""
    if among is None:
        return sorted(get_auth_manager().get_authorized_dag_ids(user=user, method="GET"))
    return _permitted(user, sorted(set(among)), None)


def with_readable_runs(user: BaseUser, among: Collection[str] | None = None) -> list[str]:
    """Reading a DAG's runs takes a permission of its own, on top of that for the DAG."""
    return _permitted(user, readable_dags(user, among), DagAccessEntity.RUN)


def _permitted(user: BaseUser, dag_ids: list[str], part: DagAccessEntity | None) -> list[str]:
    manager, teams = get_auth_manager(), _teams(dag_ids)
    return [
        dag_id
        for dag_id in dag_ids
        if manager.is_authorized_dag(
            method="GET",
            access_entity=part,
            details=DagDetails(id=dag_id, team_name=teams.get(dag_id)),
            user=user,
        )
    ]


def _teams(dag_ids: list[str]) -> dict[str, str | None]:
    if LISTS_TEAMS_OF_DAGS:
        return DagModel.get_dag_id_to_team_name_mapping(dag_ids)
    return {dag_id: DagModel.get_team_name(dag_id) for dag_id in dag_ids}
