"""What the members of a portfolio share: one search, which each round starts over at the root."""

from typing import Final, final

from librt.random import Random

from csp.engine.atom import Atom
from csp.engine.clauses import Clause
from csp.search.branching.adaptive import Adaptive, OrderTasks
from csp.search.config import SearchConfig
from csp.search.learning.backjumping import LearningSearch
from csp.search.loop import Search
from csp.search.portfolio.appraisal import Appraisal
from csp.search.portfolio.assumptions import Assumptions
from csp.search.portfolio.phases import restore_phases
from csp.search.restarts import Restarts
from csp.search.strategy import InSequence, Strategy
from csp.search.structure import Structure

LONGEST_REFUTATION: Final = 30
STRONG: Final = 0.5  # of a relaxation
POOR_ODDS: Final = 0.5  # below these, nogoods are not worth slowing a plain round
SHORT_ROUND: Final = 3_000_000  # in work


@final
class Rounds:
    def __init__(
        self,
        search: Search,
        config: SearchConfig,
        structure: Structure,
        chosen: Strategy | None,
        random: Random,
    ) -> None:
        """The default strategy decides whatever a `chosen` one leaves open."""
        self.search: Final = search
        self.store: Final = search.store
        self.config: Final = config
        self.structure: Final = structure
        self.objective: Final = structure.objective
        self.random: Final = random
        search.objective = structure.objective
        usual = default_strategies(search, config, structure)
        self.strategy: Final = InSequence(usual if chosen is None else [chosen, *usual])
        self.has_restarts: Final = config.restarts.unit != Restarts().unit
        self.appraisal: Final = Appraisal(self.store)
        self.best: list[int] = []  # a value for each of the store's variables
        self.last_step = 1  # by how much that solution was better than the one before
        self.found_at = 0  # the store's work by then
        self.lp_strength = 0.0  # from 0 to 1: how near the relaxation alone comes to a proof
        self.is_proved = False  # there is no better one

    def start(
        self, assumptions: list[Atom], guide: Strategy | None = None, *, learns: bool | None = None
    ) -> None:
        strategies: list[Strategy] = [Assumptions(assumptions)] if assumptions else []
        strategies += [self.strategy] if guide is None else [guide, self.strategy]
        self.store.at_fixpoint = None
        self.choose_learning(learns)
        self.search.start(InSequence(strategies) if len(strategies) > 1 else self.strategy)

    def choose_learning(self, learns: bool | None = None) -> None:
        """For the next round, unless the user has chosen. By default it learns if that has paid,
        or if the relaxation is strong, since the nogoods then hold what that has proved."""
        search = self.search
        if not (isinstance(search, LearningSearch) and self.config.branches_on_activity):
            return
        search.close()
        if not learns and self.has_restarts and search.budget is not None:
            is_strong = self.lp_strength > STRONG
            odds = self.appraisal.odds() if self.appraisal.failures[False] else 0.0
            learns = (odds > 1 or is_strong) if learns is None else False
            if odds < POOR_ODDS and not is_strong and search.nogoods.clauses:
                search.nogoods.keep(0)
        search.overrule(learns)

    def go_on(self, failures: int, work: int | None = None) -> bool:
        """Search until a solution or the end of the round, but for at most so many failures and
        about so much work. By default that is a small part of all work so far."""
        search, store = self.search, self.store
        last = search.failures + failures
        end = store.work() + (SHORT_ROUND + store.work() // 16 if work is None else work)
        step = 4
        while True:
            search.failure_limit = min(search.failures + step, last)
            if search.next_solution():
                return True
            if search.is_exhausted() or search.failures >= last or store.work() >= end:
                return False
            step += step // 2

    def to_root(self) -> bool:
        """Leave the round, and apply all that is proved. Returns whether anything is left."""
        self.store.at_fixpoint = None
        self.search.close()
        self.is_proved = self.is_proved or not self.search.settle_root()
        return not self.is_proved

    def keep_refutations(self, keeps_all: bool) -> None:
        """Leave a round without assumptions. Each choice that was refuted on the path stays so
        under the open choices above it (Lecoutre and others, 2007). Unless it `keeps_all`, which is
        worth it only if restarts are rare, just those under none are kept."""
        search = self.search
        above: list[Atom] = []
        clauses: list[list[Atom]] = []
        for depth in range(self.store.depth()):
            node, choice = search.path[depth], search.choice_at(depth)
            if node.tried == node.offered:
                clauses.append([*above, choice])
                continue
            if not keeps_all or len(above) == LONGEST_REFUTATION:
                break
            for place in range(node.tried - 1):
                clauses.append(
                    [*above, ~Atom(choice.var, node.relations[place], node.values[place])]
                )
            above.append(~choice)
        search.close()
        for atoms in clauses:
            undecided = [atom for atom in atoms if not atom.is_false()]
            if len(undecided) == 1:
                search.facts += undecided
            else:
                self.store.post(clause := Clause(undecided))
                clause.glue = len(undecided)  # which marks it as no part of the model

    def adopt(self, solution: list[int]) -> None:
        """Take a value for each of the store's variables as the best solution, if it is."""
        objective = self.objective
        if objective is not None and solution[objective.index] <= self.search.bound:
            cost = solution[objective.index]
            self.last_step = self.search.bound + 1 - cost if self.best else 1
            self.search.bound = cost - 1
            self.best, self.found_at = solution, self.store.work()
            restore_phases(self.store, self.structure, solution)

    def lower_bound(self) -> int:
        """The objective's minimum at the root, or the best solution's cost if that is less."""
        assert self.objective is not None
        return min(self.store.trail.root_min(self.objective), self.search.bound + 1)


def default_strategies(
    search: Search, config: SearchConfig, structure: Structure
) -> list[Strategy]:
    """Recent failures first, then the order of tasks, the modeller's variables and the rest."""
    strategies: list[Strategy] = []
    if isinstance(search, LearningSearch) and config.branches_on_activity:
        search.activities.cover(search.store, structure.objective, structure.starts)
        strategies.append(search.activities)
    if structure.orderings:
        modes = [x for x in structure.start_of if not x.is_fixed()]
        strategies += [Adaptive(modes), OrderTasks(structure.orderings)]
    costly = [x for x in structure.objective_terms if x.max - x.min == 1]
    strategies.append(Adaptive(list(dict.fromkeys(structure.decisions + costly))))
    strategies.append(Adaptive(list(search.store.vars)))
    return strategies
