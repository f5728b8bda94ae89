"""Fractions are scaled to integers exactly, since the engine knows no others."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from csp._override import override
from csp.engine.errors import ModelError
from csp.expressions.arithmetic import Formula
from csp.expressions.expression import Constant, Expression
from csp.expressions.operands import as_expression, as_number
from csp.expressions.sums import Sum, add, as_sum, scale
from csp.expressions.variables import Var

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar


class Multiple(NamedTuple):
    """A number as `unit * steps + offset`, with the largest unit that leaves `steps` whole."""

    unit: Any
    steps: Sum
    offset: Any


class Numerator(Expression):
    """A variable whose labels are fractions, times a common denominator of those."""

    __slots__ = ("denominator", "var")

    def __init__(self, var: Var, denominator: int) -> None:
        self.var, self.denominator = var, denominator

    @override
    def _text(self) -> str:
        return f"({self.denominator} * {self.var})"

    @property
    @override
    def _operands(self) -> tuple[Expression, ...]:
        return (self.var,)

    @override
    def _apply(self, values: list[Any]) -> int:
        return int(as_sum(values[0]).constant * self.denominator)

    @override
    def _flatten(self, flat: "Flattener") -> "FlatVar":
        from csp.lowering.tables import ListedRows

        members, encode = self.var.domain.members, flat.codes.encode
        assert isinstance(members, tuple)
        rows = [(encode(each), encode(self._apply([each]))) for each in members]
        whole = flat.listed(sorted({row[1] for row in rows}))
        flat.program.add_call(ListedRows, [flat.integer(self.var), whole], (rows, True), None)
        return whole

    def _fingerprint(self) -> Sequence[object]:
        return "numerator", self.var, self.denominator


def numerator(x: Expression, denominator: int) -> Expression:
    """`denominator * x`, where that makes each of its labels whole."""
    if isinstance(x, Constant):
        return Constant(int(as_sum(x).constant * denominator))
    if not x._labels:
        return scale(x, denominator)
    if isinstance(x, Var):
        return Numerator(x, denominator)
    scaled: Expression = x._numerator(denominator)  # type: ignore[attr-defined]  # a look-up
    return scaled


def as_multiple(total: Sum) -> Multiple:
    from csp.expressions.rationals import exact

    terms = []
    for weight, x in total.terms:
        if x._labels:
            denominator = math.lcm(*(exact(label).denominator for label in x._labels))
            weight, x = exact(weight) / denominator, numerator(x, denominator)
        terms.append((weight, x))
    below = math.lcm(*(weight.denominator for weight, _ in terms))
    above = math.gcd(*(weight.numerator for weight, _ in terms)) or 1
    whole = [(w.numerator // above * (below // w.denominator), x) for w, x in terms]
    return Multiple(exact(above) / below, Sum(whole, len(whole), 0), exact(total.constant))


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

        sums = list(map(as_sum, given))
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
