"""The Pareto front, by the epsilon-constraint method."""

from collections.abc import Generator, Sequence
from functools import reduce
from itertools import count
from operator import add, le, sub
from typing import Any

from csp._override import override
from csp.build.objectives import Scale
from csp.build.rules import Rule
from csp.build.snapshot import Snapshot
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.logic import all_of, any_of
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.several.series import Entry, Series, by_true_costs
from csp.tuning import TUNING


class Pareto(Series):
    """The leader finds the front in lexicographic order. A later point is no better in the first
    stage, so it has to beat each earlier point in some other stage."""

    head_start = 0.0  # its first point matters no more than the others

    def __init__(self, model: Snapshot, options: Options, monitor: Monitor) -> None:
        super().__init__(model, options, monitor)
        if not self.stages:
            raise ModelError("pareto() needs objectives: call minimize(a, b) or maximize(a, b)")
        self.unproved: list[Entry] = []  # that no solution so far dominates
        self.demands: dict[Rule, tuple[Any, ...]] = {}  # with the later costs that it asks to beat

    @override
    def lead(self) -> None:
        while True:
            start = min(self.unproved or self.proved[-1:], key=by_true_costs, default=None)
            point = self.next_optimum(list(self.demands), start)
            if point is None or len(self.stages) == 1:
                return
            ways = [self.beating(point, place) for place in range(1, len(self.stages))]
            demand, later = Rule("undominated", any_of(ways)), point.true_costs[1:]
            self.unproved = [x for x in self.unproved if not covers(later, x.true_costs[1:])]
            self.demands = {
                rule: costs
                for rule, costs in self.demands.items()
                if costs == later or not covers(later, costs)
            } | {demand: later}
            self.teach([demand])

    def beating(self, point: Entry, place: int) -> Constraint:
        """It rules out the point, but no solution that is truly better in that stage. If the
        weights are too coarse for that, it takes finer ones, as `refine` does."""
        scale, solution = self.scales[place], point.solution
        if (first := scale.rounding) is None:
            return self.stages[place].cost < point.costs[place]
        rounding, cost, limits = first, point.costs[place], list[Constraint]()
        while not scale.is_tie(point.true_costs[place], first.converted(cost, rounding)):
            limits += rounding.no_worse_than(solution)
            narrower = self.model.with_rules(Rule(None, each) for each in limits)
            finer = rounding.finer(narrower, solution, self.clock)
            # As one of several ways to beat the point, the limits keep no number in range.
            is_alone = len(self.stages) == 2
            if finer is None or not (is_alone or self.model.can_minimise(finer.cost, self.clock)):
                self.has_gap = True
                break
            rounding, cost = finer, int(solution[finer.cost])
        return all_of([*limits, rounding.cost < cost])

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
                    rules, starts = list(self.demands), self.unproved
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
        self.unproved = self.with_entry(self.unproved, entry)

    @override
    def answer(self) -> list[Entry]:
        front = list({each.true_costs: each for each in (*self.unproved, *self.proved)}.values())
        if any(scale.rounding for scale in self.scales):  # a point may have only seemed better
            front = reduce(self.with_entry, front, list[Entry]())
        return sorted(front, key=by_true_costs)

    def with_entry(self, front: list[Entry], entry: Entry) -> list[Entry]:
        """The undominated among them all. Costs that differ only by noise count as equal."""
        noise = list(map(Scale.noise, self.scales, entry.true_costs))
        most, least = (list(map(each, entry.true_costs, noise)) for each in (add, sub))
        if any(covers(each.true_costs, most) for each in front):
            return front
        return [*(each for each in front if not covers(least, each.true_costs)), entry]


def covers(costs: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether the costs dominate the others, or equal them."""
    return all(map(le, costs, others))
