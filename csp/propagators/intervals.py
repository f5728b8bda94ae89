"""Membership of a fixed set."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.bits import between, first_from
from csp.engine.intvar import IntVar
from csp.engine.propagator import Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.binary import SCAN_LIMIT
from csp.relaxation.linear_model import LinearModel


@final
class InIntervals(Propagator):
    """x lies in one of some ascending intervals: by value up to 1,024 values, else by bounds."""

    def __init__(self, x: IntVar, intervals: list[tuple[int, int]]) -> None:
        super().__init__([x], priority=Priority.FAST)
        self.x: Final = x
        self.lows: Final = vec[i64]([low for low, _ in intervals])
        self.highs: Final = vec[i64]([high for _, high in intervals])
        self.bits: i64 = 0  # the members of the intervals, laid out like `x.bits`
        for place in range(len(self.lows)):
            self.bits |= between(self.lows[place] - x.base, self.highs[place] - x.base)

    @override
    def propagate(self, store: Store) -> bool:
        x = self.x
        first, last = (
            first_from(self.highs, x.min),
            min(first_from(self.highs, x.max), len(self.lows) - 1),
        )
        if last >= 0 and self.lows[last] > x.max:
            last -= 1
        if first > last or not store.clamp(x, self.lows[first], self.highs[last]):
            return False
        if x.bits:
            return store.keep_bits(x, self.bits) and store.retire()
        if x.size() > SCAN_LIMIT:
            return True
        store.spend(10 * x.size())
        value = x.min
        while value <= x.max:
            if self.lows[first_from(self.highs, value)] > value and not store.remove(x, value):
                return False
            value = x.after(value)
        return store.retire()

    @override
    def is_refuted(self) -> bool:
        if self.x.bits:
            return not self.x.bits & self.bits
        value = self.x.min
        while value <= self.x.max:
            place = first_from(self.highs, value)
            if place == len(self.lows):
                break
            if self.lows[place] <= value:
                return False
            value = self.x.after(self.lows[place] - 1)
        return True

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        x, columns, total = self.x, model.columns, model.total([], 1)
        if model.condition is not None and model.has_room(20 * len(self.lows)):
            for place in range(len(self.lows)):
                low, high = self.lows[place], self.highs[place]
                if low == high:
                    total.add(-1, columns.equals(x, low))
                else:
                    total.add(-1, columns.compared(x, Relation.GE, low))
                    total.add(1, columns.compared(x, Relation.GE, high + 1))
            model.at_most_zero(total)

    @override
    def explain(self, reason: Reason) -> bool:
        """Cite that x had lost the members of the intervals which go against the claim."""
        x, low, high = self.x, self.x.base, self.x.top
        if reason.var is x:
            if reason.relation == Relation.NE:
                return True
            if reason.relation == Relation.GE:
                high = reason.value - 1
            else:
                low = reason.value + 1
        least, most = reason.min(x), reason.max(x)
        below, above = low - 1, high + 1  # the nearest members beyond the bounds of x
        for place in range(first_from(self.highs, low), len(self.lows)):
            first, last = max(self.lows[place], low), min(self.highs[place], high)
            if first > last or above <= high:
                break
            if min(last, most) - max(first, least) > SCAN_LIMIT:
                return False
            for value in range(max(first, least), min(last, most) + 1):
                if not reason.cite(x, Relation.NE, value):
                    return False
            if first < least:
                below = min(last, least - 1)
            if last > most:
                above = max(first, most + 1)
        return (below < low or reason.add(x, Relation.GE, below + 1)) and (
            above > high or reason.add(x, Relation.LE, above - 1)
        )
