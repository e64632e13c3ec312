"""The system's Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    program = shutil.which("chromium")
    if program is None:
        raise RuntimeError("Chromium is not on PATH. Install the package `chromium`.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


def new_page(browser, **options):
    """With cookies and storage of its own. The browser is in Berlin unless told otherwise."""
    usual = {"viewport": {"width": 1440, "height": 900}, "timezone_id": "Europe/Berlin", "locale": "en-GB"}
    return browser.new_context(**usual | options).new_page()


def sign_in(page, url, login):
    """Through Airflow's own login form."""
    page.goto(url)
    submit_login(page, login)
    page.get_by_role("link", name="Dags").first.wait_for()


def submit_login(page, login):
    page.locator("input[name=username]").fill(login.username)
    page.locator("input[name=password]").fill(login.password)
    page.keyboard.press("Enter")
