"""Finding one solution or the best, by a portfolio of searches that take turns."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from typing import Final, NamedTuple, final

from librt.random import Random

from csp.engine.atom import Atom, Relation
from csp.search.config import SearchConfig
from csp.search.enumeration import assignment
from csp.search.loop import Search
from csp.search.portfolio.phases import set_first_phases
from csp.search.portfolio.precedences import Precedences
from csp.search.portfolio.rounds import Rounds
from csp.search.portfolio.sharing import Member, Portfolio
from csp.search.portfolio.tree_search import TreeSearch
from csp.search.strategy import Strategy
from csp.search.structure import Structure

EASY: Final = 200_000  # within this much work, some milliseconds, the tree search is on its own
BOUND_WORTH: Final = 0.1  # of a unit gained, beside one by which a solution is better
SOLUTION_WORK: Final = 2000  # for handing one over


class News(Enum):
    SOLUTION = "a better solution is in the store"
    BOUND = "the lower bound has risen"
    PROOF = "there is no better solution"


class Twin(NamedTuple):
    """A way to another optimiser for the same problem, on a store of its own."""

    build: Callable[[], Optimiser]
    work: int  # that this takes


@final
class Optimiser:
    def __init__(
        self,
        search: Search,
        config: SearchConfig,
        structure: Structure,
        chosen: Strategy | None,
        hints: list[Atom],
        random: Random,
        twin: Twin | None = None,
    ) -> None:
        self.twin: Final = twin
        set_first_phases(structure, hints)
        self.rounds: Final = Rounds(search, config, structure, chosen, random)
        self.precedences: Final = Precedences(search.store)
        if config.relaxes:
            self.precedences.switch_off_idle({*structure.decisions, *structure.objective_terms})
            self.precedences.exclude_opposites()
        tree_search = TreeSearch(self.rounds, hints)
        if config.probes_objective and any(not x.is_fixed() for x in structure.start_of):
            from csp.search.portfolio.list_scheduling import list_scheduling

            tree_search.greedy = list_scheduling(structure, self.precedences) or tree_search.greedy
        self.portfolio: Final = Portfolio(search.store, [tree_search])
        if structure.advice is not None:
            self.portfolio.members.append(TreeSearch(self.rounds, [], structure.advice))
        self.is_complete = False  # the portfolio has all its members
        self.finder = ""  # the member that brought the last news
        self.reported: int | None = None  # the lower bound as of then

    @property
    def lower_bound(self) -> int | None:
        """Proved, for the objective in the store."""
        rounds = self.rounds
        if rounds.objective is None:
            return None
        if rounds.is_proved or rounds.search.is_impossible:
            return rounds.search.bound + 1 if rounds.best else None
        return rounds.lower_bound()

    def take_in(self, solution: list[int] | None, lower_bound: int | None) -> None:
        """What other workers have found."""
        rounds = self.rounds
        if solution is not None:
            rounds.adopt(solution)
        if rounds.objective is None or lower_bound is None:
            return
        if self.reported is None or lower_bound > self.reported:
            self.reported = lower_bound
            rounds.search.facts.append(Atom(rounds.objective, Relation.GE, lower_bound))

    def advance(self) -> News:
        news = self.turn()
        while news is None:
            news = self.turn()
        return news

    def turn(self) -> News | None:
        """Give one member a short while."""
        rounds, portfolio = self.rounds, self.portfolio
        is_due = not self.is_complete and rounds.store.work() >= EASY
        if is_due and self.finder and not portfolio.current.is_midway:
            self.is_complete = True
            if rounds.to_root():
                portfolio.members.extend(other_members(rounds, self.precedences, self.twin))
        if rounds.is_proved:
            return News.PROOF
        member = portfolio.choose()
        found = member.turn()
        self.finder = member.name
        if rounds.is_proved or rounds.search.is_impossible:
            rounds.is_proved = True
            return News.PROOF
        gain, news = 0.0, None
        if rounds.objective is not None:
            bound: int = rounds.lower_bound()
            if self.reported is None or bound > self.reported:
                if self.reported is not None:
                    gain = BOUND_WORTH * (bound - self.reported)
                self.reported, news = bound, News.BOUND
            if found:
                rounds.adopt(list(assignment(rounds.store, len(rounds.store.vars))))
                rounds.store.spend(SOLUTION_WORK + 5 * len(rounds.best))
                gain += rounds.last_step
        portfolio.settle(gain)
        return News.SOLUTION if found else news


def other_members(rounds: Rounds, precedences: Precedences, twin: Twin | None) -> list[Member]:
    """An easy problem does not even import them."""
    config = rounds.config
    if not (config.relaxes or config.searches_neighbourhoods):
        return []
    from csp.relaxation import highs
    from csp.search.portfolio.branch_and_cut import BranchAndCut
    from csp.search.portfolio.diving import Diving
    from csp.search.portfolio.feasibility_jump import FeasibilityJump
    from csp.search.portfolio.lower_probing import LowerProbing
    from csp.search.portfolio.neighbourhoods import Neighbourhood, Neighbourhoods
    from csp.search.portfolio.relaxing import Relaxation
    from csp.search.portfolio.ruin_and_recreate import RuinAndRecreate
    from csp.search.portfolio.wandering import Wandering

    def moves(other: Optimiser) -> list[Neighbourhood]:
        other.rounds.random.seed(rounds.random.randrange(1 << 60))  # workers differ in theirs
        other.rounds.to_root()
        kinds = Neighbourhoods(Relaxation(other.rounds), other.precedences).suitable()
        return [kind for kind in kinds if not kind.uses_lp]

    relaxation = Relaxation(rounds)
    members: list[Member] = []
    if config.relaxes:
        if highs.is_installed():
            members += [BranchAndCut(relaxation), Diving(relaxation)]
        members.append(FeasibilityJump(relaxation))
        if config.searches_neighbourhoods:
            members.append(RuinAndRecreate(relaxation))
    if rounds.objective is not None:
        if config.probes_objective:
            members.append(LowerProbing(relaxation))
        if config.searches_neighbourhoods and rounds.structure.decisions:
            members.append(Neighbourhoods(relaxation, precedences))
            if twin is not None:
                members.append(Wandering(relaxation, lambda: moves(twin.build()), twin.work))
    return members
