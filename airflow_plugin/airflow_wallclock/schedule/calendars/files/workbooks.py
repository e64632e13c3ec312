"""XLSX, through openpyxl."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from airflow_wallclock.schedule.calendars.files.entries import Entry, FileError, check_size, printable
from airflow_wallclock.schedule.calendars.files.spellings import settle
from airflow_wallclock.schedule.calendars.files.tables import Line, has_dates, read_table
from airflow_wallclock.schedule.calendars.holiday_file import Options

MOST_UNPACKED_BYTES = 20_000_000
_MOST_CELLS = 2_000_000
_ROWS_OF_A_SHEET = 1_048_576

Sheets = dict[str, list[Line]]


def read_workbook(content: bytes, options: Options) -> list[Entry]:
    try:
        sheets = _sheets(content, options.sheets)
    except FileError:
        raise
    except ImportError:
        raise FileError(
            "needs openpyxl. Install 'airflow-wallclock[excel]' wherever DAG files load, or save it as CSV."
        ) from None
    except Exception as error:  # openpyxl lets through whatever its ZIP and XML readers raise
        raise FileError(
            f"cannot be opened as a workbook ({type(error).__name__}). Save it as XLSX, with no password."
        ) from None
    if not options.sheets:
        dated = {title: lines for title, lines in sheets.items() if has_dates(lines)}
        if len(dated) > 1:
            raise FileError(
                f"has dates on several sheets. Choose with HolidayFile(path, sheet={next(iter(dated))!r}),"
                f" or read them all with sheet={list(dated)[:20]}."
            )
        sheets = dated or sheets
    rows = {title: read_table(lines, options) for title, lines in sheets.items()}
    for title in rows:
        if options.sheets and not has_dates(sheets[title]):
            raise FileError(f"has no date on the sheet {title!r}. Choose another with sheet=.")
    return settle([row for each in rows.values() for row in each], options)


def _sheets(content: bytes, wanted: tuple[str, ...]) -> Sheets:
    with ZipFile(BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise FileError(
                f"unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB, which is the limit."
                " Save the holidays as a workbook of their own."
            )
    sheets = _load(content, wanted, results=False)
    formulas = [
        (title, line, index)
        for title, lines in sheets.items()
        for line in lines
        for index, cell in enumerate(line.cells)
        if cell.startswith("=")
    ]
    if formulas:
        # A formula that was never calculated has no result. It stays as it is, or its row would look empty.
        loaded = _load(content, wanted, results=True)
        results = {(title, line.place): line for title, lines in loaded.items() for line in lines}
        for title, line, index in formulas:
            if (title, line.place) in results:
                line.cells[index] = results[title, line.place].cell(index)
    return sheets


def _load(content: bytes, wanted: tuple[str, ...], *, results: bool) -> Sheets:
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and other features that it would lose on saving
        with closing(load_workbook(BytesIO(content), read_only=True, data_only=results)) as workbook:
            by_title = {sheet.title.strip().casefold(): sheet for sheet in workbook.worksheets}
            for title in wanted:
                if title.casefold() not in by_title:
                    raise FileError(f"has no sheet={title!r}. Its sheets are {workbook.sheetnames[:20]}.")
            chosen = [by_title[title.casefold()] for title in wanted] or workbook.worksheets
            return {sheet.title: list(_lines(sheet)) for sheet in chosen}


def _lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs state a wrong size, and the rows beyond it would be lost
    filled = cells = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells += len(values)
        if cells > _MOST_CELLS or number > _ROWS_OF_A_SHEET:
            raise FileError(
                f"spans more than {_MOST_CELLS:,} cells, which is the limit. Keep only the holidays."
            )
        texts = ["" if value is None else printable(str(value)) for value in values]
        if any(texts):
            filled += 1
            check_size(filled, "rows")
            yield Line(f"row {number} of {sheet.title!r}", texts)
