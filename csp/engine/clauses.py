"""Clauses over atoms, given or learned, with two watched literals (Moskewicz and others, 2001).

A clause sleeps while two of its literals are not false, and un-choosing never has to touch it.
"""

from typing import TYPE_CHECKING, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Atom, Relation, opposite_value, satisfies
from csp.engine.bits import ONE, between, first_from, popcount
from csp.engine.cells import Cell
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator, Slot
from csp.engine.trail import Change

if TYPE_CHECKING:
    from csp.engine.reason import Reason
    from csp.engine.store import Store
    from csp.relaxation.linear_model import LinearModel


@final
class Clause(Propagator):
    """At least one literal is true. The first two are watched."""

    def __init__(self, atoms: list[Atom], is_learned: bool = False) -> None:
        super().__init__([], priority=Priority.IMMEDIATE)
        self._engine_slot.is_learned = is_learned
        self.literals = vec[Literal]()
        self.resume: i64 = 2  # where the last search for a literal to watch ended
        self.glue: i64 = 0  # of a nogood, its LBD: how many depths its literals came from
        self.activity: i64 = 0  # how often it has served as a reason lately
        for atom in atoms:
            self.subscribe(atom.var, 0)
        distinct = dict.fromkeys([literal(each.var, each.relation, each.value) for each in atoms])
        self.fill(vec[Literal](distinct), is_permanent=True)

    def fill(self, literals: "vec[Literal]", is_permanent: bool = False) -> None:
        """Replace the literals, so that a slot can be reused. `sweep` drops the old watches."""
        for each in self.literals:
            each.uses -= 1
        for each in literals:
            each.uses += 1
        self.literals = literals
        self.resume = 2
        if len(literals) == 2 and is_permanent:
            literals[0].add_binary(literals[1], self._engine_slot)
            literals[1].add_binary(literals[0], self._engine_slot)
        elif len(literals) > 1:
            literals[0].watch(self, literals[1])
            literals[1].watch(self, literals[0])

    @override
    def propagate(self, store: "Store") -> bool:
        """Handles a clause of under two literals. `Literal.alert` propagates the longer ones."""
        literals = self.literals
        return len(literals) > 1 or (len(literals) == 1 and store.enforce(literals[0]))

    @override
    def explain(self, reason: "Reason") -> bool:
        self.activity += 1
        for each in self.literals:
            reason.cite(each.var, each.relation ^ 1, opposite_value(each.relation, each.value))
        return True

    @override
    def _engine_relax(self, model: "LinearModel") -> None:
        model.add_clause(self)

    @override
    def _engine_variables(self) -> list[IntVar]:
        return self._engine_slot.scope or [each.var for each in self.literals]

    def unwatched_candidate(self) -> i64:
        """The place of a literal past the first two that is not false, or 0."""
        literals = self.literals
        for place in range(self.resume, len(literals)):
            if not literals[place].is_false():
                self.resume = place
                return place
        for place in range(2, self.resume):
            if not literals[place].is_false():
                self.resume = place
                return place
        return 0


@final
class Subscription:
    """A propagator's subscription to a literal: when that turns false, a bit of `cell` is
    cleared and the propagator wakes. A literal's subscriptions form a linked list."""

    def __init__(self, slot: Slot, cell: Cell, bit: i64, following: "Subscription | None") -> None:
        self.slot: Final = slot
        self.cell: Final = cell
        self.mask: Final = ONE << bit
        self.following: Final = following

    def deliver(self, store: "Store") -> None:
        word: i64 = self.cell.value
        if word & self.mask:
            store.set(self.cell, word ^ self.mask)
            store.wake(self.slot)


