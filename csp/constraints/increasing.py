"""`increasing`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from csp._override import override
from csp.constraints.bases import Expressions, Global, Predicates, check_ordered
from csp.engine.atom import Relation
from csp.expressions.constraint import Constraint
from csp.expressions.flattener import Flattener
from csp.expressions.operands import numbers
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear
from csp.flat.linear_sum import LinearSum


class Increasing(Global):
    def __init__(self, xs: Expressions, strict: bool) -> None:
        super().__init__(xs, "increasing", xs, *(["strict=True"] if strict else []))
        self.gap = int(strict)

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return all(a + self.gap <= b for a, b in pairwise(values))

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        for link in self._links(flat):
            flat.spend(1)
            flat.program.add(link, condition)

    @override
    def _literal(self, flat: Flattener) -> FlatVar:
        return flat.program.all_of(list(map(flat.program.reified, self._links(flat))))

    def _links(self, flat: Flattener) -> Iterator[Linear]:
        for pair in pairwise(self.scope):
            terms = LinearSum()
            terms.constant = self.gap
            for weight, x in zip((1, -1), pair, strict=True):
                x._add_to(terms, weight, flat)
            yield terms.compared_with_zero(Relation.LE)

    def _fingerprint(self) -> Sequence[object]:
        return "increasing", bool(self.gap), *self.scope


def increasing(xs: Any, *, strict: bool = False) -> Constraint:
    """Each of `xs` is at least the one before, or with `strict=True` larger."""
    check_ordered(xs, "increasing")
    return Increasing(numbers(xs), bool(strict))


FLATZINC: Predicates = {"increasing": ("$int[]", increasing)}
