"""Looking a value up in an array. The index is already known to lie inside it."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Atom, Relation, satisfies
from csp.engine.bits import WORD, lowest, popcount, shifted
from csp.engine.cells import Cell, all_set
from csp.engine.inequality import Inequality, difference
from csp.engine.intvar import IntVar
from csp.engine.propagator import Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.propagators.binary import confine, explain_apart
from csp.relaxation.linear_model import LinearModel


@final
class RuledOut:
    """Cites values that an index had lost, in ascending order. A run of them at either end of
    its domain takes one bound, which says the same in fewer atoms."""

    def __init__(self, reason: Reason, index: IntVar) -> None:
        self.reason: Final = reason
        self.index: Final = index
        self.first: Final = reason.history.min_at(index, 0)
        self.last: Final = reason.history.max_at(index, 0)
        self.start = self.first  # the current run goes from here
        self.end = self.first  # to just before here

    def add(self, value: i64) -> bool:
        """Note a value for citing. Returns whether the index had lost it."""
        if not self.reason.holds(self.index, Relation.NE, value):
            return False
        if value != self.end:
            self.cite()
            self.start = value
        self.end = value + 1
        return True

    def cite(self) -> bool:
        """Cite the current run. Returns True."""
        reason, index = self.reason, self.index
        if self.start == self.first:
            return reason.add(index, Relation.GE, self.end)
        if self.end > self.last:
            return reason.add(index, Relation.LE, self.start - 1)
        for value in range(self.start, self.end):
            reason.add(index, Relation.NE, value)
        return True


@final
class ConstantElement(Propagator):
    """array[index] == z. Domain consistent, except that it makes no holes in an auxiliary
    variable z that no other propagator or clause would notice."""

    def __init__(self, array: list[int], index: Shifted, z: IntVar, is_auxiliary: bool) -> None:
        super().__init__([index.var, z], priority=Priority.FAST, idempotent=True)
        ascending = sorted(range(len(array)), key=array.__getitem__)
        offset: int = index.offset
        self.entries: Final = vec[i64](sorted(array))
        self.places: Final = vec[i64]([place - offset for place in ascending])
        self.array: Final = vec[i64](array)
        self.offset: Final = index.offset
        self.live: Final = all_set(len(array))  # a bit for each entry that could still be chosen
        self.index: Final = index.var
        self.z: Final = z
        self.is_auxiliary: Final = is_auxiliary
        self.is_trimmed: Final = Cell(0)

    @override
    def propagate(self, store: Store) -> bool:
        entries, index, z = self.entries, self.index, self.z
        low, high = z.max + 1, z.min - 1
        orphans: i64 = 0  # whether z has lost the support of a value
        for chunk in range(len(self.live)):
            word: i64 = self.live[chunk].value
            kept, rest = word, word
            store.spend(popcount(word))
            while rest:
                rank = WORD * chunk + lowest(rest)
                if not z.contains(entries[rank]):
                    kept ^= rest & -rest
                    if not store.remove(index, self.places[rank]):
                        return False
                elif index.contains(self.places[rank]):
                    low, high = min(low, entries[rank]), entries[rank]
                else:
                    kept ^= rest & -rest
                    orphans = 1
                rest &= rest - 1
            if kept != word:
                store.set(self.live[chunk], kept)
        if not store.clamp(z, low, high):
            return False
        if not self.is_trimmed.value:
            store.set(self.is_trimmed, 1)
        elif not orphans or (self.is_auxiliary and len(z.on_hole) == 1 and z.literals is None):
            return True
        return self.punch_holes(store)

    def punch_holes(self, store: Store) -> bool:
        z, supported = self.z, self.z.min
        for chunk in range(len(self.live)):
            rest: i64 = self.live[chunk].value
            while rest:
                entry = self.entries[WORD * chunk + lowest(rest)]
                while supported < entry:
                    supported = z.after(supported)
                    if supported < entry:
                        store.remove(z, supported)
                rest &= rest - 1
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        index, z = self.index, self.z
        if reason.var is None or index is z:
            return False
        if reason.var is index:
            entry = self.array[reason.value + self.offset]
            return (
                reason.cite(z, Relation.LE, entry - 1)
                or reason.cite(z, Relation.GE, entry + 1)
                or reason.cite(z, Relation.NE, entry)
            )
        if reason.is_fixed(index):
            return reason.add_domain(index)
        ruled_out = RuledOut(reason, index)
        for value in range(ruled_out.first, ruled_out.last + 1):
            is_against = not satisfies(
                self.array[value + self.offset], reason.relation, reason.value
            )
            if is_against and not ruled_out.add(value):
                return False
        return ruled_out.cite()

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        if model.has_room(self.index.size()):
            ranks = [k for k in range(len(self.entries)) if self.index.contains(self.places[k])]
            pairs = [(int(self.places[rank]), int(self.entries[rank])) for rank in ranks]
            model.add_look_up(self.index, pairs, self.z)


@final
class Element(Propagator):
    """xs[index] == z. Domain consistent where all are small, and otherwise by bounds."""

    def __init__(self, xs: list[IntVar], index: Shifted, z: IntVar) -> None:
        reachable = [x for place, x in enumerate(xs) if index.contains(place) and not x.is_fixed()]
        super().__init__([*dict.fromkeys(reachable), index.var, z])
        self.xs: Final = vec[IntVar](xs)
        self.index: Final = index
        self.z: Final = z

    @override
    def propagate(self, store: Store) -> bool:
        index, z = self.index, self.z
        low, high = z.max + 1, z.min - 1
        reached: i64 = 0
        place = index.min()
        while place <= index.max():
            x = self.xs[place]
            common = shifted(x.bits, x.base - z.base) & z.bits if x.bits else z.bits
            if (common != 0) if x.bits and z.bits else may_be_equal(x, z):
                low, high = min(low, x.min), max(high, x.max)
                reached |= common
            elif not store.remove(index.var, place - index.offset):
                return False
            place = index.after(place)
        if index.var.is_fixed():
            chosen = self.xs[index.min()]
            if not (confine(store, z, chosen, 0) and confine(store, chosen, z, 0)):
                return False
            return not (z.is_fixed() and chosen.is_fixed()) or store.retire()
        return store.clamp(z, low, high) and (not z.bits or store.keep_bits(z, reached))

    @override
    def explain(self, reason: Reason) -> bool:
        index, z, relation, value = self.index, self.z, reason.relation, reason.value
        if reason.var is index.var and relation == Relation.NE:
            place = value + index.offset
            if explain_apart(reason, self.xs[place], 0, z):
                return True
        if reason.is_fixed(index.var):
            chosen = self.xs[index.min()]
            source = chosen if reason.var is z else z
            return (
                (reason.var is z or reason.var is chosen)
                and reason.cite(source, relation, value)
                and reason.add_domain(index.var)
            )
        if reason.var is not z:
            return False
        ruled_out = RuledOut(reason, index.var)
        for place in range(ruled_out.first, ruled_out.last + 1):
            x = self.xs[place + index.offset]  # it satisfied the claim, or was ruled out
            if not (
                reason.is_assumed(x, relation, value)
                or ruled_out.add(place)
                or reason.cite(x, relation, value)
            ):
                return False
        return ruled_out.cite()

    @override
    def _engine_inequality(self, x: IntVar, is_min: bool) -> Inequality | None:
        index = self.index.var
        if not index.is_fixed():
            return None
        equation = difference(self.xs[self.index.min()], 0, self.z, is_equation=True)
        return equation.given(Atom(index, Relation.EQ, index.min))

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        index = self.index
        if model.has_room(20 * index.var.size()):
            entries = [self.xs[value + index.offset] for value in index.var.values()]
            relax_element(model, entries, index.var, self.z)


def relax_element(model: LinearModel, entries: list[IntVar], index: IntVar, z: IntVar) -> None:
    """The rows for z as one of the entries, of which there is one for each value of the index."""
    choices = [model.columns.equals(index, value) for value in index.values()]
    floor, ceiling = model.total([(-1, z)]), model.total([(1, z)])
    for x, is_chosen in zip(entries, choices, strict=True):
        floor.add(max(x.min, z.min), is_chosen)
        ceiling.add(-min(x.max, z.max), is_chosen)
        if not x.is_fixed() and not model.is_part:  # these big-M rows say little at the root
            model.zero(model.total([(1, x), (-1, z)]), is_chosen)
    model.at_most_zero(floor)
    model.at_most_zero(ceiling)


def may_be_equal(x: IntVar, y: IntVar) -> bool:
    if x.is_fixed() or y.is_fixed():
        return y.contains(x.min) if x.is_fixed() else x.contains(y.min)
    return x.min <= y.max and y.min <= x.max
