"""Comparisons between expressions."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.expressions.constraint import BuiltIn, Constraint
from csp.expressions.expression import Constant, Expression, operand_text
from csp.expressions.operands import as_expression, as_number, has_fractions
from csp.expressions.scaling import as_multiple
from csp.expressions.sums import LONG, Sum, as_sum, difference_of
from csp.expressions.values import NO_LABELS, check_label, is_numeric
from csp.expressions.variables import Var
from csp.flat.linear_sum import LinearSum
from csp.lowering.ranges import check_range

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar
    from csp.flat.items import Linear


MEANINGS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
}
OPPOSITES = {"==": "!=", "!=": "==", "<=": ">", ">": "<=", "<": ">=", ">=": "<"}
RELATIONS = {"==": Relation.EQ, "!=": Relation.NE}
# For each comparison: the relation of its atom, and what to add to its constant.
ATOMS = {
    "==": (Relation.EQ, 0),
    "!=": (Relation.NE, 0),
    "<=": (Relation.LE, 0),
    "<": (Relation.LE, -1),
    ">=": (Relation.GE, 0),
    ">": (Relation.GE, 1),
}


class Comparison(BuiltIn):
    __slots__ = ("symbol",)
    _binding = 1

    def __init__(self, symbol: str, left: Expression, right: Any) -> None:
        self.symbol = symbol
        other = as_expression(right)
        self.scope = (left, other)
        if left._labels == other._labels == NO_LABELS:
            return
        if _is_fractional(symbol, left, other):
            self.scope = (as_sum(left), as_sum(right))
        elif symbol not in RELATIONS:
            self.scope = (as_number(left), as_number(other))
        elif not isinstance(left, Constant):
            check_comparable([left], other)

    @override
    def _text(self) -> str:
        left, right = self.scope
        return f"{operand_text(left, 5)} {self.symbol} {operand_text(right, 5)}"

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return bool(MEANINGS[self.symbol](*values))

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        flat.program.add(self._as_linear(flat), condition)

    @override
    def _literal(self, flat: Flattener) -> FlatVar:
        return flat.program.reified(self._as_linear(flat))

    @override
    def _opposite(self) -> Constraint:
        return Comparison(OPPOSITES[self.symbol], *self.scope)

    def _as_linear(self, flat: Flattener) -> Linear:
        symbol, terms = self.symbol, LinearSum()
        left, right = self.scope if symbol[0] != ">" else self.scope[::-1]
        if left._is_fractional or right._is_fractional:
            _add_difference(terms, symbol, difference_of(left, right), flat)
        elif symbol in RELATIONS and not left._labels == right._labels == NO_LABELS:
            for weight, side in ((1, left), (-1, right)):
                terms.add(weight, x := flat.integer(side))
                if side._labels == NO_LABELS:  # past 2**60, it would pass for a label's code
                    check_range(x.least(), x.most(), side)
        else:
            if type(left) is Sum and type(right) is Sum and _may_cancel(left, right):
                left, right = difference_of(left, right), Constant(0)
            left._add_to(terms, 1, flat)
            right._add_to(terms, -1, flat)
            terms.constant += symbol in ("<", ">")
        return terms.compared_with_zero(RELATIONS.get(symbol, Relation.LE))

    def _fingerprint(self) -> Sequence[object]:
        return self.symbol, *self.scope


def _may_cancel(left: Sum, right: Sum) -> bool:
    """Whether they may be nearby running totals, whose inner sums cancel in their difference."""
    shorter, longer = sorted([left.length, right.length])
    return longer > LONG and 2 * shorter > longer


def _is_fractional(symbol: str, left: Expression, right: Expression) -> bool:
    """Whether to compare them as exact numbers. `==` takes a fraction in a domain as a label."""
    if symbol not in RELATIONS:
        return has_fractions(left) or has_fractions(right)
    if left._is_fractional or right._is_fractional:
        return True
    if not isinstance(right, Constant) and _spelled_twice([left, right]):
        return True
    if not (isinstance(right, Constant) and has_fractions(right)) or left._labels is None:
        return False
    if not left._labels:
        return True
    if right.value in left._labels or not has_fractions(left):
        return False
    from csp.expressions.rationals import exact

    # A variable's domain must list the constant, as a number of any type, or `check_comparable`
    # refuses it as a slip. A look-up need not have such an entry.
    return not isinstance(left, Var) or exact(right.value) in map(exact, left._labels)


def _spelled_twice(xs: Sequence[Expression]) -> tuple[Any, ...]:
    """Two labels of these expressions on whose equality Python and `exact` disagree, if any.

    `0.1` and `Decimal("0.1")` differ in Python, but both count as a tenth here.
    """
    domains = {x._labels for x in xs if x._labels}
    if len(domains) < 2 or len(frozenset().union(*map(_number_types, domains))) < 2:
        return ()
    from csp.expressions.rationals import exact

    by_value: dict[Any, Any] = {}
    by_label: dict[Any, Any] = {}
    for label in (each for labels in domains for each in labels):
        if is_numeric(label) and label == label and label not in (math.inf, -math.inf):
            if (twin := by_value.setdefault(exact(label), label)) != label:
                return twin, label
            if exact(twin := by_label.setdefault(label, label)) != exact(label):
                return twin, label
    return ()


def _number_types(labels: Iterable[Any]) -> set[type]:
    return {kind for kind in set(map(type, labels)) if is_numeric(kind)}


def check_one_spelling(xs: Sequence[Expression], name: str) -> None:
    """Refuse a number listed in two types, which a constraint that compares labels tells apart."""
    if twins := _spelled_twice(xs):
        raise ModelError(
            f"{name} cannot compare {twins[0]!r} with {twins[1]!r}; list the fractions in one type"
        )


def _add_difference(terms: LinearSum, symbol: str, difference: Sum, flat: Flattener) -> None:
    """Add to `terms` an integer sum that compares with zero as the fractional `difference` does.

    The constant is rounded and not scaled, so it may have any number of digits.
    """
    unit, steps, offset = as_multiple(difference)
    bound = -offset / unit
    if symbol in RELATIONS and bound.denominator > 1:
        terms.constant = 1  # the sides are never equal
        return
    steps._add_to(terms, 1, flat)
    terms.constant -= math.ceil(bound) - 1 if symbol in ("<", ">") else math.floor(bound)


def check_comparable(subjects: Sequence[Expression], value: Expression) -> None:
    """Refuse a constant label that none of the subjects can take."""
    if isinstance(value, Constant) and value._labels and subjects:
        known = [subject._labels for subject in subjects]
        if None not in known and not all(isinstance(each, Constant) for each in subjects):
            name = subjects[0] if len(subjects) == 1 else f"{subjects[0]} or those beside it"
            check_label(value.value, NO_LABELS.union(*filter(None, set(known))), name)
