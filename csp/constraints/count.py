"""`count`, and the weighted count that `bin_packing` is made of."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.bases import Aggregate, Forms, Predicates
from csp.engine.atom import Relation
from csp.expressions.comparison import check_comparable, check_one_spelling
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.operands import as_expression, expressions
from csp.expressions.values import abridged
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear
from csp.flat.linear_sum import LinearSum
from csp.flat.program import Program
from csp.lowering.encoder import Part
from csp.lowering.form import MANY_ATOMS, Form
from csp.lowering.terms import Terms

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network
    from csp.symmetry.drawing import Drawing

LOOKED_AT = 32  # how many of the variables are sampled to tell whether they are Booleans


class Count(Aggregate):
    """The last argument is the value that is counted."""

    __slots__ = ()
    _name = "count"

    @override
    def _text(self) -> str:
        return f"count([{abridged(self.arguments[:-1])}], {self.arguments[-1]})"

    @override
    def _apply(self, values: list[Any]) -> int:
        return values[:-1].count(values[-1])

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        self._add_to(terms := LinearSum(), 1, flat)
        return flat.program.variable_for(terms)

    @override
    def _add_to(self, terms: LinearSum, weight: int, flat: Flattener) -> None:
        *xs, wanted = flat.integers(self.arguments)
        flat.spend(len(xs) >> 3)
        if wanted.is_fixed() and sum(x.size() > 2 for x in xs[:LOOKED_AT]) >= MANY_ATOMS:
            terms.add(weight, weight_of(flat, wanted.least(), xs, [1] * len(xs)))
        else:
            for x in xs:
                terms.add(weight, flat.program.equality(x, wanted))


class WeightOf:
    """The kind of `Call` whose result is the total weight of the variables that have one value.

    It spares the flat program a Boolean for each of them.
    """

    role = "count"  # by which local search knows it

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], code: int, weights: list[int]) -> Iterable[Part]:
        form, total = Form(terms.encoder), terms.shifted(xs[-1])
        form.constant -= total.offset
        form.add_atoms(weights, [terms.compared(x, Relation.EQ, code) for x in xs[:-1]], total.var)
        yield form.compared_with_zero(Relation.EQ)

    @staticmethod
    def evaluate(network: "Network", xs: list[FlatVar], code: int, weights: list[int]) -> "Cell":
        from csp.local import cells

        total = cells.Form()
        for x, weight in zip(xs, weights, strict=True):
            total.add(weight, network.equals(x, code))
        return network.sum(total)

    @staticmethod
    def draw(
        drawing: "Drawing", node: int, xs: list[FlatVar], code: int, weights: list[int]
    ) -> None:
        for x, weight in zip(xs[:-1], weights, strict=True):
            drawing.equals(node, weight, x, code)
        drawing.number(node, "result", xs[-1])


def weight_of(flat: Flattener, code: int, xs: list[FlatVar], weights: list[int]) -> FlatVar:
    low, high = sum(w for w in weights if w < 0), sum(w for w in weights if w > 0)
    return flat.program.call(WeightOf, xs, (code, weights), low, high)


def count(xs: Any, value: Any) -> Expression:
    """How many of `xs` equal `value`, which may be an expression too."""
    members, wanted = expressions(xs), as_expression(value)
    check_comparable(members, wanted)
    check_one_spelling((*members, wanted), "count")
    return Count((*members, wanted))


def _as_sum(program: Program, xs: list[FlatVar], code: int, weights: list[int]) -> Linear:
    matches = [program.equality(x, program.constant(code)) for x in xs[:-1]]
    return Linear([*weights, -1], [*matches, xs[-1]], Relation.EQ, 0)


FLATZINC: Predicates = {
    "count": ("$int[] $int $int", lambda xs, value, total: total == count(xs, value)),
    "among": ("$int $int[] set", lambda total, xs, s: total == sum(x.is_in(s) for x in xs)),
}
WRITTEN: Forms = {WeightOf: _as_sum}
