"""A run in which the portfolio looks for a solution, or for better and better ones."""

from collections.abc import Callable
from contextlib import closing
from math import inf

from csp._override import override
from csp.build.built import Built
from csp.build.problem import Problem
from csp.engine.errors import LimitReached
from csp.engine.intvar import IntVar
from csp.engine.structure import Tour
from csp.propagators.linear import SumEquals, Term
from csp.search.portfolio.optimiser import News, Optimiser
from csp.search.portfolio.second_store import SecondStore
from csp.solve import policy
from csp.solve.findings import PROOF, Finding, Findings
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.results import Solution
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
        self.may_build_again = self.may_build_again and not has_users_code
        second = None
        if self.may_build_again:
            second = SecondStore(self._second_optimiser, self.build_work, _zero_sum)
        self.optimiser: Optimiser = Optimiser(
            self.search, self.config, built.structure, chosen, hints, built.random, second
        )
        times = set(built.structure.starts)
        if not built.structure.of(Tour):  # the times along a tour follow from its arcs
            times |= self.optimiser.precedences.times
        has_all_members = self.config.relaxes and self.config.has_restarts()
        if times and has_all_members:
            from csp.solve.dispatching import Dispatching

            is_first = not hints and len(times) >= TUNING.scheduling.many_times
            member = Dispatching(self.optimiser.rounds, built, is_first)
            self.optimiser.portfolio.members.append(member)
        may_rewrite = self.may_build_again and options.presolve is not False
        self.awaits_symmetry = has_all_members and may_rewrite and built.outline is not None
        self.announce_start()

    def prepare(self) -> None:
        """A subclass may add to the store here, before the portfolio has seen it."""

    def _second_optimiser(self) -> Optimiser:
        return PortfolioRun(self.problem, self.options, Monitor(self.monitor.clock)).optimiser

    def _add_symmetry_breaking(self) -> None:
        from csp.solve.symmetry_breaking import SymmetryBreaking  # an easy problem needs none

        def prover(change: Callable[[Built], None]) -> Optimiser:
            return ProvingRun(self, change).optimiser

        member = SymmetryBreaking(self.optimiser, self.built, prover, self.build_work)
        self.optimiser.portfolio.members.append(member)
        self.awaits_symmetry = False

    def turn(self) -> Finding | None:
        """Give one member of the portfolio a turn. A solution stays in the store till the next."""
        optimiser = self.optimiser
        if self.awaits_symmetry and self.store.work() >= TUNING.portfolio.easy_work:
            self._add_symmetry_breaking()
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


def _zero_sum(terms: list[tuple[int, IntVar]]) -> SumEquals:
    return SumEquals([Term(weight, x) for weight, x in terms], 0)


class ProvingRun(PortfolioRun):
    """Another run of the same problem, on a store with some change, and without the heuristics."""

    may_build_again = False

    def __init__(self, first: PortfolioRun, change: Callable[[Built], None]) -> None:
        self.change = change
        super().__init__(first.problem, first.options, Monitor(first.monitor.clock))
        members = self.optimiser.portfolio.members
        members[:] = [each for each in members if each.can_prove]

    @override
    def prepare(self) -> None:
        self.change(self.built)
        self.built.structure.local_search = None
        self.config = self.config._replace(searches_neighbourhoods=False)


class LookingAhead:
    """Takes the turns of a run. While its stage of the objective is neither improved nor proved,
    the later stages get half of the work, each on a store of its own. Otherwise a time limit would
    end a search with the fewest vehicles, say, but with no thought given to their routes."""

    def __init__(self, run: PortfolioRun) -> None:
        self.run = run
        self.solution: Solution | None = None  # the best, from which later stages set out,
        self.cost = 0  # and its cost in the run's stage
        self.later: LookingAhead | None = None
        self.preceding = run.problem  # the stage before that of `later`
        self.due = inf  # the run's work at which `later` gets its next turn
        self.work = run.build_work  # of the run and of all later stages

    def turn(self) -> Finding | None:
        run, began = self.run, int(self.run.store.work())
        if self.solution is not None and began >= self.due:
            return self.later_turn(self.solution)
        finding = run.turn()
        now = int(run.store.work())
        self.work += now - began
        if finding is None or finding.cost is None or not run.may_build_again:
            return finding
        if self.solution is None or finding.cost < self.cost:
            tuning = TUNING.later_stages
            self.solution, self.cost = finding.solution, finding.cost
            self.later, self.preceding = None, run.problem
            self.due = now + max(tuning.stall, tuning.build_factor * run.build_work)
        return finding

    def later_turn(self, best: Solution) -> Finding | None:
        """It gives solutions alone: a later stage's bounds hold only if this one is proved."""
        run, later = self.run, self.later
        began = 0 if later is None else later.work
        if later is None:
            if (stage := self.preceding.next_stage(best)) is None:
                self.due = inf
                return None
            ahead = PortfolioRun(stage, run.options, Monitor(run.monitor.clock))
            later = self.later = LookingAhead(ahead)
        finding = later.turn()
        self.work += later.work - began
        self.due += later.work - began
        if finding is PROOF:
            self.later, self.preceding = None, later.run.problem
        if finding is None or finding.solution is None:
            return None
        self.solution, self.cost = finding.solution, run.problem.cost_of(finding.solution)
        return Finding(self.solution, self.cost, finder=finding.finder)


def search_in_process(problem: Problem, options: Options, monitor: Monitor) -> Findings:
    run = PortfolioRun(problem, options, monitor)
    turns = LookingAhead(run)
    try:
        with closing(run):
            while True:
                if (finding := turns.turn()) is not None:
                    yield finding
    except LimitReached:
        yield run.bound()  # the turn that was cut short may have raised it
        raise
