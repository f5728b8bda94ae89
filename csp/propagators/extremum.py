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
from csp.engine.store import Store


@final
class Extremum(Propagator):
    """z is the largest of xs, or with `sign` -1 the smallest. Bounds consistent."""

    def __init__(self, xs: list[IntVar], z: IntVar, sign: i64) -> None:
        super().__init__([*xs, z], wake_on=Event.BOUNDS, priority=Priority.FAST)
        self.xs: Final = vec[IntVar](xs)
        self.z: Final = z
        self.sign: Final = sign

    @override
    def propagate(self, store: Store) -> bool:
        xs, z = self.xs, self.z
        low, high = self.low(xs[0]), self.high(xs[0])
        for x in xs:
            low, high = max(low, self.low(x)), max(high, self.high(x))
        if not self.clamp(store, z, low, high):
            return False
        candidates: i64 = 0
        candidate = z
        for x in xs:
            if self.high(x) >= self.low(z):
                candidates += 1
                candidate = x
                if not self.clamp(store, x, self.low(x), self.high(z)):
                    return False
        return candidates != 1 or self.clamp(store, candidate, self.low(z), self.high(z))

    @override
    def explain(self, reason: Reason) -> bool:
        z, relation, value, sign = self.z, reason.relation, reason.value, self.sign
        is_floor = (relation == Relation.GE) == (sign > 0)
        if reason.var is None or (reason.var is z and z in self.xs):
            return False
        if reason.var is z:
            for x in self.xs:
                if reason.cite(x, relation, value) == is_floor:
                    return is_floor  # any one of xs gives a floor, but only all give a ceiling
            return not is_floor
        if is_floor:  # the claim's variable was the only one of xs that could reach z
            for x in self.xs:
                if x is not reason.var:
                    high = reason.max(x) if sign > 0 else -reason.min(x)
                    value = sign * max(sign * value, high + 1)
            for x in self.xs:
                if x is not reason.var:
                    reason.add(x, relation ^ 1, value - sign)
        return reason.cite(z, relation, value)

    @override
    def _engine_inequality(self, x: IntVar, is_min: bool) -> Inequality | None:
        z = self.z
        sign: int = self.sign
        is_floor = is_min == (sign > 0)
        if is_floor == (x is z):  # z is at least each of xs
            member = self.xs[0] if is_floor else x
            for each in self.xs:
                if is_floor and self.low(each) > self.low(member):
                    member = each
            return Inequality([(sign, member), (-sign, z)], 0, is_equation=False)
        # It is at most one of them only once the others cannot reach it.
        reaching = [each for each in self.xs if self.high(each) >= self.low(z)]
        if len(reaching) != 1:
            return None
        inequality = Inequality([(sign, z), (-sign, reaching[0])], 0, is_equation=False)
        others = [each for each in self.xs if each is not reaching[0]]
        if others:
            ceiling = max([int(self.high(each)) for each in others])
            at_most = Relation.LE if sign > 0 else Relation.GE
            inequality.given(~Atom(z, at_most, sign * ceiling))
            for each in others:
                inequality.given(Atom(each, at_most, sign * ceiling))
        return inequality

    # These three multiply each variable by the sign, so that a minimum is treated as a maximum.

    def low(self, x: IntVar) -> i64:
        return x.min if self.sign > 0 else -x.max

    def high(self, x: IntVar) -> i64:
        return x.max if self.sign > 0 else -x.min

    def clamp(self, store: Store, x: IntVar, low: i64, high: i64) -> bool:
        return store.clamp(x, low, high) if self.sign > 0 else store.clamp(x, -high, -low)
