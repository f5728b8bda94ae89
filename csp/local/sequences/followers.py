"""The variables that follow a route: its times and loads, and the name of its vehicle."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.flat.flat_var import FlatVar
from csp.local.cells import Decision
from csp.local.evaluator import Evaluator
from csp.local.network import Network
from csp.local.sequences.ring import Dimension, Ring


class Follower:
    """A variable at each of some nodes."""

    def __init__(self, roots: dict[int, FlatVar], nodes: int) -> None:
        self.roots: Final = roots
        self.decisions: Final = vec[Decision]([Decision(0, 0, [])] * nodes)

    def attach(self, network: Network) -> None:
        for node, x in self.roots.items():
            self.decisions[node] = network.decision(x)

    def value_at(self, ring: Ring, slot: i64) -> i64:
        raise NotImplementedError

    def carry(self, evaluator: Evaluator, ring: Ring, start: i64) -> None:
        """Assign it along one route, both ends included."""
        slot, count = start, 0
        while count < 2:
            x = self.decisions[ring.node_at[slot]]
            evaluator.assign(x, x.nearest(self.value_at(ring, slot)))
            evaluator.work += 1
            count += int(slot >= ring.nodes)
            slot = ring.after[slot]

    def leave(self, evaluator: Evaluator, stop: i64) -> None:
        """Assign it at a stop that is skipped."""


@final
class Level(Follower):
    """It takes the least values that the arcs allow. Rules that push it up along an arc are the
    `rising` dimension; those that push it up against an arc are that of its negation."""

    def __init__(
        self,
        roots: dict[int, FlatVar],
        nodes: int,
        rising: Dimension | None,
        falling: Dimension | None,
    ) -> None:
        super().__init__(roots, nodes)
        self.rising: Final = rising
        self.falling: Final = falling

    @override
    def value_at(self, ring: Ring, slot: i64) -> i64:
        value = self.decisions[ring.node_at[slot]].low
        rising, falling = self.rising, self.falling
        if rising is not None:
            tail = ring.before[slot]
            value = max(value, rising.lows[ring.node_at[slot]])
            value = max(value, rising.early[tail] + rising.gains[ring.arc(tail, slot)])
        if falling is not None:
            head = ring.after[slot]
            value = max(value, falling.gains[ring.arc(slot, head)] - falling.late[head])
        return value


@final
class Label(Follower):
    """It is the same all along a route. `names` has its value, by route and first stop."""

    def __init__(
        self, roots: dict[int, FlatVar], nodes: int, names: list[int], fixed: dict[int, int]
    ) -> None:
        """`fixed` has its value at the nodes where it is a constant."""
        super().__init__(roots, nodes)
        self.named: Final = {*roots, *fixed}
        for node, name in fixed.items():
            self.decisions[node] = Decision(name, name, [])
            self.decisions[node].value = name
        self.names: Final = vec[i64](names)

    def name(self, ring: Ring, start: i64, first: i64) -> i64:
        return self.names[(start - ring.nodes) * ring.nodes + ring.node_at[first]]

    @override
    def value_at(self, ring: Ring, slot: i64) -> i64:
        start = ring.start_of[slot]
        return self.name(ring, start, ring.after[start])


@final
class Quantity:
    """What a `Derived` follower holds at each node."""

    LEVEL: Final[i64] = 0  # the least that its dimension allows
    ARRIVALS: Final[i64] = 1  # how many stops have the node as their successor
    LAST: Final[i64] = 2  # the last stop of its route
    RANK: Final[i64] = 3  # its place in its route


@final
class Derived(Follower):
    """Variables that `routes` itself has made. Presolve may have fixed some, or made them views.

    An anchor's variable belongs to the route that ends there. With a `shared_depot` that is every
    route, and otherwise the anchor stands for the route's vehicle, and counts as its last stop.
    """

    def __init__(
        self,
        xs: dict[int, FlatVar],
        ring: Ring,
        quantity: i64,
        depot: i64,
        dimension: Dimension | None = None,
    ) -> None:
        super().__init__({node: x.root() for node, x in xs.items() if not x.is_fixed()}, ring.nodes)
        views = [xs[node] if node in self.roots else None for node in range(ring.nodes)]
        self.scales: Final = vec[i64]([1 if x is None else x.scale for x in views])
        self.offsets: Final = vec[i64]([0 if x is None else x.offset for x in views])
        self.quantity: Final = quantity
        self.depot: Final = depot
        self.dimension: Final = dimension
        self.shared_depot: Final = depot < ring.nodes

    def put(self, evaluator: Evaluator, node: i64, value: i64) -> None:
        x, scale = self.decisions[node], self.scales[node]
        value -= self.offsets[node]
        evaluator.assign(x, x.nearest(value if scale == 1 else -(-value // scale)))
        evaluator.work += 1

    @override
    def carry(self, evaluator: Evaluator, ring: Ring, start: i64) -> None:
        end = ring.after[start]
        while end < ring.nodes:
            end = ring.after[end]
        last = ring.before[end] if self.shared_depot else ring.node_at[end]
        dimension, tail = self.dimension, start
        while not (self.shared_depot and ring.after[tail] == end):
            slot = ring.after[tail]
            node, value = ring.node_at[slot], last
            if dimension is not None:
                reached = dimension.early[tail] + dimension.gains[ring.arc(tail, slot)]
                value = max(reached, dimension.lows[node]) if slot != end else reached
            elif self.quantity == Quantity.ARRIVALS:
                value = i64(tail != start)
            elif self.quantity == Quantity.RANK:
                value = ring.rank[tail]
            self.put(evaluator, node, value)
            tail = slot
            if slot == end:
                return
        if self.shared_depot and self.quantity == Quantity.ARRIVALS:
            used: i64 = 0
            for each in range(ring.nodes, ring.slots):
                used += i64(ring.after[each] < ring.nodes)
            self.put(evaluator, self.depot, used)

    @override
    def leave(self, evaluator: Evaluator, stop: i64) -> None:
        if self.quantity == Quantity.ARRIVALS:
            self.put(evaluator, stop, 1)
        elif self.quantity == Quantity.LAST:
            self.put(evaluator, stop, self.depot)
