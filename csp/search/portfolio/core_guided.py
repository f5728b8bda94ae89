"""The member that proves an objective of many terms from below, by cores."""

from collections.abc import Iterator
from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.engine.structure import Count
from csp.search.portfolio.core_search import CoreSearch
from csp.search.portfolio.objective_terms import ObjectiveTerms
from csp.search.portfolio.phases import restore_phases
from csp.search.portfolio.relaxation import Relaxation
from csp.search.portfolio.rounds import have_same_variables
from csp.search.portfolio.second_store import SecondStore
from csp.search.portfolio.sharing import Member, News
from csp.tuning import TUNING

tuning: Final = TUNING.cores


@final
class CoreGuided(Member):
    """Runs a `CoreSearch` on a second store, and passes bounds and solutions between that and
    the shared one."""

    def __init__(self, relaxation: Relaxation, objective: IntVar, second: SecondStore) -> None:
        super().__init__("cores", can_prove=True)
        self.rounds: Final = relaxation.rounds
        self.objective: Final = objective
        self.second: Final = second
        work = max(second.work, int(tuning.build_factor * relaxation.set_up_work))
        self.credit = -float(work)
        self.is_possible = work <= tuning.most_build_work
        self.cores: CoreSearch | None = None
        self.steps: Iterator[None] = iter(())
        self.known_best: list[int] = []
        self.first_bound = 0  # before any core
        self.has_best_bound = False  # of all members, at its last turn

    @override
    def share(self) -> float:
        """At first it lives on hope, later on how much of the gap it has closed, and how lately."""
        rounds = self.rounds
        if not self.is_possible:
            return 0.0
        share = tuning.first_share * (rounds.stall() / (1 + self.work / tuning.hopeful_work)) ** 2
        share += tuning.full_share * self.dominance()
        if not self.has_best_bound:
            share *= 1 - tuning.yield_to_lp * rounds.lp_dominance()
        return tuning.least_share + share

    def dominance(self) -> float:
        """From 0 to 1: how likely the proof is to come from the cores."""
        if self.cores is None or not self.rounds.best:
            return 0.0
        gap = max(self.rounds.search.bound + 1 - self.first_bound, 1)
        closed = min((self.cores.lower_bound - self.first_bound) / gap, 1.0)
        freshness: float = self.promise(0) ** tuning.fading_power
        return freshness * closed**tuning.closing_power

    @override
    def turn(self) -> News | None:
        rounds, cores = self.rounds, self.cores
        if not rounds.to_root():
            return News.PROOF
        if cores is None:
            self.prepare()
            return None
        bound = cores.lower_bound
        with rounds.counting(cores.search):
            self.advance(cores)
        is_leading = self.has_best_bound and self.is_possible
        rounds.core_dominance = self.dominance() if is_leading else 0.0
        if cores.search.is_impossible:
            return News.PROOF
        rounds.search.facts.append(Atom(self.objective, Relation.GE, cores.lower_bound))
        solution, cores.solution = cores.solution, []
        if solution and rounds.reproduces(solution):
            return News.SOLUTION
        if not rounds.to_root():
            return News.PROOF
        return News.BOUND if cores.lower_bound > bound else None

    def prepare(self) -> None:
        store, self.is_possible = self.rounds.store, False
        terms = ObjectiveTerms(store, self.objective, self.rounds.structure.of(Count))
        if len(terms) < tuning.fewest_terms or terms.magnitude() > INTEGER_LIMIT:
            return
        own = self.second.build().rounds
        if have_same_variables(own.store, store):
            self.is_possible = True
            self.cores = CoreSearch(own, terms, self.second.zero_sum)
            self.steps, self.first_bound = self.cores.steps(), self.cores.lower_bound

    def advance(self, cores: CoreSearch) -> None:
        rounds, began = self.rounds, cores.store.work()
        cores.upper_bound = rounds.search.bound
        if self.known_best is not rounds.best:
            self.known_best = rounds.best
            restore_phases(cores.store, cores.structure, rounds.best)
        for _ in self.steps:
            if cores.solution or cores.store.work() >= began + tuning.turn_work:
                break
        else:
            self.is_possible = False
        self.has_best_bound = cores.lower_bound >= self.objective.min
