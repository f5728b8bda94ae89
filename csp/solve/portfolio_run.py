"""A run in which the portfolio looks for a solution, or for better and better ones."""

from contextlib import closing

from csp.build.problem import Problem
from csp.engine.errors import LimitReached
from csp.engine.structure import Tour
from csp.search.portfolio.optimiser import News, Optimiser, SecondStore
from csp.solve import policy
from csp.solve.findings import PROOF, Finding, Findings
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.run import Run
from csp.tuning import TUNING


class PortfolioRun(Run):
    may_build_again = True  # for the members that need a second store

    def __init__(self, problem: Problem, options: Options, monitor: Monitor) -> None:
        self.config = policy.for_optimising(problem, options)
        super().__init__(problem, options, monitor, self.config)
        self.prepare()
        built, chosen, hints = self.built, self.brancher_strategy(), problem.hints(self.built)
        # A user's code may keep state that belongs to one store, and hooks watch one search.
        has_users_code = monitor.hooks or chosen is not None or built.may_have_own_propagators
        second = (
            None
            if has_users_code or not self.may_build_again
            else SecondStore(self._second_optimiser, self.build_work)
        )
        self.optimiser: Optimiser = Optimiser(
            self.search, self.config, built.structure, chosen, hints, built.random, second
        )
        times = set(built.structure.starts)
        if not built.structure.of(Tour):  # the times along a tour follow from its arcs
            times |= self.optimiser.precedences.times
        if times and self.config.relaxes and self.config.has_restarts():
            from csp.solve.dispatching import Dispatching

            is_first = not hints and len(times) >= TUNING.scheduling.many_times
            member = Dispatching(self.optimiser.rounds, built, is_first)
            self.optimiser.portfolio.members.append(member)
        self.announce_start()

    def prepare(self) -> None:
        """A subclass may add to the store here, before the portfolio has seen it."""

    def _second_optimiser(self) -> Optimiser:
        return PortfolioRun(self.problem, self.options, Monitor(self.monitor.clock)).optimiser

    def turn(self) -> Finding | None:
        """Give one member of the portfolio a turn. A solution stays in the store till the next."""
        optimiser = self.optimiser
        if (news := optimiser.turn()) is None:
            return None
        if news is News.PROOF:
            return PROOF
        if news is News.BOUND:
            return self.bound()
        cost = None if self.search.objective is None else self.search.objective.min
        return Finding(self.solution(), cost, optimiser.lower_bound, optimiser.finder)

    def bound(self) -> Finding:
        return Finding(lower_bound=self.optimiser.lower_bound, finder=self.optimiser.finder)


def search_in_process(problem: Problem, options: Options, monitor: Monitor) -> Findings:
    run = PortfolioRun(problem, options, monitor)
    try:
        with closing(run):
            while True:
                if (finding := run.turn()) is not None:
                    yield finding
    except LimitReached:
        yield run.bound()  # the turn that was cut short may have raised it
        raise
