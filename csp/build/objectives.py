"""A model's objectives and soft constraints, as the integer costs that searches minimise."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from csp.build.rules import Rule, SoftRule
from csp.engine.clock import Clock
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.flattener import requirements
from csp.expressions.scaling import as_multiple
from csp.expressions.sums import Sum

BETWEEN_CHECKS = 500  # soft constraints that are added up between two looks at the clock


class Scale(NamedTuple):
    """A search minimises an integer cost. The user sees `sign * (unit * cost + offset)`."""

    sign: int
    unit: Any = 1
    offset: Any = 0
    kind: type = int  # of the number that the user is shown

    def exact(self, cost: int) -> Any:
        return self.sign * (self.unit * cost + self.offset)

    def shown(self, cost: int | None) -> Any:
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
    cost: Expression  # the same in whole steps
    scale: Scale


class Objectives:
    """All that a model asks `solve` to make best."""

    def __init__(
        self, expressions: Sequence[Expression] = (), sign: int = 1, soft: Sequence[SoftRule] = ()
    ) -> None:
        """`sign` is 1 to minimise the expressions, and -1 to maximise them."""
        self.expressions, self.sign, self.soft = expressions, sign, soft
        self.breaches: list[tuple[SoftRule, Constraint]] = []  # what `stages` has put a price on
        self._stages: list[Stage] | None = None

    def stages(self, clock: Clock | None = None) -> list[Stage]:
        """The most important first: the soft constraints of each positive priority, then the
        expressions, then each negative priority. Priority 0 counts towards the first expression.

        Adding up many soft constraints takes time, so the first call can be given a clock.
        """
        if self._stages is None:
            totals = self._totals(clock or Clock())
            self._stages = [
                _stage(totals[rank], 1 if rank[0] else self.sign) for rank in sorted(totals)
            ]
        return self._stages

    def rotated(self, first: int) -> "Objectives":
        """The same stages, beginning at that place."""
        stages, twin = self.stages(), Objectives(self.expressions, self.sign, self.soft)
        twin._stages = stages[first:] + stages[:first]
        return twin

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


def _stage(total: Expression, sign: int) -> Stage:
    if not (isinstance(total, Sum) and total._is_fractional):
        return Stage(total, total, Scale(sign))
    unit, steps, offset = as_multiple(total)
    return Stage(total, steps, Scale(sign, unit, offset, total.kind))
