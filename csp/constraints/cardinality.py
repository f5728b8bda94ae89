"""`cardinality`, the global cardinality constraint."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from csp._override import override
from csp.constraints.bases import Expressions, Global, Predicates, check_lengths
from csp.constraints.count import count
from csp.engine.atom import Relation
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.logic import all_of
from csp.expressions.nesting import as_mapping
from csp.expressions.operands import as_number, expressions
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear


class Cardinality(Global):
    def __init__(self, xs: tuple[Expression, ...], counts: Mapping[Any, Any]) -> None:
        self.size = len(xs)
        self.counted = [count(xs, value) for value in counts]
        self.values = list(counts)
        # A count is an expression in the scope, or a collection of allowed numbers.
        self.allowed = {place: c for place, c in enumerate(counts.values()) if isinstance(c, range)}
        exact = [as_number(0 if isinstance(c, range) else c) for c in counts.values()]
        super().__init__((*xs, *exact), "cardinality", xs, dict(counts))

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        times = Counter(values[: self.size])
        return all(
            times[value] in self.allowed.get(place, [values[self.size + place]])
            for place, value in enumerate(self.values)
        )

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        totals = []
        for place, counted in enumerate(self.counted):
            if place in self.allowed:
                totals.append(flat.integer(counted))
                flat.require(counted.is_in(self.allowed[place]), condition)
            else:
                totals.append(flat.integer(self.scope[self.size + place]))
                flat.require(counted == self.scope[self.size + place], condition)
        # The counts add up to the size if no other value is possible. That is implied, but prunes.
        listed = set(map(flat.codes.encode, self.values))
        xs = flat.integers(self.scope[: self.size])
        is_closed = all(x.size() <= len(listed) and listed.issuperset(x.members()) for x in xs)
        relation = Relation.EQ if is_closed else Relation.LE
        flat.program.add(Linear([1] * len(totals), totals, relation, self.size), condition)

    def _fingerprint(self) -> Sequence[object]:
        return "cardinality", (*self.values,), (*self.allowed.items(),), *self.scope


def cardinality(xs: Any, counts: Any) -> Constraint:
    """Each listed value occurs among `xs` as often as `counts` says; other values are free.

    A count is a number, an expression, or a `range` of allowed numbers.
    """
    counts = as_mapping(counts)
    if not isinstance(counts, Mapping) or any(isinstance(key, Expression) for key in counts):
        raise TypeError(f"cardinality takes a dictionary from values to counts, not {counts!r}")
    return Cardinality(expressions(xs), counts)


def _covering(xs: Expressions, values: list[int], counts: Sequence[Any]) -> Constraint:
    check_lengths(values, counts)
    pairs = list(zip(values, counts, strict=True))
    if len(set(values)) == len(values):
        return cardinality(xs, dict(pairs))
    return all_of(cardinality(xs, {value: count}) for value, count in pairs)


def _between(xs: Expressions, values: list[int], lows: list[int], highs: list[int]) -> Constraint:
    check_lengths(lows, highs)
    return _covering(xs, values, [range(a, b + 1) for a, b in zip(lows, highs, strict=True)])


FLATZINC: Predicates = {
    "cardinality": ("$int[] int[] $int[]", _covering),
    "cardinality_between": ("$int[] int[] int[] int[]", _between),
}
