"""Finding one solution or the best, by a portfolio of searches that take turns."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Final, final

from librt.random import Random

from csp._collector import collector_paused
from csp.engine.atom import Atom, Relation
from csp.engine.clauses import Clause
from csp.engine.structure import Structure
from csp.search.config import SearchConfig
from csp.search.loop import Search
from csp.search.portfolio.phases import set_first_phases
from csp.search.portfolio.precedences import Precedences
from csp.search.portfolio.rounds import Rounds, values_in
from csp.search.portfolio.second_store import SecondStore
from csp.search.portfolio.sharing import Member, News, Portfolio
from csp.search.portfolio.tree_search import TreeSearch
from csp.search.strategy import Strategy
from csp.tuning import TUNING

SOLUTION_WORK: Final = 2000  # what it costs to hand a solution to the caller

__all__ = ["News", "Optimiser"]


@final
class Optimiser:
    """Gives the members their turns, and keeps what they find: solutions, bounds and the proof."""

    def __init__(
        self,
        search: Search,
        config: SearchConfig,
        structure: Structure,
        chosen: Strategy | None,
        hints: list[Atom],
        random: Random,
        second_store: SecondStore | None = None,
    ) -> None:
        self.second_store: Final = second_store
        self.hints: Final = hints
        set_first_phases(structure, hints)
        self.rounds: Final = Rounds(search, config, structure, chosen, random)
        self.precedences: Final = Precedences(search.store, structure)
        if config.relaxes:
            self.precedences.switch_off_idle({*structure.decisions, *structure.objective_terms})
            self.precedences.exclude_opposites()
        tree_search = TreeSearch(self.rounds, hints)
        self.portfolio: Final = Portfolio(search.store, [tree_search])
        if structure.annotation is not None:
            self.portfolio.members.append(TreeSearch(self.rounds, [], structure.annotation))
        self.is_complete = False  # the portfolio has all its members
        # One descent of the tree search through many stops takes longer than inserting them all.
        self.starts_locally: Final = self.rounds.has_long_routes and not hints
        self.is_proved = False  # there is no better solution
        self.finder = ""  # the member that brought the last news
        self.reported: int | None = None  # the last lower bound that was news

    @property
    def lower_bound(self) -> int | None:
        """The proved bound on the store's objective, if there is one."""
        rounds = self.rounds
        if rounds.objective is None:
            return None
        if self.is_proved or rounds.search.is_impossible:
            return rounds.search.bound + 1 if rounds.best else None
        return rounds.lower_bound()

    @property
    def best(self) -> list[int]:
        """A value for each of the store's variables; empty without an objective or a solution."""
        return self.rounds.best

    @property
    def is_midway(self) -> bool:
        """Whether a round goes on at the next turn, so that nobody else may use the search."""
        return self.portfolio.current.is_midway

    @property
    def strategy(self) -> Strategy:
        """The branching of the tree search."""
        return self.rounds.strategy

    def emphasise_solutions(self, factor: float) -> None:
        """Multiply the shares of the members that look for solutions and cannot prove."""
        self.portfolio.emphasis = factor

    def lend_search(self) -> bool:
        """Go to the root, so that the caller can search a part of the tree, and give what it finds
        to `take_in`. Returns whether anything is left to search."""
        self.rounds.choose_learning()
        self.is_proved = not self.rounds.to_root() or self.is_proved
        return not self.is_proved

    def exclude(self, solution: list[Atom]) -> None:
        """Right after a solution: rule out its atoms, and ask for any other, not a better one."""
        if self.rounds.objective is not None:
            self.rounds.search.bound = self.rounds.objective.top
        self.add_clauses([[~atom for atom in solution]])

    def interrupt(self) -> None:
        """End the current round, so that the next turn begins at the root."""
        self.portfolio.current.is_midway = False

    def add_clauses(self, clauses: list[list[Atom]]) -> None:
        """Like nogoods, they stay out of the relaxation; unlike those, they are never forgotten."""
        self.interrupt()
        for clause in clauses if self.lend_search() else ():
            if any(atom.is_true() for atom in clause):
                continue
            undecided = [atom for atom in clause if not atom.is_false()]
            if len(undecided) > 1:
                self.rounds.store.post(Clause(undecided, is_learned=True))
            else:
                self.rounds.search.facts += undecided
                self.is_proved = self.is_proved or not undecided

    def take_in(self, solution: list[int] | None, lower_bound: int | None) -> None:
        """Take in what other workers have found."""
        rounds = self.rounds
        if solution is not None:
            rounds.adopt(solution)
        if rounds.objective is None or lower_bound is None:
            return
        if self.reported is None or lower_bound > self.reported:
            self.reported = lower_bound
            rounds.search.facts.append(Atom(rounds.objective, Relation.GE, lower_bound))

    def needs_other_members(self) -> bool:
        """The tree search has an easy problem to itself, and is not stopped within a round."""
        if self.starts_locally:
            return True
        is_easy = self.rounds.store.work() < TUNING.portfolio.easy_work
        return not is_easy and bool(self.finder) and not self.is_midway

    def turn(self) -> News | None:
        """Give one member a short while."""
        rounds, portfolio = self.rounds, self.portfolio
        if not self.is_complete and self.needs_other_members():
            self.is_complete = True
            self.is_proved = self.is_proved or not rounds.to_root()
            if not self.is_proved:
                portfolio.admit(
                    other_members(rounds, self.hints, self.precedences, self.second_store)
                )
        if self.is_proved:
            return News.PROOF
        member = portfolio.choose()
        # A member builds what it needs in its first turn.
        with nullcontext() if member.work else collector_paused():
            found = member.turn()
        self.finder = member.name
        if found is News.PROOF or rounds.search.is_impossible:
            self.is_proved = True
            return News.PROOF
        gain, news = 0.0, None
        if rounds.objective is not None:
            bound: int = rounds.lower_bound()
            if self.reported is None or bound > self.reported:
                self.reported, news = bound, News.BOUND
            if found is News.SOLUTION:
                rounds.adopt(values_in(rounds.store))
                rounds.store.spend(SOLUTION_WORK + 5 * len(rounds.best))
                gain = float(rounds.last_step)
        portfolio.settle(found, gain)
        return found if found is News.SOLUTION else news


