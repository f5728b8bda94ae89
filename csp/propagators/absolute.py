"""The absolute value."""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.bits import ONE, lowest
from csp.engine.inequality import Inequality
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.relaxation.linear_model import LinearModel


@final
class Absolute(Propagator):
    """abs(x) == z, over two variables. Domain consistent if both are small, else by bounds."""

    def __init__(self, x: Shifted, z: IntVar) -> None:
        self.is_small: Final = x.var.bits != 0 and z.bits != 0
        events = Event.DOMAIN if self.is_small else Event.BOUNDS
        super().__init__([x.var, z], wake_on=events, priority=Priority.FAST, idempotent=True)
        self.x: Final = x
        self.z: Final = z

    @override
    def propagate(self, store: Store) -> bool:
        x, z = self.x, self.z
        if not store.clamp(z, max(max(x.min(), -x.max()), 0), max(-x.min(), x.max())):
            return False
        changes = store.trail.size
        low = z.min if x.min() > -z.min else -z.max
        high = -z.min if x.max() < z.min else z.max
        if not store.clamp(x.var, low - x.offset, high - x.offset):
            return False
        if self.is_small:
            return self.match_values(store)
        return store.trail.size == changes or store.run_again()

    def match_values(self, store: Store) -> bool:
        x, z = self.x.var, self.z
        kept = rest = x.bits
        reached: i64 = 0
        while rest:
            value = x.base + lowest(rest) + self.x.offset
            value = max(value, -value)
            if z.contains(value):
                reached |= ONE << (value - z.base)
            else:
                kept ^= rest & -rest
            rest &= rest - 1
        return store.keep_bits(x, kept) and store.keep_bits(z, reached)

    @override
    def explain(self, reason: Reason) -> bool:
        x, z, relation, value = self.x, self.z, reason.relation, reason.value
        if reason.var is z:
            if relation == Relation.NE:
                return x.cite(reason, relation, value) and x.cite(reason, relation, -value)
            if relation == Relation.LE:
                return x.cite(reason, Relation.LE, value) and x.cite(reason, Relation.GE, -value)
            return (
                value <= 0
                or x.cite(reason, Relation.GE, value)
                or x.cite(reason, Relation.LE, -value)
            )
        value += x.offset
        if relation == Relation.NE:
            return reason.cite(z, relation, max(value, -value))
        sign: i64 = 1 if relation == Relation.GE else -1  # an upper bound is a floor of -x
        floor = sign * value
        if floor <= 0 and reason.cite(z, Relation.LE, -floor):
            return True
        # z's minimum leaves x a gap around 0. Once x cannot lie on one side, it jumps to the other.
        bound = reason.min(x.var) if sign > 0 else reason.max(x.var)
        gap = max(floor, 1 - sign * (bound + x.offset))
        return reason.cite(z, Relation.GE, gap) and x.cite(reason, relation, sign * (1 - gap))

    @override
    def _engine_inequality(self, x: IntVar, is_min: bool) -> Inequality | None:
        """z is at least the operand and its negation, and equal to one once the sign is known."""
        operand, offset = self.x.var, int(self.x.offset)
        if self.x.min() >= 0 or self.x.max() <= 0:
            sign = 1 if self.x.min() >= 0 else -1
            equation = Inequality([(sign, operand), (-1, self.z)], -sign * offset, is_equation=True)
            return equation.given(Atom(operand, Relation.GE if sign > 0 else Relation.LE, -offset))
        sign = -1 if is_min else 1
        if x is not operand:
            return None
        return Inequality([(sign, operand), (-1, self.z)], -sign * offset, is_equation=False)

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        """z lies above both x and -x, and below the chord between the bounds of x."""
        x, z, offset = self.x.var, self.z, int(self.x.offset)
        low, high = int(self.x.min()), int(self.x.max())
        model.at_most_zero(model.total([(1, x), (-1, z)], offset))
        model.at_most_zero(model.total([(-1, x), (-1, z)], -offset))
        fall = abs(low) - abs(high)
        constant = fall * offset + low * abs(high) - high * abs(low)
        model.at_most_zero(model.total([(high - low, z), (fall, x)], constant))
