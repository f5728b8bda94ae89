"""The Pareto front, by the epsilon-constraint method."""

from collections.abc import Generator, Sequence
from itertools import count
from operator import le
from typing import Any

from csp._override import override
from csp.build.rules import Rule
from csp.build.snapshot import Snapshot
from csp.engine.errors import ModelError
from csp.expressions.logic import any_of
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.results import Solution
from csp.solve.several.series import Entry, Series, by_costs
from csp.tuning import TUNING


class Pareto(Series):
    """The leader finds the front in lexicographic order. A later point is no better in the first
    stage, so it has to beat each earlier point in some other stage."""

    def __init__(self, model: Snapshot, options: Options, monitor: Monitor) -> None:
        super().__init__(model, options, monitor)
        if not self.stages:
            raise ModelError("pareto() needs objectives: call minimize(a, b) or maximize(a, b)")
        self.unproved: list[Entry] = []  # that no solution so far dominates
        self.demands: dict[tuple[int, ...], Rule] = {}  # by the later costs that it asks to beat

    @override
    def lead(self) -> None:
        while True:
            start = min(self.unproved or self.proved[-1:], key=by_costs, default=None)
            point = self.next_optimum(list(self.demands.values()), start)
            if point is None:
                return
            self.unproved = [each for each in self.unproved if each.costs != point.costs]
            if len(self.stages) == 1:
                return
            later = point.costs[1:]
            pairs = zip(self.stages[1:], later, strict=True)
            demand = Rule("undominated", any_of(stage.cost < cost for stage, cost in pairs))
            self.demands = {
                costs: rule for costs, rule in self.demands.items() if not covers(later, costs)
            } | {later: demand}
            self.teach(lower=range(1, len(self.stages)))
            self.pay_scouts()

    @override
    def scouts(self) -> Generator[float, None, None]:
        """They first look for the ends of the front. Then each caps one stage and minimises the
        others, with the caps spread evenly, and twice as many in each pass."""
        tuning, stages = TUNING.several, self.stages
        for level in count() if len(stages) > 1 else ():
            allowance = tuning.first_work * tuning.pass_growth**level
            # The ends come first, since they set the caps, and then the caps that are new.
            for step in (0, *range(1, 2**level, 2), *range(2, 2**level, 2)):
                for place, stage in enumerate(stages):
                    rules, starts = list(self.demands.values()), self.unproved
                    if step and starts:
                        costs = [each.costs[place] for each in (*self.proved[-1:], *starts)]
                        cap = max(costs) - (max(costs) - min(costs)) * step // 2**level
                        rules.append(Rule("capped", stage.cost <= cap))
                        starts = [each for each in starts if each.costs[place] <= cap]
                    first = (place + 1) % len(stages)
                    start = min(starts, key=lambda each: each.costs[first], default=None)
                    objectives = self.model.objectives.rotated(first)
                    yield self.scout(self.problem(rules, start, objectives), allowance)

    @override
    def scouts_factor(self) -> float:
        return TUNING.several.far_factor / (1 + len(self.proved))

    @override
    def keep(self, entry: Entry) -> None:
        if not any(covers(each.costs, entry.costs) for each in self.unproved):
            others = [each for each in self.unproved if not covers(entry.costs, each.costs)]
            self.unproved = [*others, entry]

    @override
    def answer(self) -> list[Solution]:
        points = {each.costs: each for each in (*self.unproved, *self.proved)}
        front = [points[costs].solution for costs in sorted(points)]
        if not any(scale.rounding for scale in self.scales):
            return front
        truly = {self.true_costs(each): each for each in front}  # rounding may have broken a tie
        return [x for own, x in truly.items() if sum(covers(other, own) for other in truly) == 1]


def covers(costs: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether the costs dominate the others, or equal them."""
    return all(map(le, costs, others))
