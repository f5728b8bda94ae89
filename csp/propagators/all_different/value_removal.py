"""All-different by forward checking: a fixed member's value is removed from the others."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.bits import lowest
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.relaxation.linear_model import LinearModel

NOTHING_EXEMPT: Final[i64] = -(1 << 61)


@final
class ValueTaken(Propagator):
    """Once `own` is fixed, no other member of the group has its value, unless that is `exempt`."""

    def __init__(self, own: Shifted, group: vec[Shifted], exempt: i64) -> None:
        super().__init__([own.var], wake_on=Event.FIX, priority=Priority.IMMEDIATE)
        self.own: Final = own
        self.group: Final = group
        self.exempt: Final = exempt

    @override
    def propagate(self, store: Store) -> bool:
        own, group = self.own, self.group
        taken = own.min()
        if not own.var.is_fixed() or taken == self.exempt:
            return True
        store.spend(len(group))
        for start in range(0, len(group), 32):
            holders: i64 = 0  # a bit for each member; a test for each would often be mispredicted
            for index in range(start, min(start + 32, len(group))):
                holders |= may_hold(group[index], taken) << (index & 31)
            while holders:
                other = group[start + lowest(holders)]
                holders &= holders - 1
                if other is not own and not store.remove(other.var, taken - other.offset):
                    return False
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        return reason.var is not None and reason.add(self.own.var, Relation.EQ, self.own.var.min)

    # Each member has a propagator, and that of the first describes the whole group.

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        if self.own is self.group[0]:
            counts = model.value_counts(list(self.group))
            is_permutation = len(counts) == len(self.group) and self.exempt not in counts
            for value, count in counts.items():
                count.constant -= 1
                if is_permutation:
                    model.zero(count)
                elif value != self.exempt:
                    model.at_most_zero(count)

    @override
    def _engine_variables(self) -> list[IntVar]:
        return [each.var for each in self.group] if self.own is self.group[0] else [self.own.var]


def may_hold(member: Shifted, taken: i64) -> i64:
    """1 if the member may have the value, else 0. It skips wide holes, to spare a cache miss."""
    x, value = member.var, taken - member.offset
    return i64(x.contains(value)) if x.bits else i64(x.min <= value) & i64(value <= x.max)


def value_propagators(members: list[Shifted], exempt: i64) -> list[Propagator]:
    group = vec[Shifted](members)
    return [ValueTaken(member, group, exempt) for member in members]
