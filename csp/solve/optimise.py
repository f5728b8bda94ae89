"""Finding one solution of a problem, or the best."""

from __future__ import annotations

import operator
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any, NamedTuple

from csp.build.problem import Problem
from csp.engine.errors import LimitReached
from csp.search.config import SearchConfig
from csp.search.portfolio.optimiser import News, Optimiser, SecondStore
from csp.solve.options import Options
from csp.solve.results import Result, Solution, Statistics, Status
from csp.solve.run import Run


class Finding(NamedTuple):
    """What a search has to tell. A bound that is no better than an earlier one does no harm."""

    solution: Solution | None  # better than all before it
    lower_bound: int | None  # proved, of what the search minimises
    finder: str


class Solving:
    """One call of `solve`, in this process. To search elsewhere, override `findings`."""

    def __init__(self, problem: Problem, options: Options, config: SearchConfig) -> None:
        self.problem, self.options, self.config = problem, options, config
        self.spent = Statistics()
        self.best: Solution | None = None
        self.bound: Any = None  # of the objective that users see
        self.finder = ""  # the part of the solver that brought the last news
        self.is_exhausted = False

    @property
    def objective(self) -> Any:
        return None if self.best is None else self.best.objective

    def result(
        self,
        on_solution: Callable[[Solution], object] | None = None,
        on_bound: Callable[[Any], object] | None = None,
    ) -> Result:
        clock, told = self.options.clock, None

        def tell(solution: Solution | None) -> None:
            nonlocal told
            if solution is not None:
                if on_solution is not None:
                    on_solution(solution)
                for hook in self.options.hooks:
                    hook.on_solution(solution)
            if self.bound is not None and self.bound != told:
                told = self.bound
                if on_bound is not None:
                    on_bound(told)
                for hook in self.options.hooks:
                    hook.on_bound(told)

        try:
            self.obey_stop()
            with closing(self.improvements()) as improvements:
                for solution in improvements:
                    tell(solution)
                    if self.is_good_enough():
                        break
                    self.obey_stop()
            self.options.report_completion()
        except LimitReached:
            if not clock.has_expired():
                raise  # it came from a search inside the user's own code
        tell(None)
        return self.conclude()

    def conclude(self) -> Result:
        for hook in self.options.hooks:
            hook.on_end(self.status() in (Status.OPTIMAL, Status.UNSATISFIABLE))
        if self.options.log is not None:
            self.options.log.write(self.status().value, self.objective, self.bound)
        stats = self.spent._replace(seconds=self.options.clock.elapsed())
        return Result(self.status(), self.best, self.objective, stats, bound=self.bound)

    def obey_stop(self) -> None:
        """A search may find many solutions between two of its own looks at the clock."""
        if self.options.clock.is_stopped():
            raise LimitReached

    def is_good_enough(self) -> bool:
        if not self.problem.has_objective:
            return self.best is not None
        return self.options.gap is not None and self.options.gap.is_met(self.objective, self.bound)

    def status(self) -> Status:
        if self.best is None:
            return Status.UNSATISFIABLE if self.is_exhausted else Status.UNKNOWN
        is_optimal = self.bound is not None and self.bound == self.objective
        return Status.OPTIMAL if is_optimal else Status.SATISFIED

    def improvements(self) -> Generator[Solution | None, None, None]:
        """Each better solution, and None for a better bound alone, while it keeps `best`, `bound`
        and the log. It ends when there is proved to be no better solution."""
        with closing(self.findings()) as findings:
            for solution, lower_bound, finder in findings:
                if not self.tighten(lower_bound) and solution is None:
                    continue
                if solution is not None:
                    solution.bound, solution.seconds = self.bound, self.options.clock.elapsed()
                    self.best = solution
                self.finder = finder
                self.write_log(solution, finder)
                yield solution
        self.is_exhausted = True
        self.bound = None if self.problem.is_narrowed else self.objective

    def write_log(self, solution: Solution | None, finder: str) -> None:
        if self.options.log is not None:
            event = "bound" if solution is None else "solution"
            self.options.log.write(event, self.objective, self.bound, finder)

    def add_up(self, spent: Statistics) -> None:
        deepest = max(self.spent.max_depth, spent.max_depth)
        self.spent = Statistics(*map(operator.add, self.spent, spent))._replace(max_depth=deepest)

    def tighten(self, lower_bound: int | None) -> bool:
        """Take a proved bound on what the search minimises. Returns whether it is a better one."""
        if lower_bound is None or self.problem.is_narrowed:
            return False
        bound = self.problem.objective_at(lower_bound)
        if is_better := self.bound is None or self.problem.sign * (bound - self.bound) > 0:
            self.bound = bound
        return is_better

    def findings(self) -> Generator[Finding, None, None]:
        """The search itself. It ends only with the proof that there is no better solution."""
        run = Run(self.problem, self.options, self.config)
        optimiser = None
        try:
            optimiser = new_optimiser(run)
            cost = run.search.objective
            run.announce_start()
            while (news := optimiser.advance()) is not News.PROOF:
                solution = None
                if news is News.SOLUTION:
                    objective = None if cost is None else self.problem.objective_at(cost.min)
                    solution = run.solution(objective)
                yield Finding(solution, optimiser.lower_bound, optimiser.finder)
        finally:
            if optimiser is not None:  # a limit may have come before its latest bound was news
                self.tighten(optimiser.lower_bound)
            self.spent = run.statistics()
            run.search.close()


def new_optimiser(run: Run) -> Optimiser:
    builder, chosen = run.builder, run.chosen_strategy()
    hints = run.problem.hints(builder)
    twin = (
        SecondStore(lambda: new_optimiser(run.twin()), run.build_work)
        if run.may_have_twin()
        else None
    )
    return Optimiser(run.search, run.config, builder.structure, chosen, hints, builder.random, twin)
