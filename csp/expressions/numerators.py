"""The whole numbers that stand for a sum's fractional weights and terms."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.expressions.expression import Expression
from csp.expressions.variables import Var

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar

Terms = list[tuple[Any, Expression]]  # only a fractional sum has weights that are not `int`


class Numerator(Expression):
    """A variable whose labels are fractions, times a common denominator of those.
    In a rounded objective it is times any factor, and rounded down."""

    __slots__ = ("denominator", "var")

    def __init__(self, var: Var, denominator: Any) -> None:
        self.var, self.denominator = var, denominator

    @property
    def labels(self) -> tuple[Any, ...]:
        members = self.var.domain.members
        assert isinstance(members, tuple)
        return members

    @override
    def _text(self) -> str:
        return f"({self.denominator} * {self.var})"

    @property
    @override
    def _operands(self) -> tuple[Expression, ...]:
        return (self.var,)

    @override
    def _apply(self, values: list[Any]) -> int:
        from csp.expressions.rationals import exact

        return int(exact(values[0]) * self.denominator // 1)

    @override
    def _flatten(self, flat: "Flattener") -> "FlatVar":
        from csp.lowering.tables import ListedRows

        encode = flat.codes.encode
        rows = [(encode(each), encode(self._apply([each]))) for each in self.labels]
        whole = flat.listed(sorted({row[1] for row in rows}))
        flat.program.add_call(ListedRows, [flat.integer(self.var), whole], (rows, True), None)
        return whole

    def _fingerprint(self) -> Sequence[object]:
        return "numerator", self.var, self.denominator


def of_labels(x: Expression, denominator: int) -> Expression:
    """`denominator * x`, for a variable or a look-up whose labels that makes whole."""
    if isinstance(x, Var):
        return Numerator(x, denominator)
    scaled: Expression = x._numerator(denominator)  # type: ignore[attr-defined]  # a look-up
    return scaled


def in_whole_steps(given: Terms) -> tuple[Any, Terms]:
    """The largest unit that leaves all the terms whole, and the terms in that unit."""
    from csp.expressions.rationals import exact

    terms = []
    for weight, x in given:
        if x._labels:
            denominator = math.lcm(*(exact(label).denominator for label in x._labels))
            weight, x = exact(weight) / denominator, of_labels(x, denominator)
        terms.append((weight, x))
    below = math.lcm(*(weight.denominator for weight, _ in terms))
    above = math.gcd(*(weight.numerator for weight, _ in terms)) or 1
    whole = [(w.numerator // above * (below // w.denominator), x) for w, x in terms]
    return exact(above) / below, whole
