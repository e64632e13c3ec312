"""One live Airflow for all the tests here: local processes, or containers with LIVE_STACK=compose.

The tests share it, so each uses DAG ids of its own, deploys through `deploy`, and starts again
whatever it kills.
"""

import os
from contextlib import contextmanager

import pytest

from dev.compose import COMPOSE_FILE, ComposeStack, why_docker_is_unusable
from dev.local import LocalStack
from dev.processes import free_port


@pytest.fixture(scope="session")
def stack(request):
    kind = os.environ.get("LIVE_STACK", "local")
    if kind not in ("local", "compose"):
        raise pytest.UsageError(f"LIVE_STACK={kind!r} names no stack; use 'local' or 'compose'")
    return request.getfixturevalue(f"{kind}_stack")


@pytest.fixture
def deploy(stack):
    """deploy(dag_id, source) writes `<dag_id>.py`, which is paused and removed after the test."""
    with _deploying(stack) as write:
        yield write


@pytest.fixture(scope="module")
def deploy_for_module(stack):
    """As `deploy`, for DAGs that the tests of one file share."""
    with _deploying(stack) as write:
        yield write


@contextmanager
def _deploying(stack):
    paths = {}

    def write(dag_id, source):
        paths[dag_id] = stack.write_dag(f"{dag_id}.py", source)
        return paths[dag_id]

    yield write
    for dag_id, path in paths.items():
        if stack.db.dag(dag_id):
            stack.pause(dag_id)
        path.unlink(missing_ok=True)


@pytest.fixture(scope="session")
def local_stack(tmp_path_factory):
    with LocalStack(
        tmp_path_factory.mktemp("airflow"), ui=True, config={"wallclock.pin": "pinned_*"}
    ) as stack:
        yield stack


@pytest.fixture(scope="session")
def compose_stack(request, tmp_path_factory, docker_compose_project_name):
    if reason := why_docker_is_unusable():
        pytest.skip(reason)
    dags_folder = tmp_path_factory.mktemp("dags")
    dags_folder.chmod(0o755)  # the containers run as another user
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("DAGS_FOLDER", str(dags_folder))
        environment.setenv("PARSE_SECONDS", "3")
        environment.setenv("PORT", str(free_port()))
        yield ComposeStack(
            docker_compose_project_name, request.getfixturevalue("docker_services"), dags_folder
        )


@pytest.fixture(scope="session")
def docker_compose_file():
    return str(COMPOSE_FILE)


@pytest.fixture(scope="module")
def browser():
    from dev.browser import chromium  # only the page's tests need Playwright

    with chromium() as browser:
        yield browser
