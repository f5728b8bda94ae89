"""`value_precede`, known in the field also as value_precede_chain."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from csp._override import override
from csp.constraints.bases import Expressions, Global, Predicates, check_ordered
from csp.constraints.table import codes_of
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.expressions.comparison import check_comparable
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.limits import limited
from csp.expressions.operands import expressions
from csp.expressions.values import plain
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear


class ValuePrecede(Global):
    def __init__(self, xs: Expressions, values: Iterable[Hashable]) -> None:
        self.values = tuple(values)
        super().__init__(xs, "value_precede", xs, self.values)

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        given = list(values)
        return all(
            later not in given or earlier in given[: given.index(later)]
            for earlier, later in pairwise(self.values)
        )

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        for clause in self._clauses(flat):
            flat.program.add_clause(clause, condition)

    @override
    def _literal(self, flat: Flattener) -> FlatVar:
        return flat.program.all_of(list(map(flat.program.any_of, self._clauses(flat))))

    def _clauses(self, flat: Flattener) -> list[list[FlatVar]]:
        """A literal for each value and place says whether the value has occurred before it."""
        program, xs, codes = flat.program, flat.integers(self.scope), codes_of(self.values, flat)
        clauses: list[list[FlatVar]] = []
        earlier: list[FlatVar] = []
        for value in self.values:
            flat.spend(len(xs))
            takes = [program.reified(Linear([1], [x], Relation.EQ, codes[value])) for x in xs]
            has_occurred = program.constant(0)
            for before, now in zip(earlier, takes, strict=False):
                clauses.append([program.negation(now), has_occurred])
                has_occurred = program.any_of([has_occurred, before])
            earlier = takes
        return clauses

    def _fingerprint(self) -> Sequence[object]:
        return "value_precede", self.values, *self.scope


def value_precede(xs: Any, values: Iterable[Hashable]) -> Constraint:
    """None of `values` occurs in `xs` until the one before it has.

    Where those values are interchangeable, as colours are, it keeps one solution of each kind.
    """
    check_ordered(xs, "value_precede")
    check_ordered(values, "value_precede")
    if not isinstance(values, Iterable):
        raise TypeError(f"value_precede takes a list of values, in order, not {values!r}")
    members, chain = expressions(xs), list(map(plain, limited(values, "values")))
    for value in chain:
        if isinstance(value, Expression) or not isinstance(value, Hashable):
            raise ModelError(f"value_precede orders constants, not {value}")
        check_comparable(members, Constant(value))
    if len(set(chain)) < len(chain):
        raise ModelError(f"value_precede needs different values, not {chain}")
    return ValuePrecede(members, chain)


FLATZINC: Predicates = {"value_precede": ("$int[] int[]", ValuePrecede)}
