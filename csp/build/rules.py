"""A model's constraints as they were given: hard ones to `add`, and soft ones to `prefer`."""

from typing import Any, NamedTuple

from csp._override import override
from csp.expressions.constraint import Constraint
from csp.expressions.variables import Var, variables_in


class Rule(NamedTuple):
    """A constraint of a model, with the name under which it was added."""

    name: str | None
    constraint: Constraint

    @property
    def variables(self) -> list[Var]:
        """Those of the model's variables that it reads, in order of appearance."""
        return variables_in(self.constraint)

    @override
    def __eq__(self, other: object) -> bool:
        """By identity: `==` on the constraints would build another constraint."""
        return isinstance(other, Rule) and self[0] == other[0] and self[1] is other[1]

    @override
    def __ne__(self, other: object) -> bool:
        return not self == other

    @override
    def __hash__(self) -> int:
        return hash((self.name, self.constraint))

    @override
    def __repr__(self) -> str:
        return f"{self.name}: {self.constraint}" if self.name else repr(self.constraint)


class DeclaredRule(Rule):
    """A rule that is part of a variable's declaration, as a task's calendar is."""

    __slots__ = ()


class SoftRule:
    """A soft constraint, as it was given to `prefer`."""

    __slots__ = ("constraint", "name", "priority", "weight")

    def __init__(
        self, weight: Any, constraint: Constraint, name: str | None = None, priority: int = 0
    ) -> None:
        self.weight, self.constraint, self.name, self.priority = weight, constraint, name, priority

    @property
    def variables(self) -> list[Var]:
        """Those of the model's variables that it reads, in order of appearance."""
        return variables_in(self.constraint)

    @override
    def __repr__(self) -> str:
        name = f"{self.name}: " if self.name else ""
        rank = f", priority {self.priority}" if self.priority else ""
        return f"{name}{self.constraint} (weight {self.weight}{rank})"
