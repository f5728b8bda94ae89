"""A model's objectives and soft constraints, as the integer costs that searches minimise."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from csp._override import override
from csp.engine.clock import Clock
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.scaling import as_multiple
from csp.expressions.sums import Sum

BETWEEN_CHECKS = 500  # soft constraints, between two looks at the clock


class SoftRule:
    """A soft constraint, as it was given to `prefer`."""

    __slots__ = ("constraint", "name", "priority", "weight")

    def __init__(
        self, weight: Any, constraint: Constraint, name: str | None = None, priority: int = 0
    ) -> None:
        self.weight, self.constraint, self.name, self.priority = weight, constraint, name, priority

    @override
    def __repr__(self) -> str:
        name = f"{self.name}: " if self.name else ""
        rank = f", priority {self.priority}" if self.priority else ""
        return f"{name}{self.constraint} (weight {self.weight}{rank})"


class Stage(NamedTuple):
    """One level of a lexicographic objective. Users see `sign * (unit * cost + offset)`."""

    cost: Expression  # an integer, to minimise
    sign: int
    unit: Any = 1
    offset: Any = 0
    kind: type = int  # in which users see it

    def exact(self, cost: int) -> Any:
        return self.sign * (self.unit * cost + self.offset)

    def shown(self, cost: int | None) -> Any:
        """Without a cost, the bound that always holds."""
        if cost is None:
            return -self.sign * float("inf")
        if self.kind is int:
            return self.exact(cost)
        from csp.expressions.rationals import presented

        return presented(self.exact(cost), self.kind)


class Goals:
    """The stages, the most important first: the soft constraints of each positive priority, the
    objectives, and those of each negative one. Priority 0 counts towards the first objective."""

    def __init__(
        self,
        objectives: Sequence[Expression] = (),
        sign: int = 1,
        soft: Sequence[SoftRule] = (),
        clock: Clock | None = None,
    ) -> None:
        self.soft = soft
        penalties = (((-rule.priority, 0), rule.weight * ~rule.constraint) for rule in soft)
        aims = (((0, place), sign * objective) for place, objective in enumerate(objectives))
        totals: dict[tuple[int, int], Expression] = {}
        for count, (rank, cost) in enumerate(chain(penalties, aims), 1):
            totals[rank] = totals[rank] + cost if rank in totals else cost
            if clock is not None and not count % BETWEEN_CHECKS:
                clock.check()
        ranks = sorted(totals)
        self.totals = [totals[rank] for rank in ranks]  # not yet scaled
        self.stages = [
            _stage(total, 1 if rank[0] else sign)
            for rank, total in zip(ranks, self.totals, strict=True)
        ]

    def is_plain(self) -> bool:
        """Whether one search does, in the user's own units."""
        return len(self.stages) <= 1 and all(stage.kind is int for stage in self.stages)

    def shown(self, costs: Sequence[int | None]) -> Any:
        """An objective or a bound as users see it: a tuple only if there are several stages."""
        values = tuple(map(Stage.shown, self.stages, costs))
        return values if len(values) > 1 else values[0]


def _stage(total: Expression, sign: int) -> Stage:
    if not (isinstance(total, Sum) and total._is_fractional):
        return Stage(total, sign)
    unit, steps, offset = as_multiple(total)
    return Stage(steps, sign, unit, offset, total.kind)
