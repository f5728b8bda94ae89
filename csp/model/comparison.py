"""Comparisons between expressions."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp.engine.atom import Atom, Relation
from csp.engine.propagator import Propagator
from csp.model.constraint import Constraint, Part
from csp.model.expression import Constant, Expression, as_expression, as_number, operand_text
from csp.model.values import NO_LABELS, check_label, check_range

if TYPE_CHECKING:
    from csp.model.builder import Builder

MEANINGS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
}
OPPOSITES = {"==": "!=", "!=": "==", "<=": ">", ">": "<=", "<": ">=", ">=": "<"}
ONE = Constant(1)


class Comparison(Constraint):
    __slots__ = ("symbol",)
    trusted = True
    _binding = 1

    def __init__(self, left: Expression, symbol: str, right: Any) -> None:
        self.symbol = symbol
        if symbol in ("==", "!="):
            self.scope = (left, as_expression(right))
            if not isinstance(left, Constant):
                check_comparable([left], self.scope[1])
        else:
            self.scope = (as_number(left), as_number(right))

    def _text(self) -> str:
        left, right = self.scope
        return f"{operand_text(left, 5)} {self.symbol} {operand_text(right, 5)}"

    def holds(self, values: Sequence[Any]) -> bool:
        return bool(MEANINGS[self.symbol](*values))

    def propagators(self, builder: Builder) -> Iterable[Part]:
        yield self._as(self.symbol, builder)

    def _opposite(self) -> Constraint:
        return Comparison(self.scope[0], OPPOSITES[self.symbol], self.scope[1])

    def _literal(self, builder: Builder) -> Atom:
        positive = self._as(self.symbol, builder)
        if isinstance(positive, Atom):
            return positive
        literal = builder.new_literal()
        builder.post(positive, literal)
        builder.post(self._as(OPPOSITES[self.symbol], builder), ~literal)
        return literal

    def _as(self, symbol: str, builder: Builder) -> Atom | Propagator:
        left, right = self.scope if symbol[0] != ">" else self.scope[::-1]
        by_code = symbol in ("==", "!=")
        difference, subtracted = (builder.linear(side, by_code=by_code) for side in (left, right))
        for form, side, other in ((difference, left, right), (subtracted, right, left)):
            # A number that is too large would be taken for the code of a label.
            if by_code and side._labels == NO_LABELS and other._labels != NO_LABELS:
                check_range(*form.bounds(), side)
        difference.add(subtracted, -1)
        difference.constant += symbol in ("<", ">")
        relation = {"==": Relation.EQ, "!=": Relation.NE}.get(symbol, Relation.LE)
        return difference.compared_with_zero(relation, builder, self)


class IsTrue(Comparison):
    """A Boolean variable as a constraint."""

    __slots__ = ()
    _binding = 9

    def __init__(self, variable: Expression) -> None:
        self.symbol, self.scope = "==", (variable, ONE)

    def _text(self) -> str:
        return repr(self.scope[0])


def check_comparable(subjects: Sequence[Expression], value: Expression) -> None:
    """Refuse a constant label that none of the subjects can take."""
    if isinstance(value, Constant) and value._labels and subjects:
        known = [subject._labels for subject in subjects]
        if None not in known and not all(isinstance(each, Constant) for each in subjects):
            name = subjects[0] if len(subjects) == 1 else f"{subjects[0]} or those beside it"
            check_label(value.value, NO_LABELS.union(*filter(None, set(known))), name)
