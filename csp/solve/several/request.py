"""What `best` is asked for: how many solutions, how near to the optimum, and how far apart."""

from collections.abc import Sequence
from math import floor, inf
from typing import Any

from csp.build.objectives import Stage
from csp.build.rules import Rule
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.limits import check_exponent
from csp.expressions.nesting import is_nested
from csp.expressions.rationals import exact
from csp.expressions.values import plain, whole
from csp.solve.several.series import Entry


class Request:
    def __init__(self, k: int | None, within: Any, differ: int, stages: Sequence[Stage]) -> None:
        """`within` is one distance for all stages, or one for each. None allows any distance."""
        if k is None and within is None:
            raise TypeError("best() needs a number of solutions, or within=, or both")
        self.most = inf if k is None else whole(k, "k", least=0)
        self.differ = whole(differ, "differ", least=1)
        is_many = is_nested(within) or isinstance(within, tuple)
        distances = list(map(_checked, within)) if is_many else [_checked(within)] * len(stages)
        if len(distances) != len(stages):
            raise ValueError(
                f"within has {len(distances)} distances, but there are {len(stages)} objectives"
            )
        self.stages = stages
        pairs = zip(distances, stages, strict=True)
        # For each stage, how much more than the optimum it may cost:
        self.slacks: list[Any] = [
            inf if d is None else d / (stage.scale.unit or 1) for d, stage in pairs
        ]

    def limit(self, optimum: Entry, place: int) -> int:
        """The most that a stage may cost. It starts from the optimum's true cost, so that rounding
        loses no solution that is near enough."""
        return floor(min(optimum.true_costs[place] + self.slacks[place], INTEGER_LIMIT))

    def rules(self, optimum: Entry) -> list[Rule]:
        limits = [(x.cost, self.limit(optimum, place)) for place, x in enumerate(self.stages)]
        return [Rule("within", cost <= most) for cost, most in limits if most < INTEGER_LIMIT]

    def near(self, entries: Sequence[Entry]) -> list[Entry]:
        """Those that are within the distances of the first."""
        limited = [place for place, slack in enumerate(self.slacks) if slack < inf]
        return [x for x in entries if all(self.is_near(entries[0], x, place) for place in limited)]

    def is_near(self, optimum: Entry, entry: Entry, place: int) -> bool:
        most, cost = optimum.true_costs[place] + self.slacks[place], entry.true_costs[place]
        is_within_rounding = entry.costs[place] <= most < cost
        return cost <= most or (is_within_rounding and self.stages[place].scale.is_tie(cost, most))


def _checked(given: Any) -> Any:
    if (distance := plain(given)) is None:
        return None
    if isinstance(distance, bool) or is_nested(distance) or not hasattr(distance, "__float__"):
        raise TypeError(f"within must be a number, or one for each objective, not {given!r}")
    check_exponent(distance)
    if distance != distance or distance < 0:  # the first is true of NaN alone
        raise ValueError(f"within must be at least 0, not {distance}")
    return None if distance == inf else exact(distance)
