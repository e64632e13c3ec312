"""Holiday files as people save them: each gives the clean calendar, or a message with the remedy."""

import json
import pickle
import random
import runpy
import subprocess
import sys
from datetime import date, datetime, timedelta
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from airflow_wallclock import Calendar, HolidayFile, Schedule, ScheduleError

CLEAN = ["2027-03-04 Founders Day", "2027-12-24 Christmas Eve"]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, content):
    path = Path(name).absolute()
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("hr.xlsx")
    return Path("hr.xlsx")


def ics(*events):
    """Each event is its lines, with | between them."""
    lines = [line for event in events for line in ("BEGIN:VEVENT", *event.split("|"), "END:VEVENT")]
    return saved("hr.ics", "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *lines, "END:VCALENDAR", ""]))


def days(path, **options):
    return Calendar(holidays=HolidayFile(path, **options)).serialize()["holidays"][0]["days"]


def refusal(path, **options):
    with pytest.raises(ScheduleError) as caught:
        days(path, **options)
    assert path.name in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("2027-03-04", "2027-12-24"),
        ("2027/3/4", "2027/12/24"),
        ("20270304", "20271224"),
        ("04.03.2027", "24.12.2027"),
        ("4. 3. 2027", "24. 12. 2027"),
        ("3/4/2027", "12/24/2027"),
        ("3/4/27", "12/24/27"),
        ("4-Mar-27", "24-DEC-27"),
        ("04MAR2027", "24DEC2027"),
        ("4th of March 2027", "24th December, 2027"),
        ("Thursday, March 4, 2027", "Fri Dec. 24 2027"),
        ("Do, 04.03.2027", "Fr 24.12.2027"),
        ("2027年3月4日", "2027年12月24日"),
        ("2027-03-04T00:00:00.000Z", "12/24/2027 12:00:00 AM"),
        ("\u200e2027\u201103\u201104", "24\u00a0Dec\u00a02027"),
    ],
)
def test_spellings_of_dates_in_every_format(one, other):
    rows = [(one, "Founders Day"), (other, "Christmas Eve")]

    assert days(saved("hr.txt", "".join(f"{day} {name}\n" for day, name in rows))) == CLEAN
    assert days(saved("hr.csv", "".join(f'"{day}",{name}\n' for day, name in rows))) == CLEAN
    assert days(workbook(Holidays=rows)) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffdate,name\r\n2027-03-04,Founders Day\r\n2027-12-24,Christmas Eve",
        "date,name\r2027-12-24,Christmas Eve\r2027-03-04,Founders Day\r2027-03-04,Founders Day\r",
        "Holidays, 2027;\nUpdated:;2026-11-05\n;\nFeiertag;Datum\nFounders Day;2027-03-04\n\n"
        "Christmas Eve;2027-12-24\n;\n",
        "Holidays,2026-11-05\n2026-11-06\nDate,Name\n2027-03-04,Founders Day\n2027-12-24,Christmas Eve\n",
        "sep=|\nPäivä|Nimi\n 2027-03-04 | Founders Day \n2027-12-24|Christmas Eve\n",
        "#\tDay\tDate\tType\tOccasion\n#1\tThursday\t2027-03-04\tA\tFounders Day\n"
        "#2\tFriday\t2027-12-24\tB\tChristmas Eve\n",
        "# from HR\ndate,name\n2027-03-04,Founders Day\n#2027-05-07,Dropped\ndate,name\n"
        '2027-12-24 (Fri),"Christmas\nEve"\n',
        ",Holidays,\n,Date,Name\n,2027-03-04,Founders Day\n,2027-12-24,Christmas Eve\n",
        "Subject,Start Date,End Date\nFounders Day,3/4/2027,3/4/2027\nChristmas Eve,12/24/2027,12/24/2027\n",
    ],
)
def test_layouts_of_csv(text):
    assert days(saved("HR.CSV", text)) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        "Days 2026/2027\n===\n\n# from HR\n2027-03-04  Founders Day # new\n2027-12-24 # Christmas Eve\n",
        "- Founders Day: 4 March 2027\n- Christmas Eve - 24 December 2027\n",
        "2027-03-04,Founders Day\n// 2027-05-07\n2027-12-24\tChristmas Eve",
    ],
)
def test_layouts_of_text(text):
    assert days(saved("holidays", text)) == CLEAN


