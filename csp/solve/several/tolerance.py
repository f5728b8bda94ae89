"""What `within=` takes: how much worse than the optimum a solution may be."""

from collections.abc import Sequence
from math import inf
from typing import Any

from csp.build.objectives import Scale, Stage
from csp.build.rules import Rule
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.limits import check_exponent
from csp.expressions.nesting import is_nested
from csp.expressions.rationals import exact
from csp.solve.results import Solution
from csp.solve.several.series import Entry


class Tolerance:
    def __init__(self, within: Any, stages: Sequence[Stage]) -> None:
        """`within` is one distance for all stages, or one for each. None allows any distance."""
        is_many = is_nested(within) or isinstance(within, tuple)
        distances = list(within) if is_many else [within] * max(len(stages), 1)
        if is_many and len(distances) != len(stages):
            raise ValueError(
                f"within has {len(distances)} distances, but there are {len(stages)} objectives"
            )
        self.stages = stages
        self.distances = list(map(_checked, distances))[: len(stages)]
        self.optimum: Entry | None = None  # the last that was asked about,
        self.known: list[int] = []  # and its limits

    def limits(self, optimum: Entry) -> list[int]:
        """The most that each stage may cost."""
        if optimum is not self.optimum:
            triples = zip(self.distances, self.stages, optimum.costs, strict=True)
            self.known = [_limit(d, stage.scale, optimum.solution, c) for d, stage, c in triples]
            self.optimum = optimum
        return self.known

    def rules(self, optimum: Entry) -> list[Rule]:
        pairs = zip(self.stages, self.limits(optimum), strict=True)
        return [Rule("within", stage.cost <= most) for stage, most in pairs if most < INTEGER_LIMIT]

    def near(self, entries: Sequence[Entry]) -> list[Entry]:
        """Those that are within the distances of the first."""
        limits = self.limits(entries[0]) if entries else []
        return [each for each in entries if all(map(int.__le__, each.costs, limits))]

    def exceeded(self, optimum: Entry, entry: Entry) -> list[bool]:
        """For entries with true costs: whether each stage is too far from the optimum."""
        found = []
        for place, distance in enumerate(self.distances):
            scale, cost = self.stages[place].scale, entry.costs[place]
            most = cost if distance is None else optimum.costs[place] + distance / (scale.unit or 1)
            found.append(cost > most and not scale.is_tie(cost, most))
        return found


def _limit(distance: Any, scale: Scale, optimum: Solution, cost: int) -> int:
    """From the true cost, so that rounding loses no solution that is near enough."""
    if distance is None:
        return INTEGER_LIMIT
    most = scale.true_cost(optimum, cost) + distance / (scale.unit or 1)
    return min(int(most // 1), INTEGER_LIMIT)


def _checked(distance: Any) -> Any:
    if distance is None:
        return None
    if isinstance(distance, bool) or not hasattr(distance, "__float__"):
        raise TypeError(f"within must be a number, or one for each objective, not {distance!r}")
    check_exponent(distance)
    if distance != distance or distance < 0:  # the first is true of NaN alone
        raise ValueError(f"within must be at least 0, not {distance}")
    return None if distance == inf else exact(distance)
