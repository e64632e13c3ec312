"""The examples and links in README.md and docs/."""

import doctest
import re
import shlex
from datetime import datetime, timezone
from itertools import islice
from pathlib import Path

import pytest
import time_machine

from tests.harness.command import command

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
NOW = datetime(2027, 1, 4, 3, 2, tzinfo=timezone.utc)  # when the console examples are typed

# For each row of the README's table: its runs in New York after noon on Friday 2027-01-15.
README_RUNS = {
    "Weekdays, with Monday covering the weekend": [
        "Mon 01-18 06:00 for 01-15 to 01-18",
        "Tue 01-19 06:00 for 01-18 to 01-19",
    ],
    "Payroll every other Friday": ["Fri 01-22 09:00", "Fri 02-05 09:00"],
    "The month-end close": ["Thu 02-04 09:00 for 01-01 to 02-01", "Thu 03-04 09:00 for 02-01 to 03-01"],
    "Every 15 minutes while the exchange is open": [
        *(f"Fri 01-15 {minute // 60}:{minute % 60:02}" for minute in range(12 * 60 + 15, 16 * 60 + 1, 15)),
        "Tue 01-19 09:30",  # Monday is Martin Luther King Day
    ],
    "Your cron line": ["Sat 01-16 02:00", "Sun 01-17 02:00"],
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def each_block(language):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(blocks(page, language))
    ]


def each_page_with(language):
    return [pytest.param(page, id=page.stem) for page in PAGES if blocks(page, language)]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """Each link within the project, as a path and an anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("source", each_block("python"))
def test_a_python_example_runs_and_its_dags_load(source, tmp_path):
    from airflow.dag_processing.dagbag import DagBag

    (tmp_path / "example.py").write_text(source)
    bag = DagBag(str(tmp_path), safe_mode=False)

    assert bag.import_errors == {}
    assert bool(bag.dags) == bool(re.search(r"\bDAG\(|@dag\b", source))


@pytest.mark.parametrize("page", each_page_with("pycon"))
def test_sessions_print_what_the_page_shows(page):
    session = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    result = doctest.DocTestRunner(optionflags=LOOSELY).run(session)

    assert (result.failed, bool(result.attempted)) == (0, True)


@pytest.mark.parametrize("page", each_page_with("console"))
def test_commands_print_what_the_page_shows(page, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for source in blocks(page, "python"):
        if named := re.match(r"# (\S+\.py)\n", source):
            Path(named[1]).parent.mkdir(exist_ok=True)
            Path(named[1]).write_text(source)

    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        line, _, shown = example.replace("\\\n", "").partition("\n")
        program, *words = shlex.split(line)
        with time_machine.travel(NOW):
            printed = command(capfd, *words).out

        assert program == "airflow-wallclock"
        assert doctest.OutputChecker().check_output(shown, printed, LOOSELY), printed


@pytest.mark.parametrize("script", each_block("sh"))
def test_shell_examples_use_flags_and_targets_that_exist(script):
    from airflow_wallclock.cli import read_command_line

    for line in re.findall(r"^airflow-wallclock ([^#|&>\n]+)", script.replace("\\\n", ""), re.MULTILINE):
        assert read_command_line(shlex.split(line)).run
    for target in re.findall(r"^make ([a-z-]+)", script, re.MULTILINE):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()


def test_the_readmes_schedules_run_as_their_rows_say():
    from airflow_wallclock import WallClockTimetable

    table = README.read_text().partition("| You want | Write |")[2].partition("\n\n")[0]
    rows = dict(re.findall(r"^\| (.+) \| `(.+)` \|$", table, re.MULTILINE))
    assert rows.keys() == README_RUNS.keys()

    for wish, expected in README_RUNS.items():
        timetable = eval(f"make({rows[wish]}, timezone='America/New_York')", {"make": WallClockTimetable})
        runs = timetable.schedule.after(datetime.fromisoformat("2027-01-15T12:00-05:00"))
        assert [
            f"{run.at:%a %m-%d %H:%M}"
            + (" for {:%m-%d} to {:%m-%d}".format(*run.window) if run.window else "")
            for run in islice(runs, len(expected))
        ] == expected


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    assert [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ] == []


def test_the_readme_links_to_every_page():
    assert set(PAGES) - {path for path, _ in links(README)} == {README}


def test_the_pages_that_code_names_exist():
    folders = ("airflow_plugin", "benchmarks", "dags", "dev", "tests")
    files = [ROOT / "Makefile", *(file for folder in folders for file in (ROOT / folder).rglob("*.py"))]
    named = {name for file in files for name in re.findall(r"docs/[\w-]+\.md", file.read_text())}

    assert {name for name in named if not (ROOT / name).exists()} == set()
