"""Comparisons of two variables."""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.bits import shifted
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.store import Store

SCAN_LIMIT: Final[i64] = 1024


@final
class LessEqual(Propagator):
    """x + gap <= y, bounds consistent."""

    def __init__(self, x: IntVar, y: IntVar, gap: i64) -> None:
        super().__init__([x], wake_on=Event.MIN, priority=Priority.IMMEDIATE)
        self.subscribe(y, Event.MAX)
        self.x: Final = x
        self.y: Final = y
        self.gap: Final = gap

    def propagate(self, store: Store) -> bool:
        x, y = self.x, self.y
        return store.set_max(x, y.max - self.gap) and store.set_min(y, x.min + self.gap)

    def is_refuted(self) -> bool:
        return self.x.min + self.gap > self.y.max


@final
class NotEqual(Propagator):
    """x + gap != y, domain consistent."""

    def __init__(self, x: IntVar, y: IntVar, gap: i64) -> None:
        super().__init__([x, y], wake_on=Event.FIX, priority=Priority.IMMEDIATE, idempotent=True)
        self.x: Final = x
        self.y: Final = y
        self.gap: Final = gap

    def propagate(self, store: Store) -> bool:
        x, y = self.x, self.y
        if x.is_fixed():
            return store.remove(y, x.min + self.gap)
        return not y.is_fixed() or store.remove(x, y.min - self.gap)

    def is_refuted(self) -> bool:
        return self.x.is_fixed() and self.y.is_fixed() and self.x.min + self.gap == self.y.min


@final
class Equal(Propagator):
    """x + gap == y: domain consistent up to 1,024 values, bounds consistent above."""

    def __init__(self, x: IntVar, y: IntVar, gap: i64) -> None:
        super().__init__([x, y], priority=Priority.FAST)
        self.x: Final = x
        self.y: Final = y
        self.gap: Final = gap

    def propagate(self, store: Store) -> bool:
        return confine(store, self.y, self.x, self.gap) and confine(
            store, self.x, self.y, -self.gap
        )

    def is_refuted(self) -> bool:
        x, y, gap = self.x, self.y, self.gap
        if x.is_fixed():
            return not y.contains(x.min + gap)
        if y.is_fixed():
            return not x.contains(y.min - gap)
        return x.min + gap > y.max or x.max + gap < y.min


def confine(store: Store, y: IntVar, x: IntVar, gap: i64) -> bool:
    """Leave `y` only the values of `x + gap`."""
    if x.bits and y.bits:
        return store.keep_bits(y, shifted(x.bits, x.base + gap - y.base))
    if not store.clamp(y, x.min + gap, x.max + gap):
        return False
    if x.size() > x.max - x.min or y.size() > SCAN_LIMIT:
        return True
    value = y.min
    while value <= y.max:
        if not x.contains(value - gap) and not store.remove(y, value):
            return False
        value = y.after(value)
    return True
