"""Circuits and routes. Every value is already known to be a valid place."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.propagator import Event, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store


@final
class NoSubtour(Propagator):
    """The successors, which are all different, form one cycle through the nodes that are not
    skipped. With `may_skip`, a node that is its own successor is skipped.

    It keeps each chain from returning to its own start while a node outside must be visited. One
    such node is the root: any node that it cannot reach, or be reached from, must be skipped.
    """

    def __init__(self, successors: list[Shifted], may_skip: bool) -> None:
        events = Event.DOMAIN if may_skip else Event.FIX
        super().__init__([each.var for each in successors], wake_on=events)
        self.successors: Final = vec[Shifted](successors)
        self.may_skip: Final = may_skip
        self.nodes: Final = vec[i64](range(len(successors)))
        self.entered: Final = vec[bool]([False] * len(successors))

    def is_required(self, node: i64) -> bool:
        return not self.may_skip or not self.successors[node].contains(node)

    @override
    def propagate(self, store: Store) -> bool:
        successors, entered = self.successors, self.entered
        size = len(successors)
        required: i64 = 0
        root: i64 = 0
        for node in range(size - 1, -1, -1):
            entered[node] = False
            if self.is_required(node):
                required += 1
                root = node
        for successor in successors:
            if successor.var.is_fixed():
                if not 0 <= successor.min() < size or entered[successor.min()]:
                    return False
                entered[successor.min()] = True
        changes = store.trail.size
        for start in range(size):
            if not entered[start]:
                end = start
                visited = i64(self.is_required(start))
                while successors[end].var.is_fixed():
                    end = successors[end].min()
                    visited += i64(self.is_required(end))
                last = successors[end]
                is_short = visited < required and (end != start or not self.may_skip)
                if is_short and not store.remove(last.var, start - last.offset):
                    return False
                if store.trail.size != changes and last.var.is_fixed():
                    return True  # the chains have changed; this wakes it again
                changes = store.trail.size
        return not required or (
            self.connect(store, root, True) and self.connect(store, root, False)
        )

    def connect(self, store: Store, root: i64, forwards: bool) -> bool:
        for place in range(self.search(store, None, root, forwards), len(self.nodes)):
            node = self.nodes[place]
            successor = self.successors[node]
            if self.is_required(node) or not store.assign(successor.var, node - successor.offset):
                return False
        return True

    def search(self, store: Store, past: Reason | None, root: i64, forwards: bool) -> i64:
        """Bring the nodes that the root reaches to the front of `nodes`, and count them."""
        nodes = self.nodes
        for node in range(len(nodes)):
            nodes[node] = node
        nodes[0], nodes[root] = root, 0
        reached: i64 = 1
        for done in range(len(nodes)):
            if done == reached:
                break
            node = nodes[done]
            store.spend(len(nodes) - reached)
            for place in range(reached, len(nodes)):
                other = nodes[place]
                source = self.successors[node if forwards else other]
                value = (other if forwards else node) - source.offset
                if source.var.contains(value) or (
                    past is not None and past.contains(source.var, value)
                ):
                    nodes[place] = nodes[reached]
                    nodes[reached] = other
                    reached += 1
        return reached

    @override
    def explain(self, reason: Reason) -> bool:
        if reason.var is None:
            return self.explain_failure(reason)
        for node in range(len(self.successors)):
            successor = self.successors[node]
            if successor.var is reason.var:
                size, target = reason.size, reason.value + successor.offset
                if reason.relation == Relation.NE:
                    if self.explain_chain(reason, target, node):
                        return True
                elif target == node and self.explain_cut(reason, self.required(reason, []), node):
                    return True
                reason.size = size
        return False

    def required(self, reason: Reason, others: list[int]) -> i64:
        """Cite a node besides these that could not be skipped, and return it; or else -1."""
        excluded = set(others)
        for node in range(len(self.successors)):
            if node not in excluded and self.cite_required(reason, node):
                return node
        return -1

    def cite_required(self, reason: Reason, node: i64) -> bool:
        return not self.may_skip or self.successors[node].cite(reason, Relation.NE, node)

    def explain_chain(self, reason: Reason, start: i64, end: i64) -> bool:
        """Cite the fixed successors that the removed value would have made a short cycle of."""
        chain: list[int] = [start]
        node = start
        while node != end:
            if not 0 <= node < len(self.successors) or len(chain) > len(self.successors):
                return False
            successor = self.successors[node]
            node = successor.min()
            if not successor.cite(reason, Relation.EQ, node):
                return False
            chain.append(node)
        return (start != end or not self.may_skip) and self.required(reason, chain) >= 0

    def explain_failure(self, reason: Reason) -> bool:
        root = self.required(reason, [])
        for side in range(2 if root >= 0 else 0):
            for place in range(self.search(reason.store, None, root, not side), len(self.nodes)):
                if self.cite_required(reason, self.nodes[place]):
                    return self.explain_cut(reason, root, self.nodes[place])
        return False

    def explain_cut(self, reason: Reason, first: i64, second: i64) -> bool:
        """Cite that no arc left a set of nodes that holds just one of `first` and `second`."""
        if first < 0:
            return False
        best: list[int] = []
        for side in range(2):
            reached = self.search(reason.store, reason, second if side else first, True)
            nodes: list[int] = [self.nodes[place] for place in range(reached)]
            if (first if side else second) not in nodes and (not best or len(nodes) < len(best)):
                best = nodes
        inside = set(best)
        for node in best:
            successor = self.successors[node]
            reason.store.spend(len(self.nodes))
            if successor.min() in inside and successor.cite(reason, Relation.EQ, successor.min()):
                continue
            for other in range(len(self.nodes)):
                if other not in inside:
                    successor.cite(reason, Relation.NE, other)
        return bool(best)


@final
class ToDepot(Propagator):
    """The successors lead each node to the depot, unless it is its own successor. Only the depot
    has several predecessors. It keeps each chain from returning to its own start."""

    def __init__(self, successors: list[Shifted], depot: i64) -> None:
        super().__init__([each.var for each in successors], wake_on=Event.FIX)
        self.successors: Final = vec[Shifted](successors)
        self.depot: Final = depot
        self.entered: Final = vec[bool]([False] * len(successors))

    def following(self, node: i64) -> i64:
        """The next stop of its chain, or -1 if the chain ends here."""
        successor = self.successors[node]
        to = successor.min()
        is_stop = 0 <= to < len(self.successors) and to != self.depot and to != node
        return to if is_stop and successor.var.is_fixed() else i64(-1)

    @override
    def propagate(self, store: Store) -> bool:
        entered, size = self.entered, len(self.successors)
        links: i64 = 0
        for node in range(size):
            entered[node] = False
        for node in range(size):
            to = self.following(node)
            if to >= 0:
                if entered[to]:
                    return False
                entered[to] = True
                links += 1
        for start in range(size):
            end = start
            while not entered[start] and self.following(end) >= 0:
                end = self.following(end)
                links -= 1
            last = self.successors[end]
            if end != start and not last.var.is_fixed():
                if not store.remove(last.var, start - last.offset):
                    return False
                if last.var.is_fixed():
                    return True  # the chains have changed; this wakes it again
        return not links  # a link that is on no chain is on a cycle

    @override
    def explain(self, reason: Reason) -> bool:
        for node in range(len(self.successors)):
            successor, size = self.successors[node], reason.size
            if reason.var is None:
                start = self.following(node)
                is_meant = start >= 0 and successor.cite(reason, Relation.EQ, start)
            else:
                start = reason.value + successor.offset
                is_meant = successor.var is reason.var and reason.relation == Relation.NE
            if is_meant and self.cite_chain(reason, start, node):
                return True
            reason.size = size
        return False

    def cite_chain(self, reason: Reason, start: i64, end: i64) -> bool:
        if not 0 <= start < len(self.successors):
            return False
        node = start
        for _step in range(len(self.successors)):
            to = self.following(node)
            if to < 0 or not self.successors[node].cite(reason, Relation.EQ, to):
                return False
            if to == end:
                return start != end
            node = to
        return False
