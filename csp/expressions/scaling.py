"""Fractions are scaled to integers exactly, since the engine knows no others."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from csp.engine.errors import ModelError
from csp.expressions.arithmetic import Formula
from csp.expressions.expression import Constant, Expression
from csp.expressions.numerators import in_whole_steps, of_labels
from csp.expressions.operands import as_expression, as_number
from csp.expressions.origins import Origin, made_whole, may_hide
from csp.expressions.sums import Sum, add, as_sum, scale


class Multiple(NamedTuple):
    """A number as `unit * steps + offset`, with the largest unit that leaves `steps` whole."""

    unit: Any
    steps: Sum
    offset: Any


def numerator(x: Expression, denominator: int) -> Expression:
    """`denominator * x`, where that makes each of its labels whole."""
    if isinstance(x, Constant):
        return Constant(int(as_sum(x).constant * denominator))
    return of_labels(x, denominator) if x._labels else scale(x, denominator)


def as_multiple(total: Sum) -> Multiple:
    from csp.expressions.rationals import exact

    unit, whole = in_whole_steps(total.terms)
    origin = None if total.origin is None else Origin(made_whole, (total,), len(whole), False)
    return Multiple(unit, Sum(whole, len(whole), 0, total.length, origin), exact(total.constant))


class Scaled:
    """Several numbers as integers over one denominator. Integers alone stay as they were given."""

    def __init__(self, things: Iterable[Any]) -> None:
        given = list(things)
        self.numerators = tuple(map(as_expression, given))
        self.denominator = 1
        self.kind: type = int
        if not any(x._labels or x._is_fractional for x in self.numerators):
            return
        from csp.expressions.rationals import mixture

        sums = [each.written_out() if may_hide(each) else each for each in map(as_sum, given)]
        parts = list(map(as_multiple, sums))
        self.kind = mixture(each.kind for each in sums)
        self.denominator = by = math.lcm(
            *(number.denominator for each in parts for number in (each.unit, each.offset))
        )
        self.numerators = tuple(
            add(scale(steps, int(unit * by)), int(offset * by))
            if steps.count
            else Constant(int(offset * by))
            for unit, steps, offset in parts
        )

    def restored(self, result: Expression, degree: int = 1) -> Expression:
        """A function of the numerators in the user's units, if it is homogeneous of that degree."""
        if self.denominator == 1 or not degree:
            return result
        from csp.expressions.rationals import exact

        return scale(result, 1 / exact(self.denominator**degree), self.kind)


def _are_integers(left: Any, right: Any) -> bool:
    """A quick test, so that formulas without fractions do not pay for scaling."""
    return (
        isinstance(left, Expression)
        and not (left._labels or left._is_fractional)
        and (type(right) is int or _are_integers(right, 0))
    )


def multiply(first: Any, second: Any) -> Expression:
    for factor, other in ((first, second), (second, first)):
        if type(factor) is int:
            return scale(other, factor)
        if not isinstance(factor, Expression) or isinstance(factor, Constant):
            number = as_sum(factor)
            return scale(other, number.constant, number.kind)
    if _are_integers(first, second):
        return Formula("*", first, second)
    left, right = Scaled([first]), Scaled([second])
    return left.restored(right.restored(Formula("*", *left.numerators, *right.numerators)))


def power(base: Any, exponent: Any) -> Expression:
    if _are_integers(base, exponent):
        return Formula("**", base, exponent)
    scaled, degree = Scaled([base]), as_number(exponent)
    formula = Formula("**", scaled.numerators[0], degree)
    if scaled.denominator == 1:
        return formula
    if not isinstance(degree, Constant) or not 0 <= degree.value <= 60:
        raise ModelError(
            f"{base} is not an integer, so its exponent must be a constant from 0 to 60"
        )
    return scaled.restored(formula, int(degree.value))


def homogeneous(symbol: str, degree: int) -> Callable[[Any, Any], Expression]:
    """An operation whose result grows by `k**degree` when both operands grow by `k`."""

    def operation(left: Any, right: Any) -> Expression:
        if _are_integers(left, right):
            return Formula(symbol, left, right)
        scaled = Scaled([left, right])
        return scaled.restored(Formula(symbol, *scaled.numerators), degree)

    return operation
