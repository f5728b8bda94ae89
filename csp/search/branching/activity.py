"""Branching on the variables of recent failures (VSIDS; Moskewicz and others, 2001)."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.cells import Cell
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.search.branching.value_rules import nearest_phase, split_towards_phase
from csp.search.strategy import Node, Strategy
from csp.tuning import TUNING


@final
class VarActivity:
    """A variable's activity score, and its place in the heap."""

    def __init__(self, var: IntVar) -> None:
        self.var: Final = var
        self.score = 0.0
        # A wide domain has many atoms that can be in a failure, so each of them counts for less.
        self.scale = 1 / float(max(var.max - var.min, 1))
        self.place: i64 = -1  # in the heap
        self.saves_phase = True
        self.is_known = False  # it is in the heap, or set aside as fixed
        self.relation: i64 = 0  # the atom in which it last had a part in a failure
        self.value: i64 = 0


@final
class Activities(Strategy):
    """A heap of the variables that have been in a failure, the most active on top."""

    def __init__(self) -> None:
        self.entries = vec[VarActivity]()  # by variable
        self.heap = vec[VarActivity]()
        self.size: i64 = 0
        self.aside: Final[list[VarActivity]] = []  # taken off the heap, as they were found fixed
        self.still_fixed: Final = Cell(0)  # how many at the front of `aside` are still fixed
        self.increment = 1.0  # it grows, which is cheaper than letting all the scores decay
        self.decay_factor: Final = TUNING.branching.activity_decay
        self.objective: IntVar | None = None
        self.saves_phases = False

    def bump(self, x: IntVar, relation: i64, value: i64) -> None:
        if x.index >= len(self.entries) or x is self.objective:
            return
        entry = self.entries[x.index]
        entry.score += self.increment * entry.scale
        entry.relation, entry.value = relation, value
        if entry.place >= 0:
            self.raise_from(entry.place, entry)
        elif not entry.is_known:
            entry.is_known = True
            self.push(entry)

    def cover(self, store: Store, objective: IntVar | None, earliest: set[IntVar]) -> None:
        """Keep scores for all the variables that the store has by now. Those in `earliest`, such
        as the starts of tasks, are exempt from phase saving, so that they are still tried early."""
        for index in range(len(self.entries), len(store.vars)):
            store.spend(5)
            self.entries = append(self.entries, VarActivity(store.vars[index]))
        self.objective = objective
        for x in earliest:
            self.entries[x.index].saves_phase = False

    def save_phases(self, store: Store) -> None:
        """Phase saving: before the newest level is undone, move each phase into what is left of
        its domain. The search then finds its way back to the parts that it had solved."""
        for place in range(store.trail.level_start(), store.trail.size):
            index = store.trail.changes[place].var
            if index < len(self.entries) and self.entries[index].saves_phase:
                x = store.vars[index]
                x.phase = min(max(x.phase, x.min), x.max)

    def decay(self) -> None:
        self.increment /= self.decay_factor
        if self.increment > 1e100:
            for entry in self.entries:
                entry.score *= 1e-100
            self.increment *= 1e-100

    @override
    def branch(self, store: Store, node: Node) -> bool:
        if not store.explains:
            return False
        while len(self.aside) > self.still_fixed.value:
            self.push(self.aside.pop())
        while self.size and self.heap[0].var.is_fixed():
            self.aside.append(self.pop())
        if len(self.aside) != self.still_fixed.value:
            store.set(self.still_fixed, len(self.aside))
        if not self.size:
            return False
        self.divide(self.heap[0], node)
        return True

    def divide(self, entry: VarActivity, node: Node) -> None:
        x = entry.var
        last_low = entry.value - i64(entry.relation == Relation.GE)
        if entry.relation >= Relation.LE and x.min <= last_low < x.max:
            if x.phase <= last_low:
                node.offer_both(x, Relation.LE, last_low)
            else:
                node.offer_both(x, Relation.GE, last_low + 1)
        elif entry.relation >= Relation.LE:
            split_towards_phase(x, node)
        else:
            node.offer_both(x, Relation.EQ, nearest_phase(x))

    def push(self, entry: VarActivity) -> None:
        if self.size == len(self.heap):
            self.heap = append(self.heap, entry)
        self.size += 1
        self.raise_from(self.size - 1, entry)

    def raise_from(self, place: i64, entry: VarActivity) -> None:
        heap = self.heap
        while place and heap[(place - 1) >> 1].score < entry.score:
            self.put(place, heap[(place - 1) >> 1])
            place = (place - 1) >> 1
        self.put(place, entry)

    def pop(self) -> VarActivity:
        heap, top = self.heap, self.heap[0]
        self.size -= 1
        last = heap[self.size]
        place: i64 = 0
        while 2 * place + 1 < self.size:
            child = 2 * place + 1
            child += i64(child + 1 < self.size and heap[child + 1].score > heap[child].score)
            if heap[child].score <= last.score:
                break
            self.put(place, heap[child])
            place = child
        self.put(place, last)
        top.place = -1
        return top

    def put(self, place: i64, entry: VarActivity) -> None:
        self.heap[place] = entry
        entry.place = place
