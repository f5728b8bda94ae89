"""One search of one problem, from building the store to closing the last choice."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Generator, Iterable
from typing import Any

from csp.engine.clock import Clock
from csp.engine.errors import LimitReached, ModelError
from csp.model.branching import Brancher
from csp.model.builder import Builder
from csp.model.hooks import Hooks
from csp.model.observer import HookObserver
from csp.model.problem import Problem, Rule
from csp.model.results import Result, Solution, Statistics, Status
from csp.model.view import View
from csp.search.enumeration import Enumeration, assignment
from csp.search.loop import Search
from csp.search.selection import InputOrder, SmallestOrSplit
from csp.search.strategy import Strategy


class Options:
    """The options that every kind of search takes, checked."""

    def __init__(
        self, brancher: Brancher | None, hooks: Iterable[Hooks] | Hooks, time_limit: float | None
    ) -> None:
        if brancher is not None and not isinstance(brancher, Brancher):
            raise TypeError(f"brancher must be an instance of csp.Brancher, not {brancher!r}")
        self.brancher = brancher
        self.hooks: tuple[Any, ...] = tuple(hooks) if isinstance(hooks, Iterable) else (hooks,)
        for hook in self.hooks:
            if not isinstance(hook, Hooks):
                raise TypeError(f"hooks must be instances of csp.Hooks, not {hook!r}")
        self.clock = Clock(time_limit)


class Run:
    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem = problem
        self.options = options
        self.builder = Builder(problem.variables, options.clock, watched=bool(options.hooks))
        self.store = self.builder.store
        self.codes = self.builder.codes
        self.first_slots: list[int] = []  # for each rule, and for what comes after the last
        for rule in problem.rules:
            self.first_slots.append(len(self.store.slots))
            try:
                self.builder.require(rule.constraint)
            except RecursionError:
                raise ModelError(f"{rule.name or 'a constraint'} is nested too deeply") from None
        self.first_slots.append(len(self.store.slots))
        observer = HookObserver(self, options.hooks) if options.hooks else None
        self.search = Search(self.store, observer)

    def rule_of(self, slot: int) -> Rule | None:
        place = bisect_right(self.first_slots, slot) - 1
        return self.problem.rules[place] if 0 <= place < len(self.problem.rules) else None

    def statistics(self) -> Statistics:
        search = self.search
        return Statistics(
            choices=search.choices,
            failures=search.failures,
            solutions=search.solutions,
            propagations=self.store.propagations,
            max_depth=search.max_depth,
            seconds=self.options.clock.elapsed(),
        )

    def preferred_strategy(self) -> Strategy:
        if self.options.brancher is None:
            return InputOrder(self.builder.declared, SmallestOrSplit())
        return self.options.brancher.strategy(self.builder, View(self))

    def enumeration(self) -> Enumeration:
        strategy = self.preferred_strategy()
        # An expression's value follows from the variables', so a choice on it repeats nothing.
        shown = [*self.builder.declared, *self.builder.lowered.values()]
        enumeration = Enumeration(self.search, strategy, shown)
        for hook in self.options.hooks:
            hook.on_start(View(self))
        return enumeration

    def solution(self) -> Solution:
        """Read the solution that the store holds, and tell the hooks."""
        solution = Solution(self.codes, assignment(self.store, len(self.problem.variables)))
        for hook in self.options.hooks:
            hook.on_solution(solution)
        return solution


def solutions(
    problem: Problem, options: Options, limit: int | None
) -> Generator[Solution, None, None]:
    run = Run(problem, options)
    enumeration = run.enumeration()
    found = 0
    try:
        while found != limit and enumeration.advance():
            found += 1
            yield run.solution()
    finally:
        run.search.close()


def count(problem: Problem, options: Options) -> int:
    if options.hooks:
        return sum(1 for _ in solutions(problem, options, None))
    return Run(problem, options).enumeration().count()


def solve(problem: Problem, options: Options) -> Result:
    run = None
    try:
        run = Run(problem, options)
        solution = run.solution() if run.enumeration().advance() else None
    except LimitReached:
        if not options.clock.has_expired():
            raise  # it came from a search inside the user's own code
        return Result(Status.UNKNOWN, None, None, run.statistics() if run else Statistics())
    finally:
        if run:
            run.search.close()
    status = Status.UNSATISFIABLE if solution is None else Status.SATISFIED
    return Result(status, solution, None, run.statistics())