@pytest.mark.parametrize("to", ["..", " - ", " \u2013 ", " to ", "/"])
def test_ranges_keep_the_names_of_the_days_inside_them(to):
    lines = [f"2027-12-23{to}2027-12-31,Shutdown", "2027-12-24,Christmas Eve"]
    expected = ["2027-12-23 Shutdown", "2027-12-24 Christmas Eve", "2027-12-25..2027-12-31 Shutdown"]

    assert days(saved("a.txt", "\n".join(lines))) == days(saved("a.csv", "\n".join(lines[::-1]))) == expected


@pytest.mark.parametrize(
    ("name", "content", "message", "options", "expected"),
    [
        (
            "hr.csv",
            "date\n03/04/2027\n",
            "order='day first' for 2027-04-03 or order='month first' for 2027-03-04",
            {"order": "Day-First"},
            ["2027-04-03"],
        ),
        ("hr.txt", "24.12.27\n", "order='year first' for 2024-12-27", {"order": "day first"}, ["2027-12-24"]),
        (
            "hr.csv",
            "Date,Observed\n2027-12-25,2027-12-27\n",
            "column='Date'",
            {"column": "observed"},
            ["2027-12-27"],
        ),
        (
            "hr.csv",
            "From,To\n2027-03-04,\n2027-12-25,2027-12-27\n",
            "end_column='To'",
            {"end_column": "To"},
            ["2027-03-04", "2027-12-25..2027-12-27"],
        ),
        (
            "hr.csv",
            "Holiday,2027,2028\nFounders,2027-03-04,2028-03-03\n",
            "column=['2027', '2028']",
            {"column": ["2027", 3]},
            ["2027-03-04 Founders", "2028-03-03 Founders"],
        ),
        (
            "hr.txt",
            "a\t2027-12-25\tb\t2027-12-27\n",
            "column=",
            {"column": 4, "name_column": 3},
            ["2027-12-27 b"],
        ),
        (
            "hr.csv",
            "2027-05-01,Fête".encode("cp1252"),
            "encoding=",
            {"encoding": "cp1252"},
            ["2027-05-01 Fête"],
        ),
        ("hr.txt", "2027-05-01".encode("utf-16-le"), "encoding=", {"encoding": "utf-16-le"}, ["2027-05-01"]),
        ("hr.csv", "date\n2027-05-01\nTotal: 1\n", "line 3: 'Total: 1'", {"ignore": "total"}, ["2027-05-01"]),
        ("hr.csv", "Date,No. of days\n2027-02-06,3\n", "line 2 a length", {"column": 1}, ["2027-02-06"]),
        ("hr.txt", "2027-12-24 13:00\n", "whole_days=True", {"whole_days": True}, ["2027-12-24"]),
        ("hr.txt", "As of 2026-11-05\n2027-12-24\n", "ignore=", {"ignore": "as of"}, ["2027-12-24"]),
        (
            "hr.csv",
            "2027-05-01,May,Agreed\n2027-05-07,Bridge,Cancelled\n",
            "ignore='Cancelled'",
            {"ignore": "Cancelled"},
            ["2027-05-01 May"],
        ),
    ],
)
def test_a_doubt_names_the_argument_that_settles_it(name, content, message, options, expected):
    path = saved(name, content)

    assert message in refusal(path)
    assert days(path, **options) == expected


