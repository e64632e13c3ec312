"""A value that comes from a task's context, and what each step of an expression makes of it.

Templates and Python take the same steps, so both readers ask here.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import Enum

_NEIGHBOURING_DAYS = {
    f"{which}_ds{form}" for which in ("prev", "next", "yesterday", "tomorrow") for form in ("", "_nodash")
}
REMOVED_IN_3 = _NEIGHBOURING_DAYS | {
    "execution_date",
    "next_execution_date",
    "prev_execution_date",
    "prev_execution_date_success",
}
_DAYS = _NEIGHBOURING_DAYS | {"ds", "ds_nodash"}
_OF_A_RUN = {"logical_date", "execution_date", "data_interval_start", "data_interval_end"}
_FOLLOW_DATES = (
    _DAYS
    | _OF_A_RUN
    | REMOVED_IN_3
    | {"ts", "prev_data_interval_start_success", "prev_data_interval_end_success"}
)
_HOLDERS = {"dag_run": "dag_run", "get_dagrun": "dag_run", "ti": "ti", "task_instance": "ti"}
CONTEXT_NAMES = _FOLLOW_DATES | {"ts_nodash", "ts_nodash_with_tz", "dag_run", "ti", "task_instance"}

# Those of our macros that take a date. They are in a layer above, and a test holds the two together.
OUR_MACRO = re.compile(r"local(_\w+)?|cst|is_business_day|add_business_days|period_(start|end)")
LOCAL_MACROS = {"local", "local_dt", "local_ds", "local_ts_nodash", "cst", "scheduled_at"}


class Use(Enum):
    """How much of a date is looked at."""

    WHOLE = "whole"  # it is printed, compared or handed on
    TIME = "time"  # its fields, as in `.replace(hour=3)` or "%H:%M"
    DAY = "day"
    MONTH = "month"
    YEAR = "year"


_USE_OF = {
    **dict.fromkeys(
        ("ds", "ds_nodash", "date", "day", "to_date_string", "to_formatted_date_string"), Use.DAY
    ),
    **dict.fromkeys(("weekday", "isoweekday", "day_of_week", "day_of_year", "isocalendar"), Use.DAY),
    **dict.fromkeys(("week_of_year", "week"), Use.DAY),
    **dict.fromkeys(("month", "quarter"), Use.MONTH),
    "year": Use.YEAR,
    **dict.fromkeys(("hour", "time", "replace", "set", "at", "naive", "to_datetime_string"), Use.TIME),
}
# The codes of strftime, then those of pendulum's `format`, from the finest down.
_STRFTIME = {
    Use.TIME: "%-?[HIcTXRs]",
    Use.DAY: "%-?[deFDjaAuwxUWV]",
    Use.MONTH: "%-?[mbB]",
    Use.YEAR: "%[Yy]",
}
_TOKENS = {Use.TIME: "[HhX]", Use.DAY: "[DdE]", Use.MONTH: "[MQ]", Use.YEAR: "Y"}
_CONVERSIONS = {"in_timezone", "in_tz", "astimezone", "timestamp", "int_timestamp", "float_timestamp"}
_CONVERTING_FUNCTIONS = {"convert", "make_naive", "convert_to_utc", "normalize"}


@dataclass(frozen=True)
class Arguments:
    """The arguments of a call that are written out."""

    text: str = ""  # the first that is text
    days: float = 0
    hours: float = 0  # with the minutes

    @classmethod
    def of(cls, positional: Sequence[object], keywords: Mapping[str, object]) -> "Arguments":
        texts = (each for each in (*positional, *keywords.values()) if each and isinstance(each, str))
        numbers = {name: each for name, each in keywords.items() if isinstance(each, (int, float))}
        days = numbers.get("days", 0) + 7 * numbers.get("weeks", 0)
        if positional and isinstance(positional[0], (int, float)):  # timedelta(1)
            days = positional[0]
        return cls(next(texts, ""), days, numbers.get("hours", 0) + numbers.get("minutes", 0) / 60)

    @classmethod
    def of_length(cls, length: object) -> "Arguments":
        """Those that would make a constant such as `OFFSET = timedelta(hours=8)`."""
        if not isinstance(length, timedelta):
            return cls()
        hours = length.total_seconds() / 3600
        return cls(hours=hours) if abs(hours) < 24 else cls(days=hours // 24, hours=hours % 24)


@dataclass(frozen=True)
class Value:
    name: str  # "ds", "dag_run.logical_date", the macro "local"; or "context", "dag_run", "ti"
    use: Use = Use.WHOLE
    converted: bool = False  # to a zone of the author's choice, after which the context's no longer matters
    in_macro: bool = False  # converted by one of ours
    days: float = 0  # added by hand, like the hours
    hours: float = 0
    says_utc: bool = False  # it is written with a literal Z
    hidden: frozenset[str] = frozenset()  # the keys of a context that `op_kwargs` replace
    source: str = ""  # tells apart the functions and templates in which values end
    in_library: bool = False  # that is a provider's function, which the team cannot edit

    @property
    def key(self) -> str:
        """`logical_date` of `dag_run.logical_date`."""
        return self.name.rpartition(".")[2]

    @property
    def is_context(self) -> bool:
        return self.name == "context"

    @property
    def is_date(self) -> bool:
        return not self.is_context and self.name not in _HOLDERS

    @property
    def follows_dates(self) -> bool:
        """Whether `dates="local"` puts it on the schedule's clock."""
        return self.name in _FOLLOW_DATES

    def member(self, name: str, arguments: Arguments | None = None) -> "Value | None":
        """What a key, an attribute, a method or a filter gives; None if that holds no date."""
        if self.is_date:
            return self if self.converted else self._step(name, arguments or Arguments())
        if name in _HOLDERS:
            return Value(_HOLDERS[name])
        if not self.is_context:
            return Value(f"{self.name}.{name}") if name in _OF_A_RUN else None
        if name not in CONTEXT_NAMES or name in self.hidden:
            return None
        return Value(name, Use.DAY if name in _DAYS else Use.WHOLE)

    def _step(self, name: str, arguments: Arguments) -> "Value":
        if name in _CONVERSIONS:
            return self.conversion()
        if name in ("add", "subtract"):
            return self.shifted(arguments, back=name == "subtract")
        if name in ("strftime", "format"):
            return self.formatted(arguments.text)
        if name in ("start_of", "end_of"):
            return self._narrowed(_USE_OF.get(arguments.text, Use.TIME))
        if name in ("split", "partition") and arguments.text in ("T", " "):  # ts.split("T")[0]
            return self._narrowed(Use.DAY)
        return self._narrowed(_USE_OF.get(name, self.use))

    def _narrowed(self, use: Use) -> "Value":
        return self if self.converted else replace(self, use=max(self.use, use, key=list(Use).index))

    def conversion(self) -> "Value":
        return replace(self, converted=True)

    def into_macro(self) -> "Value":
        return self if self.converted else replace(self, converted=True, in_macro=True)

    def ending_in(self, source: str, in_library: bool = False) -> "Value":
        return self if self.source else replace(self, source=source, in_library=in_library)

    def shifted(self, by: Arguments, *, back: bool) -> "Value":
        if self.converted:
            return self
        sign = -1 if back else 1
        return replace(self, days=self.days + sign * by.days, hours=self.hours + sign * by.hours)

    def formatted(self, form: str) -> "Value":
        codes = _STRFTIME if "%" in form else _TOKENS
        use = next((use for use, code in codes.items() if re.search(code, form)), Use.TIME)
        # "%Z" and pendulum's bare Z print the true zone.
        literal_z = re.search(r"(?<!%)Z\b" if "%" in form else r"\[Z\]", form)
        return self._narrowed(use).followed_by("Z" if literal_z else "")

    def sliced(self, stop: object) -> "Value":
        """`ts[:10]` is a day and `ts[:7]` a month; without dashes, `[:8]` and `[:6]`."""
        if not isinstance(stop, int) or not 0 < stop <= 10:
            return self._narrowed(Use.TIME)
        return self._narrowed(Use.DAY if stop >= 8 else Use.MONTH if stop > 4 else Use.YEAR)

    def followed_by(self, text: str) -> "Value":
        """As in `{{ ds }}T00:00:00Z`."""
        says_utc = not self.converted and re.match(r"(T[\d:.]+)?Z\b", text)
        return replace(self, says_utc=True) if says_utc else self

    def given_to(self, function: str, arguments: Arguments) -> "Value":
        """What a library's function makes of a date, as `zone.convert(date)` or `str(date)`."""
        if function in _CONVERTING_FUNCTIONS:
            return self.conversion()
        return self.formatted(arguments.text) if function == "strftime" else self


CONTEXT = Value("context")


def keeps_the_zone(macro: str, positional: int, keywords: Sequence[str | None]) -> bool:
    """False if one of `LOCAL_MACROS` is given a zone, as in `local_dt(ts, "%H:%MZ", "UTC")`."""
    before_the_zone = 2 if macro == "local_dt" else 1
    return positional <= before_the_zone and not {"tz", "interval"} & set(keywords)


def from_macro(name: str, arguments: Arguments) -> Value:
    """The local date that one of `LOCAL_MACROS` gives."""
    return Value(name).formatted(arguments.text) if "%" in arguments.text else Value(name)
