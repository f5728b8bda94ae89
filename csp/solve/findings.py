"""What a search finds, and the best of it so far."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple, TypeVar

from csp.build.objectives import Scale
from csp.build.problem import Problem
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.results import Solution, Status


class Finding(NamedTuple):
    """A solution, a bound, or both. One that is no better than an earlier one does no harm."""

    solution: Solution | None = None
    cost: int | None = None  # of the solution, if the search minimises one
    lower_bound: int | None = None  # proved, of that cost
    finder: str = ""  # the part of the solver that found it, for the log


PROOF = Finding(finder="proof")  # there is no solution, or no better one than those found

Findings = Generator[Finding, None, None]
AnyProblem = TypeVar("AnyProblem", bound=Problem)
# A way to search one stage. Its findings end with `PROOF`, unless it gives up.
Searcher = Callable[[AnyProblem, Options, Monitor], Findings]


class Incumbent:
    """The best solution so far, and the proved bound of each stage of the objective."""

    def __init__(self, scales: Sequence[Scale] = ()) -> None:
        self.scales = scales
        self.solution: Solution | None = None
        self.costs: list[int] = []  # of a rounded stage, the least that any solution has had
        self.true_costs: list[Any] = []
        self.bounds: list[int | None] = [None] * len(scales)
        self.is_unsatisfiable = False

    @property
    def objective(self) -> Any:
        return None if self.solution is None else self.solution.objective

    @property
    def bound(self) -> Any:
        is_known = self.bounds and self.bounds[0] is not None and not self.is_unsatisfiable
        return self._shown(Scale.shown_bound, self.bounds) if is_known else None

    @property
    def status(self) -> Status:
        if self.solution is None:
            return Status.UNSATISFIABLE if self.is_unsatisfiable else Status.UNKNOWN
        # Costs are compared, since two objectives that differ may be equal as floats.
        stages = range(len(self.scales))
        is_optimal = all(self.is_proved(each) and not self.is_loose(each) for each in stages)
        return Status.OPTIMAL if stages and is_optimal else Status.SATISFIED

    def is_proved(self, stage: int) -> bool:
        """Whether a search of the stage is complete, if only for its rounded weights."""
        bound = self.bounds[stage]
        return self.solution is not None and bound is not None and bound >= self.costs[stage]

    def is_loose(self, stage: int) -> bool:
        """Whether it is proved, but rounding has left a gap that is not negligible."""
        scale, bound = self.scales[stage], self.bounds[stage]
        return self.is_proved(stage) and not scale.is_tie(self.true_costs[stage], bound)

    def take_solution(self, solution: Solution, costs: list[int], stage: int = 0) -> bool:
        """Returns whether it is truly better, in the lexicographic order of the stages. In those
        before the `stage` that found it, a tie is enough."""
        pairs = zip(self.scales, costs, strict=True)
        true_costs = [scale.true_cost(solution, cost) for scale, cost in pairs]
        if self.solution is not None:
            costs, compared = costs[:], true_costs[:]
            for place, scale in enumerate(self.scales[: stage + 1]):
                if scale.rounding is not None:
                    costs[place] = self.costs[place] = min(costs[place], self.costs[place])
                if place < stage and scale.is_tie(true_costs[place], self.true_costs[place]):
                    compared[place] = self.true_costs[place]
            if compared >= self.true_costs:
                return False
        self.solution, self.costs, self.true_costs = solution, costs, true_costs
        solution.objective = self._shown(Scale.shown, true_costs) if costs else None
        return True

    def take_bound(self, stage: int, bound: int | None) -> bool:
        """Returns whether it is better. A stage's bound holds for the true optimum only once
        those before it are proved."""
        if bound is None or not all(map(self.is_proved, range(stage))):
            return False
        if (known := self.bounds[stage]) is not None and bound <= known:
            return False
        self.bounds[stage] = bound
        return True

    def _shown(self, show: Callable[[Scale, Any], Any], costs: Sequence[Any]) -> Any:
        """An objective or a bound as the user sees it: a tuple only if there are several stages."""
        values = tuple(map(show, self.scales, costs))
        return values if len(values) > 1 else values[0]
