"""One search of one problem: its store, its loop, and who is watching."""

from __future__ import annotations

import gc
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager

from csp.engine.errors import ModelError
from csp.model.builder import Builder
from csp.model.options import Options
from csp.model.problem import Problem, Rule
from csp.model.results import Solution, Statistics
from csp.model.view import View
from csp.search.branching.value_rules import random_member
from csp.search.enumeration import assignment
from csp.search.learning.backjumping import LearningSearch
from csp.search.learning.budget import Budget
from csp.search.loop import Observer, Search
from csp.search.strategy import Strategy


class Run:
    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem = problem
        self.options = options
        self.builder = Builder(
            problem.variables, options.clock, watched=bool(options.hooks), seed=options.seed or 0
        )
        self.store = self.builder.store
        self.codes = self.builder.codes
        self.first_slots: list[int] = []  # for each rule, and for what comes after the last
        with depth_limited(), _collector_paused():
            for rule in problem.rules:
                self.first_slots.append(len(self.store.slots))
                self.builder.require(rule.constraint)
        self.first_slots.append(len(self.store.slots))
        self.search = self._search()
        if options.seed is not None:
            for x in self.builder.declared:
                x.phase = random_member(x, self.builder.random)
                x.weight += self.builder.random.random()

    def _search(self) -> Search:
        learn, brancher = self.options.learn, self.options.brancher
        # Whoever gives a brancher expects its order, and with hooks its very steps.
        is_free = brancher is None or (brancher.keeps_order and not self.options.hooks)
        if learn is None and is_free:
            return LearningSearch(self.store, self._observer(), Budget(self.store))
        if learn:
            return LearningSearch(self.store, self._observer(), None)
        return Search(self.store, self._observer())

    def _observer(self) -> Observer | None:
        if not self.options.hooks:
            return None
        from csp.model.observer import HookObserver

        return HookObserver(self, self.options.hooks)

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
            restarts=max(search.starts - 1, 0),
            max_depth=search.max_depth,
            learned=search.learned,
            seconds=self.options.clock.elapsed(),
        )

    def chosen_strategy(self) -> Strategy | None:
        """That of the user's brancher, if there is one."""
        brancher = self.options.brancher
        return None if brancher is None else brancher.strategy(self.builder, View(self))

    def announce_start(self) -> None:
        for hook in self.options.hooks:
            hook.on_start(View(self))

    def solution(self, objective: int | None = None) -> Solution:
        """The solution that the store holds."""
        return Solution(self.codes, assignment(self.store, len(self.problem.variables)), objective)

    def announce(self, solution: Solution) -> Solution:
        for hook in self.options.hooks:
            hook.on_solution(solution)
        return solution


@contextmanager
def depth_limited() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise ModelError(
            "an expression is nested too deeply for Python's recursion limit; give a part of it "
            "a variable of its own, or pass a whole list to csp.maximum, csp.any_of and the like"
        ) from None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Building frees nothing, so collecting meanwhile only walks a large model over and over."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
