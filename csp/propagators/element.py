"""Looking a value up in an array. The index is already known to lie inside it."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.atom import Relation, satisfies
from csp.engine.bits import shifted
from csp.engine.intvar import IntVar
from csp.engine.propagator import Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.binary import confine, explain_apart
from csp.propagators.shifted import Shifted


@final
class ConstantElement(Propagator):
    """array[index] == z. Domain consistent, where z starts with no value outside the array."""

    def __init__(self, array: list[int], index: Shifted, z: IntVar) -> None:
        super().__init__([index.var, z], priority=Priority.FAST, idempotent=True)
        self.entries: Final = vec[i64](sorted(array))
        ascending = sorted(range(len(array)), key=array.__getitem__)
        self.places: Final = vec[i64]([place - index.offset for place in ascending])
        self.index: Final = index.var
        self.z: Final = z

    def propagate(self, store: Store) -> bool:
        entries, index, z = self.entries, self.index, self.z
        store.spend(len(entries))
        low, high = z.max + 1, z.min
        for rank in range(len(entries)):
            if index.contains(self.places[rank]):
                if z.contains(entries[rank]):
                    low, high = min(low, entries[rank]), entries[rank]
                elif not store.remove(index, self.places[rank]):
                    return False
        if not store.clamp(z, low, high):
            return False
        supported = low
        for rank in range(len(entries)):
            entry = entries[rank]
            if index.contains(self.places[rank]):
                while supported < entry:
                    supported = z.after(supported)
                    if supported < entry:
                        store.remove(z, supported)
        return True

    def explain(self, reason: Reason) -> bool:
        index, z = self.index, self.z
        if reason.var is None or index is z:
            return False
        for rank in range(len(self.entries)):
            entry, place = self.entries[rank], self.places[rank]
            if reason.var is index:
                if place == reason.value:
                    return (
                        reason.cite(z, Relation.LE, entry - 1)
                        or reason.cite(z, Relation.GE, entry + 1)
                        or reason.cite(z, Relation.NE, entry)
                    )
            elif not satisfies(entry, reason.relation, reason.value):
                if reason.is_fixed(index):
                    return reason.add_domain(index)
                if not reason.cite(index, Relation.NE, place):
                    return False
        return reason.var is z


@final
class Element(Propagator):
    """xs[index] == z. Domain consistent where all are small, and otherwise by bounds."""

    def __init__(self, xs: list[IntVar], index: Shifted, z: IntVar) -> None:
        super().__init__([*xs, index.var, z])
        self.xs: Final = vec[IntVar](xs)
        self.index: Final = index
        self.z: Final = z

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
            return confine(store, z, chosen, 0) and confine(store, chosen, z, 0)
        return store.clamp(z, low, high) and (not z.bits or store.keep_bits(z, reached))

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
        for place in range(len(self.xs)):  # each entry was like that, or could not be chosen
            x = self.xs[place]
            if not (
                reason.is_granted(x, relation, value)
                or index.cite(reason, Relation.NE, place)
                or reason.cite(x, relation, value)
            ):
                return False
        return True


def may_be_equal(x: IntVar, y: IntVar) -> bool:
    if x.is_fixed() or y.is_fixed():
        return y.contains(x.min) if x.is_fixed() else x.contains(y.min)
    return x.min <= y.max and y.min <= x.max
