"""`inverse`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.bases import Expressions, Global, Predicates, from_zero
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.operands import numbers
from csp.expressions.truths import Truth
from csp.propagators.permutation import channels

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar
    from csp.lowering.encoder import Part
    from csp.lowering.terms import Terms


class Inverse(Global):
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
        flat.program.add_call(Inverse, xs, (), condition)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar]) -> Iterable[Part]:
        members, size = terms.shifts(xs), len(xs) // 2
        yield from channels(members[:size], members[size:])
        yield from channels(members[size:], members[:size])

    def _fingerprint(self) -> Sequence[object]:
        return "inverse", *self.scope


def inverse(xs: Any, ys: Any) -> Constraint:
    """`xs[i] == j` exactly when `ys[j] == i`: two permutations of `0..len - 1` undo each other."""
    first, second = numbers(xs), numbers(ys)
    if len(first) != len(second):
        raise ModelError(f"inverse needs lists of one length, not {len(first)} and {len(second)}")
    return Inverse(first + second, "inverse", first, second)


def _from_minizinc(xs: Expressions, x_first: int, ys: Expressions, y_first: int) -> Constraint:
    if len(xs) != len(ys):
        return Truth(False)
    return inverse(from_zero(xs, y_first), from_zero(ys, x_first))


FLATZINC: Predicates = {"inverse": ("$int[] int $int[] int", _from_minizinc)}
