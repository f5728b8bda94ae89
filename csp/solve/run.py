"""One search of one problem: its store, its loop, and who is watching."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import TYPE_CHECKING

from csp._collector import collector_paused
from csp.engine.errors import ModelError
from csp.hooks.brancher import strategy_of
from csp.hooks.view import View
from csp.search.branching.value_rules import random_member
from csp.search.enumeration import assignment
from csp.solve.results import Solution, Statistics

if TYPE_CHECKING:
    from csp.build.problem import Problem, Rule
    from csp.search.config import SearchConfig
    from csp.search.loop import Observer
    from csp.search.strategy import Strategy
    from csp.solve.options import Options

CHECK_WORK = 20_000  # about so much is done between two checks of the clock


class Run:
    def __init__(self, problem: Problem, options: Options, config: SearchConfig) -> None:
        self.problem, self.options, self.config = problem, options, config
        checks = options.clock.checks - problem.reading_checks
        with DepthLimit(), collector_paused():
            self.builder = builder = problem.build(options)
        self.build_work = CHECK_WORK * (options.clock.checks - checks)
        self.store, self.codes = builder.store, builder.codes
        self.search = config.new_search(self.store, self._observer())
        if options.seed is not None:
            costly = set(builder.structure.objective_terms)
            for x in builder.declared:
                phase = random_member(x, builder.random)
                x.phase = x.phase if x in costly else phase
                x.weight += builder.random.random()
        if options.progress is not None:
            from csp.solve.progress import Progress

            options.clock.on_check = Progress(self.search, options.progress).report

    def may_have_twin(self) -> bool:
        """Users' own code may keep state that belongs to one store, and hooks watch one search."""
        is_plain = not self.options.hooks and self.options.brancher is None
        return is_plain and not self.builder.may_have_own_propagators

    def twin(self) -> Run:
        """The same store again, under the same clock."""
        options = copy(self.options)
        options.progress = None
        return Run(self.problem, options, self.config)

    def _observer(self) -> Observer | None:
        if not self.options.hooks:
            return None
        from csp.hooks.observer import HookObserver

        return HookObserver(self, self.options.hooks)

    def rule_of(self, slot: int) -> Rule | None:
        place = self.builder.encoder.origin_of(slot)
        return self.problem.rules[place] if 0 <= place < len(self.problem.rules) else None

    def statistics(self) -> Statistics:
        search = self.search
        return Statistics(
            choices=search.choices,
            failures=search.failures,
            solutions=search.solutions,
            propagations=self.store.propagations,
            restarts=max(search.starts - 1, 0),
            max_depth=search.max_depth,
            learned=search.learned,
            seconds=self.options.clock.elapsed(),
        )

    def chosen_strategy(self) -> Strategy | None:
        """That of the user's brancher, if there is one."""
        brancher = self.options.brancher
        with DepthLimit():
            return None if brancher is None else strategy_of(brancher, self.builder, View(self))

    def announce_start(self) -> None:
        for hook in self.options.hooks:
            hook.on_start(View(self))

    def solution(self, objective: int | None = None) -> Solution:
        """The solution that the store holds."""
        return Solution(self.codes, assignment(self.store, self.problem.size), objective)

    def announce(self, solution: Solution) -> Solution:
        for hook in self.options.hooks:
            hook.on_solution(solution)
        return solution


@contextmanager
def DepthLimit() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise ModelError(
            "an expression is nested too deeply for Python's recursion limit; give a part of it "
            "a variable of its own, or pass a whole list to csp.maximum, csp.any_of and the like"
        ) from None
