"""`inverse`."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.all_different import matching
from csp.constraints.bases import Expressions, Forms, Global, Predicates, check_ordered, from_zero
from csp.constraints.keyed import in_place_order
from csp.engine.errors import ModelError
from csp.engine.propagator import Event
from csp.expressions.constraint import Constraint
from csp.expressions.flattener import Flattener
from csp.expressions.operands import numbers
from csp.expressions.truths import Truth
from csp.flat.flat_var import FlatVar
from csp.flat.program import Program
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.propagators.all_different.value_removal import NOTHING_EXEMPT
from csp.propagators.inverse import channels

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network
    from csp.symmetry.drawing import Drawing


class Inverse(Global):
    role = "inverse"  # by which local search knows it

    def __init__(self, xs: Expressions, ys: Expressions, is_matched: bool = False) -> None:
        super().__init__(xs + ys, "inverse", xs, ys)
        self.is_matched = is_matched  # whether a matching makes it domain consistent

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        size = len(values) // 2
        return all(
            x in range(size) and values[size + int(x)] == i for i, x in enumerate(values[:size])
        )

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        xs = flat.numbers(self.scope)
        for x in xs:
            flat.program.add_within(x, 0, len(xs) // 2 - 1, condition)
        flat.program.add_call(Inverse, xs, (self.is_matched,), condition)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], is_matched: bool) -> Iterable[Part]:
        members, size = terms.shifts(xs), len(xs) // 2
        yield from channels(members[:size], members[size:])
        yield from channels(members[size:], members[:size])
        if is_matched:
            yield matching(members[:size], NOTHING_EXEMPT, Event.DOMAIN)

    @staticmethod
    def violation(network: "Network", xs: list[FlatVar], is_matched: bool) -> "Cell":
        """For how many places `i` it is not true that `ys[xs[i]] == i`."""
        from csp.local.cells import Form, Shape

        size = len(xs) // 2
        misses = Form(size)
        for place, x in enumerate(xs[:size]):
            back = Form(-place).add_term(1, network.element(xs[size:], x))
            misses.add_term(-1, network.sum(back, Shape.IS_ZERO))
        return network.sum(misses)

    @staticmethod
    def draw(drawing: "Drawing", node: int, xs: list[FlatVar], is_matched: bool) -> None:
        size = len(xs) // 2
        for i, j in product(range(size), repeat=2):
            drawing.equals(both := drawing.part(node), "forwards", xs[i], j)
            drawing.equals(both, "backwards", xs[size + j], i)

    def _fingerprint(self) -> Sequence[object]:
        return "inverse", *self.scope


def inverse(xs: Any, ys: Any) -> Constraint:
    """`xs[i] == j` exactly when `ys[j] == i`: two permutations of `0..len - 1` undo each other."""
    for side in (xs, ys):
        check_ordered(side, "inverse")
    first, second = numbers(in_place_order(xs)), numbers(in_place_order(ys))
    if len(first) != len(second):
        raise ModelError(f"inverse needs lists of one length, not {len(first)} and {len(second)}")
    return Inverse(first, second)


def _from_minizinc(
    xs: Expressions, x_first: int, ys: Expressions, y_first: int, strength: str
) -> Constraint:
    if len(xs) != len(ys):
        return Truth(False)
    return Inverse((*from_zero(xs, y_first),), (*from_zero(ys, x_first),), strength == "domain")


def _written(program: Program, xs: list[FlatVar], is_matched: bool) -> tuple[Any, ...]:
    size = len(xs) // 2
    return "inverse", xs[:size], 0, xs[size:], 0, "domain" if is_matched else "auto"


FLATZINC: Predicates = {"inverse": ("$int[] int $int[] int strength", _from_minizinc)}
WRITTEN: Forms = {Inverse: _written}
