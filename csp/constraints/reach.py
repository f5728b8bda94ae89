"""Which stops can be on a route at all, as far as the bounds of one load or time tell."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from csp.constraints.entries import Row

Spend = Callable[[int], None]


def earliest_levels(
    gains: Sequence[Row], lows: list[int], outward: Sequence[int], stops: list[int], spend: Spend
) -> list[int]:
    """The least level at each stop, by Dijkstra's algorithm. `outward` has that of a first stop,
    which a detour may beat."""
    earliest = list(lows)
    pending = {stop: max(lows[stop], outward[stop]) for stop in stops}
    while pending:
        spend(len(pending) >> 3)
        tail = min(pending, key=pending.__getitem__)
        earliest[tail] = level = pending.pop(tail)
        for head, known in pending.items():
            pending[head] = min(known, max(lows[head], level + gains[tail][head]))
    return earliest


def latest_levels(
    gains: Sequence[Row], highs: list[int], back: Sequence[int], stops: list[int], spend: Spend
) -> list[int]:
    """The same with time running backwards. `back` has the highest level at a last stop."""
    turned, lows, outward = list(zip(*gains, strict=True)), [-t for t in highs], [-t for t in back]
    return [-t for t in earliest_levels(turned, lows, outward, stops, spend)]


class Reach:
    """No gain is negative. An *errand* is some stops that one vehicle must visit in that order."""

    def __init__(
        self,
        gains: Sequence[Row],
        stops: list[int],
        lows: list[int],
        highs: list[int],
        trips: list[tuple[Row, Row]],
    ) -> None:
        """`trips` has `outward` and `back` for each vehicle."""
        self.gains, self.stops, self.lows, self.highs = gains, stops, lows, highs
        self.trips = trips
        self.windows: dict[tuple[Row, Row], tuple[list[int], list[int]]] = {}  # by trip

    def allows(
        self, errand: Row, vehicles: Iterable[int], spend: Spend = lambda work: None
    ) -> bool:
        """False only if none of the vehicles could run the errand, even with nothing else to do."""
        trips = [self.trips[vehicle] for vehicle in vehicles]
        if any(self.fits_directly(errand, *trip) for trip in trips):
            return True
        return any(self.fits_by_detours(errand, trip, spend) for trip in dict.fromkeys(trips))

    def fits_directly(self, errand: Row, outward: Row, back: Row) -> bool:
        level = max(self.lows[errand[0]], outward[errand[0]])
        for tail, head in pairwise(errand):
            if level > self.highs[tail]:
                return False
            level = max(self.lows[head], level + self.gains[tail][head])
        return level <= min(self.highs[errand[-1]], back[errand[-1]])

    def fits_by_detours(self, errand: Row, trip: tuple[Row, Row], spend: Spend) -> bool:
        """Without the triangle inequality, the way through other stops may be shorter."""
        gains, stops = self.gains, self.stops
        if trip not in self.windows:
            self.windows[trip] = (
                earliest_levels(gains, self.lows, trip[0], stops, spend),
                latest_levels(gains, self.highs, trip[1], stops, spend),
            )
        early, late = self.windows[trip]
        for tail in errand[:-1]:
            if early[tail] > late[tail]:
                return False
            onward = [early[tail] + gain for gain in gains[tail]]
            early = earliest_levels(gains, self.lows, onward, stops, spend)
        return early[errand[-1]] <= late[errand[-1]]
