"""What the members of a portfolio share: one search, which each round starts over at the root."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Final, final

from librt.random import Random

from csp.engine.atom import Atom, Relation
from csp.engine.clauses import Clause
from csp.engine.store import Store
from csp.engine.structure import Parameters, Structure, Tour
from csp.search.branching.adaptive import Adaptive, OrderTasks
from csp.search.config import SearchConfig
from csp.search.enumeration import assignment
from csp.search.learning.backjumping import LearningSearch
from csp.search.loop import Outcome, Search
from csp.search.objective_probe import ObjectiveProbe
from csp.search.portfolio.assumptions import Assumptions
from csp.search.portfolio.leaps import Leaps
from csp.search.portfolio.phases import restore_phases
from csp.search.strategy import InSequence, Strategy
from csp.tuning import TUNING

if TYPE_CHECKING:
    from csp.search.portfolio.relaxation import Relaxation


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
        routes = [tour for tour in structure.of(Tour) if tour.depot >= 0]
        # The nodes of the largest `routes`, or 0:
        self.stops: Final = max([len(tour.successors) for tour in routes], default=0)
        self.has_long_routes: Final = self.stops > TUNING.sequences.most_short
        search.objective = structure.objective
        usual = default_strategies(search, config, structure)
        self.strategy: Final = InSequence(usual if chosen is None else [chosen, *usual])
        self.policy: Final = search.policy if isinstance(search, LearningSearch) else None
        self.relaxation: Relaxation | None = None  # until the problem turns out not to be easy
        self.core_dominance = 0.0  # as `lp_dominance`, for the search by cores
        self.best: list[int] = []  # the best solution: a value for each of the store's variables
        self.last_step = 1  # by how much that solution was better than the one before
        self.found_at = 0  # the store's work when it was found
        self.is_at_solution = False  # the round has just found one
        self.leaps: Final = (
            Leaps(search, self.objective) if config.leaps and self.objective is not None else None
        )

    @property
    def is_leaping(self) -> bool:
        return self.leaps is not None and self.leaps.is_under_way

    def start(
        self, assumptions: list[Atom], guide: Strategy | None = None, *, learns: bool | None = None
    ) -> None:
        """Start a round. It makes the assumptions, asks the `guide`, and then branches as usual."""
        strategies: list[Strategy] = [Assumptions(assumptions)] if assumptions else []
        strategies += [self.strategy] if guide is None else [guide, self.strategy]
        self.store.at_fixpoint = None
        self.choose_learning(learns)
        self.search.start(InSequence(strategies) if len(strategies) > 1 else self.strategy)
        self.is_at_solution = False
        if self.leaps is not None:
            self.leaps.note_start()

    def choose_learning(self, learns: bool | None = None) -> None:
        """Set whether the next round learns; None leaves that to the policy. This has no effect if
        the user has chosen, or has given a brancher."""
        if self.policy is not None and self.config.branches_on_activity:
            self.search.close()
            self.policy.begin_round(learns, self.has_strong_lp())

    def run(self, failures: int, work: int | None = None) -> Outcome:
        """Go on with the round for at most so many failures, and about so much work. By default
        that is a small part of all work so far. EXHAUSTED is a proof only without assumptions."""
        leaps = self.leaps if self.is_at_solution else None
        if leaps is not None and leaps.finds(self.last_step, lambda most: self._run(most, work)):
            return Outcome.SOLUTION
        outcome = self._run(failures, work)
        self.is_at_solution = outcome is Outcome.SOLUTION
        return outcome

    def _run(self, failures: int, work: int | None) -> Outcome:
        search, store = self.search, self.store
        if work is None:
            work = TUNING.rounds.work + int(TUNING.rounds.work_fraction * float(store.work()))
        last, end = search.failures + failures, store.work() + work
        step = 4  # failures until the next look at the work
        while True:
            outcome = search.run(min(step, last - search.failures))
            if outcome is not Outcome.LIMIT or search.failures >= last or store.work() >= end:
                return outcome
            step += step // 2

    def finds(self, failures: int, work: int | None = None) -> bool:
        """Whether `run` ends with a solution."""
        return self.run(failures, work) is Outcome.SOLUTION

    def completes(self, atoms: list[Atom], failures: int) -> bool:
        """Whether a round that assumes all the atoms at once ends with a solution. This is how to
        check a heuristic's assignment: it costs one propagation, and not one for each atom."""
        self.start([])
        outcome = self.search.assume_at_once(atoms)
        return self.finds(failures) if outcome is Outcome.LIMIT else outcome is Outcome.SOLUTION

    def reproduces(self, solution: list[int]) -> bool:
        """Whether a solution from a second store is one here, and better than the best. That store
        may have further variables after these."""
        values = zip(self.store.vars, solution, strict=False)
        atoms = [Atom(x, Relation.EQ, value) for x, value in values]
        return self.completes(atoms, TUNING.rounds.failures)

    def run_probe(
        self, probe: ObjectiveProbe, demand: Atom, failures: int, work: int | None = None
    ) -> Outcome:
        """Run a round that assumes the probe's demand alone. A refutation raises the bound."""
        outcome = self.run(failures, work)
        probe.note_outcome(outcome)
        if outcome is Outcome.EXHAUSTED:
            self.search.facts.append(~demand)
        return outcome

    def to_root(self) -> bool:
        """Leave the round, and apply all that is proved. Returns whether anything is left."""
        self.store.at_fixpoint = None
        self.search.close()
        return self.search.settle_root()

    @contextmanager
    def counting(self, search: Search) -> Iterator[None]:
        """Count a search on a second store as this one's, for the portfolio and the statistics."""
        store, began = search.store, search.store.work()
        search.choices = search.learned = store.propagations = 0
        failures = search.failures
        yield
        self.store.propagations += store.propagations
        self.search.choices += search.choices
        self.search.failures += search.failures - failures
        self.search.learned += search.learned
        self.store.spend(store.work() - began)

    def stall(self) -> float:
        """From 0 to 1: the part of all work that has passed since the last better solution. The
        members that prove get more work as it rises."""
        if not self.best:
            return TUNING.portfolio.unsolved_stall
        return 1 - self.found_at / float(self.store.work() + 1)

    def has_strong_lp(self) -> bool:
        return self.relaxation is not None and self.relaxation.strength() > TUNING.portfolio.strong

    def lp_dominance(self) -> float:
        """From 0 to 1: how likely the proof is to come from the linear relaxation. A tree grows
        exponentially with the gap, so this is a high power of the fraction that is closed."""
        strength = 0.0 if self.relaxation is None else self.relaxation.strength()
        return strength**TUNING.portfolio.dominance_power

    def keep_refutations(self, keeps_all: bool) -> None:
        """Leave a round that had no assumptions, and keep what it has refuted as clauses: each
        refuted choice on the path is false under the open choices above it (Lecoutre and others,
        2007). Keeping all is worth it only if restarts are rare. Otherwise just those are kept
        that have no open choice above them."""
        search = self.search
        above: list[Atom] = []
        clauses: list[list[Atom]] = []
        for depth in range(0 if self.is_leaping else self.store.depth()):
            node, choice = search.path[depth], search.choice_at(depth)
            if node.tried == node.offered:
                clauses.append([*above, choice])
                continue
            if not keeps_all or len(above) == TUNING.rounds.longest_refutation:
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
                self.store.post(Clause(undecided, is_learned=True))

    def adopt(self, solution: list[int]) -> None:
        """Take a value for each of the store's variables as the best solution, if it is better."""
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
    strategies += [Adaptive(each.variables) for each in structure.of(Parameters)]
    if structure.orderings:
        modes = [x for x in structure.start_of if not x.is_fixed()]
        strategies += [Adaptive(modes), OrderTasks(structure.orderings)]
    costly = [x for x in structure.objective_terms if x.max - x.min == 1]
    strategies.append(Adaptive(list(dict.fromkeys(structure.decisions + costly))))
    strategies.append(Adaptive(list(search.store.vars)))
    return strategies


def have_same_variables(first: Store, second: Store) -> bool:
    """A user's `Domain` or `Variable` with state might make two builds of a problem differ."""
    return [(x.base, x.top) for x in first.vars] == [(x.base, x.top) for x in second.vars]


def values_in(store: Store) -> list[int]:
    """The solution that a store holds, as a value for each of its variables, auxiliary ones too."""
    return list(assignment(store, len(store.vars)))
