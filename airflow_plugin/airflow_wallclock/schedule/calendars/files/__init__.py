"""Reading a holiday file. Only a schedule that names one imports this."""

import os
import re
from functools import lru_cache

from airflow_wallclock.schedule.calendars.files.entries import LAST_DAY_READ, Entry, FileError
from airflow_wallclock.schedule.calendars.holiday_file import HolidayFile, Options
from airflow_wallclock.schedule.calendars.listed_days import (
    ListedDays,
    NamedDays,
    end_of_list,
    is_one_day,
    without_overlaps,
)
from airflow_wallclock.schedule.days import merged
from airflow_wallclock.schedule.errors import ScheduleError, show

MOST_BYTES = 5_000_000
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".doc", ".docx", ".json", ".xml", ".html")
# Published files mix such dates with the days off. The Chinese words mark make-up working days.
_NO_DAY_OFF = re.compile(
    r"^(?:cancell?ed|observance|(?:make-up )?work(?:ing)? ?day)$"
    r"|^(?:last updated|updated on|as of|generated|exported|printed)(?: on)?:?$|^updated:$"
    r"|[补補]班|上班|[(\uff08]班[)\uff09]",
    re.IGNORECASE | re.MULTILINE,
)


def read_file(path: os.PathLike[str], argument: str) -> ListedDays:
    """`argument` is "holidays", "workdays" or "skip"."""
    file = path if isinstance(path, HolidayFile) else HolidayFile(path)
    try:
        suffix = os.path.splitext(file.path)[1].lower()
        return _read(_content(file.places), suffix, file.options, days_off=argument != "workdays")
    except FileError as error:
        raise ScheduleError(f"{argument}: the file {file.path!r} {error}") from None


def _content(places: tuple[str, ...]) -> bytes:
    path = next(filter(os.path.isfile, places), None)
    if path is None:
        raise FileError(f"is not at {' or '.join(places)}. Deploy it with the DAG file, or correct the path.")
    try:
        with open(path, "rb") as stream:
            content = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise FileError(f"cannot be read: {error.strerror}. Let Airflow's user read it.") from None
    if len(content) > MOST_BYTES:
        raise FileError(
            f"is larger than {MOST_BYTES // 10**6} MB, which is the limit. Keep only the holidays."
        )
    return content


@lru_cache(maxsize=8)  # by content, so that the DAGs of one file share a reading and an edit is never missed
def _read(content: bytes, suffix: str, options: Options, days_off: bool) -> ListedDays:
    entries = _entries(content, suffix, options)
    if not entries:
        chosen = " that only= and ignore= let through" if options.only or options.ignore else ""
        raise FileError(f"has no date{chosen}. List dates with their years, such as 2027-12-24.")
    if days_off and not options.only:
        _refuse_working_days(entries)
    days = without_overlaps(NamedDays(entry.first, entry.last, entry.name) for entry in entries)
    return ListedDays(days, _end(entries) if options.known_until is None else options.known_until)


def _entries(content: bytes, suffix: str, options: Options) -> list[Entry]:
    if suffix in _OTHER_FORMATS:
        raise FileError(f"is a {suffix} file, which is not read. Save it as XLSX, CSV, ICS or text.")
    if suffix in (".xlsx", ".xlsm"):
        from airflow_wallclock.schedule.calendars.files.workbooks import read_workbook

        _refuse_options("a workbook", encoding=options.encoding)
        return read_workbook(content, options)
    _refuse_options("this file, which is no workbook", sheet=options.sheets)
    if suffix in (".ics", ".ical") or b"BEGIN:VCALENDAR" in content[:100]:
        from airflow_wallclock.schedule.calendars.files.events import read_events

        columns = options.columns or options.end_column or options.name_column
        _refuse_options("an ICS file", column=columns, order=options.order)
        # RFC 5545 lets a long line be folded in the middle of a character.
        return read_events(_decoded(re.sub(rb"\r?\n[ \t]", b"", content), options), options)
    if suffix in (".csv", ".tsv") or options.columns or options.end_column or options.name_column:
        from airflow_wallclock.schedule.calendars.files.delimited import read_delimited

        return read_delimited(_decoded(content, options), options)
    from airflow_wallclock.schedule.calendars.files.lines import read_lines

    return read_lines(_decoded(content, options), options)


def _refuse_options(kind: str, **given: object) -> None:
    for name, value in given.items():
        if value:
            raise FileError(f"is given {name}=, which means nothing for {kind}. Leave it out.")


def _decoded(content: bytes, options: Options) -> str:
    encoding = options.encoding or "UTF-8"
    wrong = FileError(
        f"is not {encoding} text. Save it as UTF-8, or name its encoding, as in"
        " HolidayFile(path, encoding='cp1252'); others are 'utf-16', 'cp932' and 'gbk'."
    )
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise wrong from None
    except LookupError:
        raise FileError(f"is given encoding={show(encoding)}, which is unknown. Try 'cp1252'.") from None
    if "\0" in text:  # UTF-16 with plain letters only is valid UTF-8 too
        raise wrong
    return text.removeprefix("\ufeff")


def _refuse_working_days(entries: list[Entry]) -> None:
    for entry in entries:
        if found := _NO_DAY_OFF.search(entry.text):
            raise FileError(
                f"marks {entry.place} as {found[0]!r}, so it may be no day off. Leave such entries out with"
                f" HolidayFile(path, ignore={found[0]!r}), or choose the days off with only=."
            )


def _end(entries: list[Entry]) -> int:
    """Beside a yearly Christmas, Easter is listed date by date, and the file ends where that list does."""
    dated = merged((entry.first, entry.last) for entry in entries if not entry.is_endless)
    has_endless = any(entry.is_endless for entry in entries)
    return LAST_DAY_READ if not dated or (has_endless and is_one_day(dated)) else end_of_list(dated)