@pytest.mark.parametrize(
    "bad", ["2027-13-01", "25 Dec", "TBC", "46388", "1 janvier 2027", "#REF!", "24-26 Dec 2027", ""]
)
@pytest.mark.parametrize("header", [[], ["date,name"], ["Päivä,Nimi"]])
@pytest.mark.parametrize("position", [0, 1, 2])
def test_no_row_is_dropped_wherever_it_stands(bad, header, position):
    rows = ["2027-03-04,Founders Day", "2027-12-24,Christmas Eve"]
    rows.insert(position, f"{bad},Day off")

    assert f"line {len(header) + position + 1}" in refusal(saved("hr.csv", "\n".join(header + rows)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("hr.txt", "", "has no date"),
        ("hr.txt", "# none yet\n", "has no date"),
        ("hr.csv", "date,name\n", "has no date"),
        ("hr.ics", "BEGIN:VCALENDAR\nEND:VCALENDAR\n", "has no date"),
        ("hr.txt", "25 Dec Christmas\n2027-12-31\n", "line 1"),
        ("hr.txt", "2027-12-31\nEaster\n", "line 2"),
        ("hr.txt", "24-26 Dec 2027 Christmas\n", "a part of one"),
        ("hr.txt", "24 Dec-26 Dec 2027 Christmas\n", "a part of one"),
        ("hr.txt", "2027-12-24/26 Christmas\n", "a part of one"),
        ("hr.txt", "2027-12-25 Christmas (observed 2027-12-27)\n", "more than one date"),
        ("hr.txt", "2027-12-24\t2027-12-31\tShutdown\n", "more than one date"),
        ("hr.csv", "Name,Date\nEve,2027-12-24\nLast updated,2026-11-05\n", "ignore='Last updated'"),
        ("hr.csv", "2027-03-04,Founders\nDate,Name\n2027-12-24,Eve\n", "line 1, above the header in line 2"),
        ("hr.txt", "Holidays as of 5 Nov 2026\nEve 24 Dec 2027\n", "line 1, which may be a title"),
        ("hr.txt", "Holidays, 1 Jan 2027 to 31 Dec 2027\nEve 24 Dec 2027\n", "line 1, which may be a title"),
        ("hr.csv", "Date\n46388\n", "Format the column as dates"),
        ("hr.txt", "2027-12-31..2027-12-24\n", "before it begins"),
        ("hr.txt", "Monday 24 December 2027\n", "2027-12-24 is a Friday"),
        ("hr.csv", "24/12/2027\n12/31/2027\n", "'24/12/2027' in line 1, and '12/31/2027' in line 2"),
        ("hr.csv", '2027-03-04,"Founders\n2027-12-24,Eve\n', "not valid CSV from line 1"),
        ("hr.ics", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20270304\nEND:VEVENT\n", "cut short"),
        ("hr.ics", "<html>Sign in</html>", "not valid ICS"),
        ("hr.xlsx", "2027-03-04", "cannot be opened as a workbook"),
        ("hr.xls", "", "Save it as XLSX"),
        pytest.param("hr.txt", "2027-03-04 " * 100, "1,000 characters in line 1", id="line"),
        pytest.param("hr.txt", "#" * 5_000_001, "larger than 5 MB", id="bytes"),
        pytest.param("hr.csv", "2027-03-04\n" * 100_002, "more than 100,000 lines", id="lines"),
    ],
)
def test_refusals(name, content, message):
    assert message in refusal(saved(name, content))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "when"}, "Its headings are 'date', 'name'"),
        ({"sheet": "2027"}, "no workbook"),
        ({"encoding": "latin-99"}, "is unknown"),
        ({"only": "NSW"}, "no date that only= and ignore= let through"),
    ],
)
def test_an_argument_that_does_not_fit_the_file_is_refused(options, message):
    assert message in refusal(saved("hr.csv", "date,name\n2027-03-04,Founders Day"), **options)


def test_only_takes_whole_words():
    path = saved("hr.csv", 'Date,Name,State\n2027-03-01,Labour Day,"NT, WA"\n2027-03-04,Award Day,NSW\n')

    assert days(path, only="wa") == ["2027-03-01 Labour Day"]


def test_a_workbook_with_a_title_empty_rows_and_a_sheet_of_notes():
    rows = [["Holidays 2027"], [], [None, "Name", "Date"], [1, "Founders Day", date(2027, 3, 4)], []]

    assert (
        days(workbook(Notes=[["Ask HR"]], List=[*rows, [2, "Christmas Eve", datetime(2027, 12, 24)]]))
        == CLEAN
    )


def test_dates_on_two_sheets_need_a_choice():
    path = workbook(Berlin=[[date(2027, 3, 8)]], Paris=[[20270714]])

    assert "sheet=['Berlin', 'Paris']" in refusal(path)
    assert "Its sheets are" in refusal(path, sheet="Rome")
    assert days(path, sheet="paris") == ["2027-07-14"]
    assert days(path, sheet=["Berlin", "Paris"]) == ["2027-03-08", "2027-07-14"]


