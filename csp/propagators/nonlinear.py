"""Non-linear arithmetic. An operation says what it does to ranges; one propagator does the rest.

It works in Python's exact integers, so nothing can wrap. Where a result is undefined it is 0 here:
the model adds the condition under which it counts.
"""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.bits import ONE
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.product import is_factoring, relax_product
from csp.relaxation.linear_model import LinearModel

FEW_VALUES: Final[i64] = 64
OUTSIDE: Final = (1 << 61) + (1 << 60)  # larger than any value of a domain
SMALL: Final = 1 << 30
MOST_STEPS: Final[i64] = 400  # for one bound in one run; if it moved, another run follows
MOST_TABULATED: Final = 256  # values of an operand, for a row with a term for each
SECANTS: Final = 32  # the rows below a square


class Operation:
    def image(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        """Bounds on the result for operands in `a..b` and `c..d`, exact when both are single."""
        raise NotImplementedError

    def relax(self, model: LinearModel, x: IntVar, y: IntVar, z: IntVar) -> None:
        """Rows for the result z: by default, a sum over the values of x if y is a constant."""
        if not y.is_fixed() or x.size() > MOST_TABULATED:
            return
        pairs: list[tuple[int, int]] = []
        for value in x.values():
            low, high = self.image(value, value, y.min, y.min)
            if low != high:
                return
            pairs.append((value, low))
        model.add_look_up(x, pairs, z)


@final
class Multiply(Operation):
    @override
    def image(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        if a > -SMALL and b < SMALL and c > -SMALL and d < SMALL:
            return small_products(a, b, c, d)
        return hull(a * c, a * d, b * c, b * d)

    @override
    def relax(self, model: LinearModel, x: IntVar, y: IntVar, z: IntVar) -> None:
        relax_product(model, x, y, z)


class Division(Operation):
    """Splits the divisor by sign, since the result is monotonic only within one sign."""

    @override
    def image(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        if c > 0:
            return self.by_positive(a, b, c, d)
        if d < 0:
            return self.by_negative(a, b, c, d)
        above = self.by_positive(a, b, 1, d) if d else (0, 0)
        below = self.by_negative(a, b, c, -1) if c else (0, 0)
        return min(min(above[0], below[0]), 0), max(max(above[1], below[1]), 0)

    def by_positive(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        raise NotImplementedError

    def by_negative(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        return self.by_positive(-b, -a, -d, -c)


@final
class FloorDivide(Division):
    @override
    def by_positive(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        return min(a // c, a // d), max(b // c, b // d)


@final
class Modulo(Division):
    @override
    def by_positive(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        quotient = min(a // c, a // d)
        if quotient != max(b // c, b // d):
            return 0, min(b, d - 1) if a >= 0 else d - 1
        return hull(a - quotient * c, a - quotient * d, b - quotient * c, b - quotient * d)

    @override
    def by_negative(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        low, high = self.by_positive(-b, -a, -d, -c)
        return -high, -low


@final
class TruncatedDivide(Division):
    """Rounds towards zero, as MiniZinc does."""

    @override
    def by_positive(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        return a // d if a >= 0 else -(-a // c), b // c if b >= 0 else -(-b // d)


@final
class Remainder(Division):
    """The remainder of `TruncatedDivide`, which has the sign of the dividend."""

    @override
    def by_positive(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        if a >= 0:
            return MODULO.by_positive(a, b, c, d)
        if b <= 0:
            return MODULO.by_negative(a, b, -d, -c)
        return max(a, 1 - d), min(b, d - 1)

    @override
    def by_negative(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        return self.by_positive(a, b, -d, -c)


@final
class Exponentiate(Operation):
    @override
    def image(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        if d < 0:
            return 0, 0
        if c == d == 2:  # `**` is slow when compiled
            least, most = max(max(a, -b), 0), max(-a, b)
            return least * least, most * most
        if c == d:
            return hull(power(a, c), power(b, c), power(min(max(a, 0), b), c), power(a, c))
        first = max(c, 0)
        results = [0] if c < 0 else []
        for base in (a, b, min(max(a, 0), b)):
            for exponent in (first, min(first + 1, d), max(d - 1, first), d):
                results.append(power(base, exponent))
        return min(results), max(results)

    @override
    def relax(self, model: LinearModel, x: IntVar, y: IntVar, z: IntVar) -> None:
        if y.bounds() != (2, 2) or x.size() <= MOST_TABULATED:
            super().relax(model, x, y, z)
            return
        a, b = x.bounds()
        # No integer lies between k and k + 1, so (x - k) * (x - k - 1) is never negative.
        for k in range(a, b, (b - a) // SECANTS + 1):
            model.at_most_zero(model.total([(2 * k + 1, x), (-1, z)], -k * (k + 1)))
        model.at_most_zero(model.total([(1, z), (-a - b, x)], a * b))


@final
class TruncatedPower(Operation):
    """With a negative exponent, 1 divided by the power and rounded towards zero."""

    @override
    def image(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        if c >= 0:
            return EXPONENTIATE.image(a, b, c, d)
        if a == b and abs(a) == 1 and c == d:
            return power(a, -c), power(a, -c)
        low, high = EXPONENTIATE.image(a, b, c, d)
        if a <= 1 and b >= -1 and (a, b) != (0, 0):
            return min(low, -1 if a < 0 else 0), max(high, 1)
        return low, high


@final
class Magnitude(Operation):
    """`abs` of the first operand."""

    @override
    def image(self, a: int, b: int, c: int, d: int) -> tuple[int, int]:
        return max(max(a, -b), 0), max(-a, b)


MODULO: Final = Modulo()
EXPONENTIATE: Final = Exponentiate()


def small_products(a: i64, b: i64, c: i64, d: i64) -> tuple[int, int]:
    """The product's bounds in machine integers: compiled `*` is slow for any negative `int`."""
    p, q, r, s = a * c, a * d, b * c, b * d
    return min(min(p, q), min(r, s)), max(max(p, q), max(r, s))


def power(base: int, exponent: int) -> int:
    """The power, or in place of a huge one a number of the same sign past 2**64 in size."""
    if exponent > 65:
        exponent = 64 + (exponent & 1)
    return int(base**exponent)


def limited(value: int) -> i64:
    result: i64 = min(max(value, -OUTSIDE), OUTSIDE)
    return result


def hull(p: int, q: int, r: int, s: int) -> tuple[int, int]:
    return min(min(p, q), min(r, s)), max(max(p, q), max(r, s))


@final
class Arithmetic(Propagator):
    """operation(x, y) == z.

    Each bound of an operand moves until the image of what it cuts off would meet z.
    Once one operand is fixed and the other has few values, these are tried one by one.
    """

    def __init__(self, operation: Operation, x: IntVar, y: IntVar, z: IntVar) -> None:
        super().__init__([x, y, z], idempotent=z is not x and z is not y)
        self.operation: Final = operation
        self.x: Final = x
        self.y: Final = y
        self.z: Final = z

    @override
    def propagate(self, store: Store) -> bool:
        x, y, z = self.x, self.y, self.z
        low, high = self.operation.image(x.min, x.max, y.min, y.max)
        least, most = z.bounds()
        if low > most or high < least:
            return False
        if not store.clamp(z, max(low, least), min(high, most)):
            return False
        if low == high:
            return store.retire()
        changes = store.trail.size
        if not self.narrow_operands(store):
            return False
        return store.trail.size == changes or is_factoring(x, y, z) or store.run_again()

    def narrow_operands(self, store: Store) -> bool:
        x, y = self.x, self.y
        if y.is_fixed() and x.size() <= FEW_VALUES:
            return self.try_each(store, x, True)
        if x.is_fixed() and y.size() <= FEW_VALUES:
            return self.try_each(store, y, False)
        return self.shave(store, x, True) and self.shave(store, y, False)

    def image(self, is_first: bool, low: i64, high: i64) -> tuple[int, int]:
        if is_first:
            return self.operation.image(low, high, self.y.min, self.y.max)
        return self.operation.image(self.x.min, self.x.max, low, high)

    def reaches(self, is_first: bool, low: i64, high: i64) -> bool:
        least, most = self.image(is_first, low, high)
        z_min, z_max = self.z.bounds()
        return least <= z_max and most >= z_min

    def try_each(self, store: Store, operand: IntVar, is_first: bool) -> bool:
        z = self.z
        reached: i64 = 0
        value = operand.min
        while value <= operand.max:
            result = limited(self.image(is_first, value, value)[0])
            if not z.contains(result):
                if not store.remove(operand, value):
                    return False
            elif z.bits:
                reached |= ONE << (result - z.base)
            value = operand.after(value)
        return not z.bits or store.keep_bits(z, reached)

    def shave(self, store: Store, operand: IntVar, is_first: bool) -> bool:
        store.spend(50)
        low = self.first_reaching(is_first, operand.min, operand.max, 1)
        return low <= operand.max and store.clamp(
            operand, low, self.first_reaching(is_first, operand.max, low, -1)
        )

    def first_reaching(self, is_first: bool, start: i64, end: i64, direction: i64) -> i64:
        """The first operand value from `start` whose image may meet z, by galloping search."""
        length: i64 = 1
        for _step in range(MOST_STEPS):
            left = (end - start) * direction + 1
            if not left:
                break
            length = min(length, left)
            far = start + (length - 1) * direction
            if not self.reaches(is_first, min(start, far), max(start, far)):
                start, length = far + direction, 2 * length
            elif length == 1:
                break
            else:
                length >>= 1
        return start

    @override
    def explain(self, reason: Reason) -> bool:
        """Cite bounds under which, were the claim false, the image would miss z."""
        if reason.var is not None and reason.relation == Relation.NE:
            return self.explain_removal(reason)
        scope = self._engine_slot.scope
        box: list[int] = []  # the least and the greatest of x, of y and of z
        for each in scope:
            box.append(reason.min(each))
            box.append(reason.max(each))
        denied = -1  # the side of the box that the claim's opposite gives
        for place in range(3):
            if scope[place] is reason.var and scope.count(scope[place]) == 1:
                is_floor = reason.relation == Relation.GE
                denied = 2 * place + int(is_floor)
                box[denied] = reason.value - 1 if is_floor else reason.value + 1
        # Shaving refutes a range in pieces. If the box as a whole is not refuted, cite all of it.
        may_widen = self.misses(box)
        for side in range(6):
            x, bound, history = scope[side >> 1], box[side], reason.history
            if side != denied:
                box[side] = history.max_at(x, 0) if side & 1 else history.min_at(x, 0)
                if not (may_widen and self.misses(box)):
                    box[side] = bound
                    reason.add(x, Relation.LE if side & 1 else Relation.GE, bound)
        return True

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        self.operation.relax(model, self.x, self.y, self.z)

    def misses(self, box: list[int]) -> bool:
        if box[0] > box[1] or box[2] > box[3]:
            return False
        low, high = self.operation.image(box[0], box[1], box[2], box[3])
        return low > box[5] or high < box[4]

    def explain_removal(self, reason: Reason) -> bool:
        """One operand was fixed, and the other's values were tried."""
        if reason.var is self.z:
            return self.z is not self.x and self.z is not self.y and reason.add_others()
        is_first = reason.var is self.x
        other = self.y if is_first else self.x
        result = limited(self.image(is_first, reason.value, reason.value)[0])
        return (
            reason.is_fixed(other)
            and reason.cite(self.z, Relation.NE, result)
            and reason.add_domain(other)
        )
