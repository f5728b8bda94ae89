"""Membership of a fixed set."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.intvar import IntVar
from csp.engine.propagator import Priority, Propagator
from csp.engine.store import Store
from csp.propagators.binary import SCAN_LIMIT


@final
class InIntervals(Propagator):
    """x lies in one of some ascending intervals: by value up to 1,024 values, else by bounds."""

    def __init__(self, x: IntVar, intervals: list[tuple[int, int]]) -> None:
        super().__init__([x], priority=Priority.FAST)
        self.x: Final = x
        self.lows: Final = vec[i64]([low for low, _ in intervals])
        self.highs: Final = vec[i64]([high for _, high in intervals])

    @override
    def propagate(self, store: Store) -> bool:
        x = self.x
        first, last = self.reaching(x.min), min(self.reaching(x.max), len(self.lows) - 1)
        if last >= 0 and self.lows[last] > x.max:
            last -= 1
        if first > last or not store.clamp(x, self.lows[first], self.highs[last]):
            return False
        if x.size() > SCAN_LIMIT:
            return True
        store.spend(10 * x.size())
        value = x.min
        while value <= x.max:
            if self.lows[self.reaching(value)] > value and not store.remove(x, value):
                return False
            value = x.after(value)
        return store.retire()

    @override
    def is_refuted(self) -> bool:
        value = self.x.min
        while value <= self.x.max:
            place = self.reaching(value)
            if place == len(self.lows):
                break
            if self.lows[place] <= value:
                return False
            value = self.x.after(self.lows[place] - 1)
        return True

    def reaching(self, value: i64) -> i64:
        """The first interval that does not end below `value`."""
        first: i64 = 0
        end = len(self.highs)
        while first < end:
            middle = (first + end) >> 1
            if self.highs[middle] < value:
                first = middle + 1
            else:
                end = middle
        return first
