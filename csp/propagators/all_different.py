"""All-different over variables plus offsets, by values that are taken."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.bits import lowest
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.store import Store


@final
class Shifted:
    """`var + offset`, without a variable of its own."""

    def __init__(self, var: IntVar, offset: i64) -> None:
        self.var: Final = var
        self.offset: Final = offset

    def contains(self, value: i64) -> bool:
        return self.var.contains(value - self.offset)


@final
class ValueTaken(Propagator):
    """Once `own` is fixed, no other member of the group has its value."""

    def __init__(self, own: Shifted, group: vec[Shifted]) -> None:
        super().__init__([own.var], wake_on=Event.FIX, priority=Priority.IMMEDIATE)
        self.own: Final = own
        self.group: Final = group

    def propagate(self, store: Store) -> bool:
        own = self.own
        if not own.var.is_fixed():
            return True
        taken = own.var.min + own.offset
        group = self.group
        store.spend(len(group))
        for start in range(0, len(group), 32):
            holders: i64 = 0  # gathered in a word first, which spares the CPU its wrong guesses
            for index in range(start, min(start + 32, len(group))):
                holders |= i64(group[index].contains(taken)) << (index & 31)
            while holders:
                other = group[start + lowest(holders)]
                holders &= holders - 1
                if other is not own and not store.remove(other.var, taken - other.offset):
                    return False
        return True


def value_propagators(members: list[Shifted]) -> list[Propagator]:
    group = vec[Shifted](members)
    return [ValueTaken(member, group) for member in members]
