"""`x.is_in(values)`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.domain import Domain
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.comparison import check_comparable
from csp.expressions.constraint import BuiltIn, Constraint, predicate
from csp.expressions.expression import Constant, Expression, operand_text
from csp.expressions.limits import limited
from csp.expressions.logic import all_of, any_of
from csp.expressions.nesting import flatten
from csp.expressions.operands import as_expression
from csp.expressions.returning import check_returns
from csp.expressions.values import NO_LABELS, Bag, abridged, as_integer, is_data_frame
from csp.flat.items import Linear, Within, runs_of
from csp.lowering.ranges import check_range

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar


LONG_RANGE = 10_000


class Membership(BuiltIn):
    __slots__ = ("inside", "values")

    def __init__(self, x: Expression, values: range | dict[Any, None], inside: bool = True) -> None:
        self.scope = (x,)
        self.values = values
        self.inside = inside

    @override
    def _text(self) -> str:
        values = self.values
        text = values if isinstance(values, range) else f"[{abridged(list(values), show=repr)}]"
        return f"{'' if self.inside else '~'}{operand_text(self.scope[0], 9)}.is_in({text})"

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        if isinstance(self.values, range) and as_integer(values[0]) is None:
            return not self.inside  # a range would compare a label with each of its members
        return (values[0] in self.values) == self.inside

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        item = self._as_item(flat)
        if len(item.intervals) == 1:
            flat.program.add_within(item.variables[0], *item.intervals[0], condition)
        else:
            flat.program.add(item, condition)

    @override
    def _literal(self, flat: Flattener) -> FlatVar:
        program = flat.program
        if not self.inside:
            return program.negation(self._opposite()._literal(flat))
        item = self._as_item(flat)
        if len(item.intervals) != 1:
            program.add(item, literal := program.new_var(0, 1), True)
            return literal
        xs, [(low, high)] = item.variables, item.intervals
        sides = [Linear([-1], xs, Relation.LE, -low), Linear([1], xs, Relation.LE, high)]
        if low == high:
            sides = [Linear([1], xs, Relation.EQ, low)]
        return program.all_of(list(map(program.reified, sides)))

    @override
    def _opposite(self) -> Constraint:
        return Membership(self.scope[0], self.values, not self.inside)

    def _as_item(self, flat: Flattener) -> Within:
        x, values = flat.integer(self.scope[0]), self.values
        if isinstance(values, range):
            low, high = max(values.start, -INTEGER_LIMIT), min(values.stop - 1, INTEGER_LIMIT)
            intervals = [(low, high)] if low <= high else []
        else:
            reachable = (v for v in values if abs(as_integer(v) or 0) <= INTEGER_LIMIT)
            intervals = runs_of(sorted(map(flat.codes.encode, reachable)))
        # Values past the limit were left out, so presolve must not narrow x by what remains.
        if self.scope[0]._labels == NO_LABELS and not is_within_limit(values):
            check_range(x.least(), x.most(), self.scope[0])
        item = Within(x, intervals)
        if not self.inside:
            item.negate()
        return item

    def _fingerprint(self) -> Sequence[object]:
        values = self.values if isinstance(self.values, range) else Bag(self.values)
        return "is_in" if self.inside else "is_not_in", values, *self.scope


def is_within_limit(values: range | dict[Any, None]) -> bool:
    ends = (values.start, values.stop - 1) if isinstance(values, range) else values
    return all((n := as_integer(each)) is not None and abs(n) <= INTEGER_LIMIT for each in ends)


def is_in(x: Expression, values: Any) -> Constraint:
    if isinstance(values, Expression) and hasattr(values, "contains"):
        constraint: Constraint = values.contains(x)
        return constraint
    if x._is_fractional and isinstance(values, range):
        return (x % 1 == 0) & is_in(x // 1, values)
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
    listed = list(flatten(values) if is_data_frame(values) else limited(values, "values for is_in"))
    members = list(map(as_expression, listed))
    if x._is_fractional or not all(isinstance(member, Constant) for member in members):
        return any_of(x == member for member in members)
    for member in members:
        check_comparable([x], member)
    return Membership(x, dict.fromkeys(m.value for m in members if isinstance(m, Constant)))


class InDomain:
    def __init__(self, domain: Domain) -> None:
        check_returns(domain.__contains__)
        self.members = domain
        self.low, self.high = domain.bounds()
        self.__name__ = type(domain).__name__

    def __call__(self, value: Any) -> bool:
        number = as_integer(value)
        return number is not None and self.low <= number <= self.high and number in self.members

    def _fingerprint(self) -> Sequence[object]:
        return "in_domain", self.members, self.low, self.high
