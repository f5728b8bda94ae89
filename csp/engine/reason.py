"""Reasons: the atoms from which a pruning or a failure followed, asked for only when needed."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp.engine.atom import Atom, Relation, is_true, opposite_value
from csp.engine.bits import ONE, between, highest, lowest
from csp.engine.cycles import CYCLE
from csp.engine.errors import ModelError
from csp.engine.history import ASSUMED, History
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.engine.trail import BOTH_BOUNDS, Change


@final
class Reason:
    """What `Propagator.explain` gets: a claim, the domains of that time, and room for atoms.

    The claim is `var relation value`. It is what the propagator enforced, or for a bound perhaps
    a weaker one. `var` is None if the propagator failed, or `is_refuted`, without a pruning.
    """

    def __init__(self, store: "Store") -> None:
        self.var: IntVar | None = None
        self.relation: i64 = 0
        self.value: i64 = 0
        self.store: Final = store
        self.history: Final = History(store)
        self.now: i64 = 0  # the position on the trail before which the atoms must hold
        self.cause: i64 = 0
        self.size: i64 = 0
        self.atoms = vec[i64]()  # a stack: for each atom its position, relation and value

    # The domains just before the pruning

    def min(self, x: IntVar) -> i64:
        """The smallest value that `x` had just before the pruning."""
        return self.history.min_at(x, self.now)

    def max(self, x: IntVar) -> i64:
        """The largest value that `x` had just before the pruning."""
        return self.history.max_at(x, self.now)

    def is_fixed(self, x: IntVar) -> bool:
        """Whether `x` had only one value just before the pruning."""
        return x.is_fixed() and self.history.newest[x.index] < self.now

    def contains(self, x: IntVar, value: i64) -> bool:
        """Whether `x` still had `value` just before the pruning."""
        return not self.holds(x, Relation.NE, value)

    def holds(self, x: IntVar, relation: i64, value: i64) -> bool:
        """Whether the atom `x relation value` was true just before the pruning."""
        return is_true(x, relation, value) and self.history.position(x, relation, value) < self.now

    def is_assumed(self, x: IntVar, relation: i64, value: i64) -> bool:
        """Whether an atom held at the root or in an unexplained level, so reasons omit it."""
        return is_true(x, relation, value) and self.history.position(x, relation, value) == ASSUMED

    # The atoms

    def add(self, x: IntVar, relation: i64, value: i64) -> bool:
        """Add an atom that held. Returns True."""
        if not self.cite(x, relation, value):
            raise ModelError(f"explain() gave {Atom(x, relation, value)}, which did not hold yet")
        return True

    def cite(self, x: IntVar, relation: i64, value: i64) -> bool:
        """Add an atom if it held. Returns whether it did."""
        if not is_true(x, relation, value):
            return False
        position = self.history.position(x, relation, value)
        if position >= self.now:
            return False
        if position != ASSUMED:
            self._push(position, relation, value)
        return True

    def add_domain(self, x: IntVar) -> bool:
        """Add all that was known of `x`. Returns True."""
        low, high = self.min(x), self.max(x)
        if low == high:
            return self.add(x, Relation.EQ, low)
        self._add_holes(x, low, high)
        return self.add(x, Relation.GE, low) and self.add(x, Relation.LE, high)

    def add_others(self) -> bool:
        """Add the domains of the scope, but for that of the claim's variable. Returns True."""
        for x in self.store.slots[self.cause].scope:
            if x is not self.var:
                self.add_domain(x)
        return True

    def add_confinement(self, x: IntVar, allowed: i64) -> None:
        """Add what confined a one-word domain to the `allowed` bits, in few atoms."""
        possible = self.history.bits_at(x, self.history.start)
        lost, allowed = possible & ~allowed, possible & allowed
        if lost & (lost - 1) and self.is_fixed(x):
            self.add(x, Relation.EQ, x.min)
            return
        below, above = lost & ((allowed & -allowed) - 1), lost & -(ONE << highest(allowed))
        if below & (below - 1):
            self.add(x, Relation.GE, x.base + highest(below) + 1)
            lost ^= below
        if above & (above - 1):
            self.add(x, Relation.LE, x.base + lowest(above) - 1)
            lost ^= above
        while lost:
            self.add(x, Relation.NE, x.base + lowest(lost))
            lost &= lost - 1

    def _add_holes(self, x: IntVar, low: i64, high: i64) -> None:
        history = self.history
        if low > high:
            return
        if x.bits:
            lost = history.bits_at(x, history.start) & ~history.bits_at(x, self.now)
            lost &= between(low - x.base, high - x.base)
            while lost:
                self.add(x, Relation.NE, x.base + lowest(lost))
                lost &= lost - 1
        else:
            place = history.newest_hole[x.index]
            while place != ASSUMED:
                value = history.trail.changes[place].value
                if low <= value <= high and place < self.now:
                    self._push(place, Relation.NE, value)
                place = history.previous[place]
                self.store.spend(1)

    def _push(self, position: i64, relation: i64, value: i64) -> None:
        while len(self.atoms) < self.size + 3:
            self.atoms = append(self.atoms, 0)
        self.atoms[self.size] = position
        self.atoms[self.size + 1] = relation
        self.atoms[self.size + 2] = value
        self.size += 3

    # Asking for a reason. The caller has brought the history up to date.

    def of_failure(self) -> None:
        """Push atoms that hold, and cannot hold together."""
        store = self.store
        self.now, self.cause = store.trail.size, store.cause
        if store.refused == CYCLE:
            for atom in store.cycles.reason:
                self.add(atom.var, atom.relation, atom.value)
            return
        if store.refused < 0 or store.refused_cause != store.cause:
            self._claim(None, 0, 0)
            return
        x, relation, value = store.vars[store.refused], store.refused_relation, store.refused_value
        if relation >= Relation.LE:
            value = x.min - 1 if relation == Relation.LE else x.max + 1
        self._claim(x, relation, value)
        self.add(x, relation ^ 1, opposite_value(relation, value))

    def of_atom(self, position: i64, relation: i64, value: i64) -> None:
        """Push the reason for an atom that propagation made true at this position."""
        change = self.store.trail.changes[position]
        x = self.store.vars[change.var]
        self.now, self.cause = position, change.cause
        if change.relation == Relation.EQ or change.relation == relation == Relation.NE:
            self._claim(x, change.relation, change.value)
        elif relation == Relation.NE:
            if value < change.value:
                self._claim(x, Relation.GE, value + 1)
            else:
                self._claim(x, Relation.LE, value - 1)
        else:
            if relation != Relation.LE:
                self._of_bound(change, x, Relation.GE, value)
            if relation != Relation.GE:
                self._of_bound(change, x, Relation.LE, value)

    def _of_bound(self, change: Change, x: IntVar, relation: i64, value: i64) -> None:
        """A bound may have skipped holes beyond what its cause asked for: add those too."""
        step: i64 = 1 if relation == Relation.GE else -1
        old = change.old_min if step > 0 else change.old_max
        if old * step >= value * step:
            self.add(x, relation, value)
            return
        if change.relation == relation or change.relation == BOTH_BOUNDS:
            reached = step * min(step * value, step * change.value)
            self._claim(x, relation, reached)
        else:
            reached = old + step
            self.add(x, relation, old)
            self._claim(x, Relation.NE, old)
        if step > 0:
            self._add_holes(x, reached, value - 1)
        else:
            self._add_holes(x, value + 1, reached)

    def _claim(self, x: IntVar | None, relation: i64, value: i64) -> None:
        if self.cause < 0:
            return  # the objective's bound and proved facts hold everywhere
        self.var, self.relation, self.value = x, relation, value
        slot, size = self.store.slots[self.cause], self.size
        if not slot.propagator.explain(self):
            self.size = size
            for each in slot.scope:
                self.add_domain(each)
        self.store.spend(10 + 3 * slot.cost + 2 * (self.size - size))
