"""Linear expressions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.expressions.arithmetic import Formula
from csp.expressions.expression import Constant, Expression, extended, operand_text
from csp.expressions.operands import as_number
from csp.expressions.values import abridged
from csp.flat.linear_sum import LinearSum

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar


Terms = list[tuple[int, Expression]]
SHORT = 16


class Sum(Expression):
    """`constant` plus weighted terms, none of which is a sum or a constant itself."""

    __slots__ = ("constant", "count", "shared")
    _binding = 5

    def __init__(self, shared: Terms, count: int, constant: int) -> None:
        self.shared = shared  # see `extended`
        self.count = count
        self.constant = constant

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        return Sum, (self.terms, self.count, self.constant)

    @override
    def _text(self) -> str:
        last = [(self.constant, None)] if self.constant or not self.count else []
        text = abridged([*self.terms, *last], " ", show=_signed)
        return text[2:] if text[0] == "+" else "-" + text[2:]

    @property
    def terms(self) -> Terms:
        return self.shared[: self.count]

    @property
    @override
    def _operands(self) -> tuple[Expression, ...]:
        return tuple(term for _, term in self.terms)

    @override
    def _apply(self, values: list[Any]) -> int:
        return self.constant + sum(w * int(v) for (w, _), v in zip(self.terms, values, strict=True))

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        self._add_to(terms := LinearSum(), 1, flat)
        return flat.program.variable_for(terms)

    @override
    def _add_to(self, terms: LinearSum, weight: int, flat: Flattener) -> None:
        terms.constant += weight * self.constant
        flat.spend(self.count)
        for factor, term in self.terms:
            term._add_to(terms, weight * factor, flat)

    def _fingerprint(self) -> Sequence[object]:
        return "sum", self.constant, *(part for term in self.terms for part in term)


def _signed(piece: tuple[int, Expression | None]) -> str:
    weight, term = piece
    sign = "-" if weight < 0 else "+"
    if term is None:
        return f"{sign} {abs(weight)}"
    factor = "" if abs(weight) == 1 else f"{abs(weight)} * "
    return f"{sign} {factor}{operand_text(term, 6 if weight == 1 else 7)}"


def as_sum(thing: Any) -> Sum:
    if isinstance(thing, Sum):
        return thing
    number = as_number(thing)
    if isinstance(number, Constant):
        return Sum([], 0, int(number.value))
    return Sum([(1, number)], 1, 0)


def add(first: Any, second: Any) -> Sum:
    left, right = as_sum(first), as_sum(second)
    constant = left.constant + right.constant
    if right.count > max(left.count, SHORT):
        left, right = right, left
    if right.count > SHORT and 4 * right.count > left.count:
        # Adding sums to themselves over and over would otherwise double the list each time.
        weights: dict[Expression, int] = {}
        for weight, term in left.terms + right.terms:
            weights[term] = weights.get(term, 0) + weight
        return Sum([(w, term) for term, w in weights.items()], len(weights), constant)
    return Sum(extended(left.shared, left.count, right.terms), left.count + right.count, constant)


def scale(thing: Any, factor: int) -> Sum:
    old = as_sum(thing)
    return Sum([(w * factor, term) for w, term in old.terms], old.count, old.constant * factor)


def multiply(first: Any, second: Any) -> Expression:
    left, right = as_number(first), as_number(second)
    if isinstance(left, Constant):
        return scale(right, int(left.value))
    if isinstance(right, Constant):
        return scale(left, int(right.value))
    return Formula("*", left, right)
