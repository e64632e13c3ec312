"""The page's real app on the `scheduler` fixture's database, with no API server around it."""

from contextlib import contextmanager
from unittest import mock

from airflow.api_fastapi.auth.managers.simple.user import SimpleAuthManagerUser
from fastapi import FastAPI
from fastapi.testclient import TestClient

from airflow_wallclock.web import access
from airflow_wallclock.web.app import app
from tests.harness.per_dag_access import PerDagAuthManager

ORIGIN = "http://airflow.test"


@contextmanager
def page_client(prefix=""):
    """Signed in as a user who reads the DAGs whose ids start with `prefix`."""
    server, user = FastAPI(), SimpleAuthManagerUser(username=prefix, role="viewer")
    server.mount("/wallclock", app)
    with (
        mock.patch.object(access, "get_auth_manager", PerDagAuthManager),
        mock.patch.dict(app.dependency_overrides, {access.signed_in_user: lambda: user}),
        TestClient(server, base_url=f"{ORIGIN}/wallclock/") as client,
    ):
        yield client


def connect(page, client):
    """Have the client answer all of the browser's requests."""

    def answer(route):
        response = client.get(route.request.url)
        route.fulfill(status=response.status_code, headers=dict(response.headers), body=response.content)

    page.context.route("**/*", answer)
