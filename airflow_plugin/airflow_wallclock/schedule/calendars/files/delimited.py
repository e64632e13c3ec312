"""CSV, with commas, semicolons, tabs or bars."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice

from airflow_wallclock.schedule.calendars.files.entries import Entry, FileError, check_size, printable
from airflow_wallclock.schedule.calendars.files.spellings import dates_of_cell, settle
from airflow_wallclock.schedule.calendars.files.tables import Line, read_table
from airflow_wallclock.schedule.calendars.holiday_file import Options

_DELIMITERS = ",;\t|"
_SAMPLE_LINES = 100
_NO_COMMENT = re.compile(r"#(?:\d{0,3}|#+|[A-Z/0]+[!?]?)")  # a row's number, or Excel's #### and #REF!


def read_delimited(text: str, options: Options) -> list[Entry]:
    check_size(max(text.count("\n"), text.count("\r")) - 1, "lines")
    # csv.Sniffer is misled by a title above the header. The right delimiter is the one that sets dates apart.
    delimiter = max(_DELIMITERS, key=lambda each: _dates_in_sample(text, each))
    return settle(read_table(list(_lines(text, delimiter)), options), options)


def _dates_in_sample(text: str, delimiter: str) -> int:
    count = 0
    with suppress(csv.Error):
        for cells in islice(csv.reader(StringIO(text, newline=""), delimiter=delimiter), _SAMPLE_LINES):
            count += sum(bool(dates_of_cell(printable(cell))) for cell in cells)
    return count


def _lines(text: str, delimiter: str) -> Iterator[Line]:
    # Strict, or one open quote would swallow every row after it.
    reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for raw in reader:
            cells = list(map(printable, raw))
            if any(cells) and not _is_comment(cells):
                yield Line(f"line {number}", cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise FileError(f"is not valid CSV from line {number}: {error}. Check the quotes there.") from None


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not (any(cells[1:]) and _NO_COMMENT.fullmatch(cells[0]))
