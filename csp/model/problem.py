"""A frozen, picklable snapshot of a model."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from csp.model.constraint import Constraint
from csp.model.expression import Expression
from csp.model.variables import Var


class Rule(NamedTuple):
    """A constraint of a model, with the name under which it was added."""

    name: str | None
    constraint: Constraint

    def __eq__(self, other: object) -> bool:
        """By identity: `==` on the constraints would build another constraint."""
        return isinstance(other, Rule) and self[0] == other[0] and self[1] is other[1]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.name, self.constraint))

    def __repr__(self) -> str:
        return f"{self.name}: {self.constraint}" if self.name else repr(self.constraint)


class Problem(NamedTuple):
    variables: tuple[Var, ...]
    rules: tuple[Rule, ...]
    cost: Expression | None = None  # what is minimised
    sign: int = 1  # the objective that users see is `sign * cost`
    hints: tuple[tuple[Var, Hashable], ...] = ()
