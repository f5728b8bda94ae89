"""Comparisons of two variables."""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.bits import shifted
from csp.engine.inequality import Inequality, difference
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.relaxation.linear_model import LinearModel

SCAN_LIMIT: Final[i64] = 1024  # the most values that a propagator goes through one by one
MOST_VALUE_ROWS: Final = 16  # with more, a row for each value of `x != y` costs more than it gives


@final
class LessEqual(Propagator):
    """x + gap <= y, bounds consistent."""

    def __init__(self, x: IntVar, y: IntVar, gap: i64) -> None:
        super().__init__([x], wake_on=Event.MIN, priority=Priority.IMMEDIATE)
        self.subscribe(y, Event.MAX)
        self.x: Final = x
        self.y: Final = y
        self.gap: Final = gap

    @override
    def propagate(self, store: Store) -> bool:
        x, y = self.x, self.y
        return store.set_max(x, y.max - self.gap) and store.set_min(y, x.min + self.gap)

    @override
    def is_refuted(self) -> bool:
        return self.x.min + self.gap > self.y.max

    @override
    def explain(self, reason: Reason) -> bool:
        return explain_order(reason, self.x, self.gap, self.y)

    @override
    def _engine_linear(self) -> Inequality | None:
        return difference(self.x, self.gap, self.y)


@final
class NotEqual(Propagator):
    """x + gap != y, domain consistent."""

    def __init__(self, x: IntVar, y: IntVar, gap: i64) -> None:
        super().__init__([x, y], wake_on=Event.FIX, priority=Priority.IMMEDIATE, idempotent=True)
        self.x: Final = x
        self.y: Final = y
        self.gap: Final = gap

    @override
    def propagate(self, store: Store) -> bool:
        x, y = self.x, self.y
        if x.is_fixed():
            return store.remove(y, x.min + self.gap)
        return not y.is_fixed() or store.remove(x, y.min - self.gap)

    @override
    def is_refuted(self) -> bool:
        return self.x.is_fixed() and self.y.is_fixed() and self.x.min + self.gap == self.y.min

    @override
    def explain(self, reason: Reason) -> bool:
        if reason.var is self.x:
            return reason.cite(self.y, Relation.EQ, reason.value + self.gap)
        return reason.var is self.y and reason.cite(self.x, Relation.EQ, reason.value - self.gap)

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        x, y, gap = self.x, self.y, int(self.gap)
        size = min(x.size(), y.size())
        if size > MOST_VALUE_ROWS or not model.has_room(10 * size):
            return
        for value in x.values() if x.size() <= y.size() else [v - gap for v in y.values()]:
            if x.contains(value) and y.contains(value + gap):
                both = model.total([], -1).add(1, model.columns.equals(x, value))
                model.at_most_zero(both.add(1, model.columns.equals(y, value + gap)))


@final
class Equal(Propagator):
    """x + gap == y: domain consistent up to 1,024 values, bounds consistent above."""

    def __init__(self, x: IntVar, y: IntVar, gap: i64) -> None:
        super().__init__([x, y], priority=Priority.FAST)
        self.x: Final = x
        self.y: Final = y
        self.gap: Final = gap

    @override
    def propagate(self, store: Store) -> bool:
        x, y = self.x, self.y
        return confine(store, y, x, self.gap) and confine(store, x, y, -self.gap)

    @override
    def is_refuted(self) -> bool:
        x, y, gap = self.x, self.y, self.gap
        if x.is_fixed():
            return not y.contains(x.min + gap)
        if y.is_fixed():
            return not x.contains(y.min - gap)
        return x.min + gap > y.max or x.max + gap < y.min

    @override
    def explain(self, reason: Reason) -> bool:
        if reason.var is None:
            return explain_apart(reason, self.x, self.gap, self.y)
        if reason.var is self.x:
            return reason.cite(self.y, reason.relation, reason.value + self.gap)
        return reason.cite(self.x, reason.relation, reason.value - self.gap)

    @override
    def _engine_linear(self) -> Inequality | None:
        return difference(self.x, self.gap, self.y, is_equation=True)

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        """Without a condition the two share their columns. Under one, they agree on each value."""
        x, y, gap, columns = self.x, self.y, int(self.gap), model.columns
        model.add_linear(difference(x, gap, y, is_equation=True))
        size = max(x.size(), y.size())
        if model.condition is not None and size <= MOST_VALUE_ROWS and model.has_room(20 * size):
            for value in sorted({*x.values(), *[v - gap for v in y.values()]}):
                takes_it = model.total([]).add(1, columns.equals(x, value))
                model.zero(takes_it.add(-1, columns.equals(y, value + gap)))


def confine(store: Store, y: IntVar, x: IntVar, gap: i64) -> bool:
    """Leave `y` only the values of `x + gap`."""
    are_small = x.bits != 0 and y.bits != 0
    # While learning, move the bounds first: one bound is a shorter reason than many removals.
    if (store.explains or not are_small) and not store.clamp(y, x.min + gap, x.max + gap):
        return False
    if are_small:
        return store.keep_bits(y, shifted(x.bits, x.base + gap - y.base))
    if x.size() > x.max - x.min or y.size() > SCAN_LIMIT:
        return True
    value = y.min
    while value <= y.max:
        if not x.contains(value - gap) and not store.remove(y, value):
            return False
        value = y.after(value)
    return True


def explain_order(reason: Reason, x: IntVar, gap: i64, y: IntVar) -> bool:
    """Explain what followed from `x + gap <= y`, or why that could not hold."""
    if reason.var is x:
        return reason.cite(y, Relation.LE, reason.value + gap)
    if reason.var is y:
        return reason.cite(x, Relation.GE, reason.value - gap)
    most = reason.max(y)
    most += max(reason.min(x) + gap - 1 - most, 0) >> 1  # weaken both bounds, by equal parts
    return reason.cite(y, Relation.LE, most) and reason.cite(x, Relation.GE, most + 1 - gap)


def explain_apart(reason: Reason, x: IntVar, gap: i64, y: IntVar) -> bool:
    """Explain why `x + gap` could not equal `y`, or return False."""
    low, high = max(reason.min(x) + gap, reason.min(y)), min(reason.max(x) + gap, reason.max(y))
    if reason.is_fixed(x):
        return reason.cite(y, Relation.NE, x.min + gap) and reason.add_domain(x)
    if reason.is_fixed(y):
        return reason.cite(x, Relation.NE, y.min - gap) and reason.add_domain(y)
    if high - low > SCAN_LIMIT:
        return False
    for value in range(low, high + 1):
        if not (reason.cite(x, Relation.NE, value - gap) or reason.cite(y, Relation.NE, value)):
            return False
    low = min(low, high + 1)
    return (reason.cite(x, Relation.GE, low - gap) or reason.cite(y, Relation.GE, low)) and (
        reason.cite(x, Relation.LE, high - gap) or reason.cite(y, Relation.LE, high)
    )
