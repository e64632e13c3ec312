"""Reading a holiday file of 10,000 dates, beside the bare library; and the scheduler's work with one."""

import csv
import json
import tempfile
from datetime import date, timedelta
from pathlib import Path

import icalendar
import openpyxl

from airflow_wallclock import Calendar, Schedule
from benchmarks.samples import draw
from benchmarks.timing import forget, header, row, seconds

COUNTS = (20, 10_000)


def write_files(folder, count):
    days = sorted(date(2000, 1, 1) + timedelta(days) for days in draw.sample(range(36_500), count))
    rows = [(day, f"Holiday {draw.randrange(50)}") for day in days]
    (folder / "hr.txt").write_text("".join(f"{day} {name}\n" for day, name in rows))
    table = "".join(f"{day:%d.%m.%Y};{name}\n" for day, name in [(date(2000, 12, 24), "Eve"), *rows[1:]])
    (folder / "hr.csv").write_text(f"Date;Name\n{table}")
    events = "".join(
        f"BEGIN:VEVENT\nUID:{day}@example.com\nDTSTAMP:20270101T000000Z\nDTSTART;VALUE=DATE:{day:%Y%m%d}\n"
        f"DTEND;VALUE=DATE:{day + timedelta(1):%Y%m%d}\nSUMMARY:{name}\nEND:VEVENT\n"
        for day, name in rows
    )
    (folder / "hr.ics").write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n")
    book = openpyxl.Workbook()
    for cells in [("Date", "Name"), *rows]:
        book.active.append(cells)
    book.save(folder / "hr.xlsx")


LIBRARIES = {
    "hr.txt": None,
    "hr.csv": lambda path: list(csv.reader(path.read_text().splitlines(), delimiter=";")),
    "hr.ics": lambda path: icalendar.Calendar.from_ical(path.read_text()),
    "hr.xlsx": lambda path: list(openpyxl.load_workbook(path, read_only=True).active.values),
}


def milliseconds(work, before=None):
    return f"{seconds(work, before) * 1000:,.2f} ms"


def measure(path, count):
    library = LIBRARIES[path.name]
    first = milliseconds(lambda _: Calendar(holidays=path), before=forget)
    again = milliseconds(lambda: Calendar(holidays=path))
    stored = json.dumps(Schedule(calendar=Calendar(holidays=path), timezone="UTC").serialize())
    opened = milliseconds(lambda _: Schedule.deserialize(json.loads(stored)), before=forget)
    alone = milliseconds(lambda: library(path)) if library else ""
    row(f"{path.suffix[1:].upper()}, {count:,} dates", first, alone, again, opened)


def main():
    header("File", "First DAG", "Its library alone", "Each further DAG", "Opening the stored form")
    for count in COUNTS:
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), count)
            for name in LIBRARIES:
                measure(Path(folder, name), count)


if __name__ == "__main__":
    main()
