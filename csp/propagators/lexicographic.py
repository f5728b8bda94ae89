"""Lexicographic order."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store


@final
class Lexicographic(Propagator):
    """xs come before ys, of the same length, or equal them unless `strict`. Domain consistent."""

    def __init__(self, xs: list[IntVar], ys: list[IntVar], strict: bool) -> None:
        super().__init__([*xs, *ys], wake_on=Event.BOUNDS, priority=Priority.FAST)
        self.xs: Final = vec[IntVar](xs)
        self.ys: Final = vec[IntVar](ys)
        self.strict: Final = strict

    @override
    def propagate(self, store: Store) -> bool:
        for place in range(len(self.xs)):
            x, y = self.xs[place], self.ys[place]
            if not (store.set_max(x, y.max) and store.set_min(y, x.min)):
                return False
            if x is not y and x.min < y.max:
                if x.max < y.min:
                    return store.retire()
                if self.may_hold_from(place + 1):
                    return True
                return store.set_max(x, y.max - 1) and store.set_min(y, x.min + 1)
        return not self.strict

    def may_hold_from(self, first: i64) -> bool:
        for place in range(first, len(self.xs)):
            x, y = self.xs[place], self.ys[place]
            if x is not y and x.min != y.max:
                return x.min < y.max
        return not self.strict

    @override
    def is_refuted(self) -> bool:
        return not self.may_hold_from(0)

    @override
    def explain(self, reason: Reason) -> bool:
        """Were the claim false, each of xs would be at least its partner, up to a larger one."""
        for place in range(len(self.xs)):
            x, y = self.xs[place], self.ys[place]
            if x is y:
                continue
            is_x_claimed = x is reason.var and reason.relation == Relation.LE
            is_y_claimed = y is reason.var and reason.relation == Relation.GE
            low = reason.value + 1 if is_x_claimed else reason.min(x)
            high = reason.value - 1 if is_y_claimed else reason.max(y)
            if low < high:
                return False
            gap = i64(low > high)
            if not is_x_claimed:
                reason.add(x, Relation.GE, high + gap)
            if not is_y_claimed:
                reason.add(y, Relation.LE, low - gap if is_x_claimed else high)
            if gap:
                return True
        return self.strict