@final
class Literal(Atom):
    """An atom that occurs in clauses, with its watch list."""

    def __init__(self, var: IntVar, relation: i64, value: i64) -> None:
        super().__init__(var, relation, value)
        self.uses: i64 = 0
        self.size: i64 = 0  # of the watch list
        self.subscriptions: Subscription | None = None
        self.clauses = vec[Clause]()
        self.blockers = vec[Literal]()  # for each clause a literal that, while true, satisfies it
        # A permanent binary clause needs no watches. For each, the other literal and the clause:
        self.others = vec[Literal]()
        self.causes = vec[Slot]()

    def opposite(self) -> "Literal":
        return literal(self.var, self.relation ^ 1, opposite_value(self.relation, self.value))

    def subscribe(self, slot: Slot, cell: Cell, bit: i64) -> None:
        """When it turns false, clear that bit and wake that slot."""
        self.uses += 1
        self.subscriptions = Subscription(slot, cell, bit, self.subscriptions)

    def is_watched(self) -> bool:
        return self.subscriptions is not None or self.size + len(self.others) > 0

    def add_binary(self, other: "Literal", cause: Slot) -> None:
        self.others = append(self.others, other)
        self.causes = append(self.causes, cause)

    def watch(self, clause: Clause, blocker: "Literal") -> None:
        if self.size == len(self.clauses):
            self.clauses = append(self.clauses, clause)
            self.blockers = append(self.blockers, blocker)
        else:
            self.clauses[self.size] = clause
            self.blockers[self.size] = blocker
        self.size += 1

    def alert(self, store: "Store") -> bool:
        """Unit propagation for a literal that has turned false: each clause that watches it finds
        another to watch, or enforces the only one left."""
        store.propagations += 1
        store.spend(2 + 3 * self.size + len(self.others))
        subscription = self.subscriptions
        while subscription is not None:
            subscription.deliver(store)
            subscription = subscription.following
        for place in range(len(self.others)):
            other = self.others[place]
            if not other.is_true():
                store.cause = self.causes[place].index
                if not store.enforce(other):
                    return False
        index: i64 = 0
        while index < self.size:
            if not self.blockers[index].is_true():
                clause = self.clauses[index]
                literals = clause.literals
                if literals[0] is self:
                    literals[0] = literals[1]
                    literals[1] = self
                first = literals[0]
                if not first.is_true():
                    place = clause.unwatched_candidate()
                    if place:
                        literals[1] = literals[place]
                        literals[place] = self
                        literals[1].watch(clause, first)
                        self.size -= 1
                        self.clauses[index] = self.clauses[self.size]
                        self.blockers[index] = self.blockers[self.size]
                        continue
                    store.cause = clause._engine_slot.index
                    if not store.enforce(first):
                        return False
                self.blockers[index] = first
            index += 1
        return True

    def sweep(self) -> None:
        """Drop the watches of clauses that have been emptied."""
        clauses, blockers, size = self.clauses, self.blockers, self.size
        self.clauses = vec[Clause]()
        self.blockers = vec[Literal]()
        self.size = 0
        for index in range(size):
            if len(clauses[index].literals):
                self.watch(clauses[index], blockers[index])


@final
class LiteralList:
    """A variable's literals of one relation, by ascending value."""

    def __init__(self) -> None:
        self.literals = vec[Literal]()
        self.values = vec[i64]()
        self.bits: i64 = 0  # the values again, if the domain is one word

    def find(self, x: IntVar, relation: i64, value: i64) -> Literal:
        place = first_from(self.values, value)
        if place == len(self.values) or self.values[place] != value:
            self.insert(place, Literal(x, relation, value))
        return self.literals[place]

    def insert(self, place: i64, new: Literal) -> None:
        self.literals = append(self.literals, new)
        self.values = append(self.values, 0)
        for later in range(len(self.values) - 1, place, -1):
            self.literals[later] = self.literals[later - 1]
            self.values[later] = self.values[later - 1]
        self.literals[place], self.values[place] = new, new.value
        if new.var.bits:
            self.bits |= ONE << (new.value - new.var.base)

    def alert_bits(self, store: "Store", falsified: i64) -> bool:
        falsified &= self.bits
        while falsified:
            each = self.literals[popcount(self.bits & ((falsified & -falsified) - 1))]
            if not each.alert(store):
                return False
            falsified &= falsified - 1
        return True

    def alert_between(self, store: "Store", low: i64, high: i64) -> bool:
        place = first_from(self.values, low)
        while place < len(self.values) and self.values[place] <= high:
            each = self.literals[place]
            store.spend(3)
            if each.is_watched() and each.is_false() and not each.alert(store):
                return False
            place += 1
        return True

    def sweep(self) -> bool:
        """Drop emptied clauses, and the literals that none uses. Returns whether any is left."""
        literals = self.literals
        self.literals, self.values, self.bits = vec[Literal](), vec[i64](), 0
        for each in literals:
            if each.uses:
                each.sweep()
                self.insert(len(self.values), each)
        return len(self.values) > 0


