"""A table from CSV or a workbook: which row is its header, and which columns hold dates and names."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from airflow_wallclock.schedule.calendars.files.entries import FileError, holds_any, undated_error
from airflow_wallclock.schedule.calendars.files.spellings import Row, Span, dates_of_cell, is_meant_as_date
from airflow_wallclock.schedule.calendars.holiday_file import Column, Options
from airflow_wallclock.schedule.parse.names import WEEKDAYS

_DATE_HEADING = re.compile(r"(?:\w+[ _])?(?:dates?|datum|fecha|data)|day|start|from|日付|日期", re.IGNORECASE)
_NAME_HEADING = re.compile(
    r"name|holiday|occasion|event|subject|summary|title|nom|feiertag|feriado|festiv|名", re.IGNORECASE
)
_NO_NAME_HEADING = re.compile(r"week|semana|wochentag|type|country|region|state|曜日|星期", re.IGNORECASE)
_LENGTH_HEADING = re.compile(r"(?:.* )?days|duration.*|天数", re.IGNORECASE)
_MOST_TITLE_ROWS = 4  # more are rather a first table with its columns in another order
_SEVERAL = re.compile(r"[2-9]|[1-9]\d")
# The first cell of a title row that has a date in it.
_LABEL = re.compile(
    r":$|^(?:last )?(?:updated|as of|generated|exported|printed|issued|revised)", re.IGNORECASE
)


class Line(NamedTuple):
    """A row that is not empty."""

    place: str
    cells: list[str]

    def cell(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    @property
    def width(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def text(self) -> str:
        return "\n".join(self.cells)


class _Record(NamedTuple):
    line: Line
    dates: dict[int, list[Span]]  # by column


def has_dates(lines: Sequence[Line]) -> bool:
    return any(dates_of_cell(cell) for line in lines for cell in line.cells)


def read_table(lines: Sequence[Line], options: Options) -> list[Row]:
    is_wanted, is_ignored = holds_any(options.only, if_none=True), holds_any(options.ignore, if_none=False)
    records = [_Record(line, _dates_by_column(line)) for line in lines]
    start = _first_holiday(records, is_ignored)
    if start is None:
        _refuse_attempts(lines, column=None)
        return []
    above = [line for line in lines[:start] if not _LABEL.search(line.cells[0])]
    header = _header([line for line in above if _names_dates(line) or not is_ignored(line.text)])
    if header:
        start = lines.index(header) + 1
    body = [
        record
        for record in records[start:]
        if is_wanted(record.line.text)
        and not is_ignored(record.line.text)
        and not (header and record.line.cells == header.cells)  # repeated above each year
    ]
    if not body:
        return []
    end = None if options.end_column is None else _index(options.end_column, header, "end_column")
    columns = [_index(each, header, "column") for each in options.columns] or [
        _date_column(body, header, end)
    ]
    if header and not _names_dates(header) and not is_ignored(header.text):
        _refuse_lost_first_row([line for line in above if not is_ignored(line.text)], header, columns[0])
    if header and not options.columns and end is None:
        _refuse_lengths(body, header)
    names = _name_column(body, header, options.name_column)
    return [_row(record, columns, end, names) for record in body]


def _dates_by_column(line: Line) -> dict[int, list[Span]]:
    return {index: spans for index, cell in enumerate(line.cells) if cell and (spans := dates_of_cell(cell))}


def _is_holiday(record: _Record) -> bool:
    return bool(record.dates) and not _LABEL.search(record.line.cells[0])


def _first_holiday(records: list[_Record], is_ignored: Callable[[str], bool]) -> int | None:
    """A date above the row that says "Date" belongs to the title, unless it stands as the holidays do."""
    dated = [index for index, record in enumerate(records) if _is_holiday(record)]
    header = next((i for i, (line, dates) in enumerate(records) if not dates and _names_dates(line)), -1)
    first = next((index for index in dated if index > header), None)
    if first is None:
        return dated[0] if dated else None
    model = records[first]
    for line, dates in (records[index] for index in dated if index < header):
        stands_apart = dates.keys().isdisjoint(model.dates) or line.width == 1 < model.line.width
        is_title = stands_apart and header <= _MOST_TITLE_ROWS
        if not is_title and not is_ignored(line.text):
            raise FileError(
                f"has a date in {line.place}, above the header in {records[header].line.place}. Move it below"
                " if it is a holiday, or leave it out with HolidayFile(path, ignore=...) and a word of it."
            )
    return first


def _refuse_lengths(body: list[_Record], header: Line) -> None:
    """Of "Spring Festival, 2027-02-06, 3", one day would be read. Nor is it said whether weekends count."""
    for index in (index for index, cell in enumerate(header.cells) if _LENGTH_HEADING.fullmatch(cell)):
        for line, dates in body:
            is_one_date = all(span.first is span.last for spans in dates.values() for span in spans)
            if is_one_date and _SEVERAL.match(line.cell(index)):
                raise FileError(
                    f"gives {line.place} a length, under {header.cells[index]!r}, which is not read. Write"
                    " the entry as a range, or take the dates alone with HolidayFile(path, column=...)."
                )


def _refuse_attempts(lines: Sequence[Line], column: int | None) -> None:
    for line in lines:
        for cell in line.cells if column is None else [line.cell(column)]:
            if is_meant_as_date(cell):
                raise undated_error(line.place, cell)


def _names_dates(line: Line) -> bool:
    return any(map(_DATE_HEADING.fullmatch, line.cells))


def _header(above: list[Line]) -> Line | None:
    """Of the rows above the first date: the first that says "Date", or else the first of the widest."""
    if not above:
        return None
    widest = max(above, key=lambda line: line.width)
    if widest.width > 1:
        return next((line for line in above if _names_dates(line) and line.width > 1), widest)
    return next(filter(_names_dates, above), above[-1])


def _refuse_lost_first_row(above: list[Line], header: Line, column: int) -> None:
    """Without a header, a first row such as "25 Dec,Christmas" would pass for one."""
    _refuse_attempts(above, column)
    if not header.cell(column) and any(header.cells[1:]):
        raise undated_error(header.place, "")


def _index(column: Column, header: Line | None, argument: str) -> int:
    headings = [cell.casefold() for cell in header.cells] if header else []
    wanted = str(column).casefold()
    if headings.count(wanted) == 1:
        return headings.index(wanted)
    if wanted.isdecimal() and 0 < int(wanted) < 1_000:
        return int(wanted) - 1
    known = f"Its headings are {', '.join(map(repr, header.cells[:20]))}" if header else "It has no header"
    raise FileError(f"has no single column for {argument}={column!r}. {known}; a number from 1 will do too.")


def _label(index: int, header: Line | None) -> str:
    return repr(header.cell(index)) if header and header.cell(index) else str(index + 1)


def _date_column(body: list[_Record], header: Line | None, end: int | None) -> int:
    found = sorted({index for record in body for index in record.dates} - {end})
    if not found:
        raise undated_error(body[0].line.place, " ".join(body[0].line.cells))
    # Outlook's export has a start and an end. Where they never differ, there is nothing to choose.
    if any(record.line.cell(index) != record.line.cell(found[0]) for record in body for index in found[1:]):
        one, other = (_label(index, header) for index in found[:2])
        raise FileError(
            f"has dates in more than one column: {one} and {other}. Choose with HolidayFile(path,"
            f" column={one}), add end_column={other} if that is each entry's last day, or read both"
            f" with column=[{one}, {other}]."
        )
    return found[0]


def _name_column(body: list[_Record], header: Line | None, given: Column | None) -> int | None:
    """By its heading, or else the column with the most different words: not "Weekday", and not "Type"."""
    if given is not None:
        return _index(given, header, "name_column")
    words: dict[int, set[str]] = {}
    for line, dates in body:
        for index, cell in enumerate(line.cells):
            if index not in dates and any(map(str.isalpha, cell)) and cell.lower() not in WEEKDAYS:
                words.setdefault(index, set()).add(cell)

    def fitness(index: int) -> tuple[bool, bool, int]:
        heading = header.cell(index) if header else ""
        return not _NO_NAME_HEADING.search(heading), bool(_NAME_HEADING.search(heading)), len(words[index])

    return max(sorted(words), key=fitness, default=None)


def _row(record: _Record, columns: list[int], end: int | None, names: int | None) -> Row:
    line, dates = record
    for index in (*columns, end):
        if line.cell(index) and index not in dates:
            raise undated_error(line.place, line.cell(index))
    spans = [span for index in columns for span in dates.get(index, ())]
    if not spans:
        raise undated_error(line.place, "")
    if end is not None and end in dates:
        spans[-1] = Span(spans[-1].first, dates[end][-1].last)
    return Row(spans, line.cell(names), line.place, line.text)
