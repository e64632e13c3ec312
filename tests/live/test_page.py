"""The "Wall clock" page, in Chromium, inside a running Airflow."""

import json
import os
import re
from datetime import timedelta
from http.client import HTTPConnection
from urllib.parse import quote, unquote, urlsplit

import pytest

from dev.local import LocalStack
from dev.processes import ProcessTree, free_port
from dev.stack import CHECKOUT, Login, now
from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.harness.ticking import HEADER, NO_WORK

expect = pytest.importorskip("playwright.sync_api").expect

from dev.browser import new_page, sign_in, submit_login  # noqa: E402

DAG_IDS = ("team_a_failing", "team_a_no_runs", "team_a_report", "team_b_secret")
PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def served(stack, deploy_for_module):
    """Four DAGs that start at the same time each day, and whose run of two hours ago has just started."""
    if stack.airflow_version < (3, 1, 1):
        pytest.skip("the page needs Airflow 3.1.1")
    due = now() - timedelta(hours=2)
    schedule, start = wallclock(f"{due:%H:%M}", timezone="UTC"), (due - timedelta(hours=1)).isoformat()
    for dag_id in DAG_IDS:
        tasks = 'BashOperator(task_id="fail", bash_command="false")' if "failing" in dag_id else NO_WORK
        arguments = {"catchup": True, "start_date": moment(start), "is_paused_upon_creation": False}
        deploy_for_module(dag_id, dag_file(schedule, dag_id=dag_id, tasks=tasks, header=HEADER, **arguments))
    for dag_id in DAG_IDS:
        (run,) = stack.wait_until(lambda dag_id=dag_id: stack.db.runs(dag_id), f"a run of {dag_id}")
        stack.wait_for_run(dag_id, run.run_id)
    expect.set_options(timeout=PATIENCE_MS)
    return stack


@pytest.fixture
def page(browser):
    page = new_page(browser)
    yield page
    page.context.close()


def data_paths():
    start, end = (int((now() + timedelta(days=days)).timestamp()) for days in (-1, 1))
    dags = "&".join(f"dag={dag_id}" for dag_id in DAG_IDS)
    days = f"start={start}&end={end}"
    return f"timeline?{days}", f"runs?{days}&bin=600&{dags}", "audit", f"findings?{days}", "dags"


def test_the_navigation_leads_to_past_and_coming_runs_and_on_to_a_run(served, page):
    sign_in(page, served.url, served.login)
    hosts, errors = set(), []
    page.on("request", lambda sent: sent.frame.parent_frame and hosts.add(urlsplit(sent.url).netloc))
    page.on("pageerror", lambda error: errors.append(error))

    page.get_by_role("link", name="Wall clock").click()
    frame = page.frame_locator("iframe")
    frame.get_by_label("Filter DAGs").fill("team_")

    expect(frame.locator(".row .name")).to_have_text(list(DAG_IDS))
    expect(frame.locator("#grid .now")).to_have_count(1)
    expect(frame.locator("#pileups .chip")).to_contain_text(["4 DAGs"])
    failing, report = frame.locator(".row").nth(0), frame.locator(".row").nth(2)
    expect(failing.locator("a.failed")).to_have_count(1)
    expect(report.locator(".late")).to_have_count(1)
    expect(report.locator(".next")).to_contain_text(re.compile(r"\d\d:\d\d in 21 h 5\d min"))
    assert report.locator(".coming").count() in (3, 4)
    report.locator("a.success").hover()
    expect(frame.get_by_role("tooltip")).to_contain_text(re.compile(r"succeeded, 2 h( \d min)? late"))

    for scheme, colour in (("dark", "rgb(13, 19, 34)"), ("light", "rgb(246, 248, 251)")):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_class(re.compile(scheme))
        expect(frame.locator("body")).to_have_css("background-color", colour)

    frame.get_by_label("Range").select_option(label="1 hour")
    expect(report.locator(".mark")).to_have_count(0)
    frame.get_by_label("Earlier").click()
    frame.get_by_label("Range").select_option(label="1 day")
    frame.get_by_role("button", name="Now").click()
    # The rows are drawn anew as the last answer comes, which would swallow a click.
    expect(frame.locator("main")).to_have_attribute("aria-busy", "false")
    expect(frame.locator("#peak")).to_contain_text(re.compile(r"\d"))
    assert (hosts, errors) == ({urlsplit(served.url).netloc}, [])

    run_id = served.db.runs("team_a_failing")[0].run_id
    failing.locator("a.failed").click()
    expect(page.locator("iframe")).to_have_count(0)
    assert unquote(page.url) == f"{served.url}/dags/team_a_failing/runs/{run_id}"
    expect(page.get_by_text(run_id).first).to_be_visible()

    page.go_back()
    expect(frame.get_by_label("Filter DAGs")).to_have_value("team_")
    expect(frame.get_by_label("Range")).to_have_value("86400")


