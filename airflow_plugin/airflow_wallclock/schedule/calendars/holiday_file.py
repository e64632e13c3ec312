"""A file among the dates of `holidays`, `workdays` or `skip`: where it is, and how to read it."""

import os
import sys
from collections.abc import Iterable
from datetime import date
from typing import Literal, NamedTuple, TypeAlias, cast, get_args

from airflow_wallclock.schedule.days import number_of
from airflow_wallclock.schedule.errors import bad
from airflow_wallclock.schedule.parse.dates import read_moment
from airflow_wallclock.schedule.parse.text import entries, read_choice

Order: TypeAlias = Literal["day first", "month first", "year first"]
Column: TypeAlias = str | int


class Options(NamedTuple):
    """The arguments of a HolidayFile, in normal form."""

    columns: tuple[Column, ...]
    end_column: Column | None
    name_column: Column | None
    sheets: tuple[str, ...]
    order: Order | None
    encoding: str | None
    only: tuple[str, ...]
    ignore: tuple[str, ...]
    whole_days: bool
    known_until: int | None


class HolidayFile:
    """An ICS, CSV, XLSX or text file, with what settles its doubts. Where there are none, a Path will do.

    :param path: The file. A relative path is looked for beside the Python file that gives it, and then
        in the working directory.
    :param column: The column of dates, by its heading or its number from 1; or a list of such columns.
    :param end_column: The column with each entry's last day, which is included.
    :param name_column: The column of names.
    :param sheet: The name of a workbook's sheet, or a list of them.
    :param order: How to read 03/04/2027: "day first", "month first" or, for 27/04/03, "year first".
    :param encoding: Such as "cp1252" or "shift_jis". The default is UTF-8.
    :param only: Read just the rows or events that hold one of these texts, as whole words in any case.
    :param ignore: Leave out the rows or events that hold one of these texts.
    :param whole_days: Let an entry with a time of day close its whole date, where it would be refused.
    :param known_until: The last day that the file speaks for. The default is the end of its last year.
    """

    def __init__(
        self,
        path: "str | os.PathLike[str]",
        *,
        column: Column | Iterable[Column] | None = None,
        end_column: Column | None = None,
        name_column: Column | None = None,
        sheet: str | Iterable[str] | None = None,
        order: Order | str | None = None,
        encoding: str | None = None,
        only: str | Iterable[str] | None = None,
        ignore: str | Iterable[str] | None = None,
        whole_days: bool = False,
        known_until: str | date | None = None,
    ) -> None:
        if not isinstance(path, (str, os.PathLike)):
            raise bad("path", path, f"is of type {type(path).__name__}. Give a path such as 'hr.ics'.")
        if not isinstance(whole_days, bool):
            raise bad("whole_days", whole_days, "is neither True nor False. Give one of them.")
        self.path = os.fsdecode(path)
        self.places = _places(self.path)
        columns = [] if column is None else entries(column, "column")
        self.options = Options(
            columns=tuple(_column(each, "column") for each in columns),
            end_column=None if end_column is None else _column(end_column, "end_column"),
            name_column=None if name_column is None else _column(name_column, "name_column"),
            sheets=_texts(sheet, "sheet"),
            order=None if order is None else cast(Order, read_choice(order, "order", get_args(Order))),
            encoding=None if encoding is None else _text(encoding, "encoding"),
            only=_texts(only, "only"),
            ignore=_texts(ignore, "ignore"),
            whole_days=whole_days,
            known_until=None if known_until is None else number_of(read_moment(known_until, "known_until")),
        )

    def __fspath__(self) -> str:
        return self.path

    def __repr__(self) -> str:
        return f"HolidayFile({self.path!r})"


def _places(path: str) -> tuple[str, ...]:
    """Airflow's working directory differs between its components, so the caller's folder comes first."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "airflow_wallclock":
        frame = frame.f_back
    folders = (os.path.dirname(frame.f_globals.get("__file__") or ""), "")
    path = os.path.expanduser(path)
    return tuple(dict.fromkeys(os.path.abspath(os.path.join(folder, path)) for folder in folders))


def _column(value: object, name: str) -> Column:
    if type(value) is int and value > 0:
        return value
    if isinstance(value, str) and value.strip():
        return value.strip()
    raise bad(name, value, "is no column. Give its heading, or its number from 1.")


def _texts(value: object, name: str) -> tuple[str, ...]:
    return () if value is None else tuple(_text(entry, name) for entry in entries(value, name))


def _text(value: object, name: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise bad(name, value, "is blank, or is not text. Give text, or leave the argument out.")
    return value.strip()
