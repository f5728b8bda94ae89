"""Inverse permutations and circuits. Every value is already known to be a valid place."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.bits import lowest
from csp.engine.cells import Cell
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.shifted import Shifted


@final
class Channel(Propagator):
    """`own == j` exactly when `others[j] == place`: an inverse has one for each variable."""

    def __init__(self, own: Shifted, place: i64, others: vec[Shifted]) -> None:
        super().__init__([own.var], priority=Priority.IMMEDIATE)
        self.own: Final = own
        self.place: Final = place
        self.others: Final = others
        self.seen: Final = Cell(0)  # the bits of a small domain at the last run

    @override
    def propagate(self, store: Store) -> bool:
        own, x = self.own, self.own.var
        seen: i64 = self.seen.value
        lost = seen & ~x.bits
        if seen and not lost:
            return True
        store.set(self.seen, x.bits)
        if x.is_fixed() and 0 <= own.min() < len(self.others):
            chosen = self.others[own.min()]
            if not store.assign(chosen.var, self.place - chosen.offset):
                return False
        while lost:
            if not self.exclude(store, x.base + own.offset + lowest(lost)):
                return False
            lost &= lost - 1
        if not seen:
            store.spend(len(self.others))
            for value in range(len(self.others)):
                if not own.contains(value) and not self.exclude(store, value):
                    return False
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        for value in range(len(self.others)):
            other = self.others[value]
            is_meant = other.var is reason.var and reason.value + other.offset == self.place
            if is_meant and self.own.cite(reason, reason.relation, value):
                return True
        return False

    def exclude(self, store: Store, value: i64) -> bool:
        if not 0 <= value < len(self.others):
            return True
        other = self.others[value]
        return store.remove(other.var, self.place - other.offset)


def channels(xs: list[Shifted], ys: list[Shifted]) -> list[Propagator]:
    others = vec[Shifted](ys)
    return [Channel(x, place, others) for place, x in enumerate(xs)]


@final
class NoSubtour(Propagator):
    """The successors, which are all different, close no cycle short of the whole.

    It keeps each chain from returning to its own start, and fails unless node 0 can reach every
    node and be reached from it.
    """

    def __init__(self, successors: list[Shifted]) -> None:
        super().__init__([each.var for each in successors], wake_on=Event.FIX)
        self.successors: Final = vec[Shifted](successors)
        self.nodes: Final = vec[i64](range(len(successors)))
        self.entered: Final = vec[bool]([False] * len(successors))

    @override
    def propagate(self, store: Store) -> bool:
        successors, entered = self.successors, self.entered
        size = len(successors)
        for node in range(size):
            entered[node] = False
        for successor in successors:
            if successor.var.is_fixed():
                if not 0 <= successor.min() < size or entered[successor.min()]:
                    return False
                entered[successor.min()] = True
        changes = store.trail.size
        for start in range(size):
            if not entered[start]:
                end = start
                length: i64 = 1
                while successors[end].var.is_fixed():
                    end = successors[end].min()
                    length += 1
                last = successors[end]
                if length < size and not store.remove(last.var, start - last.offset):
                    return False
                if store.trail.size != changes and last.var.is_fixed():
                    return True  # the chains have changed; this wakes it again
                changes = store.trail.size
        return self.is_connected(store, True) and self.is_connected(store, False)

    @override
    def explain(self, reason: Reason) -> bool:
        """The reason is the chain of fixed successors that the removed value would have closed."""
        successors = self.successors
        for last in successors:
            if last.var is reason.var:
                node = reason.value + last.offset
                for _length in range(len(successors) - 1):
                    if not 0 <= node < len(successors):
                        break
                    successor = successors[node]
                    if successor is last:
                        return True
                    node = successor.min()
                    if not successor.cite(reason, Relation.EQ, node):
                        break
        return False

    def is_connected(self, store: Store, forwards: bool) -> bool:
        nodes = self.nodes  # the first `reached` of them have been reached
        reached: i64 = 1
        for done in range(len(nodes)):
            if done == reached:
                return False
            node = nodes[done]
            store.spend(len(nodes) - reached)
            for place in range(reached, len(nodes)):
                other = nodes[place]
                source, target = (node, other) if forwards else (other, node)
                if self.successors[source].contains(target):
                    nodes[place] = nodes[reached]
                    nodes[reached] = other
                    reached += 1
        return True
