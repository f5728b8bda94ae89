"""Branching on the atoms of recent failures (VSIDS; Moskewicz and others, 2001)."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.cells import Cell
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.search.branching.value_rules import nearest_phase
from csp.search.strategy import Node, Strategy
from csp.tuning import TUNING


@final
class Activity:
    """The score of the atoms of one kind whose values lie from `low` to `high`: of `x <= v` and its
    opposite if it `is_bound`, and otherwise of `x == v` and its opposite."""

    def __init__(self, var: IntVar, low: i64, high: i64, is_bound: bool, scale: float) -> None:
        self.var: Final = var
        self.low: Final = low
        self.high: Final = high
        self.is_bound: Final = is_bound
        self.scale: Final = scale  # it gets the mean of its atoms' scores, and not their sum
        self.score = 0.0
        self.value = low  # of the last one that had a part in a failure
        self.place: i64 = -1  # in the heap
        self.is_known = False  # it is in the heap, or set aside as decided

    def is_decided(self) -> bool:
        x = self.var
        if x.min == x.max or x.max < self.low or x.min > self.high:
            return True
        return x.max == self.low if self.is_bound else x.after(self.low - 1) > self.high


@final
class Buckets:
    """A variable's activities. Neighbouring values of a wide domain share a *bucket*, so that the
    memory does not grow with the domain."""

    def __init__(self, x: IntVar, most: i64) -> None:
        self.width: Final[i64] = (x.top - x.base) // most + 1
        self.count: Final[i64] = (x.top - x.base) // self.width + 1
        self.scale: Final = min(float(self.count) / float(x.size()), 1.0)
        self.is_boolean: Final = x.top - x.base == 1  # then all its atoms say the same
        self.numbers = vec[i64]()  # in `Activities.scored`, two for each bucket; -1 until needed
        self.saves_phase = True


@final
class Activities(Strategy):
    """A heap of the atoms that have been in a failure, the most active on top."""

    def __init__(self) -> None:
        self.entries = vec[Buckets]()  # by variable
        self.scored = vec[Activity]()
        self.heap = vec[Activity]()
        self.size: i64 = 0
        self.aside: Final[list[Activity]] = []  # taken off the heap, as they were found decided
        self.still_decided: Final = Cell(0)  # how many at the front of `aside` still are
        self.increment = 1.0  # it grows, which is cheaper than letting all the scores decay
        self.decay_factor: Final = TUNING.branching.activity_decay
        self.faded: Final = TUNING.branching.faded_activity
        self.objective: IntVar | None = None
        self.saves_phases = False

    def bump(self, x: IntVar, relation: i64, value: i64) -> None:
        if x.index >= len(self.entries) or x is self.objective:
            return
        buckets = self.entries[x.index]
        value = x.base if buckets.is_boolean else value - i64(relation == Relation.GE)
        entry = self.activity_of(x, buckets, value, buckets.is_boolean or relation >= Relation.LE)
        entry.score += self.increment * entry.scale
        entry.value = value
        if entry.place >= 0:
            self.raise_from(entry.place, entry)
        elif not entry.is_known:
            entry.is_known = True
            self.push(entry)

    def activity_of(self, x: IntVar, buckets: Buckets, value: i64, is_bound: bool) -> Activity:
        while len(buckets.numbers) < 2 * buckets.count:
            buckets.numbers = append(buckets.numbers, -1)
        offset = value - x.base
        bucket = offset if buckets.width == 1 else offset // buckets.width
        place = 2 * bucket + i64(is_bound)
        if buckets.numbers[place] < 0:
            buckets.numbers[place] = len(self.scored)
            low = x.base + bucket * buckets.width
            made = Activity(x, low, low + buckets.width - 1, is_bound, buckets.scale)
            self.scored = append(self.scored, made)
        return self.scored[buckets.numbers[place]]

    def cover(self, store: Store, objective: IntVar | None, earliest: set[IntVar]) -> None:
        """Keep scores for all the variables that the store has by now. Those in `earliest`, such
        as the starts of tasks, are exempt from phase saving, so that they are still tried early."""
        most: i64 = TUNING.branching.buckets
        for index in range(len(self.entries), len(store.vars)):
            store.spend(5)
            self.entries = append(self.entries, Buckets(store.vars[index], most))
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
            for entry in self.scored:
                entry.score *= 1e-100
            self.increment *= 1e-100

    @override
    def branch(self, store: Store, node: Node) -> bool:
        if not store.explains:
            return False
        while len(self.aside) > self.still_decided.value:
            self.push(self.aside.pop())
        while self.size and self.heap[0].is_decided():
            store.spend(4)
            entry = self.pop()
            # Each descent would otherwise have to pass every atom that was ever in a failure.
            is_wide = entry.var.top - entry.var.base > 1
            entry.is_known = not is_wide or entry.score > self.faded * self.increment
            if entry.is_known:
                self.aside.append(entry)
        if len(self.aside) != self.still_decided.value:
            store.set(self.still_decided, len(self.aside))
        if not self.size:
            return False
        self.divide(self.heap[0], node)
        return True

    def divide(self, entry: Activity, node: Node) -> None:
        """The first choice is the one that agrees with the variable's phase."""
        x, value = entry.var, entry.value
        if not entry.is_bound:
            wanted = nearest_phase(x)
            if wanted != value and x.contains(value):
                node.offer_both(x, Relation.NE, value)
            else:
                node.offer_both(x, Relation.EQ, wanted)
            return
        if not x.min <= value < x.max:
            low, high = max(x.min, entry.low), min(x.max - 1, entry.high)
            value = low + (high - low) // 2
        if x.phase <= value:
            node.offer_both(x, Relation.LE, value)
        else:
            node.offer_both(x, Relation.GE, value + 1)

    def push(self, entry: Activity) -> None:
        if self.size == len(self.heap):
            self.heap = append(self.heap, entry)
        self.size += 1
        self.raise_from(self.size - 1, entry)

    def raise_from(self, place: i64, entry: Activity) -> None:
        heap = self.heap
        while place and heap[(place - 1) >> 1].score < entry.score:
            self.put(place, heap[(place - 1) >> 1])
            place = (place - 1) >> 1
        self.put(place, entry)

    def pop(self) -> Activity:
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

    def put(self, place: i64, entry: Activity) -> None:
        self.heap[place] = entry
        entry.place = place
