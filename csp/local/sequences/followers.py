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
