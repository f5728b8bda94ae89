"""All-different."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp.model.constraint import Constraint, Part
from csp.model.values import abridged
from csp.propagators.all_different import value_propagators

if TYPE_CHECKING:
    from csp.model.builder import Builder


class AllDifferent(Constraint):
    trusted = True

    def __repr__(self) -> str:
        return f"all_different([{abridged(self.scope)}])"

    def holds(self, values: Sequence[Any]) -> bool:
        return len(set(values)) == len(values)

    def propagators(self, builder: Builder) -> Iterable[Part]:
        return value_propagators([builder.shifted(x) for x in self.scope])


def all_different(xs: Any) -> Constraint:
    """No two of `xs` are equal. An offset, as in `q[r] + r`, costs no variable."""
    return AllDifferent(xs)
