"""A model's objectives and soft constraints, as the integer costs that searches minimise."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from csp.build.rules import Rule, SoftRule
from csp.engine.clock import Clock
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.flattener import requirements
from csp.expressions.scaling import as_multiple
from csp.expressions.sums import Sum

if TYPE_CHECKING:
    from csp.build.rounding import Rounding
    from csp.build.snapshot import Snapshot
    from csp.solve.results import Solution

NEGLIGIBLE = 1e-9  # a gap that rounding may leave in an optimal result
FLOAT_NOISE = 1 << 44  # adding up floats may lose one part in so many
BETWEEN_CHECKS = 500  # soft constraints that are added up between two looks at the clock


class Scale(NamedTuple):
    """A search minimises an integer cost. The user sees `sign * (unit * cost + offset)`.

    With a `rounding`, a solution's cost may be a little less than its `true_cost`. So a bound on
    the cost holds for the true objective too.
    """

    sign: int
    unit: Any = 1
    offset: Any = 0
    kind: type = int  # of the number that the user is shown
    rounding: "Rounding | None" = None

    def true_cost(self, solution: "Solution", cost: int) -> Any:
        return cost if self.rounding is None else self.rounding.true_cost(solution)

    def exact(self, cost: Any) -> Any:
        return self.sign * (self.unit * cost + self.offset)

    def is_tie(self, cost: Any, other: Any) -> bool:
        """Whether two costs are equal, but for a negligible part that rounding may explain."""
        if self.rounding is None:
            return bool(cost == other)
        return bool(self.unit * abs(cost - other) / max(1, abs(self.exact(cost))) <= NEGLIGIBLE)

    def noise(self, cost: Any) -> Any:
        """How far off a rounded stage's cost may be, if a user adds it up in floats."""
        return 0 if self.rounding is None else abs(self.exact(cost)) / self.unit / FLOAT_NOISE

    def shown_bound(self, cost: int | None) -> Any:
        """It gives way to the `noise`, so that it holds however a user adds the objective up."""
        return self.shown(None if cost is None else cost - self.noise(cost))

    def shown(self, cost: Any) -> Any:
        """The objective for a cost. For None, it is the infinite bound that always holds."""
        if cost is None:
            return -self.sign * float("inf")
        if self.kind is int:
            return self.exact(cost)
        from csp.expressions.rationals import presented

        return presented(self.exact(cost), self.kind)


class Stage(NamedTuple):
    """One level of a lexicographic objective."""

    total: Expression  # to minimise; it may have fractions
    cost: Expression  # the same in whole steps, or if those are too fine, rounded down
    scale: Scale


class Objectives:
    """All that a model asks `solve` to make best."""

    def __init__(
        self, expressions: Sequence[Expression] = (), sign: int = 1, soft: Sequence[SoftRule] = ()
    ) -> None:
        """`sign` is 1 to minimise the expressions, and -1 to maximise them."""
        self.expressions, self.sign, self.soft = expressions, sign, soft
        self.breaches: list[tuple[SoftRule, Constraint]] = []  # what `stages` has put a price on
        self.model: Snapshot | None = None  # whose variables and rules bound the objectives
        self._stages: list[Stage] | None = None

    def stages(self, clock: Clock | None = None) -> list[Stage]:
        """The most important first: the soft constraints of each positive priority, then the
        expressions, then each negative priority. Priority 0 counts towards the first expression.

        Adding up many soft constraints takes time, so the first call can be given a clock.
        """
        if self._stages is None:
            totals = self._totals(clock := clock or Clock())
            self._stages = [
                self._stage(totals[rank], 1 if rank[0] else self.sign, clock)
                for rank in sorted(totals)
            ]
        return self._stages

    def rotated(self, first: int) -> "Objectives":
        """The same stages, beginning at that place."""
        stages, twin = self.stages(), Objectives(self.expressions, self.sign, self.soft)
        twin._stages = stages[first:] + stages[:first]
        return twin

    def _stage(self, total: Expression, sign: int, clock: Clock) -> Stage:
        if not (isinstance(total, Sum) and total._is_fractional):
            return Stage(total, total, Scale(sign))
        from csp.build.rounding import rounding_of

        assert self.model is not None
        unit, steps, offset = as_multiple(total)
        if (rounding := rounding_of(steps, self.model, clock)) is None:
            return Stage(total, steps, Scale(sign, unit, offset, total.kind))
        scale = Scale(sign, unit / rounding.factor, offset, total.kind, rounding)
        return Stage(total, rounding.cost, scale)

    def _totals(self, clock: Clock) -> dict[tuple[int, int], Expression]:
        """What to minimise, by a rank that sorts the stages."""
        self.breaches = []
        penalties = (((-rule.priority, 0), self._penalty(rule)) for rule in self.soft)
        aims = (((0, place), self.sign * each) for place, each in enumerate(self.expressions))
        totals: dict[tuple[int, int], Expression] = {}
        for count, (rank, cost) in enumerate(chain(penalties, aims), 1):
            totals[rank] = totals[rank] + cost if rank in totals else cost
            if not count % BETWEEN_CHECKS:
                clock.check()
        return totals

    def _penalty(self, rule: SoftRule) -> Expression:
        self.breaches.append((rule, breach := ~rule.constraint))
        penalty: Expression = rule.weight * breach
        return penalty


def definedness(stages: Sequence[Stage]) -> list[Rule]:
    """What must hold for the costs to have a value, such as that a divisor is not 0."""
    needs = (need for stage in stages for need in requirements(stage.cost))
    return [Rule("the objective must be defined", each) for each in needs]
