"""The page in Chromium, over a week, and what it does to the API server's other requests meanwhile."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median
from threading import Event

import psutil

from benchmarks.estate import Estate
from benchmarks.timing import header, row
from dev.browser import chromium, new_page, sign_in
from tests.harness.rest import rest_api

# DAGs, and whether one in twenty runs every minute. The last has a million runs.
ESTATES = ((100, False), (1_000, True), (10_000, False))
LIMIT_SECONDS = 2
RUNS_ARE_DRAWN = """() => {
    const shown = [...document.querySelectorAll(".row")].slice(0, 16);
    // Over a long weekend, the two DAGs with a calendar have none.
    return shown.filter((row) => row.querySelector("a.mark")).length >= 14;
}"""
COUNTS_ARE_DRAWN = """() => /\\d/.test(document.querySelector("#missed").textContent)"""
PILEUPS_ARE_DRAWN = """() => /\\d/.test(document.querySelector("#peak").textContent)"""
PATIENCE_MS = 300_000


def main(estates=ESTATES):
    header(
        "DAGs",
        "Runs",
        f"First screen (limit {LIMIT_SECONDS} s)",
        "Counts",
        "Pile-ups",
        "First screen, again",
        "Filter",
        "Another request: alone; meanwhile (median, worst)",
        "Worker's memory",
    )
    for count, every_minute in estates:
        _measure(count, every_minute)


def _measure(count, every_minute):
    with tempfile.TemporaryDirectory() as home, Estate(home, ui=True) as estate, chromium() as browser:
        runs = estate.fill(count, every_minute=every_minute)
        with rest_api(estate) as api:
            page = new_page(browser)
            page.set_default_timeout(PATIENCE_MS)
            sign_in(page, estate.url, estate.login)
            page.wait_for_load_state("networkidle")
            page.goto("about:blank")
            with _asking(api) as alone:
                time.sleep(1)
            with _asking(api) as meanwhile:
                first = _visit(page, estate.url, RUNS_ARE_DRAWN, COUNTS_ARE_DRAWN, PILEUPS_ARE_DRAWN)
        (again,) = _visit(page, estate.url, RUNS_ARE_DRAWN)
        page.wait_for_function(PILEUPS_ARE_DRAWN)
        started = time.perf_counter()
        page.fill("#filter", "job 9")
        page.wait_for_function(RUNS_ARE_DRAWN)
        filtered = time.perf_counter() - started
        memory = _workers_megabytes()
    seconds = (f"{each:.2f} s" for each in (*first, again, filtered))
    waits = f"{median(alone) * 1e3:.0f} ms; {median(meanwhile) * 1e3:.0f} ms, {max(meanwhile) * 1e3:.0f} ms"
    row(f"{count:,}", f"{runs:,}", *seconds, waits, f"{memory:.0f} MB" if memory else "none started")


def _visit(page, url, *conditions):
    """The seconds from the request until each holds."""
    page.goto("about:blank")
    started, reached = time.perf_counter(), []
    page.goto(f"{url}/wallclock/")
    for condition in conditions:
        page.wait_for_function(condition, polling=20)
        reached.append(time.perf_counter() - started)
    return reached


@contextmanager
def _asking(api):
    """Gives a list that fills with the times of a request that reads the database, made every 0.1 s."""
    waits, done = [], Event()

    def ask():
        while not done.wait(0.1):
            started = time.perf_counter()
            api.get("/pools").raise_for_status()
            waits.append(time.perf_counter() - started)

    api.get("/pools")
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask)
        try:
            yield waits
        finally:
            done.set()
        asking.result()


def _workers_megabytes():
    children = psutil.Process().children(recursive=True)
    spawned = (each for each in children if "--multiprocessing-fork" in each.cmdline())
    return sum(each.memory_info().rss for each in spawned) / 1e6


if __name__ == "__main__":
    main()
