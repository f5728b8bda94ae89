"""A circuit's arcs, and the loads or times that grow along them."""

from typing import Final, final

from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.propagators.shifted import Shifted
from csp.relaxation.algebra import Affine, LpRow, Total

MOST_STEPS: Final = 1000


@final
class Tour:
    """One circuit, or as many as there are `vehicles` through a `depot`, which is else -1."""

    def __init__(
        self, successors: list[Shifted], arcs: list[dict[int, Affine]], depot: int, vehicles: int
    ) -> None:
        self.successors: Final = successors
        self.depot: Final = depot
        self.vehicles: Final = vehicles
        self.arcs: Final = arcs  # by tail and head: whether it is taken
        self.dimensions: Final[list[Dimension]] = []

    def flows(self, store: Store) -> list[dict[int, float]]:
        """Between each two nodes in the last solution, whichever the direction. The depot has
        none, which keeps it out of the sets that get cuts."""
        flows: list[dict[int, float]] = [{} for _arcs in self.arcs]
        for tail, arcs in enumerate(self.arcs):
            store.spend(3 * len(arcs))
            for head, is_taken in arcs.items():
                flow = is_taken.point()
                if flow > 1e-6 and head != tail and head != self.depot:
                    flows[tail][head] = flows[head][tail] = flow + flows[tail].get(head, 0.0)
        return flows

    def cut(self, store: Store, nodes: set[int], visits: int) -> LpRow | None:
        """The circuit enters these nodes at least so often. Without a depot it enters the others as
        often, so the cut is stated for the smaller side. A skipped node counts as entered."""
        if self.depot < 0 and 2 * len(nodes) > len(self.arcs):
            nodes = set(range(len(self.arcs))) - nodes
        total = Total()
        for tail in sorted(nodes):
            store.spend(3 * len(self.arcs[tail]) + 20 * len(nodes))
            for head, is_taken in self.arcs[tail].items():
                if head in nodes and head != tail:
                    total.add(1, is_taken)
        return total.between(None, len(nodes) - visits)

    def find_dimensions(self, steps: list[tuple[int, IntVar, int, int, IntVar]]) -> None:
        """A step `tail, x, gain, head, y` says that taking the arc makes `x + gain <= y`."""
        links: dict[tuple[int, IntVar], list[tuple[int, IntVar]]] = {}
        for tail, x, _, head, y in steps:
            links.setdefault((tail, x), []).append((head, y))
            links.setdefault((head, y), []).append((tail, x))
        while links and len(self.dimensions) < 4:
            levels: dict[int, IntVar] = {}
            pending = [next(iter(links))]
            while pending:
                node, x = pending.pop()
                levels.setdefault(node, x)
                pending += links.pop((node, x), [])
            if 2 < len(levels) < len(self.arcs):
                own = [s for s in steps if levels.get(s[0]) is s[1] and levels.get(s[3]) is s[4]]
                self.dimensions.append(Dimension(self, levels, {(s[0], s[3]): s[2] for s in own}))


@final
class Dimension:
    """A level at each of some nodes, which an arc between two of them raises by a least gain."""

    def __init__(
        self, tour: Tour, levels: dict[int, IntVar], stated: dict[tuple[int, int], int]
    ) -> None:
        self.levels: Final = levels
        self.lows: Final[dict[int, int]] = {node: x.min for node, x in levels.items()}
        self.highs: Final[dict[int, int]] = {node: x.max for node, x in levels.items()}
        self.gains: Final[dict[int, dict[int, int]]] = {node: {} for node in levels}
        self.demands: Final[dict[int, int]] = {}  # the least gain on the way to each node
        for tail in levels:
            for head in tour.arcs[tail]:
                if head in levels and head != tail:
                    implied = self.lows[head] - self.highs[tail]
                    gain = self.gains[tail][head] = max(stated.get((tail, head), implied), implied)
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
        """Depth first through the orders. True also if that takes too long."""
        pending = [(node, self.lows[node], 1 << k) for k, node in enumerate(nodes)]
        lowest: dict[tuple[int, int], int] = {}
        for _step in range(MOST_STEPS):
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
