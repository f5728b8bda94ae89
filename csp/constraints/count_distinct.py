"""`count_distinct`, known in the field as nvalue."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.bases import Aggregate, Forms, Predicates
from csp.expressions.comparison import check_one_spelling
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.operands import expressions
from csp.flat.flat_var import FlatVar
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.propagators.count import DistinctCount

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network
    from csp.symmetry.drawing import Drawing


class CountDistinct(Aggregate):
    __slots__ = ()
    _name = "count_distinct"

    @override
    def _apply(self, values: list[Any]) -> int:
        return len(set(values))

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        xs = flat.integers(self.arguments)
        return flat.program.call(CountDistinct, xs, (), min(1, len(xs)), len(xs))

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar]) -> Iterable[Part]:
        yield DistinctCount(terms.vars(xs[:-1]), terms.var(xs[-1]))

    @staticmethod
    def evaluate(network: "Network", xs: list[FlatVar]) -> "Cell":
        from csp.local.cells import ANY_VALUE, Form
        from csp.local.violations import Repeats

        repeats = network.add(Repeats(network.cells(xs), ANY_VALUE))
        return network.sum(Form(len(xs)).add_term(-1, repeats))

    @staticmethod
    def draw(drawing: "Drawing", node: int, xs: list[FlatVar]) -> None:
        drawing.alike([node] * (len(xs) - 1), xs[:-1])
        drawing.number(node, "result", xs[-1])


def count_distinct(xs: Any) -> Expression:
    """How many different values `xs` take."""
    members = expressions(xs)
    check_one_spelling(members, "count_distinct")
    return CountDistinct(members)


FLATZINC: Predicates = {"nvalue": ("$int $int[]", lambda total, xs: total == count_distinct(xs))}
WRITTEN: Forms = {CountDistinct: lambda _, xs: ("nvalue", xs[-1], xs[:-1])}
