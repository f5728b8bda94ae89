"""Lexicographic and fractional objectives: a search for each stage, on its integer cost."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import closing
from copy import copy

from csp._override import override
from csp.build.problem import Rule
from csp.build.snapshot import Snapshot
from csp.expressions.flattener import requirements
from csp.solve.optimise import Solving
from csp.solve.options import Options
from csp.solve.results import Solution, Status


class StagedSolving(Solving):
    """Each stage keeps the costs that those before it reached, and sets out from their solution."""

    def __init__(
        self, model: Snapshot, options: Options, start: Callable[[Snapshot, Options], Solving]
    ) -> None:
        super().__init__(model, options, start(model, options).config)
        self.model, self.goals, self.start = model, model.goals, start
        self.costs: list[int] = []  # of the best solution
        self.bounds: list[int | None] = [None] * len(self.goals.stages)

    @override
    def is_good_enough(self) -> bool:
        return False  # each stage looks at the gap for itself

    @override
    def status(self) -> Status:
        if self.best is None:
            return super().status()
        # Compared as integers, since two floats can be equal where the costs are not.
        return Status.OPTIMAL if self.bounds == self.costs else Status.SATISFIED

    @override
    def improvements(self) -> Generator[Solution | None, None, None]:
        for place in range(len(self.goals.stages)):
            self.obey_stop()
            search = self.start(self.narrowed(place), self.options_for(place))
            try:
                with closing(search.improvements()) as steps:
                    for solution in steps:
                        yield from self.tell(solution, place, search)
                        if self.is_within_gap(place, search):
                            break
                        self.obey_stop()
            finally:
                self.take_bound(place, search)
                self.add_up(search.spent)
            if self.best is None:
                self.is_exhausted, self.bound = True, None
                return

    def narrowed(self, place: int) -> Snapshot:
        """The problem of one stage."""
        model, stages = self.model, self.goals.stages
        needs = [need for stage in stages for need in requirements(stage.cost)]
        rules = [*model.rules, *(Rule("the objective must be defined", each) for each in needs)]
        for level, cost in enumerate(self.costs[: place + 1]):
            rules.append(Rule(f"objective {level + 1} gets no worse", stages[level].cost <= cost))
        hinted = (
            model.hinted
            if self.best is None
            else zip(model.variables, self.best.values, strict=True)
        )
        return Snapshot(
            model.variables, rules, cost=stages[place].cost, hinted=hinted, goals=self.goals
        )

    def options_for(self, place: int) -> Options:
        options, count = copy(self.options), len(self.goals.stages)
        options.log = None
        if (report := self.options.progress) is not None:
            options.progress = lambda done, total: report((place * total + done) // count, total)
        return options

    def tell(
        self, solution: Solution | None, place: int, search: Solving
    ) -> Generator[Solution | None, None, None]:
        """What a stage finds is news only if it is better in the order of all stages."""
        if solution is not None:
            costs = [solution[stage.cost] for stage in self.goals.stages]
            if self.best is None or costs < self.costs:
                self.best, self.costs = copy(solution), costs
                self.best.objective = self.goals.shown(costs)
            else:
                solution = None
        if self.take_bound(place, search) or solution is not None:
            if solution is not None and (solution := self.best) is not None:
                solution.bound = self.bound
            self.write_log(solution, search.finder)
            yield solution

    def take_bound(self, place: int, search: Solving) -> bool:
        """A stage's bound holds for the true optimum only if those before it are proved."""
        if search.bound in (None, self.bounds[place]) or self.bounds[:place] != self.costs[:place]:
            return False
        self.bounds[place] = search.bound
        self.bound = self.goals.shown(self.bounds)
        return True

    def is_within_gap(self, place: int, search: Solving) -> bool:
        gap, stage = self.options.gap, self.goals.stages[place]
        if gap is None or search.bound is None or not self.costs:
            return False
        return gap.is_met(stage.exact(self.costs[place]), stage.exact(search.bound))
