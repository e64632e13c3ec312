"""The examples and links in README.md and docs/."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def is_there(path):
    return path.exists() and path.stat().st_size > 0


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(text, id=f"{page.stem}-{n}")
        for page in PAGES
        for n, text in enumerate(blocks(page, "python"))
    ],
)
def test_a_python_example_runs_and_its_dags_load(source, tmp_path):
    from airflow.dag_processing.dagbag import DagBag

    (tmp_path / "example.py").write_text(source)
    bag = DagBag(str(tmp_path), safe_mode=False)

    assert bag.import_errors == {}
    assert bool(bag.dags) == bool(re.search(r"\bDAG\(|@dag\b", source))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.stem
)
def test_sessions_print_what_the_page_shows(page):
    session = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(session)

    assert (result.failed, bool(result.attempted)) == (0, True)


def test_the_readmes_table_of_schedules():
    from airflow_wallclock import WallClockTimetable

    table = (ROOT / "README.md").read_text().partition("| You want | Write |")[2].partition("\n\n")[0]
    written = re.findall(r"\| `(.+)` \|", table)
    built = {eval(f"make({text}, timezone='UTC')", {"make": WallClockTimetable}) for text in written}

    assert len(built) == table.count("\n") - 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())

    assert [target for target in targets if not is_there(page.parent / target)] == []
