"""The page in Chromium, over a week, from its request until every row on the screen shows its runs."""

import tempfile
import time

from benchmarks.estate import Estate
from benchmarks.timing import header, row
from dev.browser import chromium, new_page, sign_in

SIZES = (100, 1_000)
LIMIT_SECONDS = 2
RUNS_ARE_DRAWN = """() => {
    const shown = [...document.querySelectorAll(".row")].slice(0, 18);
    // They come in one answer. Over a long weekend, the two DAGs with a calendar have none.
    return shown.filter((row) => row.querySelector("a.mark")).length >= 16;
}"""


def main():
    header(
        "DAGs",
        "Runs",
        "First visit",
        f"Later visits (limit {LIMIT_SECONDS} s)",
        "Filter",
        "Data",
        "Page's heap",
    )
    small, large = (_measure(count) for count in SIZES)
    seconds, memory = (more / less for less, more in zip(small, large, strict=True))
    print(f"\nTen times the DAGs: {seconds:.1f} times the time, {memory:.1f} times the memory")


def _measure(count):
    with tempfile.TemporaryDirectory() as home, Estate(home, ui=True) as estate, chromium() as browser:
        runs = estate.fill(count, every_minute=True)
        page = new_page(browser)
        sign_in(page, estate.url, estate.login)
        page.wait_for_load_state("networkidle")
        first, *later = (_visit(page, estate.url) for _ in range(4))
        size = page.evaluate(
            "performance.getEntriesByType('resource').reduce((sum, r) => sum + r.decodedBodySize, 0)"
        )
        heap = _heap(page)
        started = time.perf_counter()
        page.fill("#filter", "job")
        page.wait_for_function(RUNS_ARE_DRAWN)
        filtered = time.perf_counter() - started
    seconds = (f"{each:.2f} s" for each in (first, min(later), filtered))
    row(f"{count:,}", f"{runs:,}", *seconds, f"{size / 1e6:.1f} MB", f"{heap / 1e6:.1f} MB")
    return min(later), heap


def _heap(page):
    session = page.context.new_cdp_session(page)
    session.send("HeapProfiler.collectGarbage")  # earlier visits have left theirs
    return session.send("Runtime.getHeapUsage")["usedSize"]


def _visit(page, url):
    page.goto("about:blank")
    started = time.perf_counter()
    page.goto(f"{url}/wallclock/")
    page.wait_for_function(RUNS_ARE_DRAWN)
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
