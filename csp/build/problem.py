"""What a search is given, whether it comes from a model or from a FlatZinc file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from csp.build.built import Built
from csp.build.objectives import Scale
from csp.build.rules import Rule, SoftRule
from csp.engine.atom import Atom
from csp.engine.clock import Clock
from csp.engine.intvar import IntVar
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.lowering import credit_of

if TYPE_CHECKING:
    from csp.solve.results import Solution


class Needs(NamedTuple):
    """What a search needs of the store that is built for it."""

    presolve: bool = True
    seed: int | None = None
    has_brancher: bool = False
    # The expressions whose domains the brancher reads. None if it may read any.
    branched_on: Sequence[Expression] | None = ()
    is_split: bool = False  # into units of work, whose choices another store must understand
    has_hooks: bool = False  # if so, it notes whom to blame for each propagator, and nothing more
    wants_outline: bool = False  # of the flat program, for the members of a portfolio that read it


class Problem:
    """A model or a file, frozen. It pickles, so that each worker can build the same store."""

    rules: Sequence[Rule] = ()  # each propagator is credited to one of these, by its index
    size = 0  # the number of variables whose values make a solution
    has_objective = False  # whether its store has a cost to minimise
    has_hints = False
    reading_checks = 0  # the clock's checks while a file was read, which a second build repeats

    def build(self, needs: Needs, clock: Clock) -> Built:
        """Flatten, presolve and lower it."""
        raise NotImplementedError

    def hints(self, built: Built) -> list[Atom]:
        return []

    def broken_by_hints(self, clock: Clock) -> list[Rule]:
        """The rules that are false, among those whose variables all have hints."""
        return []

    def rule_of(self, built: Built, slot: int) -> Rule | None:
        """The rule for which the store's propagator in that slot was posted."""
        place, _ = credit_of(built.encoder.origin_of(slot))
        return self.rules[place] if 0 <= place < len(self.rules) else None

    def breaches(self) -> Sequence[tuple[SoftRule, Constraint]]:
        """Each soft rule, with the condition for which the objective pays."""
        return ()

    # For enumerating

    def shown(self, built: Built) -> list[IntVar]:
        """Two solutions count as different only if they differ in one of these."""
        return built.declared

    def is_projected(self) -> bool:
        """Whether `shown` may leave out variables, so that one solution stands for several."""
        return True

    # For optimising

    def scales(self, clock: Clock) -> list[Scale]:
        """One for each stage of its objective, the most important first."""
        return []

    def stage(self, place: int, best: "Solution | None" = None) -> "Problem":
        """The problem of minimising one stage's cost, given the best solution so far."""
        return self

    def next_stage(self, best: "Solution") -> "Problem | None":
        """The stage after this one, among the solutions that are as good here as `best`."""
        return None

    def cost_of(self, solution: "Solution") -> int:
        """What a solution of the next stage costs in this one."""
        raise NotImplementedError

    def costs(self, solution: "Solution", cost: int) -> list[int]:
        """The cost in each stage, for a solution that has `cost` in this one."""
        return [cost]
