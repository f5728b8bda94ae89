"""All-different for so many members that removing each value from all would fill the memory."""

from itertools import pairwise
from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store


@final
class SkipTaken(Propagator):
    """When a bound of `own` moves, it goes on past the values that other members are fixed to.

    `owners` is shared, and never restored: an entry counts while its member still has that value.
    """

    def __init__(self, own: Shifted, owners: dict[int, Shifted], exempt: i64) -> None:
        super().__init__(
            [own.var], wake_on=Event.BOUNDS, priority=Priority.IMMEDIATE, idempotent=True
        )
        self.own: Final = own
        self.owners: Final = owners
        self.exempt: Final = exempt
        self.following: SkipTaken | None = None

    def owner(self, value: i64) -> Shifted | None:
        """The other member that has taken this value of the own variable."""
        other = self.owners.get(value + self.own.offset)
        if other is None or other is self.own or not other.var.is_fixed():
            return None
        return other if other.min() == value + self.own.offset else None

    @override
    def propagate(self, store: Store) -> bool:
        x = self.own.var
        low, high = x.min, x.max
        while low <= high and self.owner(low) is not None:
            store.spend(5)
            low = x.after(low)
        while low < high and self.owner(high) is not None:
            store.spend(5)
            high = x.before(high)
        if not (store.set_min(x, low) and store.set_max(x, high)):
            return False
        if low == high and self.own.min() != self.exempt:
            self.owners[self.own.min()] = self.own
            # Searches tend to go front to back, so move the next member's bounds off this value.
            following = self.following
            if following is not None:
                store.wake(following._engine_slot)
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        x = self.own.var
        step: i64 = 1 if reason.relation == Relation.GE else -1
        value = reason.min(x) if step > 0 else reason.max(x)
        if step * (reason.value - value) > 2 * len(self.owners) + 1000:
            return False
        reason.add(x, reason.relation, value)
        while step * value < step * reason.value:
            if not reason.cite(x, Relation.NE, value):
                other = self.owner(value)
                if other is None or not reason.cite(other.var, Relation.EQ, other.var.min):
                    return False
            value += step
        return True


def skipping_propagators(members: list[Shifted], exempt: i64) -> list[SkipTaken]:
    owners: dict[int, Shifted] = {}
    made = [SkipTaken(member, owners, exempt) for member in members]
    for each, following in pairwise(made):
        each.following = following
    return made
