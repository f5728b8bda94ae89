"""Finding one solution of a problem, or the best."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import closing

from csp.engine.errors import LimitReached
from csp.model.options import Options
from csp.model.problem import Problem
from csp.model.results import Result, Solution, Statistics, Status
from csp.model.run import Run
from csp.search.config import SearchConfig
from csp.search.optimising.optimiser import Optimiser

Callback = Callable[[Solution], object]


class Solving:
    """One call of `solve`, in this process."""

    def __init__(self, problem: Problem, options: Options, config: SearchConfig) -> None:
        self.problem, self.options, self.config = problem, options, config
        self.spent = Statistics()

    def result(self, on_solution: Callback | None = None) -> Result:
        best, status, clock = None, Status.UNKNOWN, self.options.clock
        try:
            with closing(self.improvements()) as improvements:
                for best in improvements:
                    status = Status.SATISFIED
                    if on_solution is not None:
                        on_solution(best)
                    for hook in self.options.hooks:
                        hook.on_solution(best)
                    if not self.problem.has_objective:
                        break
                else:
                    status = Status.UNSATISFIABLE if best is None else Status.OPTIMAL
            self.options.report_completion()
        except LimitReached:
            if not clock.has_expired():
                raise  # it came from a search inside the user's own code
        stats = self.spent._replace(seconds=clock.elapsed())
        return Result(status, best, None if best is None else best.objective, stats)

    def improvements(self) -> Generator[Solution, None, None]:
        """Ever better solutions. It ends when there is proved to be no better."""
        run = Run(self.problem, self.options, self.config)
        try:
            optimiser = new_optimiser(run)
            objective, sign = run.search.objective, self.problem.sign
            run.announce_start()
            while optimiser.improve():
                yield run.solution(None if objective is None else sign * objective.min)
        finally:
            self.spent = run.statistics()
            run.search.close()


def new_optimiser(run: Run) -> Optimiser:
    builder, chosen = run.builder, run.chosen_strategy()
    hints = run.problem.hints(builder)
    return Optimiser(run.search, run.config, builder.structure, chosen, hints, builder.random)
