"""The number of true atoms, and of distinct values."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Atom, Relation, opposite_value, satisfies
from csp.engine.bits import WORD, lowest, popcount
from csp.engine.cells import all_set
from csp.engine.clauses import Literal, literal
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.propagators.all_different.hall_sets import cite_within
from csp.propagators.binary import SCAN_LIMIT
from csp.relaxation.linear_model import LinearModel


@final
class TrueCount(Propagator):
    """Exactly `count` atoms are true. When it is made, none may be decided or be about `count`.

    No atom needs a Boolean variable: when it or its opposite turns false, the store clears its bit
    in `may_hold` or `may_fail`.
    """

    def __init__(self, store: Store, atoms: list[Atom], count: IntVar) -> None:
        super().__init__([count], wake_on=Event.BOUNDS, priority=Priority.FAST, idempotent=True)
        self.count: Final = count
        literals: list[Literal] = []
        for each in atoms:
            store.spend(10)
            literals.append(literal(each.var, each.relation, each.value))
        self.atoms: Final = vec[Literal](literals)
        self.denials: Final = vec[Literal]([atom.opposite() for atom in self.atoms])
        self.may_hold: Final = all_set(len(atoms))
        self.may_fail: Final = all_set(len(atoms))
        for place in range(len(self.atoms)):
            store.spend(5)
            chunk, bit = place // WORD, place % WORD
            self.subscribe(self.atoms[place].var, 0)
            self.atoms[place].subscribe(self._engine_slot, self.may_hold[chunk], bit)
            self.denials[place].subscribe(self._engine_slot, self.may_fail[chunk], bit)
        self._engine_slot.cost = 2 + len(self.may_hold)

    @override
    def propagate(self, store: Store) -> bool:
        count, least = self.count, len(self.atoms)
        most: i64 = 0
        for chunk in range(len(self.may_hold)):
            most += popcount(self.may_hold[chunk].value)
            least -= popcount(self.may_fail[chunk].value)
        if not store.clamp(count, least, most):
            return False
        if least < count.max and count.min < most:
            return True
        forced = self.atoms if count.min == most else self.denials
        for chunk in range(len(self.may_hold)):
            undecided: i64 = self.may_hold[chunk].value & self.may_fail[chunk].value
            while undecided:
                if not store.enforce(forced[WORD * chunk + lowest(undecided)]):
                    return False
                undecided &= undecided - 1
        return store.retire()

    @override
    def explain(self, reason: Reason) -> bool:
        count, size = self.count, len(self.atoms)
        reason.store.spend(4 * size)
        if reason.var is count:
            if reason.relation == Relation.GE:
                return cite_some(reason, self.atoms, reason.value)
            return cite_some(reason, self.denials, size - reason.value)
        low, high = reason.min(count), reason.max(count)
        if is_full(reason, self.atoms, high):
            return reason.add(count, Relation.LE, high) and cite_some(reason, self.atoms, high)
        return reason.add(count, Relation.GE, low) and cite_some(reason, self.denials, size - low)

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        total = model.total([(-1, self.count)])
        for atom in self.atoms:
            model.store.spend(10)
            total.add(1, model.columns.atom(atom))
        model.zero(total)


def contradicts(atom: Atom, reason: Reason) -> bool:
    """Whether the atom is the opposite of the claim."""
    return (
        atom.var is reason.var
        and atom.relation == reason.relation ^ 1
        and atom.value == opposite_value(reason.relation, reason.value)
    )


def is_full(reason: Reason, atoms: "vec[Literal]", most: i64) -> bool:
    """Whether the claim denies one of the atoms, and `most` of the others held."""
    is_denied = False
    for atom in atoms:
        if contradicts(atom, reason):
            is_denied = True
        else:
            most -= i64(reason.holds(atom.var, atom.relation, atom.value))
    return is_denied and most <= 0


def cite_some(reason: Reason, atoms: "vec[Literal]", wanted: i64) -> bool:
    """Cite `wanted` of the atoms that held. Taking the oldest keeps the nogood at few depths."""
    held: list[int] = []  # each is `position on the trail * size + place among the atoms`
    size: i64 = len(atoms)
    for place in range(size):
        atom = atoms[place]
        if atom.is_true() and not contradicts(atom, reason):
            position = reason.history.position(atom.var, atom.relation, atom.value)
            if position < reason.now:
                held.append(position * size + place)
    if len(held) > wanted:
        held.sort()
    for key in held[: max(wanted, 0)]:
        atom = atoms[key % size]
        reason.add(atom.var, atom.relation, atom.value)
    return len(held) >= wanted


@final
class DistinctCount(Propagator):
    """`count` is the number of different values among xs.

    At least: the values in use, plus open variables that can take none of them and lie apart.
    At most: the values in use, plus the open variables, or plus the unused values left to them.
    """

    def __init__(self, xs: list[IntVar], count: IntVar) -> None:
        super().__init__([*xs, count], priority=Priority.SLOW)
        self.xs: Final = xs
        self.count: Final = count

    @override
    def propagate(self, store: Store) -> bool:
        used: set[int] = {x.min for x in self.xs if x.is_fixed()}
        undecided = [x for x in self.xs if not x.is_fixed()]
        unserved: list[tuple[int, int, int]] = []
        unused: set[int] = set()
        for x in undecided:
            store.spend(10 + len(used) + min(x.size(), len(undecided) - len(unused)))
            if not any(x.contains(value) for value in used):
                unserved.append((x.max, x.min, x.index))
            value = x.min
            while value <= x.max and len(unused) < len(undecided):
                if value not in used:
                    unused.add(value)
                value = x.after(value)
        if not store.clamp(self.count, len(used) + len(apart(unserved)), len(used) + len(unused)):
            return False
        for x in undecided:
            if self.count.max == len(used):
                if not store.clamp(x, min(used), max(used)):
                    return False
                lost = [v for v in x.values() if v not in used] if x.size() <= SCAN_LIMIT else []
            else:
                lost = list(used) if self.count.min == len(used) + len(undecided) else []
            store.spend(10 * (len(used) + len(lost)))
            if not all(store.remove(x, each) for each in lost):
                return False
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        count, x = self.count, reason.var
        if x is None or (x is count and count in self.xs):
            return False
        reason.store.spend(30 * len(self.xs))
        holders: dict[int, list[IntVar]] = {}  # by value, the variables that were fixed to it
        for each in self.xs:
            if each is not x and reason.is_fixed(each):
                holders.setdefault(each.min, []).append(each)
        if x is count and reason.relation == Relation.GE:
            return self.cite_different(reason, holders, reason.value)
        if x is count:
            return self.cite_repeats(reason, holders, reason.value) or self.cite_values(reason)
        if reason.relation == Relation.NE and reason.value in holders:
            least = reason.min(count)
            reason.add(holders[reason.value][0], Relation.EQ, reason.value)
            return reason.add(count, Relation.GE, least) and self.cite_repeats(
                reason, holders, least
            )
        used = [value for value in holders if satisfies(value, reason.relation, reason.value)]
        for value in used:
            reason.add(holders[value][0], Relation.EQ, value)
        return reason.cite(count, Relation.LE, len(used))

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        """A detached Boolean for each value says whether it is used."""
        if not model.has_room(10 * sum([int(x.size()) for x in self.xs])):
            return
        columns, total = model.columns, model.total([(-1, self.count)])
        for value, times in model.value_counts([Shifted(x, 0) for x in self.xs]).items():
            is_used = columns.var(IntVar(-1, 0, 1))
            total.add(1, is_used)
            model.at_most_zero(times.negated().add(1, is_used))
            for x in self.xs:
                takes_it = model.total([]).add(1, columns.equals(x, value))
                model.at_most_zero(takes_it.add(-1, is_used))
        model.zero(total)

    def cite_different(self, reason: Reason, holders: dict[int, list[IntVar]], wanted: int) -> bool:
        """Cite `wanted` variables of which no two could be equal."""
        used = list(holders)[:wanted]
        for value in used:
            reason.add(holders[value][0], Relation.EQ, value)
        reason.store.spend(5 * len(used) * len(self.xs))
        unserved = [x for x in self.xs if not any(reason.contains(x, value) for value in used)]
        chosen = apart([(reason.max(x), reason.min(x), x.index) for x in unserved])
        for high, low, index in chosen[: wanted - len(used)]:
            x = reason.store.vars[index]
            reason.add(x, Relation.GE, low)
            reason.add(x, Relation.LE, high)
            for value in used:
                if low < value < high:
                    reason.add(x, Relation.NE, value)
        return len(used) + len(chosen) >= wanted

    def cite_repeats(self, reason: Reason, holders: dict[int, list[IntVar]], most: int) -> bool:
        """Cite enough equal variables to leave at most `most` values. False if there were fewer."""
        wanted = len(self.xs) - most
        if sum([len(equals) - 1 for equals in holders.values()]) < wanted:
            return False
        for value, equals in holders.items():
            if wanted > 0 and len(equals) > 1:
                for x in equals[: wanted + 1]:
                    reason.add(x, Relation.EQ, value)
                wanted -= len(equals) - 1
        return True

    def cite_values(self, reason: Reason) -> bool:
        """Cite that the variables were confined to as few values as the claim says."""
        values: set[int] = set()
        for x in self.xs:
            low, high = reason.min(x), reason.max(x)
            if high - low > SCAN_LIMIT:
                return False
            reason.store.spend(5 * (high - low))
            values.update([value for value in range(low, high + 1) if reason.contains(x, value)])
        for x in self.xs:
            cite_within(reason, Shifted(x, 0), values)
        return len(values) <= reason.value


def apart(intervals: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    """A largest set of disjoint intervals among these, each given as (high, low, name)."""
    chosen: list[tuple[int, int, int]] = []
    for interval in sorted(intervals):
        if not chosen or interval[1] > chosen[-1][0]:
            chosen.append(interval)
    return chosen
