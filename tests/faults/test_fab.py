"""The page under the FAB auth manager, and a `base_url` with a path. FAB has an environment of its own."""

import time
from urllib.parse import urlsplit

import httpx
import jwt
import pytest

from dev.local import LocalStack
from dev.processes import free_port
from dev.stack import Login
from tests.harness.scheduler_dags import dag_file, wallclock

pytest.importorskip("airflow.providers.fab")

from playwright.sync_api import expect

from dev.browser import chromium, new_page, submit_login

DAG_IDS = ["ours", "ours_no_runs", "theirs"]
# "Plugins" is the permission that docs/page.md names for the menu entry.
GRANT = """
import sys
from airflow.providers.fab.auth_manager.cli_commands.utils import get_application_builder

with get_application_builder() as builder:
    security = builder.sm
    team = security.add_role("team")
    for resource in ("Website", "Plugins", "DAG:ours", "DAG Run:ours", "DAG:ours_no_runs"):
        security.add_permission_to_role(team, security.create_permission("can_read", resource))
    for name, role in (("viewer", security.find_role("Viewer")), ("member", team)):
        assert security.add_user(name, name, name, f"{name}@example.com", role, sys.argv[1])
"""


class FabStack(LocalStack):
    """Only an API server, under /airflow."""

    def __init__(self, home):
        port = free_port()
        url = f"http://127.0.0.1:{port}/airflow"
        manager = "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager"
        config = {"api.base_url": url, "core.auth_manager": manager, "fab.auth_rate_limited": False}
        super().__init__(home, ui=True, port=port, config=config)
        self.url = url

    def _standard_commands(self):
        return {"api-server": super()._standard_commands()["api-server"]}

    def _server_answers(self):
        try:
            return httpx.get(f"{self.url}/api/v2/version", trust_env=False).is_success
        except httpx.TransportError:
            return False


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with FabStack(tmp_path_factory.mktemp("fab")) as stack:
        stack.write_dag("dags.py", "".join(dag_file(wallclock("06:00"), dag_id=each) for each in DAG_IDS))
        stack.airflow("dags", "reserialize")
        granted = stack.run("python", "-c", GRANT, stack.login.password)
        assert granted.returncode == 0, granted.stderr
        for dag_id in DAG_IDS:
            stack.trigger(dag_id)
        expect.set_options(timeout=30_000)
        yield stack


@pytest.fixture
def page():
    with chromium() as browser:
        yield new_page(browser)


def sign_in_from(page, stack, path, name):
    page.goto(f"{stack.url}/{path}")
    submit_login(page, Login(name, stack.login.password))


def data_paths():
    day = f"start={int(time.time()) - 43_200}&end={int(time.time()) + 43_200}"
    named = "&".join(f"dag={dag_id}" for dag_id in DAG_IDS)
    return (
        "dags",
        f"timeline?{day}",
        f"timeline?{day}&{named}",
        f"runs?{day}&bin=600&{named}",
        f"findings?{day}",
        "audit",
    )


def test_a_role_with_rights_to_some_dags_gets_the_menu_entry_and_only_those(stack, page):
    sign_in_from(page, stack, "", "member")

    page.get_by_role("link", name="Wall clock").click()

    frame = page.frame_locator("iframe")
    expect(frame.locator(".row .name")).to_have_text(DAG_IDS[:2])
    expect(frame.locator("a.mark")).to_have_count(1)
    expect(frame.locator("#period")).to_contain_text("You may not read the runs of 1 DAG.")
    answers = {path: page.request.get(f"{stack.url}/wallclock/{path}") for path in data_paths()}
    assert [path for path, answer in answers.items() if not answer.ok or "theirs" in answer.text()] == []
    assert [dag["dag_id"] for dag in answers["audit"].json()["dags"]] == ["ours"]
    assert page.request.get(f"{stack.url}/wallclock/audit?dag=theirs").status == 404

    frame.get_by_label("Filter DAGs").fill("no_runs")
    page.reload()
    expect(frame.locator(".row .name")).to_have_text(["ours_no_runs"])


def test_a_viewer_has_no_menu_entry_but_a_link_leads_through_the_sign_in_to_its_view(stack, page):
    sign_in_from(page, stack, "wallclock#zone=Asia%2FTokyo&filter=their", "viewer")

    expect(page.locator(".row .name")).to_have_text(["theirs"])
    expect(page.get_by_label("Time zone")).to_have_value("Asia/Tokyo")
    assert urlsplit(page.url).path == "/airflow/wallclock/"
    page.get_by_role("link", name="Airflow").click()
    expect(page.get_by_role("link", name="Dags").first).to_be_visible()
    expect(page.get_by_role("link", name="Wall clock")).to_have_count(0)


@pytest.mark.parametrize("path", ["wallclock/", "plugin/wallclock"])
def test_an_expired_token_gets_no_data_and_signing_in_again_keeps_the_view(stack, page, path):
    sign_in_from(page, stack, f"{path}#filter=no_runs", "member")
    place = page.frame_locator("iframe") if path.startswith("plugin") else page
    expect(place.locator("#peak")).to_contain_text("at most")
    (cookie,) = (each for each in page.context.cookies() if each["name"] == "_token")
    claims = jwt.decode(cookie["value"], options={"verify_signature": False})
    yesterday = {name: int(time.time()) - 86_400 for name in ("iat", "nbf", "exp")}
    header = jwt.get_unverified_header(cookie["value"])
    expired = jwt.encode(claims | yesterday, stack.env["AIRFLOW__API_AUTH__JWT_SECRET"], headers=header)

    for route in data_paths():
        answer = httpx.get(
            f"{stack.url}/wallclock/{route}", headers={"Authorization": f"Bearer {expired}"}, trust_env=False
        )
        assert (answer.status_code, answer.json()) == (401, {"detail": "Token Expired"})

    page.context.clear_cookies()
    page.context.add_cookies([cookie | {"value": expired}])
    place.get_by_label("Later").click()
    expect(place.get_by_role("alert")).to_contain_text("Your session has ended.")
    place.get_by_role("button", name="Sign in again").click()
    submit_login(page, Login("member", stack.login.password))
    expect(place.locator(".row .name")).to_have_text(["ours_no_runs"])
