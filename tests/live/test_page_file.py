"""The file that `preview --html` writes, in Chromium. It needs no running Airflow."""

import re
import subprocess
import sys
from datetime import datetime, timedelta, timezone

import pytest

from airflow_wallclock import Schedule
from airflow_wallclock.reports.timeline.lanes import Lane, schedule_timeline, timeline
from airflow_wallclock.web.page import standalone_page
from tests.harness.scheduler_dags import dag_file, wallclock

expect = pytest.importorskip("playwright.sync_api").expect

from dev.browser import new_page  # noqa: E402

MARKUP = "</script><img src=x onerror=alert(1)> & {{ 7 * 7 }}"
DAGS = {
    "every_minute": wallclock(every="1m", timezone="UTC"),
    "every_second": wallclock(every="1s", timezone="UTC"),
    "office": wallclock("09:00", calendar="DE"),
    "on_demand": None,
    **{f"rush_{number}": wallclock("06:00", timezone="Asia/Tokyo") for number in range(3)},
    "rush_stock": 'CronTriggerTimetable("0 21 * * *", timezone="UTC")',
}


def write_page(path, *words):
    command = [sys.executable, "-m", "airflow_wallclock.cli", "preview", *words, "--html", path]
    subprocess.run(command, check=True)
    return path.as_uri()


@pytest.fixture(scope="module")
def easter_week(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    sources = (dag_file(each, dag_id=name, description=repr(MARKUP)) for name, each in DAGS.items())
    (folder / "dags.py").write_text("".join(sources))
    return write_page(
        folder / "page.html", folder, "--from", "2027-03-26T00:00+01:00", "--until", "2027-04-02T00:00+02:00"
    )


@pytest.fixture
def page(browser):
    """It must load nothing but itself, and log no error."""
    page, requests, errors = new_page(browser), [], []
    page.clock.install(time=datetime(2027, 3, 1, 0, 30, tzinfo=timezone.utc))
    page.on("request", lambda sent: requests.append(sent.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield page
    page.context.close()
    assert ({url.partition(":")[0] for url in requests}, errors) == ({"file"}, [])


def row(page, dag_id):
    return page.locator(".row", has=page.get_by_text(dag_id, exact=True))


def test_holidays_and_clock_changes_are_marked(page, easter_week):
    page.goto(easter_week)

    expect(page.locator(".row .name")).to_have_text(list(DAGS))
    expect(row(page, "office").locator(".holiday")).to_have_text(["Good Friday", "Easter Monday"])
    expect(row(page, "office").locator(".coming")).to_have_count(3)
    expect(row(page, "office").locator(".change")).to_have_count(1)
    expect(row(page, "rush_0").locator(".change")).to_have_count(0)
    expect(page.locator("#changes .chip")).to_have_text(["Sun 28 Mar Europe/Berlin 02:00 → 03:00"])
    expect(row(page, "every_second")).to_contain_text("more than 50,000 runs")
    row(page, "office").locator(".name").hover()
    expect(page.get_by_role("tooltip")).to_contain_text(MARKUP)


def test_everyones_text_stays_text(page, tmp_path):
    start = datetime(2027, 1, 1, tzinfo=timezone.utc)
    shown = schedule_timeline(Schedule(timezone="UTC", calendar="DE"), start, start + timedelta(days=7))
    (dag,), (schedule,) = shown["dags"], shown["schedules"]
    dag["id"] = schedule["summary"] = schedule["problem"] = schedule["holidays"][0]["name"] = MARKUP
    (tmp_path / "page.html").write_text(standalone_page(shown), encoding="utf-8")

    page.goto((tmp_path / "page.html").as_uri())

    expect(page.locator(".row :is(.name, .summary, .holiday, .problem)")).to_have_text([MARKUP] * 4)
    expect(page.locator("#holidays .chip")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_the_zone_picker_moves_the_clock_and_the_choice_survives_a_reload(page, easter_week):
    page.goto(easter_week)
    expect(page.locator("#pileups .chip")).to_have_text(["Fri 26 Mar 22:00 5 DAGs"])

    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    page.reload()

    expect(page.locator("#pileups .chip")).to_have_text(["Sat 27 Mar 06:00 5 DAGs"])
    row(page, "office").locator(".coming").first.hover()
    expect(page.get_by_role("tooltip").locator("p")).to_have_text(
        ["Tue 30 Mar 16:00", "Tue 30 Mar 09:00 in Europe/Berlin"]
    )


def test_a_pileup_a_filter_and_a_range_narrow_the_view(page, easter_week):
    page.goto(easter_week)

    page.locator("#pileups button").first.click()
    expect(page.locator("#count")).to_have_text("5 of 8 DAGs")
    page.locator("#pileups button").first.click()
    page.get_by_label("Filter DAGs").fill("EVERY min")
    expect(page.locator(".row .name")).to_have_text(["every_minute"])
    page.get_by_label("Range").select_option(label="1 hour")
    expect(page.locator(".row .coming")).to_have_count(60)
    page.get_by_label("Range").select_option(label="1 day")
    page.get_by_label("First day").fill("2027-03-28")
    expect(page.locator(".row .coming")).to_have_count(23 * 6)  # the short day, by ten minutes
    page.get_by_label("Filter DAGs").fill("(nothing")
    expect(page.get_by_text("No DAG matches the filter.")).to_be_visible()


def test_it_says_when_it_was_made_and_what_it_assumes_and_has_a_first_run(page, easter_week):
    page.goto(easter_week)

    expect(page.locator("#made")).to_contain_text(re.compile(r"^Made .* 20\d\d, .* as if no DAG were paused"))
    expect(page.locator("#next-heading")).to_have_text("First run")
    expect(row(page, "office").locator(".next b")).to_have_text("Tue 30 Mar 09:00")
    expect(page.locator("#needs")).to_be_hidden()


def test_a_larger_pileup_hides_no_other_and_a_coming_one_is_named_and_only_near_rows_exist(page, tmp_path):
    start = datetime(2027, 2, 27, tzinfo=timezone.utc)
    first, end = int(start.timestamp()), int(start.timestamp()) + 7 * 86_400
    hourly, daily = range(first, end, 3600), range(first + 6 * 3600 + 1800, end, 86_400)
    lanes = [
        Lane(f"job{number:04}", "", timezone.utc, daily if number < 4 else hourly) for number in range(5000)
    ]
    (tmp_path / "page.html").write_text(standalone_page(timeline(lanes, first, end)), encoding="utf-8")

    page.goto((tmp_path / "page.html").as_uri())

    expect(page.locator("#pileups .chip")).to_have_text(
        ["Mon 1 Mar 01:00 4,996 DAGs", "Mon 1 Mar 06:30 4 DAGs"]
    )
    page.locator("main").evaluate("main => main.scrollTo(0, main.scrollHeight)")
    expect(row(page, "job4999")).to_be_in_viewport()
    assert page.locator(".row").count() < 40


def test_a_schedule_from_flags_is_shown_on_its_own_clock_with_a_line_for_now(page, tmp_path):
    start = (datetime.now(timezone.utc) - timedelta(days=1)).isoformat(timespec="minutes")
    page.emulate_media(color_scheme="dark")
    page.clock.set_system_time(datetime.now(timezone.utc))

    page.goto(write_page(tmp_path / "page.html", "--on", "day 15", "--timezone", "+08:00", "--from", start))

    expect(page.get_by_label("Time zone")).to_have_value("+08:00")
    expect(page.locator(".row .coming")).to_have_count(10)
    expect(page.locator("#grid .now")).to_have_count(1)
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 19, 34)")
