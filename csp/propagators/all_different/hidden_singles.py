"""All-different with no value to spare: a value that only one member has left is that member's."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.propagator import Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store


def permuted_values(members: list[Shifted]) -> list[int]:
    """All the members' values, if there are exactly as many values as members; or else none."""
    values: set[int] = set()
    for each in members:
        if each.var.size_up_to(len(members)) > len(members):
            return []
        values.update([value + each.offset for value in each.var.values()])
        if len(values) > len(members):
            return []
    return sorted(values) if len(values) == len(members) else []


@final
class HiddenSingles(Propagator):
    """Some member takes each of the values, for which it watches two members.

    It is redundant, and runs only while the search learns, since it makes nogoods far shorter.
    In a plain search, an occasional matching finds the same failures more cheaply.
    """

    def __init__(self, members: list[Shifted], values: list[int]) -> None:
        super().__init__([each.var for each in members])
        self.members: Final = vec[Shifted](members)
        self.values: Final = vec[i64](values)
        self.watches: Final = vec[i64]([0] * (2 * len(values)))
        self.missing: i64 = 0  # the value for which it last failed

    @override
    def propagate(self, store: Store) -> bool:
        if not store.explains:
            return not store.depth() or store.retire()
        members, watches = self.members, self.watches
        for rank in range(len(self.values)):
            value, first = self.values[rank], watches[2 * rank]
            if not members[first].contains(value):
                first = self.holder(store, value, first)
                if first < 0:
                    self.missing = value
                    return False
                watches[2 * rank] = first
            if members[first].var.is_fixed():
                continue
            second = watches[2 * rank + 1]
            if second == first or not members[second].contains(value):
                second = self.holder(store, value, first)
                if second >= 0:
                    watches[2 * rank + 1] = second
                else:
                    store.assign(members[first].var, value - members[first].offset)
        return True

    def holder(self, store: Store, value: i64, besides: i64) -> i64:
        """Another member that has the value, or -1."""
        size: i64 = len(self.members)
        store.spend(size)
        for step in range(besides + 1, besides + size):
            index = step - size * i64(step >= size)
            if self.members[index].contains(value):
                return index
        return -1

    @override
    def explain(self, reason: Reason) -> bool:
        value = self.missing
        for member in self.members:
            if member.var is reason.var:
                value = reason.value + member.offset
        spared = i64(reason.var is not None)
        for member in self.members:
            if not member.cite(reason, Relation.NE, value):
                spared -= 1 if member.var is reason.var and member.min() == value else 2
        return spared == 0 and (reason.var is None or value in self.values)