def with_sheet_changed(path, old, new):
    with ZipFile(path) as source, ZipFile("changed.xlsx", "w", ZIP_DEFLATED) as target:
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return Path("changed.xlsx")


def test_a_formula_counts_by_its_result_and_is_refused_without_one():
    path = workbook(List=[[date(2027, 3, 4)], ["=20270305"]])

    assert "row 2 of 'List'" in refusal(path)
    assert days(with_sheet_changed(path, b"</f>", b"</f><v>20270305</v>")) == ["2027-03-04", "2027-03-05"]


def test_a_workbook_that_misstates_its_size_loses_no_row():
    path = workbook(List=[[date(2027, 3, 4)], [date(2027, 3, 8)]])

    assert days(with_sheet_changed(path, b'"A1:A2"', b'"A1:A1"')) == ["2027-03-04", "2027-03-08"]


def test_a_workbook_that_unpacks_large_is_refused():
    path = with_sheet_changed(
        workbook(List=[[date(2027, 3, 4)]]), b"<sheetData>", b"<sheetData>" + b" " * 20_000_000
    )

    assert "unpacks to more than 20 MB" in refusal(path)


def test_without_openpyxl_the_message_names_the_extra(monkeypatch):
    path = workbook(List=[[date(2031, 3, 4)]])
    monkeypatch.setitem(sys.modules, "openpyxl", None)

    assert "airflow-wallclock[excel]" in refusal(path)


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ("DTSTART;VALUE=DATE:20271224", ["2027-12-24"]),
        ("DTSTART:20271224|DTEND:20271224", ["2027-12-24"]),
        ("DTSTART:20271224|DTEND:20271225|DTSTAMP:broken", ["2027-12-24"]),
        ("DTSTART:20271224|DTEND:20280101", ["2027-12-24..2027-12-31"]),
        ("DTSTART:20271224|DURATION:P3D", ["2027-12-24..2027-12-26"]),
        ("DTSTART;TZID=Asia/Tokyo:20271224T000000|DTEND;TZID=Asia/Tokyo:20271225T000000", ["2027-12-24"]),
        ("DTSTART:20271224T000000|DTEND:20271225T235959", ["2027-12-24..2027-12-25"]),
        ("DTSTART:20271224|RDATE;VALUE=DATE:20281222,20291224", ["2027-12-24", "2028-12-22", "2029-12-24"]),
        ("DTSTART:20271125|RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=4TH;COUNT=2", ["2027-11-25", "2028-11-23"]),
        (
            "DTSTART:20271224|RRULE:FREQ=YEARLY;UNTIL=20291224T000000Z|EXDATE:20281224",
            ["2027-12-24", "2029-12-24"],
        ),
        ("DTSTART:20271224|RRULE:FREQ=YEARLY;UNTIL=20271223", ["2027-12-24"]),
        ("DTSTART:20920229|RRULE:FREQ=YEARLY", ["2092-02-29", "2096-02-29"]),
        (
            "DTSTART:20991224|DTEND:20991226|RRULE:FREQ=YEARLY",
            ["2099-12-24..2099-12-25", "2100-12-24..2100-12-25"],
        ),
    ],
)
def test_events(event, expected):
    assert days(ics(event)) == expected


