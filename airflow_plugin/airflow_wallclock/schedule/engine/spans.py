"""Stretches of time in which a schedule's pattern has no run. Only `extra` runs stand there."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from airflow_wallclock.schedule.calendars.calendar import LONGEST_CLOSURE
from airflow_wallclock.schedule.calendars.phrases import dates_of
from airflow_wallclock.schedule.days import DAY, FIRST_DAY, LAST_DAY
from airflow_wallclock.schedule.spec import Spec

EARLIEST, LATEST = FIRST_DAY * DAY, (LAST_DAY + 1) * DAY
_MARGIN = 4  # days, for the zone's offset, a night shift, a shifted time and a market abroad
_LONGEST_ROLL = LONGEST_CLOSURE + 10
_LONG = 366 * DAY
_END = attrgetter("end")


class Span(NamedTuple):
    start: int
    end: int  # excluded


class Quiet:
    """The timed ranges of `skip`, exactly; and long times without a chosen day, for a search to leap over."""

    def __init__(self, spec: Spec) -> None:
        spans = [Span(*timed.instants(spec.clock)) for timed in spec.skip_times]
        spans += (span for span in _without_days(spec) if span.end - span.start >= _LONG)
        self.spans = _joined(spans)

    def holding(self, instant: int) -> Span | None:
        index = bisect_right(self.spans, instant, key=_END)
        return self.spans[index] if index < len(self.spans) and self.spans[index].start <= instant else None

    def outside(self, start: int, end: int) -> list[Span]:
        """The parts of a range that are not quiet, in order."""
        parts = []
        for index in range(bisect_right(self.spans, start, key=_END), len(self.spans)):
            quiet = self.spans[index]
            if quiet.start >= end:
                break
            if start < quiet.start:
                parts.append(Span(start, quiet.start))
            start = quiet.end
        return [*parts, Span(start, end)] if start < end else parts


def _without_days(spec: Spec) -> Iterator[Span]:
    for first, last in spec.skip.ranges:
        yield Span((first + _MARGIN) * DAY, (last - _MARGIN) * DAY)
    if spec.is_extra_alone:
        yield Span(EARLIEST, LATEST)
    elif spec.is_listed:
        reach = max(sum(offset.reach for offset in phrase.offsets) for phrase in spec.phrases)
        margin = _MARGIN + reach + (_LONGEST_ROLL if spec.moves_days else 0)
        for earlier, later in pairwise(
            [FIRST_DAY - margin, *sorted(dates_of(spec.phrases)), LAST_DAY + 1 + margin]
        ):
            yield Span((earlier + margin) * DAY, (later - margin) * DAY)


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start <= joined[-1].end:
            joined[-1] = Span(joined[-1].start, max(span.end, joined[-1].end))
        else:
            joined.append(span)
    return joined