@final
class Literals:
    """A variable's literals. Only atoms that are in a clause get one, so any domain is cheap."""

    def __init__(self, x: IntVar) -> None:
        self.is_low: Literal | None = None  # a variable of two values has only these two
        self.is_high: Literal | None = None
        self.lists: Final = vec[LiteralList](  # by relation
            [] if x.top - x.base == 1 else [LiteralList() for _ in range(4)]
        )

    def side(self, x: IntVar, is_high: bool) -> Literal:
        if self.is_low is None or self.is_high is None:
            self.is_low = Literal(x, Relation.LE, x.base)
            self.is_high = Literal(x, Relation.GE, x.top)
        return self.is_high if is_high else self.is_low

    def alert(self, store: "Store", x: IntVar, change: Change) -> bool:
        """Propagate the literals that the change has made false."""
        if x.top - x.base == 1:
            denied = self.is_high if x.min == x.base else self.is_low
            return denied is None or denied.alert(store)
        low, high, events = change.old_min, change.old_max, change.events
        if events & Event.MIN and not self.alert_of(store, x, Relation.LE, low, x.min - 1):
            return False
        if events & Event.MAX and not self.alert_of(store, x, Relation.GE, x.max + 1, high):
            return False
        if events & Event.FIX and not self.alert_of(store, x, Relation.NE, x.min, x.min):
            return False
        if change.relation == Relation.NE:
            low = high = change.value
        elif change.relation == Relation.LE:
            low = change.value + 1
        elif change.relation == Relation.GE:
            high = change.value - 1
        if x.bits:
            lost = change.old_bits & ~x.bits & between(low - x.base, high - x.base)
            return self.lists[Relation.EQ].alert_bits(store, lost)
        return self.lists[Relation.EQ].alert_between(store, low, high)

    def alert_of(self, store: "Store", x: IntVar, relation: i64, low: i64, high: i64) -> bool:
        if x.bits:
            return self.lists[relation].alert_bits(store, between(low - x.base, high - x.base))
        return self.lists[relation].alert_between(store, low, high)

    def sweep(self) -> bool:
        """Drop emptied clauses, and the literals that none uses. Returns whether any is left."""
        is_used = False
        for each in self.lists:
            is_used = each.sweep() or is_used
        if self.is_low is not None and self.is_high is not None:
            self.is_low.sweep()
            self.is_high.sweep()
            return self.is_low.uses + self.is_high.uses > 0
        return is_used


def literal(x: IntVar, relation: i64, value: i64) -> Literal:
    """The literal for an atom. It is made once, so that all clauses share its watch list."""
    if x.literals is None:
        x.literals = Literals(x)
    if x.top - x.base == 1:
        is_high = satisfies(x.top, relation, value)
        if is_high != satisfies(x.base, relation, value):
            return x.literals.side(x, is_high)
    elif x.base <= value <= x.top:
        return x.literals.lists[relation].find(x, relation, value)
    return Literal(x, relation, value)  # its truth is constant, so it needs no watch list
