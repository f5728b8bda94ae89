"""Minimum and maximum."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.inequality import Inequality
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.relaxation.linear_model import LinearModel

LOWEST: Final[i64] = -(1 << 62)


@final
class Extremum(Propagator):
    """z is the largest of xs, or with `sign` -1 the smallest. Bounds consistent."""

    def __init__(self, xs: list[Shifted], z: IntVar, sign: i64) -> None:
        scope = [*[x.var for x in xs], z]
        self.is_plain: Final = len(set(scope)) == len(scope)  # no variable stands twice
        super().__init__(
            scope, wake_on=Event.BOUNDS, priority=Priority.FAST, idempotent=self.is_plain
        )
        self.xs: Final = vec[Shifted](xs)
        self.z: Final = Shifted(z, 0)
        self.sign: Final = sign

    @override
    def propagate(self, store: Store) -> bool:
        xs, z = self.xs, self.z
        low = high = second = LOWEST  # `high` is the largest maximum, and `second` the next
        best: i64 = 0
        for place in range(len(xs)):
            ceiling = self.high(xs[place])
            low, second = max(low, self.low(xs[place])), max(second, min(high, ceiling))
            if ceiling > high:
                high, best = ceiling, place
        if not self.clamp(store, z, low, high):
            return False
        changes = store.trail.size
        if high > self.high(z):
            for x in xs:
                if not self.clamp(store, x, LOWEST, self.high(z)):
                    return False
        if second < self.low(z) and not self.clamp(store, xs[best], self.low(z), high):
            return False
        if store.trail.size != changes:
            return store.run_again()  # a bound may have passed a hole
        return low < self.high(z) or not self.is_plain or store.retire()

    @override
    def explain(self, reason: Reason) -> bool:
        is_floor = (reason.relation == Relation.GE) == (self.sign > 0)
        size = reason.size
        if reason.var is self.z.var:
            if self.cite_any(reason) if is_floor else self.cite_all(reason):
                return True
            reason.size = size
        for place in range(len(self.xs)):
            if reason.var is self.xs[place].var:
                value = reason.value + self.xs[place].offset
                if is_floor:
                    if self.cite_others(reason, place, self.sign * value):
                        return True
                    reason.size = size
                elif self.z.cite(reason, reason.relation, value):
                    return True
        return False

    def cite_any(self, reason: Reason) -> bool:
        """Cite an operand that implies the claim on z: the earliest, for a nogood of few levels."""
        relation, first, earliest = reason.relation, self.xs[0], reason.now
        for x in self.xs:
            if self.low(x) >= self.sign * reason.value:
                position = reason.history.position(x.var, relation, reason.value - x.offset)
                if position < earliest:
                    first, earliest = x, position
        return first.cite(reason, relation, reason.value)

    def cite_all(self, reason: Reason) -> bool:
        return all(x.cite(reason, reason.relation, reason.value) for x in self.xs)

    def cite_others(self, reason: Reason, place: i64, floor: i64) -> bool:
        """Cite that the operand at this place was the only one that could reach z."""
        relation, sign = reason.relation, self.sign
        for other in range(len(self.xs)):
            x = self.xs[other]
            if other != place:
                bound = reason.max(x.var) if sign > 0 else reason.min(x.var)
                floor = max(floor, sign * (bound + x.offset) + 1)
        for other in range(len(self.xs)):
            if other != place:
                self.xs[other].cite(reason, relation ^ 1, sign * (floor - 1))
        return self.z.cite(reason, relation, sign * floor)

    @override
    def _engine_inequality(self, x: IntVar, is_min: bool) -> Inequality | None:
        z = self.z
        is_floor = is_min == (self.sign > 0)
        if is_floor == (x is z.var):  # z is at least each of xs
            members = [each for each in self.xs if is_floor or each.var is x]
            return self.at_most(max(members, key=self.low), z) if members else None
        # z is at most an operand only when none of the others can reach z.
        reaching = [each for each in self.xs if self.high(each) >= self.low(z)]
        if len(reaching) != 1:
            return None
        inequality = self.at_most(z, reaching[0])
        others = [each for each in self.xs if each is not reaching[0]]
        if others:
            highest: i64 = max([int(self.high(each)) for each in others])
            ceiling, at_most = self.sign * highest, Relation.LE if self.sign > 0 else Relation.GE
            inequality.given(~Atom(z.var, at_most, ceiling))
            for each in others:
                inequality.given(Atom(each.var, at_most, ceiling - each.offset))
        return inequality

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        """A maximum is at least each operand, and has risen no more than they all have together."""
        sign, z = int(self.sign), self.z
        rise = model.total([(sign, z.var)], -int(self.low(z)))
        for x in self.xs:
            offset = sign * int(x.offset)
            model.at_most_zero(model.total([(sign, x.var), (-sign, z.var)], offset))
            rise.add(-sign, model.columns.var(x.var)).constant += int(self.low(x)) - offset
        model.at_most_zero(rise)

    # These multiply each variable by the sign, so that a minimum is treated as a maximum.

    def low(self, x: Shifted) -> i64:
        return x.min() if self.sign > 0 else -x.max()

    def high(self, x: Shifted) -> i64:
        return x.max() if self.sign > 0 else -x.min()

    def clamp(self, store: Store, x: Shifted, low: i64, high: i64) -> bool:
        if self.sign > 0:
            return store.clamp(x.var, low - x.offset, high - x.offset)
        return store.clamp(x.var, -high - x.offset, -low - x.offset)

    def at_most(self, x: Shifted, y: Shifted) -> Inequality:
        sign: int = self.sign
        limit: int = self.sign * (y.offset - x.offset)
        return Inequality([(sign, x.var), (-sign, y.var)], limit, is_equation=False)
