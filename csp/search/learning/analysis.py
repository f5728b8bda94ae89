"""From a failure to a nogood: atoms that cannot all hold, of which one is from the newest depth."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp.engine.atom import Relation, implies, opposite_value
from csp.engine.clauses import Literal, literal
from csp.engine.history import ASSUMED
from csp.engine.propagator import Event
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.engine.trail import DECISION
from csp.search.branching.activity import Activities
from csp.tuning import TUNING

# What is known of the atom at a position on the trail.
UNSEEN: Final[i64] = 0
OPAQUE: Final[i64] = 1  # not in the nogood, and not found to follow from it
IMPLIED: Final[i64] = 2  # not in the nogood, but it follows from earlier atoms that are
NEEDED: Final[i64] = 3


@final
class Mark:
    """The atom that the nogood needs from one change, which may be weaker than the change."""

    def __init__(self) -> None:
        self.state = UNSEEN
        self.relation: i64 = 0
        self.value: i64 = 0


@final
class Analysis:
    """Replaces the newest atom by its reason until it is the only one of its depth, which is the
    first unique implication point (Marques-Silva and Sakallah, 1996; Feydy and Stuckey, 2009)."""

    def __init__(self, store: Store, activities: Activities) -> None:
        self.store: Final = store
        self.activities: Final = activities
        self.reason: Final = Reason(store)
        self.history: Final = self.reason.history
        self.marks = vec[Mark]()  # by position on the trail
        self.marked = vec[i64]()  # the positions whose marks are in use
        self.needed: i64 = 0  # the number of atoms in the nogood,
        self.needed_at = vec[i64]()  # and of those from each depth
        self.last_needed = vec[i64]()  # by variable: where to start looking for a stronger atom
        # Reasons are made on demand, so minimisation asks only for cheap ones, and not far back.
        self.look_back: Final[i64] = TUNING.nogoods.minimising_depth
        self.most_cost: Final[i64] = TUNING.nogoods.minimising_cost
        # What the last call of `clause` has found out, besides its result:
        self.refuted_depth: i64 = 0  # no solution lies below the choice at this depth
        self.unit_depth: i64 = 0  # from this depth on, all literals but the first are false
        self.glue: i64 = 0  # the number of depths among the literals

    def clause(self) -> vec[Literal]:
        """Analyse the failure. Returns the nogood's atoms negated, without the assumed ones."""
        self.prepare()
        self.reason.of_failure()
        self.take_reason()
        place = self.history.end
        while self.needed:
            place -= 1
            mark = self.marks[place]
            if mark.state == NEEDED:
                if self.needed_at[self.history.depths[place]] == 1:
                    self.minimise(place)
                    break
                self.release(place, UNSEEN)
                self.pass_by(place)
                self.reason.of_atom(place, mark.relation, mark.value)
                self.take_reason()
        return self.collect(place)

    def prepare(self) -> None:
        store = self.store
        self.history.catch_up()
        while len(self.marks) < store.trail.size:
            self.marks = append(self.marks, Mark())
        while len(self.needed_at) <= store.trail.depth:
            self.needed_at = append(self.needed_at, 0)
        while len(self.last_needed) < len(store.vars):
            self.last_needed = append(self.last_needed, ASSUMED)

    def take_reason(self) -> None:
        reason, atoms = self.reason, self.reason.atoms
        for top in range(0, reason.size, 3):
            place, relation, value = atoms[top], atoms[top + 1], atoms[top + 2]
            if not self.is_covered(place, relation, value, self.history.end):
                self.need(place, relation, value)
        reason.size = 0

    def need(self, place: i64, relation: i64, value: i64) -> None:
        mark, index = self.marks[place], self.history.vars[place]
        if mark.state != NEEDED:
            self.marked = append(self.marked, place)
            self.needed += 1
            self.needed_at[self.history.depths[place]] += 1
            if not self.is_wide_hole(place):
                self.last_needed[index] = max(self.last_needed[index], place)
            self.activities.bump(self.store.vars[index], relation, value)
        elif not implies(relation, value, mark.relation, mark.value):
            # A change has one mark, so two atoms from it are replaced by one that implies both.
            change, x = self.store.trail.changes[place], self.store.vars[index]
            if change.events & Event.FIX:
                relation, value = Relation.EQ, x.min
            else:
                step: i64 = 1 if change.events & Event.MIN else -1
                own = step * value + i64(relation == Relation.NE)
                other = step * mark.value + i64(mark.relation == Relation.NE)
                relation = Relation.GE if step > 0 else Relation.LE
                value = step * max(own, other)
        mark.state, mark.relation, mark.value = NEEDED, relation, value

    def pass_by(self, place: i64) -> None:
        """Nothing from here on is needed any more, so `is_outdone` need not walk back over it."""
        if not self.is_wide_hole(place):
            self.last_needed[self.history.vars[place]] = self.history.previous[place]

    def is_wide_hole(self, place: i64) -> bool:
        """Whether a change took an inner value from a domain too wide for a bitset word. The
        history links such changes in a chain of their own."""
        change = self.store.trail.changes[place]
        return change.events == Event.HOLE and not change.old_bits

    def release(self, place: i64, state: i64) -> None:
        self.marks[place].state = state
        self.needed -= 1
        self.needed_at[self.history.depths[place]] -= 1

    def is_covered(self, place: i64, relation: i64, value: i64, end: i64) -> bool:
        """Whether a marked atom of its variable, from `place` up to `end`, implies this one."""
        return self.covers(place, relation, value) or self.is_outdone(place, relation, value, end)

    def is_outdone(self, place: i64, relation: i64, value: i64, end: i64) -> bool:
        """Whether a marked atom of its variable, after `place` and before `end`, implies it."""
        later = self.last_needed[self.history.vars[place]]
        while later > place:
            if later < end and self.covers(later, relation, value):
                return True
            later = self.history.previous[later]
        return False

    def covers(self, place: i64, relation: i64, value: i64) -> bool:
        mark = self.marks[place]
        return mark.state >= IMPLIED and implies(mark.relation, mark.value, relation, value)

    def minimise(self, newest: i64) -> None:
        """Drop the atoms that follow from the others (Sörensson and Biere, 2009)."""
        candidates = self.marked[:]
        for place in candidates:
            mark = self.marks[place]
            if mark.state == NEEDED and self.is_outdone(
                place, mark.relation, mark.value, newest + 1
            ):
                self.release(place, UNSEEN)
        for place in candidates:
            mark = self.marks[place]
            is_candidate = mark.state == NEEDED and place != newest
            if is_candidate and self.follows(place, mark.relation, mark.value, self.look_back):
                self.release(place, IMPLIED)

    def follows(self, place: i64, relation: i64, value: i64, reach: i64) -> bool:
        """Whether an atom follows from earlier ones of the nogood."""
        reason, cause = self.reason, self.store.trail.changes[place].cause
        if not reach or cause == DECISION:
            return False
        if cause >= 0 and self.store.slots[cause].cost > self.most_cost:
            return False
        bottom = reason.size
        reason.of_atom(place, relation, value)
        while reason.size > bottom:
            reason.size -= 3
            top, atoms = reason.size, reason.atoms
            earlier, relation, value = atoms[top], atoms[top + 1], atoms[top + 2]
            if self.is_covered(earlier, relation, value, place):
                continue
            mark = self.marks[earlier]
            if mark.state == UNSEEN and self.needed_at[self.history.depths[earlier]]:
                self.marked = append(self.marked, earlier)
                mark.relation, mark.value = relation, value
                if self.follows(earlier, relation, value, reach - 1):
                    mark.state = IMPLIED
                    continue
                mark.state = OPAQUE
            reason.size = bottom
            return False
        return True

    def collect(self, newest: i64) -> vec[Literal]:
        """Clear the marks. The newest atom comes first, and the next newest second."""
        history = self.history
        self.refuted_depth = self.unit_depth = self.store.trail.unexplained
        self.glue = 0
        literals = vec[Literal]()
        if self.needed:
            self.refuted_depth = history.depths[newest]
            literals = append(literals, self.take(newest))
        for place in self.marked:
            if self.marks[place].state == NEEDED:
                literals = append(literals, self.take(place))
                if history.depths[place] > self.unit_depth:
                    self.unit_depth = history.depths[place]
                    literals[1], literals[-1] = literals[-1], literals[1]
            self.marks[place].state = UNSEEN
            self.last_needed[history.vars[place]] = ASSUMED
        self.marked = vec[i64]()
        return literals

    def take(self, place: i64) -> Literal:
        mark, x = self.marks[place], self.store.vars[self.history.vars[place]]
        self.release(place, UNSEEN)
        self.glue += i64(self.needed_at[self.history.depths[place]] == 0)
        return literal(x, mark.relation ^ 1, opposite_value(mark.relation, mark.value))