def test_cancelled_moved_and_revised_events():
    path = ics(
        "UID:a|SUMMARY:Eve|DTSTART:20271224|RRULE:FREQ=YEARLY;COUNT=3",
        "UID:a|SUMMARY:Eve\\, moved|DTSTART:20281222|RECURRENCE-ID:20281224",
        "UID:a|DTSTART:20291224|RECURRENCE-ID:20291224|STATUS:CANCELLED",
        "UID:b|DTSTART:20270507|STATUS:cancelled",
        "UID:c|DTSTART:20270601|SEQUENCE:1",
        "UID:c|DTSTART:20270602|SEQUENCE:0",
        "UID:d|DTSTART:20270701",
        "UID:d|DTSTART:20270702",
    )

    assert days(path) == ["2027-06-01", "2027-07-01", "2027-07-02", "2027-12-24 Eve", "2028-12-22 Eve, moved"]


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ("DTSTART:20271224T130000|DTEND:20271224T170000", "whole_days=True"),
        ("DTSTART:20271332", "cannot be read in the event 'Eve'"),
        ("DTSTART 20271224", "cannot be read in the event 'Eve'"),
        ("DTSTART:20271224|DTEND:2027", "cannot be read in the event 'Eve' of 2027-12-24"),
        ("DTSTART:20271224|DTEND:20271223", "ends before it begins"),
        ("DTSTART:20271224|RRULE:FREQ=SECONDLY", "does not repeat by days"),
        ("DTSTART:20271224|RRULE:FREQ=YEARLY;INTERVAL=0", "does not repeat by days"),
        ("DTSTART:20271224|RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "gives no day"),
        ("DTSTART:20271224|RRULE:RSCALE=CHINESE;FREQ=YEARLY", "RSCALE"),
        ("DTSTART:20270101|DTEND:99991231|RRULE:FREQ=YEARLY", "beyond the year 9999"),
        ("DTSTART:16010101|RRULE:FREQ=DAILY", "more than 100,000 dates"),
        (
            "DTSTART:20271224|DESCRIPTION:Observance\\nTo hide observances, see Settings",
            "ignore='Observance'",
        ),
    ],
)
def test_refused_events(event, message):
    assert message in refusal(ics("DTSTART:20270304", f"SUMMARY:Eve|{event}"))


@pytest.mark.parametrize("line_end", [b"\n", b"\r", b"  \r\n"])
def test_ics_that_an_editor_has_saved(line_end):
    path = ics("DTSTART:20270304|SUMMARY:Founders Day")
    path.write_bytes(path.read_bytes().replace(b"\r\n", line_end))

    assert days(path) == CLEAN[:1]


def test_a_line_folded_inside_a_character():
    path = ics("DTSTART:20270101|SUMMARY:元旦")
    path.write_bytes(path.read_bytes().replace(b"\xe5\x85", b"\xe5\r\n \x85"))

    assert days(path) == ["2027-01-01 元旦"]


def test_one_file_gives_days_off_and_make_up_days():
    path = ics("DTSTART:20270101|SUMMARY:元旦|DESCRIPTION:1月3日补班", "DTSTART:20270103|SUMMARY:元旦补班")
    calendar = Calendar(holidays=HolidayFile(path, ignore="补班"), workdays=HolidayFile(path, only="补班"))

    assert "ignore='补班'" in refusal(path)
    assert [calendar.is_business_day(f"2027-01-0{day}") for day in (1, 2, 3)] == [False, False, True]


def test_files_and_dates_mix_and_a_files_names_come_first():
    files = [saved("a.txt", "2026-12-25 Weihnachten\n2026-01-01"), saved("b.csv", "2027-03-04\n2027-03-05")]
    calendar = Calendar("DE", holidays=iter([*files, "2028-05-08"]))

    names = [calendar.holiday_name(day) for day in ("2026-12-25", "2026-01-01", "2027-03-04", "2028-05-08")]
    assert names == ["Weihnachten", "New Year's Day", "Company holiday", "Company holiday"]
    assert calendar.known_until() == date(2027, 12, 31)


def test_a_file_ends_where_its_dated_events_do():
    yearly, easter = "DTSTART:20201225|RRULE:FREQ=YEARLY", ["DTSTART:20260403", "DTSTART:20270326"]

    assert Calendar(holidays=ics(yearly)).known_until() == date(2100, 12, 31)
    assert Calendar(holidays=ics(yearly, easter[0])).known_until() == date(2100, 12, 31)
    assert Calendar(holidays=ics(easter[0])).known_until() == date(2026, 12, 31)
    assert Calendar("DE", holidays=ics(yearly, *easter)).known_until() == date(2027, 12, 31)
    assert Calendar(holidays=HolidayFile("hr.ics", known_until="2027-03-31")).known_until() == date(
        2027, 3, 31
    )


