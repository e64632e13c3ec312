"""The instants of a schedule's runs, in whole seconds since the epoch."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from math import ceil, floor
from operator import eq
from typing import TYPE_CHECKING, NamedTuple

from airflow_wallclock.schedule.days import DAY, wall_of
from airflow_wallclock.schedule.engine.lines import lines_of
from airflow_wallclock.schedule.engine.pattern import ClockPattern, Origin, Pattern, Wanted
from airflow_wallclock.schedule.engine.spans import EARLIEST, LATEST, Quiet, Span
from airflow_wallclock.schedule.spec import Spec
from airflow_wallclock.schedule.spec.moments import instant_of

if TYPE_CHECKING:
    from airflow_wallclock.schedule.engine.sessions import SessionPattern

# A search gives up after this long without a run. "29 February, if a Monday" can take 40 years.
HORIZON_YEARS = 50
_HORIZON = HORIZON_YEARS * 366 * DAY
_LONGEST_REACH = _HORIZON // 4
# A one-off question expands a few runs; a walk takes more each time it runs out.
_FEWEST, _FEWEST_IN_A_WALK, _MOST = 8, 32, 512
_BLOCKS_KEPT = 3


class Block(NamedTuple):
    """All the instants from `start` up to `end`."""

    start: int
    end: int
    instants: list[int]


def _more_than(instants: list[int], least: int) -> int:
    """How many instants to expand once these are used up."""
    return max(least, min(4 * len(instants), _MOST))


class Instants:
    def __init__(self, spec: Spec) -> None:
        self.clock = spec.clock
        lines = lines_of(spec)
        kinds = [line for line in lines if line.is_frequent], [line for line in lines if not line.is_frequent]
        self.by_the_clock = [ClockPattern(spec, kind) for kind in kinds if kind]
        self._patterns: list[Pattern] = [*self.by_the_clock]
        self.by_the_market: SessionPattern | None = None
        if spec.follows_a_market:
            from airflow_wallclock.schedule.engine import sessions

            self.by_the_market = sessions.SessionPattern(spec)
            self._patterns.append(self.by_the_market)
        self.extra = {
            instant_of(text, self.clock, spec.gap or "shift", spec.fold or "first"): text
            for text in spec.extra
        }
        self._extra_instants = sorted(self.extra)
        self._quiet = Quiet(spec)
        self._runs_a_day = max(1, sum(pattern.runs_a_day for pattern in self._patterns))  # only a guess
        # A cache, which changes no answer. It is replaced whole, so threads need no lock.
        self._blocks: tuple[Block, ...] = ()

    def after(self, instant: float) -> int | None:
        most = _FEWEST
        for start, end, instants in self._blocks:
            if start <= instant < end:
                if (index := bisect_right(instants, instant)) < len(instants):
                    return instants[index]
                most = _more_than(instants, most)
        # The block begins at the instant itself, since a window often asks for the run before the next.
        start = floor(instant)
        while block := self._search(start, Wanted(most)):
            self._keep(block)
            if block.instants[-1] > instant:
                return block.instants[bisect_right(block.instants, instant)]
            start = block.end
        return None

    def before(self, instant: float) -> int | None:
        most = _FEWEST
        for start, end, instants in self._blocks:
            if start < instant <= end:
                if index := bisect_left(instants, instant):
                    return instants[index - 1]
                most = _more_than(instants, most)
        if block := self._search(ceil(instant), Wanted(most, from_end=True)):
            self._keep(block)
            return block.instants[-1]
        return None

    def batches_after(self, instant: float) -> Iterator[list[int]]:
        start, most = floor(instant) + 1, _FEWEST_IN_A_WALK
        for known in self._blocks:
            if known.start <= start < known.end:
                yield known.instants[bisect_left(known.instants, start) :]
                start = known.end
        block = None
        while block := self._search(start, Wanted(most), like=block):
            if 4 * most <= _MOST:  # a long walk would only push out what other questions need
                self._keep(block)
            yield block.instants
            start, most = block.end, _more_than(block.instants, most)

    def batches_before(self, instant: float) -> Iterator[list[int]]:
        """The latest batch comes first, and each is in rising order."""
        end, most, block = ceil(instant), _FEWEST_IN_A_WALK, None
        while block := self._search(end, Wanted(most, from_end=True), like=block):
            yield block.instants
            end, most = block.start, _more_than(block.instants, most)

    def within(self, start: int, end: int, wanted: Wanted) -> list[int]:
        """The wanted instants from `start` up to `end`, in rising order."""
        found: list[int] = []
        parts = self._quiet.outside(start, end)
        for part in reversed(parts) if wanted.from_end else parts:
            for pattern in self._patterns:
                found += pattern.instants(part.start, part.end, wanted)
            if len(parts) > 1 and len(set(found)) >= wanted.most:
                break
        if extra := self._extra_instants:
            found += extra[wanted.of(bisect_left(extra, start), bisect_left(extra, end))]
        found.sort()
        if any(map(eq, found, islice(found, 1, None))):
            found = sorted(set(found))
        return found[wanted.of(0, len(found))]

    def origins(self, instant: int) -> list[Origin]:
        """Those of the run at this instant: several if runs merged."""
        patterns = [] if self._quiet.holding(instant) else self._patterns
        found = [origin for pattern in patterns for origin in pattern.origins(instant)]
        if instant in self.extra:
            moment = datetime.fromisoformat(self.extra[instant])
            wall = self.clock.wall(instant) if moment.tzinfo else wall_of(moment)
            found.append(Origin(wall, wall // DAY, wall // DAY))
        return found

    def _keep(self, block: Block) -> None:
        self._blocks = (block, *self._blocks[: _BLOCKS_KEPT - 1])

    def _search(self, origin: int, wanted: Wanted, like: Block | None = None) -> Block | None:
        """The wanted instants from `origin` on, or the last ones before it; None only if none is left.

        It may give fewer. How far it looks at first is guessed from a block `like` the one it wants.
        """
        like = like or next(iter(self._blocks), None)
        pace = (like.end - like.start) / len(like.instants) if like else DAY / self._runs_a_day
        reach = min(ceil(wanted.most * pace), _LONGEST_REACH)
        edge = min(max(origin, EARLIEST), LATEST)
        for start, end in (
            self._ranges_before(edge, reach) if wanted.from_end else self._ranges_from(edge, reach)
        ):
            if instants := self.within(start, end, wanted):
                is_cut_short = len(instants) == wanted.most  # then the rest of the range is not known
                if wanted.from_end:
                    return Block(instants[0] if is_cut_short else start, origin, instants)
                return Block(origin, instants[-1] + 1 if is_cut_short else end, instants)
        return self._nearest_extra(origin, wanted)

    def _ranges_from(self, start: int, reach: int) -> Iterator[Span]:
        """Ever longer ones, up to the horizon. Quiet time, such as a skipped century, does not count."""
        horizon = start + _HORIZON
        while start < min(horizon, LATEST):
            leap = quiet.end - start if (quiet := self._quiet.holding(start)) else 0
            horizon += leap
            end = min(start + leap + reach, horizon, LATEST)
            yield Span(start, end)
            start, reach = end, min(max(4 * reach, DAY), _LONGEST_REACH)

    def _ranges_before(self, end: int, reach: int) -> Iterator[Span]:
        horizon = end - _HORIZON
        while end > max(horizon, EARLIEST):
            leap = end - quiet.start if (quiet := self._quiet.holding(end - 1)) else 0
            horizon -= leap
            start = max(end - leap - reach, horizon, EARLIEST)
            yield Span(start, end)
            end, reach = start, min(max(4 * reach, DAY), _LONGEST_REACH)

    def _nearest_extra(self, origin: int, wanted: Wanted) -> Block | None:
        """The pattern has run dry, but an extra run may lie any distance away."""
        extra, index = self._extra_instants, bisect_left(self._extra_instants, origin)
        if wanted.from_end:
            return Block(extra[index - 1], origin, [extra[index - 1]]) if index else None
        return Block(origin, extra[index] + 1, [extra[index]]) if index < len(extra) else None
