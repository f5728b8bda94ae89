"""The product of two variables that are not negative."""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.relaxation.linear_model import LinearModel

LARGEST_PRODUCT: Final = 1 << 62
MOST_TRIALS: Final[i64] = 1 << 16  # values of an operand that one propagation may step through


@final
class Product(Propagator):
    """x * y == z, by bounds. The variables must pass `is_natural_product`."""

    def __init__(self, x: IntVar, y: IntVar, z: IntVar) -> None:
        super().__init__([x, y, z], wake_on=Event.BOUNDS, priority=Priority.FAST, idempotent=True)
        self.x: Final = x
        self.y: Final = y
        self.z: Final = z

    @override
    def propagate(self, store: Store) -> bool:
        x, y, z = self.x, self.y, self.z
        if not store.clamp(z, x.min * y.min, x.max * y.max):
            return False
        if not x.max or not y.max:
            return store.retire()
        changes = store.trail.size
        if not (self.divide(store, x, y) and self.divide(store, y, x)):
            return False
        return store.trail.size == changes or is_factoring(x, y, z) or store.run_again()

    def divide(self, store: Store, factor: IntVar, other: IntVar) -> bool:
        z = self.z  # the tests spare most runs a division, which is slow
        if factor.min * other.max < z.min and not store.set_min(factor, ceil_div(z.min, other.max)):
            return False
        return factor.max * other.min <= z.max or store.set_max(factor, z.max // other.min)

    @override
    def explain(self, reason: Reason) -> bool:
        x, y, z, value = self.x, self.y, self.z, reason.value
        if reason.var is z:
            if reason.relation == Relation.GE:
                return value <= 0 or self.explain_floor(reason, value)
            return self.explain_ceiling(reason, value)
        other = y if reason.var is x else x
        if reason.relation == Relation.GE:
            most = reason.max(other)
            return reason.cite(z, Relation.GE, (value - 1) * most + 1) and (
                value == 1 or reason.add(other, Relation.LE, most)
            )
        least = ceil_div(reason.max(z) + 1, value + 1) if value >= 0 else i64(0)
        return reason.cite(other, Relation.GE, least) and (
            reason.cite(z, Relation.LE, (value + 1) * least - 1)
        )

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        relax_product(model, self.x, self.y, self.z)

    def explain_floor(self, reason: Reason, floor: i64) -> bool:
        first = ceil_div(floor, reason.min(self.y))
        return reason.cite(self.x, Relation.GE, first) and (
            reason.cite(self.y, Relation.GE, ceil_div(floor, first))
        )

    def explain_ceiling(self, reason: Reason, ceiling: i64) -> bool:
        if ceiling < 0:
            return False
        if reason.cite(self.x, Relation.LE, 0) or reason.cite(self.y, Relation.LE, 0):
            return True
        first = min(ceiling // reason.max(self.y), self.x.top)
        return reason.cite(self.x, Relation.LE, first) and (
            reason.cite(self.y, Relation.LE, ceiling // first)
        )


def is_factoring(x: IntVar, y: IntVar, z: IntVar) -> bool:
    """Whether the result is so narrow that the bounds of two wide operands would creep, as in trial
    division. Search gets further, so the propagator then waits for the next change."""
    span = min(x.max - x.min, y.max - y.min)
    return span > MOST_TRIALS and z.max - z.min < span


def relax_product(model: LinearModel, x: IntVar, y: IntVar, z: IntVar) -> None:
    """McCormick (1976): the sign of (x - p) * (y - q) is known at each corner p, q."""
    (a, b), (c, d) = x.bounds(), y.bounds()
    for sign, p, q in [(-1, a, c), (-1, b, d), (1, a, d), (1, b, c)]:
        model.at_most_zero(model.total([(sign, z), (-sign * q, x), (-sign * p, y)], sign * p * q))


def ceil_div(dividend: i64, divisor: i64) -> i64:
    """The quotient, rounded up."""
    return (dividend + divisor - 1) // divisor


def is_natural_product(x: IntVar, y: IntVar, z: IntVar) -> bool:
    is_natural = x.min >= 0 and y.min >= 0 and z.min >= 0
    are_distinct = x is not y and z is not x and z is not y
    return is_natural and are_distinct and (int(x.max) + 1) * (int(y.max) + 1) < LARGEST_PRODUCT