def test_the_view_survives_a_reload_and_a_copied_link_restores_it_in_any_tab(served, page):
    page.context.grant_permissions(["clipboard-read"])
    sign_in(page, served.url, served.login)
    page.get_by_role("link", name="Wall clock").click()
    frame = page.frame_locator("iframe")

    def expect_the_view(place):
        expect(place.get_by_label("Time zone")).to_have_value("Asia/Kolkata")
        expect(place.get_by_label("Range")).to_have_value(str(3 * 86_400))
        expect(place.locator("#pileups [aria-pressed=true]")).to_contain_text("3 DAGs")
        expect(place.locator(".row .name")).to_have_text(list(DAG_IDS[:3]))

    frame.get_by_label("Filter DAGs").fill("team_a")
    frame.get_by_label("Time zone").select_option("Asia/Kolkata")
    frame.get_by_label("Range").select_option(label="3 days")
    expect(frame.locator("main")).to_have_attribute("aria-busy", "false")
    frame.locator("#pileups button").first.click()
    page.reload()
    expect_the_view(frame)

    address = page.url
    frame.get_by_role("button", name="Copy link").click()
    link = page.evaluate("navigator.clipboard.readText()")
    for place, target in ((frame, address), (page, link)):
        page.goto(target)
        place.get_by_label("Filter DAGs").fill("something else")
        place.get_by_label("Time zone").select_option("UTC")
        page.goto(target)  # only the part after "#" differs, so nothing is loaded
        expect_the_view(place)

    for place, target in ((frame, address), (page, link.replace("/wallclock/", "/wallclock"))):
        page.goto("about:blank")
        page.context.clear_cookies()
        page.goto(target)
        submit_login(page, served.login)
        expect_the_view(place)


def test_it_follows_airflows_own_zone_menu(served, page):
    sign_in(page, served.url, served.login)
    page.get_by_role("link", name="Wall clock").click()
    zone = page.frame_locator("iframe").get_by_label("Time zone")
    expect(zone).to_have_value("Europe/Berlin")

    page.get_by_role("button", name=re.compile(r"\+0[12]:00")).click()
    page.get_by_role("dialog").get_by_role("combobox").fill("Asia/Tokyo")
    page.keyboard.press("Enter")

    expect(zone).to_have_value("Asia/Tokyo")


def test_a_visitor_who_is_not_signed_in_gets_nothing(served, page):
    for path in data_paths():
        response = page.goto(f"{served.url}/wallclock/{path}")

        assert response.status == 401
        assert response.json().keys() == {"detail"}
    assert page.request.get(f"{served.url}/wallclock/").status == 401
    stale = page.request.get(f"{served.url}/wallclock/dags", headers={"Authorization": "Bearer expired"})
    assert stale.status in (401, 403)


def test_a_bad_request_is_refused_and_an_ended_session_is_explained(served, page):
    sign_in(page, served.url, served.login)
    refused = {
        "timeline?start=0&end=9999999": "32 days",
        "timeline?start=5&end=5": "after start",
        "timeline?start=soon&end=5": "integer",
        "runs?start=0&end=86400&bin=1&dag=a": "larger one",
    }
    for path, phrase in refused.items():
        response = page.request.get(f"{served.url}/wallclock/{path}")
        assert (response.status, phrase in response.text()) == (422, True)
    odd_id = quote("' OR 1=1 --")
    assert page.request.get(f"{served.url}/wallclock/runs?start=0&end=60&bin=1&dag={odd_id}").json() == {}

    page.goto(f"{served.url}/wallclock/")
    expect(page.locator(".row").first).to_be_visible()
    page.context.clear_cookies()
    page.get_by_label("Later").click()
    expect(page.get_by_role("alert")).to_contain_text("Your session has ended")


@pytest.fixture
def restricted_server(served, tmp_path):
    """A second API server on the same database, under a path, whose one user is of team A."""
    if not isinstance(served, LocalStack):
        pytest.skip("the containers have one auth manager")
    port, login = free_port(), Login("team_a", served.login.password)
    url = f"http://127.0.0.1:{port}/airflow"
    (tmp_path / "passwords.json").write_text(json.dumps({login.username: login.password}))
    settings = {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(CHECKOUT), os.environ.get("PYTHONPATH")])),
        "AIRFLOW__API__BASE_URL": url,
        "AIRFLOW__CORE__AUTH_MANAGER": "tests.harness.per_dag_access.PerDagAuthManager",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": f"{login.username}:viewer",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(tmp_path / "passwords.json"),
    }

    def answers():
        connection = HTTPConnection("127.0.0.1", port, timeout=30)
        try:
            connection.request("GET", "/airflow/api/v2/version")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()

    command = ["airflow", "api-server", "--apps", "core", "--host", "127.0.0.1", "--port", str(port)]
    server = ProcessTree(command, env=served.env | settings, log=served.home / "restricted-server.log")
    try:
        served.wait_until(answers, "the second API server")
        yield url, login
    finally:
        server.kill()


def test_a_user_sees_only_the_dags_and_runs_that_they_may_read(restricted_server, page):
    url, login = restricted_server
    sign_in(page, f"{url}/", login)

    page.get_by_role("link", name="Wall clock").click()

    frame = page.frame_locator("iframe")
    expect(frame.locator(".row .name")).to_have_text(list(DAG_IDS[:3]))
    expect(frame.locator("a.mark")).to_have_count(2)
    expect(frame.locator("#pileups .chip")).to_contain_text(["3 DAGs"])
    assert frame.locator("a.name").first.evaluate("link => link.href") == f"{url}/dags/team_a_failing"
    timeline, runs, audit, *_ = (page.request.get(f"{url}/wallclock/{path}") for path in data_paths())
    assert [dag["id"] for dag in timeline.json()["dags"]] == list(DAG_IDS[:3])
    assert list(runs.json()) == ["team_a_failing", "team_a_report"]
    assert [dag["dag_id"] for dag in audit.json()["dags"]] == ["team_a_failing", "team_a_report"]
    expect(frame.locator("#failed")).to_have_text("1 failed")
    assert page.request.get(f"{url}/wallclock").url == f"{url}/wallclock/"
