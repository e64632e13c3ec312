"""Runs by a market's hours. Their days are the market's, whatever the schedule's own clock shows then."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple

from airflow_wallclock.schedule.calendars.daysets import DaySet
from airflow_wallclock.schedule.calendars.markets import Hours, Market, market_named, market_of
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.schedule.engine.lines import chosen_days
from airflow_wallclock.schedule.engine.pattern import Origin, Placer, Wanted
from airflow_wallclock.schedule.engine.spans import Span
from airflow_wallclock.schedule.spec import Spec
from airflow_wallclock.schedule.spec.times import MarketSpan, MarketTime

# A session lies within a day of its own day in UTC, and a run within a day of its session.
_MARGIN = 2


class _Line(NamedTuple):
    days: DaySet
    times: tuple[MarketTime, ...] | MarketSpan


class UnusualEdge(NamedTuple):
    edge: Literal["open", "close"]
    instant: int
    usual: int


class SessionPattern:
    def __init__(self, spec: Spec) -> None:
        self._clock, self._placer = spec.clock, Placer(spec)
        self._market_name = market_of(spec.business_days)
        self._step = spec.every.seconds if spec.every else 0
        self._lines = [
            _Line(chosen_days(spec, each.days or spec.on), each.market_times)
            for each in spec.at
            if each.market_times
        ]
        if isinstance(spec.between, MarketSpan):
            self._lines.append(_Line(chosen_days(spec, spec.on), spec.between))
        self.runs_a_day = 6 * 3600 // self._step if self._step else 1

    @cached_property
    def _market(self) -> Market:
        return market_named(self._market_name)

    def instants(self, start: int, end: int, wanted: Wanted) -> list[int]:
        found: list[int] = []
        for line in self._lines:
            placed = self._placer.place(line.days, start // DAY - _MARGIN, end // DAY + _MARGIN).placed
            if isinstance(line.times, MarketSpan):
                found += self._in_steps(
                    line, sorted(set(placed), reverse=wanted.from_end), Span(start, end), wanted
                )
            else:
                found += [at for time in line.times for at in self._at(time, placed) if start <= at < end]
        return found

    def _at(self, time: MarketTime, days: Sequence[int]) -> list[int]:
        edges = map(attrgetter(time.edge), self._market.hours(days))
        return [day * DAY + edge + time.seconds for day, edge in zip(days, edges, strict=True)]

    def _in_steps(self, line: _Line, days: list[int], span: Span, wanted: Wanted) -> set[int]:
        found: set[int] = set()
        enough_on = None
        for day in days:
            # Days may overlap, as with ("open-12h", "close+12h"), so the next few may hold a wanted run.
            if enough_on is not None and abs(day - enough_on) > 2 * _MARGIN:
                break
            for times in self._times(line, day):
                found.update(times[wanted.of(bisect_left(times, span.start), bisect_left(times, span.end))])
            if enough_on is None and len(found) >= wanted.most:
                enough_on = day
        return found

    def origins(self, instant: int) -> Iterator[Origin]:
        for line in self._lines:
            days = self._placer.place(line.days, instant // DAY - _MARGIN, instant // DAY + _MARGIN)
            for chosen, placed in zip(days.chosen, days.placed, strict=True):
                if any(instant in times for times in self._times(line, placed)):
                    yield Origin(self._clock.wall(instant), chosen, placed)

    def unusual_edges(self, instant: int) -> Iterator[UnusualEdge]:
        """An open or close at an unusual time, if this run is counted from it or is the nearest to it."""
        for day in {origin.placed_day for origin in self.origins(instant)}:
            hours, usual, midnight = self._market.hours([day])[0], self._market.usual_hours(day), day * DAY
            for time in self._hanging_on(instant, day):
                edge = MarketTime(time.edge)
                if _seconds(edge, hours) != _seconds(edge, usual):
                    yield UnusualEdge(
                        time.edge, midnight + _seconds(edge, hours), midnight + _seconds(edge, usual)
                    )

    def _hanging_on(self, instant: int, day: int) -> Iterator[MarketTime]:
        for line in self._lines:
            rows = self._times(line, day)
            if not isinstance(line.times, MarketSpan):
                yield from (time for time, row in zip(line.times, rows, strict=True) if instant in row)
            elif rows:
                ends = zip(line.times, (rows[0][0], rows[-1][-1]), strict=True)
                yield from (time for time, end in ends if end == instant)

    def _times(self, line: _Line, day: int) -> list[Sequence[int]]:
        """A day's instants, in rising rows that are not empty."""
        if not isinstance(line.times, MarketSpan):
            return [self._at(time, [day]) for time in line.times]
        hours, midnight = self._market.hours([day])[0], day * DAY
        first, last = (
            midnight + _seconds(line.times.first, hours),
            midnight + _seconds(line.times.last, hours),
        )
        if hours.break_start is None or hours.break_end is None:
            rows = [range(first, last + 1, self._step)]
        else:  # the count starts again after lunch: 09:30, 10:30, 11:30, 13:00, 14:00
            rows = [
                range(first, min(last, midnight + hours.break_start) + 1, self._step),
                range(max(first, midnight + hours.break_end), last + 1, self._step),
            ]
        return [row for row in rows if row]


def _seconds(time: MarketTime, hours: Hours) -> int:
    return (hours.open if time.edge == "open" else hours.close) + time.seconds