def test_overlapping_entries_close_their_days_and_the_shortest_names_each():
    draw, start = random.Random(1), date(2027, 1, 1)
    for _ in range(30):
        spans = [(draw.randrange(40), length) for length in draw.sample(range(15), 6)]
        lines = [f"{start + timedelta(at)}..{start + timedelta(at + n)} n{n}" for at, n in spans]
        calendar = Calendar(weekend=[], holidays=saved("hr.txt", "\n".join(lines)))
        for day in range(-1, 56):
            lengths = [n for at, n in spans if at <= day <= at + n]
            assert calendar.holiday_name(start + timedelta(day)) == (f"n{min(lengths)}" if lengths else None)


def test_the_stored_form_holds_the_days_and_nothing_of_the_file():
    path = saved("hr.txt", "\n".join(CLEAN))
    schedule = Schedule(calendar=Calendar("DE", holidays=[path, "2027-05-07"]), timezone="UTC")
    stored = json.loads(json.dumps(schedule.serialize()))
    other = saved("other.csv", "Name;Date\nChristmas Eve;24.12.2027\nFounders Day;4.3.2027")
    path.unlink()

    assert stored["version"] == 2
    assert (
        Schedule(calendar=Calendar("DE", holidays=["2027-05-07", other]), timezone="UTC").serialize()
        == stored
    )
    assert Schedule.deserialize(stored) == eval(repr(schedule)) == schedule
    assert pickle.loads(pickle.dumps(schedule.calendar)).holiday_name("2027-03-04") == "Founders Day"


def test_an_edit_of_the_same_size_is_seen():
    assert days(saved("hr.txt", "2027-03-04")) != days(saved("hr.txt", "2027-03-05"))


def test_a_name_loses_what_a_database_or_terminal_would_choke_on():
    assert days(saved("hr.txt", "2027-03-04 a\x1b[2Jb\u202ec" + "d" * 200)) == [
        "2027-03-04 a [2Jb c" + "d" * 92
    ]


def test_a_relative_path_is_beside_the_file_that_gives_it_or_else_in_the_working_directory():
    Path("dags").mkdir()
    imports = "from pathlib import Path\nfrom airflow_wallclock import Calendar\n"
    dag_file = str(saved("dags/a.py", imports + "c = Calendar(holidays=Path('hr.txt'))"))

    with pytest.raises(ScheduleError, match=r"is not at .*/dags/hr\.txt or .*/hr\.txt"):
        runpy.run_path(dag_file)
    saved("hr.txt", "2027-03-04 Here")
    assert runpy.run_path(dag_file)["c"].holiday_name("2027-03-04") == "Here"
    saved("dags/hr.txt", "2027-03-04 Beside")
    assert runpy.run_path(dag_file)["c"].holiday_name("2027-03-04") == "Beside"


def test_text_opens_no_file():
    saved("hr.txt", "2027-03-04")

    with pytest.raises(ScheduleError, match=r"Give it as Path\(\.\.\.\)"):
        Calendar(holidays="hr.txt")
    with pytest.raises(ScheduleError, match=r"Calendar\(holidays=\.\.\.\)"):
        Schedule(calendar=Path("hr.txt"), timezone="UTC")


def test_opening_a_stored_form_imports_no_reader():
    stored = Schedule(calendar=Calendar(holidays=ics("DTSTART:20270304")), timezone="UTC").serialize()
    program = (
        f"import sys; from airflow_wallclock import Schedule; Schedule.deserialize({stored});"
        "print([name for name in sys.modules if name.endswith(('calendars.files', 'icalendar', 'openpyxl'))])"
    )

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_the_stored_form_that_users_databases_hold():
    listed = {"days": ["2027-03-04 Founders Day", "2027-12-24..2027-12-29"], "known_until": "2027-12-31"}
    base = {"base": "SE", "categories": ["de_facto", "public"]}
    stored = {"base": base, "holidays": ["2027-05-07", listed]}
    file = saved("hr.txt", "2027-03-04 Founders Day\n2027-12-24..2027-12-29")

    assert Calendar("SE", holidays=[file, "2027-05-07"]).serialize() == stored
    assert str(Calendar.deserialize(stored).add_business_days("2027-12-23", 2)) == "2028-01-03"
