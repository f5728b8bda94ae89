"""What a search is given, whether it comes from a model or from a FlatZinc file."""

from collections.abc import Sequence
from typing import NamedTuple

from csp._override import override
from csp.build.builder import Builder
from csp.engine.atom import Atom
from csp.engine.intvar import IntVar
from csp.expressions.constraint import Constraint
from csp.solve.options import Options


class Rule(NamedTuple):
    """A constraint of a model, with the name under which it was added."""

    name: str | None
    constraint: Constraint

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


class Problem:
    """A model or a file, frozen. It pickles, so that each worker can build the same store."""

    rules: Sequence[Rule] = ()  # an item's origin is a place among these, if there are any
    has_objective = False
    has_hints = False
    sign = 1  # -1 if the objective that users see is maximised
    is_narrowed = False  # only some of its solutions are searched, so a bound proves nothing
    reading_checks = 0  # of the clock, if it was read from a file that a second build reads again
    size = 0  # the number of variables whose values make a solution

    def build(self, options: Options) -> Builder:
        """Flatten, presolve and lower it."""
        raise NotImplementedError

    def objective_at(self, cost: int) -> int:
        """The objective that users see, for a value of what the search minimises."""
        return self.sign * cost

    def shown(self, builder: Builder) -> list[IntVar]:
        """Listed solutions count as different only if they differ in these."""
        return builder.declared

    def is_projected(self) -> bool:
        """Whether solutions that are not shown to differ may still do so."""
        return True

    def hints(self, builder: Builder) -> list[Atom]:
        return []
