"""A tour in the relaxation: a column for each arc, and the limits on its loads and times."""

from typing import Final, final

from csp.engine.store import Store
from csp.engine.structure import Dimension, Tour
from csp.relaxation.algebra import Affine, LpRow, Total
from csp.relaxation.columns import Columns
from csp.tuning import TUNING


@final
class TourArcs:
    """Made at the root, over the arcs that are still open there."""

    def __init__(
        self, store: Store, columns: Columns, tour: Tour, dimensions: list[Dimension]
    ) -> None:
        self.tour: Final = tour
        self.depot: Final = tour.depot
        self.arcs: Final[list[dict[int, Affine]]] = []  # by tail and head: whether it is taken
        for each in tour.successors:
            x, offset = each.var, int(each.offset)
            store.spend(50 * x.size())
            self.arcs.append({value + offset: columns.equals(x, value) for value in x.values()})
        self.dimensions: Final = [DimensionLimits(each, self.arcs) for each in dimensions]

    def flows(self, store: Store) -> list[dict[int, float]]:
        """The flow between each two nodes in the last solution, in both directions together. The
        depot gets none, which keeps it out of the sets that get cuts."""
        flows: list[dict[int, float]] = [{} for _arcs in self.arcs]
        for tail, arcs in enumerate(self.arcs):
            store.spend(3 * len(arcs))
            for head, is_taken in arcs.items():
                flow = is_taken.point()
                if flow > 1e-6 and head != tail and head != self.depot:
                    flows[tail][head] = flows[head][tail] = flow + flows[tail].get(head, 0.0)
        return flows

    def cut(self, store: Store, nodes: set[int], visits: int) -> LpRow | None:
        """The row that makes the tour enter this set at least `visits` times. A skipped node counts
        as entered. A circuit enters the other nodes as often, so the smaller side is taken."""
        if self.depot < 0 and 2 * len(nodes) > len(self.arcs):
            nodes = set(range(len(self.arcs))) - nodes
        total = Total()
        for tail in sorted(nodes):
            store.spend(3 * len(self.arcs[tail]) + 20 * len(nodes))
            for head, is_taken in self.arcs[tail].items():
                if head in nodes and head != tail:
                    total.add(1, is_taken)
        return total.between(None, len(nodes) - visits)


@final
class DimensionLimits:
    """What a dimension's bounds at the root allow on one route."""

    def __init__(self, dimension: Dimension, arcs: list[dict[int, Affine]]) -> None:
        levels = dimension.levels
        self.dimension: Final = dimension
        self.lows: Final[dict[int, int]] = {node: x.min for node, x in levels.items()}
        self.highs: Final[dict[int, int]] = {node: x.max for node, x in levels.items()}
        self.gains: Final[dict[int, dict[int, int]]] = {node: {} for node in levels}
        self.demands: Final[dict[int, int]] = {}  # the least gain on the way to each node
        for tail in levels:
            for head in arcs[tail]:
                if head in levels and head != tail:
                    implied = self.lows[head] - self.highs[tail]
                    gain = self.gains[tail][head] = max(dimension.gain(tail, head), implied)
                    self.demands[head] = min(self.demands.get(head, gain), gain)
        # The demands on a path, that of its first node included, add up to at most the capacity.
        floor = min([self.lows[node] - self.demands.setdefault(node, 0) for node in levels])
        self.capacity: Final = max(max(self.highs.values()) - floor, 1)
        self.known: Final[dict[frozenset[int], bool]] = {}

    def may_be_one_path(self, store: Store, nodes: list[int]) -> bool:
        key = frozenset(nodes)
        if key not in self.known:
            if len(self.known) > 100_000:
                self.known.clear()
            self.known[key] = self.has_order(store, nodes)
        return self.known[key]

    def has_order(self, store: Store, nodes: list[int]) -> bool:
        """Whether some order of the nodes keeps their bounds. True if the search takes too long."""
        pending = [(node, self.lows[node], 1 << k) for k, node in enumerate(nodes)]
        lowest: dict[tuple[int, int], int] = {}
        for _step in range(TUNING.cuts.order_steps):
            if not pending:
                return False
            store.spend(10 * len(nodes))
            tail, level, done = pending.pop()
            if done + 1 == 1 << len(nodes):
                return True
            for k, head in enumerate(nodes):
                if not done >> k & 1 and head in self.gains[tail]:
                    state = (head, done | 1 << k)
                    reached = max(level + self.gains[tail][head], self.lows[head])
                    if reached < lowest.get(state, self.highs[head] + 1):
                        lowest[state] = reached
                        pending.append((head, reached, state[1]))
        return True
