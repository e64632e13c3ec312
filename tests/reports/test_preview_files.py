"""`preview` with holiday files, and what becomes of their names."""

import pytest
from icalendar import Calendar as Ics

from tests.harness.command import command

DAILY = ["preview", "--at", "07:00", "--timezone", "UTC", "--from", "2027-03-03", "--count", "3"]
NAME = "</script><b>[red]A, B; C\\n END:VEVENT"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def days(result):
    return [run["at"][5:10] for run in result.json]


def test_flags_build_a_calendar_from_files_and_dates(capfd, tmp_path):
    (tmp_path / "hr.csv").write_text("date\n04/03/2027\n")
    flags = [*DAILY, "--calendar", "DE-BE", "--holidays", "hr.csv", "--holidays", "2027-03-05", "--json"]

    command(capfd, *flags).assert_refused("ambiguous", "--file-option NAME=VALUE")
    settled = command(capfd, *flags, "--file-option", "order=day first", "--workdays", "2027-03-07")
    assert days(settled) == ["03-03", "03-07", "03-09"]


def test_a_file_to_skip_gives_its_names_and_its_end(capfd, tmp_path):
    (tmp_path / "freezes").write_text("2027-03-04 Stocktaking\n")
    shown = command(capfd, *DAILY, "--skip", "freezes", "--file-option", "known_until=2027-03-31").out

    assert "no run on Thu 2027-03-04: Stocktaking" in shown
    assert "days to skip ends on 2027-03-31" in shown


def test_categories_and_weekend(capfd):
    flags = ["--calendar", "JP", "--categories", "bank", "--weekend", "sun", "--from", "2027-12-30", "--json"]

    assert days(command(capfd, *DAILY, *flags)) == ["12-30", "01-04", "01-05"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--holidays", "missing.ics"], "is not at"),
        (["--holidays", "a.csv", "--file-option", "colum=2"], "a name of column, end_column"),
        (["--holidays", "2027-03-04", "--file-option", "column=2"], "is for a file"),
    ],
)
def test_bad_use(capfd, flags, message):
    command(capfd, *DAILY, *flags).assert_refused(message)


def test_a_name_stays_text_in_the_terminal_the_page_and_ics(capfd, tmp_path):
    (tmp_path / "hr.txt").write_text(f"2027-03-04 \x1b{NAME}")
    flags = [*DAILY, "--on", "thu", "--roll", "following", "--holidays", "hr.txt"]
    reason = f"rolled from 2027-03-04 ({NAME})"

    assert f"  ^ {reason}\n" in command(capfd, *flags).out
    events = Ics.from_ical(command(capfd, *flags, "--ics").out).walk("VEVENT")
    assert len(events) == 3
    assert "(</script><b>[red]A, B; C" in events[0]["DESCRIPTION"]
    page = command(capfd, *flags, "--html", "-").out
    assert "[red]A, B; C" in page
    assert "</script><b>" not in page


def test_ics_with_no_runs_is_a_valid_calendar_and_says_so(capfd):
    result = command(capfd, *DAILY, "--until", "2027-03-03 06:00", "--ics")

    assert result.status == 0
    assert [part.name for part in Ics.from_ical(result.out).walk()] == ["VCALENDAR", "VTIMEZONE", "STANDARD"]
    assert "No runs in this range" in result.err
