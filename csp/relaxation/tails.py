"""How long before a *horizon* each time lies at least, along the precedences among the rows.

A horizon is a column of the cost, such as a makespan, or else the constant 0.
"""

from collections import deque
from typing import Final, final

from csp.engine.store import Store
from csp.relaxation.algebra import Affine, LpColumn, LpRow

LONGEST_ROW: Final = 4  # columns: two times, a duration and a condition
PASSES: Final = 20  # over the links, after which a longest path may be missed
MOST_LINKS: Final = 50  # of one column, that are looked at under a probe


@final
class Link:
    """One side of a row, read as `first + gap <= second` with its other columns at their bounds."""

    def __init__(self, row: LpRow, first: int, second: int) -> None:
        self.row: Final = row
        self.first: Final = row.columns[first]
        self.second: Final = row.columns[second]
        self.weight: Final[int] = row.weights[first]

    def gap(self) -> int:
        """For the store's present bounds."""
        row, sign = self.row, 1 if self.weight > 0 else -1
        rest = -int(row.high) if sign > 0 else int(row.low)
        for place, column in enumerate(row.columns):
            if column is not self.first and column is not self.second:
                weight = sign * int(row.weights[place])
                rest += weight * int(column.least() if weight > 0 else column.most())
        return -(-rest // abs(self.weight))


@final
class Tails:
    """The links next to a time count with the store's present bounds. So under a probe they lead
    from an optional task to the one that it stands for, and on through that task's duration."""

    def __init__(
        self, store: Store, rows: list[LpRow], zero: LpColumn, horizons: list[LpColumn]
    ) -> None:
        self.store: Final = store
        self.zero: Final = zero
        self.leaving: Final[dict[LpColumn, list[Link]]] = {}
        self.entering: Final[dict[LpColumn, list[Link]]] = {}
        for row in rows:
            store.spend(50)
            for link in _links(row):
                self.leaving.setdefault(link.first, []).append(link)
                self.entering.setdefault(link.second, []).append(link)
        self.known: Final = {each: self.longest_paths(each) for each in horizons}

    def longest_paths(self, horizon: LpColumn) -> dict[LpColumn, int]:
        """By Bellman and Ford. Any path gives a valid tail, so it may stop early."""
        tails, pending = {horizon: 0}, deque([(horizon, 0)])
        for _step in range(PASSES * len(self.entering)):
            if not pending:
                break
            column, tail = pending.popleft()
            for link in self.entering.get(column, []) if tails[column] == tail else []:
                self.store.spend(20)
                first, longer = link.first, tail + link.gap()
                if longer > tails.get(first, int(horizon.least()) - int(first.most()) - 1):
                    tails[first] = longer
                    pending.append((first, longer))
        return tails

    def earliest(self, time: Affine) -> int:
        links = self.entering.get(time.column, [])[:MOST_LINKS]
        self.store.spend(20 * len(links))
        heads = [int(each.first.least()) + each.gap() + int(time.constant) for each in links]
        return max([time.least(), *heads])

    def after(self, time: Affine) -> dict[LpColumn, int]:
        """The time's tail for each horizon."""
        gaps = {time.column: -int(time.constant)}
        for _depth in range(2):
            for column, gap in list(gaps.items())[:MOST_LINKS]:
                for link in self.leaving.get(column, [])[:MOST_LINKS]:
                    self.store.spend(30)
                    longer = gap + link.gap()
                    gaps[link.second] = max(gaps.get(link.second, longer), longer)
        found = {self.zero: -time.most()}
        for horizon, tails in self.known.items():
            self.store.spend(5 * len(gaps))
            lengths = [gap + tails[each] for each, gap in gaps.items() if each in tails]
            found[horizon] = max([int(horizon.least()) - time.most(), *lengths])
        return found


def _links(row: LpRow) -> list[Link]:
    places = range(len(row.weights) if len(row.weights) <= LONGEST_ROW else 0)
    times = [place for place in places if row.columns[place].high > 1]
    return [
        Link(row, first, second)
        for first in times
        for second in times
        if row.weights[first] == -row.weights[second]
        and (row.is_high_binding if row.weights[first] > 0 else row.is_low_binding)
    ]
