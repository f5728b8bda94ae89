"""`x.is_in(values)`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp.engine.atom import Atom, Relation
from csp.engine.domain import Domain
from csp.engine.intvar import INTEGER_LIMIT
from csp.model.comparison import check_comparable
from csp.model.constraint import Constraint, Part, predicate
from csp.model.expression import Constant, Expression, as_expression, operand_text
from csp.model.logic import all_of, any_of
from csp.model.values import abridged, as_integer
from csp.propagators.intervals import InIntervals

if TYPE_CHECKING:
    from csp.model.builder import Builder

BEYOND = 3 * INTEGER_LIMIT  # past every integer and every label's code
LONG_RANGE = 10_000


class Membership(Constraint):
    __slots__ = ("inside", "values")
    trusted = True

    def __init__(self, x: Expression, values: range | dict[Any, None], inside: bool = True) -> None:
        self.scope = (x,)
        self.values = values
        self.inside = inside

    def _text(self) -> str:
        values = self.values
        text = values if isinstance(values, range) else f"[{abridged(list(values), show=repr)}]"
        return f"{'' if self.inside else '~'}{operand_text(self.scope[0], 9)}.is_in({text})"

    def holds(self, values: Sequence[Any]) -> bool:
        if isinstance(self.values, range) and as_integer(values[0]) is None:
            return not self.inside  # a range would compare a label with each of its members
        return (values[0] in self.values) == self.inside

    def propagators(self, builder: Builder) -> Iterable[Part]:
        x, intervals = builder.shifted(self.scope[0]), self._intervals(builder)
        if not self.inside:
            edges = [(-BEYOND, -BEYOND), *intervals, (BEYOND, BEYOND)]
            intervals = [(edges[i][1] + 1, low - 1) for i, (low, _) in enumerate(edges[1:])]
        intervals = [
            (max(low, x.min()) - x.offset, min(high, x.max()) - x.offset)
            for low, high in intervals
            if max(low, x.min()) <= min(high, x.max())
        ]
        if len(intervals) == 1 and isinstance(self.values, range) and self.inside:
            [(low, high)] = intervals
            return [Atom(x.var, Relation.GE, low), Atom(x.var, Relation.LE, high)]
        return [InIntervals(x.var, intervals)]

    def _literal(self, builder: Builder) -> Atom:
        if not isinstance(self.values, range):
            return builder.either(self, self._opposite())
        bounds = Membership(self.scope[0], self.values).propagators(builder)
        atoms = [each if isinstance(each, Atom) else builder.truth(False) for each in bounds]
        return builder.conjunction(atoms) if self.inside else ~builder.conjunction(atoms)

    def _opposite(self) -> Constraint:
        return Membership(self.scope[0], self.values, not self.inside)

    def _intervals(self, builder: Builder) -> list[tuple[int, int]]:
        values = self.values
        if isinstance(values, range):
            low, high = max(values.start, -INTEGER_LIMIT), min(values.stop - 1, INTEGER_LIMIT)
            return [(low, high)] if low <= high else []
        reachable = (v for v in values if abs(as_integer(v) or 0) <= INTEGER_LIMIT)
        intervals: list[tuple[int, int]] = []
        for code in sorted(map(builder.code, reachable)):
            joins = intervals and intervals[-1][1] + 1 == code
            intervals.append((intervals.pop()[0] if joins else code, code))
        return intervals


def is_in(x: Expression, values: Any) -> Constraint:
    if isinstance(values, Expression) and hasattr(values, "contains"):
        constraint: Constraint = values.contains(x)
        return constraint
    if isinstance(values, Domain):
        return predicate(InDomain(values), [x])
    if isinstance(values, range):
        values = values if values.step > 0 else values[::-1]
        if values.step == 1:
            return Membership(x, values)
        if values[LONG_RANGE:] and not x._labels:
            span = Membership(x, range(values.start, values.stop))
            return all_of([span, x % values.step == values.start % values.step])
    if not isinstance(values, Iterable):
        raise TypeError(f"is_in takes a collection of values, not {values!r}")
    members = [as_expression(value) for value in values]
    if not all(isinstance(member, Constant) for member in members):
        return any_of(x == member for member in members)
    for member in members:
        check_comparable([x], member)
    return Membership(x, dict.fromkeys(m.value for m in members if isinstance(m, Constant)))


class InDomain:
    def __init__(self, domain: Domain) -> None:
        self.members = domain
        self.low, self.high = domain.bounds()
        self.__name__ = type(domain).__name__

    def __call__(self, value: Any) -> bool:
        number = as_integer(value)
        return number is not None and self.low <= number <= self.high and number in self.members
