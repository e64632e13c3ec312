"""Airflow's REST API on a live stack."""

from contextlib import contextmanager

import httpx

from dev.processes import free_port


@contextmanager
def rest_api(stack):
    """A signed-in client whose paths start at the API's root. On Airflow 2, it starts a web server."""
    if stack.url:
        with httpx.Client(base_url=f"{stack.url}/api/v2", timeout=120, trust_env=False) as api:
            token = api.post(f"{stack.url}/auth/token", json=stack.login._asdict()).json()["access_token"]
            api.headers["Authorization"] = f"Bearer {token}"
            yield api
        return
    (name, password), port = stack.login, str(free_port())
    person = ["-f", name, "-l", name, "-e", f"{name}@example.com"]
    stack.airflow("users", "create", "--role", "Admin", "--username", name, "--password", password, *person)
    stack.start("webserver", ("webserver", "--hostname", "127.0.0.1", "--port", port, "--workers", "1"))
    try:
        with httpx.Client(
            base_url=f"http://127.0.0.1:{port}/api/v1", auth=stack.login, timeout=120, trust_env=False
        ) as api:
            stack.wait_until(lambda: _answers(api), "the web server")
            yield api
    finally:
        stack.kill("webserver")


def _answers(api):
    try:
        return api.get("/version").is_success
    except httpx.TransportError:
        return False
