"""The instants of a schedule's runs, in whole seconds since the epoch."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from math import ceil, floor
from operator import eq
from typing import NamedTuple

from airflow_wallclock.schedule.clock import clock_for
from airflow_wallclock.schedule.days import DAY, FIRST_DAY, LAST_DAY, wall_of
from airflow_wallclock.schedule.engine.lines import lines_of
from airflow_wallclock.schedule.engine.pattern import Pattern, Wanted
from airflow_wallclock.schedule.parse.zones import zone_named
from airflow_wallclock.schedule.spec import Spec

# A search gives up after this long without a run. "29 February, if a Monday" can take 40 years.
HORIZON_YEARS = 50
_HORIZON = HORIZON_YEARS * 366 * DAY
EARLIEST, LATEST = FIRST_DAY * DAY, (LAST_DAY + 1) * DAY
# A one-off question expands a few runs; a walk takes more each time it runs out.
_FEWEST, _FEWEST_IN_A_WALK, _MOST = 8, 32, 512
_BLOCKS_KEPT = 3


class Block(NamedTuple):
    """All the instants from `start` up to `end`."""

    start: int
    end: int
    instants: list[int]


class Origin(NamedTuple):
    """How a run came about: the wall that it was given, and its day before and after `roll`."""

    wall: int
    chosen_day: int
    placed_day: int


def _more_than(instants: list[int], least: int) -> int:
    """How many instants to expand once these are used up."""
    return max(least, min(4 * len(instants), _MOST))


class Instants:
    def __init__(self, spec: Spec) -> None:
        self.clock = clock_for(zone_named(spec.timezone))
        lines = lines_of(spec)
        kinds = [line for line in lines if line.is_frequent], [line for line in lines if not line.is_frequent]
        self.patterns = [Pattern(spec, kind) for kind in kinds if kind]
        self.extra = {self._extra_instant(text, spec): text for text in spec.extra}
        self._extra_instants = sorted(self.extra)
        self._skip = spec.skip
        self._pace = max(1, DAY // sum(len(line.times) for line in lines))  # seconds per run; only a guess
        self._blocks: tuple[Block, ...] = ()  # replaced whole and never changed, so threads need no lock

    def _extra_instant(self, text: str, spec: Spec) -> int:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo:
            return int(moment.timestamp())
        return self.clock.instant(wall_of(moment), spec.gap or "shift", spec.fold or "first")

    def after(self, instant: float) -> int | None:
        most = _FEWEST
        for start, end, instants in self._blocks:
            if start <= instant < end:
                if (index := bisect_right(instants, instant)) < len(instants):
                    return instants[index]
                most = _more_than(instants, most)
        # The block begins at the instant itself, since a window often asks for the run before the next.
        start = floor(instant)
        while (block := self._search(start, Wanted(most))).instants:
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
        block = self._search(ceil(instant), Wanted(most, from_end=True))
        self._keep(block)
        return block.instants[-1] if block.instants else None

    def batches_after(self, instant: float) -> Iterator[list[int]]:
        start, most = floor(instant) + 1, _FEWEST_IN_A_WALK
        for known in self._blocks:
            if known.start <= start < known.end:
                yield known.instants[bisect_left(known.instants, start) :]
                start = known.end
        while (block := self._search(start, Wanted(most))).instants:
            if 4 * most <= _MOST:  # a long walk would only push out what other questions need
                self._keep(block)
            yield block.instants
            start, most = block.end, _more_than(block.instants, most)

    def batches_before(self, instant: float) -> Iterator[list[int]]:
        """The latest batch comes first, and each is in rising order."""
        end, most = ceil(instant), _FEWEST_IN_A_WALK
        while (block := self._search(end, Wanted(most, from_end=True))).instants:
            yield block.instants
            end, most = block.start, _more_than(block.instants, most)

    def between(self, start: int, end: int, most: int) -> list[int]:
        return self.within(start, end, Wanted(abs(most), most < 0))

    def within(self, start: int, end: int, wanted: Wanted) -> list[int]:
        """The wanted instants from `start` up to `end`, in rising order."""
        found: list[int] = []
        if extra := self._extra_instants:
            found = extra[wanted.of(bisect_left(extra, start), bisect_left(extra, end))]
        for pattern in self.patterns:
            stretches = list(self.clock.stretches(start, end, pattern.gap, pattern.fold))
            found += pattern.instants(stretches, wanted)
        found.sort()
        if any(map(eq, found, islice(found, 1, None))):
            found = sorted(set(found))
        return found[wanted.of(0, len(found))]

    def origins(self, instant: int) -> list[Origin]:
        """Those of the run at this instant: several if runs merged."""
        found = [
            Origin(wall, *days)
            for pattern in self.patterns
            for first, end, _, _ in self.clock.stretches(instant, instant + 1, pattern.gap, pattern.fold)
            for wall in (set(pattern.walls(first, end, Wanted(end - first))) if end - first > 1 else [first])
            for days in pattern.days_chosen_for(wall)
        ]
        if instant in self.extra:
            moment = datetime.fromisoformat(self.extra[instant])
            wall = self.clock.wall(instant) if moment.tzinfo else wall_of(moment)
            found.append(Origin(wall, wall // DAY, wall // DAY))
        return found

    def _keep(self, block: Block) -> None:
        self._blocks = (block, *self._blocks[: _BLOCKS_KEPT - 1])

    def _search(self, origin: int, wanted: Wanted) -> Block:
        """The wanted instants from `origin` on, or the last ones before it; none only if none is left."""
        forward = not wanted.from_end
        edge = min(max(origin, EARLIEST), LATEST)
        reach, searched = min(wanted.most * self._pace, _HORIZON // 4), 0
        while searched < _HORIZON and edge != (LATEST if forward else EARLIEST):
            start, end = (edge, min(edge + reach, LATEST)) if forward else (max(edge - reach, EARLIEST), edge)
            if instants := self.within(start, end, wanted):
                if len(instants) == wanted.most:
                    start, end = (start, instants[-1] + 1) if forward else (instants[0], end)
                block = Block(origin, end, instants) if forward else Block(start, origin, instants)
                self._pace = -(-(block.end - block.start) // len(instants))
                return block
            edge, searched = (end if forward else start), searched + reach
            if (beyond := self._past_skipped(edge, forward)) != edge:
                edge, searched = beyond, 0
            reach = min(max(4 * reach, DAY), _HORIZON // 4, _HORIZON - searched)
        # The pattern has run dry, but an extra run may lie any distance away.
        index = bisect_left(self._extra_instants, origin) - (not forward)
        if not 0 <= index < len(self._extra_instants):
            return Block(origin, origin, [])
        extra = self._extra_instants[index]
        return Block(origin, extra + 1, [extra]) if forward else Block(extra, origin, [extra])

    def _past_skipped(self, edge: int, forward: bool) -> int:
        """Leap over a long skipped range, to the day before its end or to an extra run inside it."""
        index = bisect_right(self._skip, (edge // DAY, LAST_DAY * 2)) - 1
        if index < 0:
            return edge
        # The margins allow for the zone's offset, a night shift and a shifted time.
        low, high = (self._skip[index][0] + 2) * DAY, (self._skip[index][1] - 1) * DAY
        if not low < edge < high or high - low < 366 * DAY:
            return edge
        extra, position = self._extra_instants, bisect_left(self._extra_instants, edge)
        if forward:
            return min(high, LATEST, *extra[position : position + 1])
        return max([low, *(instant + 1 for instant in extra[position - 1 : position] if position)])