def other_members(
    rounds: Rounds, hints: list[Atom], precedences: Precedences, second_store: SecondStore | None
) -> list[Member]:
    """The members besides the tree search. They are imported late: an easy problem needs none."""
    config = rounds.config
    if not (config.relaxes or config.searches_neighbourhoods):
        return []
    from csp.search.portfolio.branch_and_cut import BranchAndCut
    from csp.search.portfolio.components import ComponentProbing
    from csp.search.portfolio.core_guided import CoreGuided
    from csp.search.portfolio.diving import Diving
    from csp.search.portfolio.early_bound import EarlyBound
    from csp.search.portfolio.neighbourhoods import Neighbourhoods
    from csp.search.portfolio.probing import LowerProbing
    from csp.search.portfolio.relaxation import Relaxation

    relaxation = rounds.relaxation = Relaxation(rounds)
    members: list[Member] = []
    if config.relaxes and rounds.stops <= TUNING.sequences.most_relaxed:
        members += [BranchAndCut(relaxation), Diving(relaxation)]
        if rounds.objective is not None:
            members.append(EarlyBound(relaxation))
    if config.relaxes and rounds.structure.local_search is not None:
        members.append(rounds.structure.local_search(rounds, hints))
    if rounds.objective is not None:
        if config.probes_objective:
            members.append(LowerProbing(rounds, rounds.objective))
            if rounds.structure.part_costs:
                members.append(ComponentProbing(rounds, rounds.structure.part_costs))
            if second_store is not None and config.learns is not False:
                members.append(CoreGuided(relaxation, rounds.objective, second_store))
        if config.searches_neighbourhoods and rounds.structure.decisions:
            members.append(Neighbourhoods(relaxation, precedences))
    return members
