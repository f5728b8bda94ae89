"""`lex_less` and `lex_less_equal`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.bases import Expressions, Forms, Global, Predicates, check_ordered
from csp.expressions.constraint import Constraint
from csp.expressions.flattener import Flattener
from csp.expressions.nesting import aligned
from csp.expressions.operands import numbers
from csp.flat.flat_var import FlatVar
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.propagators.lexicographic import Lexicographic

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network


class LexLess(Global):
    def __init__(self, xs: Expressions, ys: Expressions, strict: bool) -> None:
        super().__init__(xs + ys, "lex_less" if strict else "lex_less_equal", xs, ys)
        self.xs, self.ys, self.strict = xs, ys, strict

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        xs, ys = list(values[: len(self.xs)]), list(values[len(self.xs) :])
        return xs < ys if self.strict else xs <= ys

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        size = min(len(self.xs), len(self.ys))
        strict = self.strict if len(self.xs) == len(self.ys) else len(self.xs) > size
        xs = flat.numbers(self.xs[:size] + self.ys[:size])
        flat.program.add_call(LexLess, xs, (strict,), condition)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], strict: bool) -> Iterable[Part]:
        size = len(xs) // 2
        yield Lexicographic(terms.vars(xs[:size]), terms.vars(xs[size:]), strict)

    @staticmethod
    def violation(network: "Network", xs: list[FlatVar], strict: bool) -> "Cell":
        from csp.local.violations import Disorder

        return network.add(Disorder(network.cells(xs), strict))

    @override
    def _opposite(self) -> Constraint:
        return LexLess(self.ys, self.xs, not self.strict)

    def _fingerprint(self) -> Sequence[object]:
        return "lex_less", bool(self.strict), self.xs, self.ys


def lex_less(xs: Any, ys: Any) -> Constraint:
    """`xs < ys`, as Python compares lists."""
    return _ordered(xs, ys, True)


def lex_less_equal(xs: Any, ys: Any) -> Constraint:
    """`xs <= ys`, as Python compares lists."""
    return _ordered(xs, ys, False)


def _ordered(xs: Any, ys: Any, strict: bool) -> Constraint:
    for side in (xs, ys):
        check_ordered(side, "a lexicographic comparison")
    return LexLess(numbers(xs), numbers(aligned(ys, xs)), strict)


FLATZINC: Predicates = {"lex_less": ("$int[] $int[] bool", LexLess)}
WRITTEN: Forms = {
    LexLess: lambda _, xs, strict: ("lex_less", xs[: len(xs) // 2], xs[len(xs) // 2 :], strict)
}
