"""Looking a value up in an array. The index is already known to lie inside it."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.bits import shifted
from csp.engine.intvar import IntVar
from csp.engine.propagator import Priority, Propagator
from csp.engine.store import Store
from csp.propagators.binary import confine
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


def may_be_equal(x: IntVar, y: IntVar) -> bool:
    if x.is_fixed() or y.is_fixed():
        return y.contains(x.min) if x.is_fixed() else x.contains(y.min)
    return x.min <= y.max and y.min <= x.max
