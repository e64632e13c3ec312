"""The page in Chromium, on a morning of troubles, made by Airflow's own scheduler on a moved clock."""

import re
from datetime import timedelta

import pytest

from tests.harness.scheduler_dags import dag_file, wallclock
from tests.harness.version import AIRFLOW

if AIRFLOW < (3, 1, 1):
    pytest.skip("the page needs Airflow 3.1.1", allow_module_level=True)
expect = pytest.importorskip("playwright.sync_api").expect

from dev.browser import new_page  # noqa: E402
from tests.harness.page_app import ORIGIN, connect, page_client  # noqa: E402

LONG = "warehouse_finance_consolidation_of_all_subsidiaries_daily_export_for_region_"
IDS = ["broken", "failing", "held", "minutely", "outage", f"{LONG}emea", f"{LONG}latam"]
PHONE = {"viewport": {"width": 390, "height": 844}}


@pytest.fixture(scope="module")
def morning(metadata_database):
    """It is 08:00:20 in Berlin, on Monday 2 March. Airflow was installed at 07:45."""
    from tests.harness.auditing import run_airflow
    from tests.harness.scheduler import Scheduler

    with Scheduler(metadata_database) as scheduler:
        scheduler.set_clock("2026-03-02 07:45:30", "Europe/Berlin")
        scheduler.deploy(dag_file(wallclock("09:00"), dag_id="broken"), "broken.py")
        scheduler.deploy(
            dag_file(wallclock("08:00", finish_by="10s"), dag_id="failing")
            + dag_file(wallclock(["07:59", "08:00"]), dag_id="held", max_active_runs=1)
            + dag_file(
                'CronTriggerTimetable("46,48 7 * * *", timezone="Europe/Berlin")',
                dag_id="outage",
                is_paused_upon_creation=False,
            )
            + "".join(dag_file(wallclock("09:00"), dag_id=dag_id) for dag_id in IDS[-2:])
        )
        scheduler.set_clock("2026-03-02 07:48:30")
        scheduler.deploy(dag_file(wallclock(every="1m", missed="latest"), dag_id="minutely"), "minutely.py")
        scheduler.run_until("2026-03-02 07:52:10")
        run_airflow(scheduler, "airflow dags pause minutely")
        scheduler.run_until("2026-03-02 07:55:30")
        run_airflow(scheduler, "airflow dags unpause minutely")
        scheduler.run_until("2026-03-02 07:58:30")
        scheduler.run_until("2026-03-02 08:00:05", finish=False)
        scheduler.finish(*scheduler.runs("failing"), state="failed")
        scheduler.deploy("from airflow import DAG\nraise ValueError('oops')", "broken.py")
        scheduler.set_clock("2026-03-02 08:00:20")
        with page_client() as client:
            yield scheduler, client


@pytest.fixture
def visit(browser, morning):
    scheduler, client = morning
    pages, errors = [], []

    def visit(address="", **options):
        page = new_page(browser, **options)
        pages.append(page)
        page.on("pageerror", lambda error: errors.append(error))
        page.clock.install(time=scheduler.now)
        connect(page, client)
        page.goto(f"{ORIGIN}/wallclock/#{address}")
        expect(page.locator("#peak")).to_contain_text("at most")
        return page

    expect.set_options(timeout=20_000)
    yield visit
    for page in pages:
        page.context.close()
    assert errors == []


def row(page, dag_id):
    return page.locator(".row", has=page.get_by_role("link", name=dag_id, exact=True))


def test_each_count_is_a_filter(visit):
    page = visit()

    expect(page.locator("#needs button")).to_have_text(["1 overdue", "1 failed", "1 missed", "1 broken"])
    for need, dag_id in {
        "overdue": "failing",
        "failed": "failing",
        "missed": "outage",
        "broken": "broken",
    }.items():
        page.locator(f"#{need}").click()
        expect(page.locator(".row .name")).to_have_text([dag_id])
        expect(page.locator(f".badge.is-{need}")).to_have_count(1)
    page.reload()
    expect(page.locator("#count")).to_have_text("1 of 7 DAGs")
    page.locator("#broken").click()
    expect(page.locator(".row .name")).to_have_text(IDS)


def test_every_view_gives_the_audits_reasons_and_nothing_from_before_the_dag(visit):
    page = visit()

    for span in ("31 days", "1 day", "1 week"):
        page.get_by_label("Range").select_option(label=span)
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        expect(page.locator(".row :is(.excused, .missed)")).to_have_count(2)
        expect(row(page, "minutely").locator(".excused")).to_have_accessible_name(
            "Mon 2 Mar 07:53 to 07:55: No run for 3 times: paused"
        )
        expect(row(page, "outage").locator(".missed")).to_have_accessible_name(
            "Mon 2 Mar 07:46: No run: missed"
        )

    row(page, "minutely").locator(".excused").click()
    expect(page.locator("#range b")).to_have_text("Mon 2 Mar 2026, 07:20 – 08:20")  # noqa: RUF001
    expect(row(page, "minutely").locator(".excused")).to_have_count(3)
    page.go_back()
    expect(page.get_by_label("Range").locator("option:checked")).to_have_text("1 week")


def test_a_run_that_has_just_failed_is_above_the_line_for_now(visit):
    page = visit()

    mark = row(page, "failing").locator("a.failed")
    expect(mark).to_be_visible()
    assert mark.evaluate("""mark => {
        const line = document.querySelector("#grid .now"), box = mark.getBoundingClientRect();
        line.style.pointerEvents = "auto";
        const stack = document.elementsFromPoint(line.getBoundingClientRect().x + 1, box.y + box.height / 2);
        return stack[0] === mark && stack.includes(line);
    }""")


def test_next_run_is_a_time_in_the_chosen_zone_or_what_holds_it(visit):
    page = visit("zone=Asia/Tokyo")

    expect(row(page, IDS[-1]).locator(".next")).to_have_text("Mon 2 Mar 17:00 in 59 min")
    expect(row(page, "held").locator(".next")).to_have_text("Held back by max_active_runs")
    expect(row(page, "broken").locator(".next")).to_have_text("Broken nothing is scheduled")
    row(page, IDS[-1]).locator(".name").focus()
    page.keyboard.press("Tab")
    expect(page.get_by_role("tooltip")).to_contain_text("Next run: Mon 2 Mar 17:00")


def test_it_refreshes_under_the_keyboard_and_says_when_it_cannot(visit, morning):
    scheduler, _ = morning
    page, now = visit(), scheduler.now
    mark = row(page, "failing").locator("a.failed")
    mark.focus()  # as a Ctrl-click leaves it

    scheduler.set_clock(now + timedelta(seconds=65))
    page.clock.fast_forward(65_000)
    expect(page.locator("#updated")).to_have_text("Updated 08:01.")
    scheduler.set_clock(now)
    expect(mark).to_be_focused()

    page.route("**/dags?*", lambda route: route.abort())
    page.get_by_label("Time zone").select_option("Asia/Kolkata")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("stood at 08:01.*does not answer"))
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Berlin")
    page.unroute("**/dags?*")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_phone_shows_days_next_runs_and_the_ends_of_long_ids(visit):
    page = visit(timezone_id="Asia/Calcutta", **PHONE)

    expect(page.get_by_label("Time zone")).to_have_value("Asia/Kolkata")
    expect(page.locator(".tick")).to_have_count(7)
    last = row(page, IDS[-1])
    last.scroll_into_view_if_needed()
    expect(last.locator(".next b")).to_be_in_viewport(ratio=1)
    expect(last.get_by_text("_region_latam", exact=True)).to_be_in_viewport(ratio=0.95)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
