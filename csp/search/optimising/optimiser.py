"""Finding one solution or the best, in rounds that each start at the root."""

from typing import Final, final

from librt.random import Random
from mypy_extensions import i64

from csp.engine.atom import Atom, Relation
from csp.engine.clauses import Clause
from csp.search.branching.adaptive import Adaptive, OrderTasks
from csp.search.branching.value_rules import random_member
from csp.search.config import ROUND_FAILURES, SearchConfig
from csp.search.learning.backjumping import LearningSearch
from csp.search.loop import Search
from csp.search.optimising.assumptions import Assumptions
from csp.search.optimising.neighbourhoods import Neighbourhoods
from csp.search.strategy import InSequence, Strategy
from csp.search.structure import Structure

LONGEST_REFUTATION: Final = 30


@final
class Optimiser:
    """Each call of `improve` finds a better solution, until it proves that there is none.

    Only a round without assumptions proves anything; it gets more failures each time. Between
    such rounds come those that assume the hints, a much better objective, or a neighbourhood.
    """

    def __init__(
        self,
        search: Search,
        config: SearchConfig,
        structure: Structure,
        chosen: Strategy | None,
        hints: list[Atom],
        random: Random,
    ) -> None:
        """The default strategy decides whatever a `chosen` one leaves open."""
        self.search: Final = search
        self.store: Final = search.store
        self.config: Final = config
        self.earliest: Final = structure.starts  # they keep their smallest value as their phase
        self.hints = hints
        self.random: Final = random
        search.objective = structure.objective
        set_first_phases(structure, hints)
        usual = default_strategies(search, config, structure)
        self.strategy: Final = InSequence(usual if chosen is None else [chosen, *usual])
        self.neighbourhoods: Neighbourhoods | None = None
        if config.searches_neighbourhoods and structure.decisions:
            self.neighbourhoods = Neighbourhoods(search.store, structure, random)
        self.restarts: i64 = 0
        self.learning_restarts: i64 = 0
        self.best: list[int] = []
        self.step: i64 = 1  # the improvement that objective probing asks for
        self.local_work: i64 = 0  # the propagations that neighbourhoods may still use
        self.local_share = 1.0  # their part for each propagation of the complete rounds
        self.resumable = False
        self.is_learning_round = False

    def improve(self, once: bool = False) -> bool:
        """Leave a better solution in the store and return True, or prove that there is none.

        With `once` it gives up after one complete round; `search.is_exhausted()` tells which.
        """
        if self.hints:
            hints, self.hints = self.hints, []
            if self.attempt(hints, ROUND_FAILURES):
                return self.keep_solution()
        while True:
            if self.probe_objective() or self.try_neighbourhoods():
                return self.keep_solution()
            if self.complete_round():
                return self.keep_solution()
            if once or self.search.is_exhausted():
                return False

    def complete_round(self) -> bool:
        search, before = self.search, self.store.propagations
        if not self.resumable:
            search.start(self.strategy)
            search.failure_limit = search.failures + self.round_failures()
        found = search.next_solution()
        self.resumable = found and not self.config.probes_objective
        if not found and not search.is_exhausted():
            self.restarts += 1
            self.learning_restarts += i64(self.is_learning_round)
            self.keep_refutations()
            self.vary_phases()
        if self.best:
            self.local_work += i64(float(self.store.propagations - before) * self.local_share)
            if not found:
                self.local_share = max(self.local_share * 0.8, 0.25)
        return found

    def round_failures(self) -> i64:
        schedule = self.config.learning_restarts if self.store.explains else None
        self.is_learning_round = schedule is not None
        if schedule is not None:
            return schedule.limit(self.learning_restarts)
        return self.config.restarts.limit(self.restarts - self.learning_restarts)

    def keep_refutations(self) -> None:
        """Each choice that was refuted on the path stays so under the open choices above it
        (Lecoutre and others, 2007). Unless restarts are rare, only those under none are kept."""
        search = self.search
        is_rare = self.config.keeps_refutations and not self.is_learning_round
        above: list[Atom] = []
        clauses: list[list[Atom]] = []
        for depth in range(self.store.depth()):
            node, choice = search.path[depth], search.choice_at(depth)
            if node.tried == node.offered:
                clauses.append([*above, choice])
                continue
            if not is_rare or len(above) == LONGEST_REFUTATION:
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

    def vary_phases(self) -> None:
        if self.config.varies_phases and not self.best:
            for x in self.store.vars:
                if x not in self.earliest:
                    x.phase = random_member(x, self.random) if self.restarts & 1 else x.min

    def probe_objective(self) -> bool:
        """Ask for an improvement that doubles with each success, and shrinks when one fails."""
        objective = self.search.objective
        while self.config.probes_objective and self.step > 1 and objective is not None:
            self.search.close()
            self.step = min(self.step, (self.search.bound - objective.min + 2) >> 1)
            target = Atom(objective, Relation.LE, self.search.bound + 1 - self.step)
            if self.step > 1 and self.attempt([target], ROUND_FAILURES):
                return True
            if self.step > 1 and self.search.is_exhausted():
                self.search.facts.append(~target)
            self.step >>= 2
        return False

    def try_neighbourhoods(self) -> bool:
        neighbourhoods = self.neighbourhoods
        while neighbourhoods is not None and self.local_work > 0:
            before = self.store.propagations
            kept = neighbourhoods.keep(self.best)
            found = self.attempt(kept, ROUND_FAILURES >> 1)
            self.local_work -= self.store.propagations - before + 10 * len(kept) + 100
            if found:
                self.local_work += 4 * (self.store.propagations - before)
                self.local_share = 2.0
                return True
            neighbourhoods.adapt(self.search.is_exhausted())
        return False

    def attempt(self, assumptions: list[Atom], failures: i64) -> bool:
        self.resumable = False
        self.search.start(InSequence([Assumptions(assumptions), self.strategy]))
        self.search.failure_limit = self.search.failures + failures
        return self.search.next_solution()

    def keep_solution(self) -> bool:
        if self.search.objective is not None:
            self.adopt([x.min for x in self.store.vars])
        return True

    def adopt(self, solution: list[int]) -> None:
        """Take a value for each of the store's variables as the best solution, if it is."""
        objective = self.search.objective
        if objective is not None and solution[objective.index] <= self.search.bound:
            cost: i64 = solution[objective.index]
            self.step = 2 * (self.search.bound + 1 - cost) if self.best else i64(2)
            self.search.bound = cost - 1
            self.best = solution
            for x in self.store.vars:
                if x not in self.earliest:
                    x.phase = solution[x.index]


def set_first_phases(structure: Structure, hints: list[Atom]) -> None:
    for x in structure.starts:
        x.phase = x.min
    for ordering in structure.orderings:
        ordering.decision.phase = -1  # none yet
    for hint in hints:
        hint.var.phase = hint.value


def default_strategies(
    search: Search, config: SearchConfig, structure: Structure
) -> list[Strategy]:
    """Recent failures first, then the order of tasks, the modeller's variables and the rest."""
    strategies: list[Strategy] = []
    if isinstance(search, LearningSearch) and config.branches_on_activity:
        search.activities.cover(search.store, structure.objective, structure.starts)
        strategies.append(search.activities)
    if structure.orderings:
        strategies.append(OrderTasks(structure.orderings))
    costly = [x for x in structure.objective_terms if x.max - x.min == 1]
    strategies.append(Adaptive(list(dict.fromkeys(structure.decisions + costly))))
    strategies.append(Adaptive(list(search.store.vars)))
    return strategies
