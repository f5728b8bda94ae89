"""One search of one problem: its store, its loop, and who is watching."""

from csp._collector import collector_paused
from csp.build.builder import Builder
from csp.build.built import deep_expressions_refused
from csp.build.problem import Problem
from csp.engine.structure import Parameters
from csp.hooks.brancher import strategy_of
from csp.hooks.view import View
from csp.search.branching.adaptive import DomWdeg
from csp.search.branching.value_rules import NearOrSplit, random_member
from csp.search.config import SearchConfig
from csp.search.enumeration import Enumeration, assignment
from csp.search.loop import Observer, Search
from csp.search.strategy import InSequence, Strategy
from csp.solve import policy
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.results import Solution, Statistics

CHECK_WORK = 20_000  # about so much work is done between two checks of the clock


class Run:
    def __init__(
        self, problem: Problem, options: Options, monitor: Monitor, config: SearchConfig
    ) -> None:
        self.problem, self.options, self.monitor = problem, options, monitor
        clock = monitor.clock
        checks = clock.checks - problem.reading_checks
        needs = options.needs()._replace(wants_outline=config.relaxes)
        with deep_expressions_refused(), collector_paused():
            self.built = problem.build(needs, clock)
        self.build_work = CHECK_WORK * (clock.checks - checks)
        self.store = self.built.store
        self.search = config.new_search(self.store, self._observer())
        if options.seed is not None:
            self._randomise()
        if monitor.progress is not None:
            from csp.solve.progress import Progress

            clock.on_check = Progress(self.search, monitor.tell_progress).report

    def _observer(self) -> Observer | None:
        if not self.monitor.hooks:
            return None
        from csp.hooks.observer import HookObserver

        return HookObserver(self.problem, self.built, self.monitor.hooks)

    def _randomise(self) -> None:
        """Vary the order of variables and values. The objective's terms still start cheap."""
        random, costly = self.built.random, set(self.built.structure.objective_terms)
        for x in self.built.declared:
            phase = random_member(x, random)
            x.phase = x.phase if x in costly else phase
            x.weight += random.random()

    def work(self) -> float:
        """All that it has done, building included."""
        return self.build_work + float(self.store.work())

    def view(self) -> View:
        return View(self.problem, self.built, self.statistics)

    def brancher_strategy(self) -> Strategy | None:
        if (brancher := self.options.brancher) is None:
            return None
        with deep_expressions_refused():
            return strategy_of(brancher, Builder(self.built), self.view())

    def announce_start(self) -> None:
        for hook in self.monitor.hooks:
            hook.on_start(self.view())

    def solution(self) -> Solution:
        """The solution that the store holds."""
        return Solution(self.built.codes, assignment(self.store, self.problem.size))

    def statistics(self) -> Statistics:
        return statistics_of(self.search)._replace(seconds=self.monitor.clock.elapsed())

    def close(self) -> None:
        """Hand in the counts, and un-choose every open choice so that hooks see that."""
        self.monitor.add_up(self.statistics())
        self.search.close()


class EnumerationRun(Run):
    """A run that goes through all solutions, each once."""

    def __init__(self, problem: Problem, options: Options, monitor: Monitor) -> None:
        super().__init__(problem, options, monitor, policy.for_enumerating(options))
        self.shown, chosen = problem.shown(self.built), self.brancher_strategy()
        # A brancher may also choose on expressions: their values follow from the variables', so no
        # solution repeats. But a unit of work can name only what is shown.
        may_choose_more = chosen is not None and not problem.is_projected() and not options.is_split
        expressions = list(self.built.lowered.values()) if may_choose_more else []
        strategy = chosen or DomWdeg(self.shown, NearOrSplit())
        for each in self.built.structure.of(Parameters):
            if chosen is None and not options.is_split and set(each.fixed_by) <= set(self.shown):
                strategy = InSequence([DomWdeg(each.variables, NearOrSplit()), strategy])
                expressions += each.variables
        self.enumeration = Enumeration(self.search, strategy, self.shown + expressions)
        self.announce_start()


def statistics_of(search: Search) -> Statistics:
    return Statistics(
        choices=search.choices,
        failures=search.failures,
        solutions=search.solutions,
        propagations=search.store.propagations,
        restarts=max(search.starts - 1, 0),
        max_depth=search.max_depth,
        learned=search.learned,
    )
