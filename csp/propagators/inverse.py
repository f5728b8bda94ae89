"""Inverse permutations. Every value is already known to be a valid place."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.bits import lowest
from csp.engine.cells import Cell
from csp.engine.propagator import Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.relaxation.linear_model import LinearModel


@final
class Channel(Propagator):
    """`own == j` exactly when `others[j] == place`: an inverse has one for each variable."""

    def __init__(self, own: Shifted, place: i64, others: vec[Shifted]) -> None:
        super().__init__([own.var], priority=Priority.IMMEDIATE)
        self.own: Final = own
        self.place: Final = place
        self.others: Final = others
        self.seen: Final = Cell(0)  # the bits of a small domain at the last run

    @override
    def propagate(self, store: Store) -> bool:
        own, x = self.own, self.own.var
        seen: i64 = self.seen.value
        lost = seen & ~x.bits
        if seen and not lost:
            return True
        store.set(self.seen, x.bits)
        if x.is_fixed() and 0 <= own.min() < len(self.others):
            chosen = self.others[own.min()]
            if not store.assign(chosen.var, self.place - chosen.offset):
                return False
        while lost:
            if not self.exclude(store, x.base + own.offset + lowest(lost)):
                return False
            lost &= lost - 1
        if not seen:
            store.spend(len(self.others))
            for value in range(len(self.others)):
                if not own.contains(value) and not self.exclude(store, value):
                    return False
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        for value in range(len(self.others)):
            other = self.others[value]
            is_meant = other.var is reason.var and reason.value + other.offset == self.place
            if is_meant and self.own.cite(reason, reason.relation, value):
                return True
        return False

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        own, others, columns = self.own, self.others, model.columns
        if model.has_room(10 * len(others) * len(others)):
            for value in range(len(others)):
                takes_it = model.total([]).add(1, columns.equals(own.var, value - own.offset))
                partner = columns.equals(others[value].var, self.place - others[value].offset)
                model.at_most_zero(takes_it.add(-1, partner))

    def exclude(self, store: Store, value: i64) -> bool:
        if not 0 <= value < len(self.others):
            return True
        other = self.others[value]
        return store.remove(other.var, self.place - other.offset)


def channels(xs: list[Shifted], ys: list[Shifted]) -> list[Propagator]:
    others = vec[Shifted](ys)
    return [Channel(x, place, others) for place, x in enumerate(xs)]
