"""Watching a search, in the model's own variables and values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from csp._override import override

if TYPE_CHECKING:
    from csp.engine.propagator import Propagator
    from csp.expressions.constraint import Constraint
    from csp.expressions.expression import Expression
    from csp.hooks.view import View
    from csp.solve.results import Solution


class Statement:
    """`variable relation value`: `==`, `!=`, `<=`, `>=` a value; `in`, `not in` a tuple."""

    __slots__ = ("relation", "value", "variable")

    def __init__(self, variable: Expression, relation: str, value: Any) -> None:
        self.variable = variable
        self.relation = relation
        self.value = value

    @override
    def __repr__(self) -> str:
        subject = repr(self.variable) if self.variable._binding > 1 else f"({self.variable!r})"
        return f"{subject} {self.relation} {self.value!r}"


class Choice(Statement):
    """A decision. The first on a path has `depth` 1."""

    __slots__ = ("depth",)

    def __init__(self, variable: Expression, relation: str, value: Any, depth: int) -> None:
        super().__init__(variable, relation, value)
        self.depth = depth


class Pruning(Statement):
    """A deduction. `removed` lists the values that went, or is None if they are over 1,024."""

    __slots__ = ("removed",)

    def __init__(
        self, variable: Expression, relation: str, value: Any, removed: tuple[Any, ...] | None
    ) -> None:
        super().__init__(variable, relation, value)
        self.removed = removed


class Cause:
    """Why something was pruned or failed. It implies that, given the domains of that moment.

    Mostly it is a rule or a soft rule, with its `name` and `constraint`. Where the search itself is
    the cause, as with the bound on an objective, there is no constraint. If several causes were
    needed together, they are its `parts`, and it has a constraint only if each of them has one.
    """

    __slots__ = ("_parts", "constraint", "grounds", "name", "propagator", "statements")

    def __init__(
        self,
        name: str | None,
        constraint: Constraint | None = None,
        propagator: Propagator | None = None,
        *,
        statements: tuple[Statement, ...] = (),
        grounds: tuple[Cause, ...] = (),
        parts: tuple[Cause, ...] = (),
    ) -> None:
        self.name = name
        self.constraint = constraint
        self.propagator = propagator  # the one that took the last step
        self.statements = statements  # what a bound or a choice says, or a nogood forbids
        self.grounds = grounds  # of a soft rule: why it has to be kept here, or broken
        self._parts = parts

    @property
    def parts(self) -> tuple[Cause, ...]:
        return self._parts or (self,)

    @override
    def __repr__(self) -> str:
        return self.name or repr(self.constraint)


class Hooks:
    """Override what you want to be told of. Every choose gets one un-choose, last in first out.

    Hooks only watch: what they return is ignored, and an exception ends the search.
    """

    def on_start(self, view: View) -> None:
        """The search is about to begin. `view` shows its current state from now on."""

    def on_choose(self, choice: Choice) -> None:
        """A decision is about to be applied."""

    def on_prune(self, change: Pruning, cause: Cause) -> None:
        """A variable lost values. Prunings are reported in order, once propagation has ended."""

    def on_explore(self, choice: Choice) -> None:
        """The decision survived propagation."""

    def on_fail(self, choice: Choice, cause: Cause) -> None:
        """The decision led to a contradiction."""

    def on_conflict(self, cause: Cause) -> None:
        """A contradiction that follows no new decision: at the root, or after a backjump."""

    def on_learn(self, nogood: tuple[Statement, ...]) -> None:
        """A failure has shown that these cannot all hold, or not with a better objective."""

    def on_solution(self, solution: Solution) -> None:
        """Every variable has a value."""

    def on_bound(self, bound: Any) -> None:
        """It is now proved that no solution has a better objective than this."""

    def on_unchoose(self, choice: Choice) -> None:
        """The decision, and all that followed from it, has just been undone."""

    def on_end(self, is_complete: bool) -> None:
        """The search is over. It is complete if it has proved that there is no further solution,
        or no better one. An exception, or a listing that is given up, does not get here."""
