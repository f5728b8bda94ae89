"""Cuts for rows that are the same knapsack, such as the bins of a packing or the rolls to be cut.

A cut for one bin only moves the solution on to the next. So the bins' mean content is tested
against all that fits into a bin, and the cut goes to them all. It is a *Fenchel cut* (Boyd, 1994),
and gives the bound of the linear program over patterns (Gilmore and Gomory, 1961).
"""

from math import inf
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.store import Store
from csp.relaxation.algebra import LpColumn, LpRow, Total
from csp.relaxation.dual_simplex import DualSimplex
from csp.relaxation.highs import OPTIMAL
from csp.tuning import TUNING

tuning: Final = TUNING.packing_cuts
SCALE: Final = 55_440  # on the prices, so that common fractions come out whole


@final
class Bins:
    """Knapsacks with one capacity, and items of the same sizes."""

    def __init__(self, sizes: list[int], capacity: int) -> None:
        self.sizes: Final = sizes
        self.capacity: Final = capacity
        self.contents: Final[list[list[Total]]] = []  # by bin and size: how many items it has
        self.most: Final = [0] * len(sizes)  # that any bin can have

    def add(self, counts: list[Total]) -> None:
        self.contents.append(counts)
        for place, count in enumerate(counts):
            most = min(count.bounds()[1], self.capacity // self.sizes[place])
            self.most[place] = max(self.most[place], most)

    def cuts(self, store: Store, deadline: int) -> list[LpRow]:
        store.spend(sum([3 * len(count.terms) for counts in self.contents for count in counts]))
        mean = [
            sum([counts[place].point() for counts in self.contents]) / len(self.contents)
            for place in range(len(self.sizes))
        ]
        prices, limit = self.separating_prices(store, mean, deadline)
        cuts: list[LpRow | None] = []
        for counts in self.contents if prices else []:
            total = Total()
            for place, count in enumerate(counts):
                store.spend(60 * len(count.terms))
                total.constant += prices[place] * count.constant
                for column, sign in count.terms.items():
                    total.add_column(prices[place] * sign, column)
            cuts.append(total.between(None, limit))
        return [cut for cut in cuts if cut is not None]

    def separating_prices(
        self, store: Store, mean: list[float], deadline: int
    ) -> tuple[list[int], int]:
        """Prices at which the mean is worth more than any content that fits, and the most that
        one of those is worth. There are none if the mean is a mixture of such *patterns*."""
        width = len(mean)
        # Even a size that no bin has now gets as high a price as it can.
        simplex = DualSimplex([-each - 1e-5 for each in mean], [0.0] * width, [1.0] * width)
        least = 1 + tuning.least_excess
        while store.work() < deadline and simplex.run(1000, inf)[0] == OPTIMAL:
            store.spend(1000 + simplex.take_steps() // 5)
            prices = [max(round(SCALE * each), 0) for each in simplex.solution()[0][:width]]
            worth = sum([float(prices[place]) * mean[place] for place in range(width)])
            if worth <= least * SCALE:
                break
            limit, pattern = self.dearest_pattern(store, prices)
            if limit <= least * SCALE:
                return (prices, limit) if worth > least * limit else ([], 0)
            places = [place for place in range(width) if pattern[place]]
            simplex.add_rows([0.0], [1.0], [0], places, [float(pattern[k]) for k in places])
        return [], 0

    def dearest_pattern(self, store: Store, prices: list[int]) -> tuple[int, list[int]]:
        """Its worth and its counts, by dynamic programming over the room that is used."""
        capacity: i64 = self.capacity
        best = vec[i64]([0] * (self.capacity + 1))
        bundles: list[tuple[int, int, bytearray]] = []  # a size, a number, and where it is taken
        for place, size in enumerate(self.sizes):
            left = self.most[place] if prices[place] else 0
            number = 1
            while left:  # bundles of 1, 2, 4 and so on add up to any number
                store.spend(50 + capacity // 2)
                weight: i64 = number * size
                worth: i64 = number * prices[place]
                is_taken = bytearray(self.capacity + 1)
                for room in range(capacity, weight - 1, -1):
                    if best[room - weight] + worth > best[room]:
                        best[room], is_taken[room] = best[room - weight] + worth, 1
                bundles.append((place, number, is_taken))
                left -= number
                number = min(2 * number, left)
        pattern, free = [0] * len(prices), self.capacity
        for place, number, is_taken in bundles[::-1]:
            if is_taken[free]:
                pattern[place] += number
                free -= number * self.sizes[place]
        return best[capacity], pattern


def find_bins(store: Store, rows: list[LpRow]) -> list[Bins]:
    """Each column counts from the bound at which it takes the least room. A bin's switch thus
    becomes an item that fills it. A column for its load gives way to the row that limits that."""
    limits: dict[LpColumn, LpRow] = {}
    for row in rows:
        if len(row.weights) == 2 and row.is_high_binding:
            for place in range(2):
                if row.weights[place] == 1 and row.columns[1 - place].high == 1:
                    limits[row.columns[place]] = row
    found: dict[tuple[int, ...], Bins] = {}
    for row in rows:
        store.spend(5 + 3 * len(row.weights))
        if len(row.weights) < tuning.fewest_sizes or not _has_many_sizes(row):
            continue
        store.spend(40 * len(row.weights))
        is_upper = 2 * sum([1 for weight in row.weights if weight > 0]) >= len(row.weights)
        is_upper = row.is_high_binding and (is_upper or not row.is_low_binding)
        excess = Total(-int(row.high) if is_upper else int(row.low))
        excess.add_row(1 if is_upper else -1, row)
        for load in [x for x, weight in excess.terms.items() if weight == -1 and x.high > 1]:
            if load in limits:
                excess.add_row(1, limits[load])
                excess.constant -= int(limits[load].high)
        _add_bin(excess.between(None, 0), found)
    return [each for each in found.values() if len(each.contents) >= tuning.fewest_bins]


def _has_many_sizes(row: LpRow) -> bool:
    sizes = {abs(int(weight)) for weight in row.weights}
    return tuning.fewest_sizes <= len(sizes) <= tuning.most_sizes


def _add_bin(row: LpRow | None, found: dict[tuple[int, ...], Bins]) -> None:
    """Add the row to the bins that have its capacity and its sizes."""
    if row is None or not 0 < row.high - row.low <= tuning.largest_capacity:
        return
    capacity: int = row.high - row.low  # its lower side is the least that its sum can be
    counts: dict[int, Total] = {}
    for place, column in enumerate(row.columns):
        weight: int = row.weights[place]
        count = counts.setdefault(abs(weight), Total()).add_column(1 if weight > 0 else -1, column)
        count.constant += -int(column.low) if weight > 0 else int(column.high)
    sizes = sorted(counts)
    bins = found.setdefault((capacity, *sizes), Bins(sizes, capacity))
    bins.add([counts[size] for size in sizes])
