"""Iterated local search (Lourenco and others, 2003), with neighbourhoods as its moves."""

from collections.abc import Callable
from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.search.branching.value_rules import random_member
from csp.search.loop import Outcome
from csp.search.portfolio.neighbourhoods import Neighbourhood
from csp.search.portfolio.phases import restore_phases
from csp.search.portfolio.relaxation import Relaxation
from csp.search.portfolio.rounds import have_same_variables, values_in
from csp.search.portfolio.sharing import Member, News
from csp.tuning import TUNING

tuning: Final = TUNING.iterated_local_search


@final
class IteratedLocalSearch(Member):
    """Walks from the best solution through equal and worse ones, to get off a plateau or out of a
    local optimum. The shared store has ruled those out, with nogoods that rest on the best cost. So
    `build` makes neighbourhoods on a second store, whose `Rounds.best` is the walk's position.
    """

    def __init__(
        self, relaxation: Relaxation, build: Callable[[], list[Neighbourhood]], build_work: int
    ) -> None:
        super().__init__("iterated local search", can_prove=False)
        self.rounds: Final = relaxation.rounds
        self.build: Final = build
        work = max(build_work, tuning.build_factor * relaxation.set_up_work)
        self.credit = -work
        self.is_possible = work <= tuning.most_build_work
        self.kinds: list[Neighbourhood] = []
        self.home: list[int] = []  # the shared best solution, from which it set out
        self.idle_moves = 0

    @override
    def share(self) -> float:
        rounds = self.rounds
        if not rounds.best or not self.is_possible:
            return 0.0
        idle = rounds.store.work() - rounds.found_at
        is_stalled = idle > tuning.stall and rounds.stall() > tuning.stall_fraction
        return 1 - rounds.lp_dominance() if is_stalled else 0.0

    @override
    def turn(self) -> News | None:
        rounds = self.rounds
        if not self.kinds:
            self.kinds = self.build()
            self.is_possible = have_same_variables(self.kinds[0].rounds.store, rounds.store)
            return None
        kind = self.kinds[rounds.random.randrange(len(self.kinds))]
        own, objective = kind.rounds, kind.rounds.objective
        assert objective is not None
        if self.home is not rounds.best:
            self.home = own.best = rounds.best
            self.idle_moves = 0
        with rounds.counting(own.search):
            self.move(kind, objective)
        if own.best[objective.index] > rounds.search.bound:
            return None
        self.home = []  # so that it sets out afresh, whether or not the shared store takes this
        return News.SOLUTION if rounds.reproduces(own.best) else None

    def move(self, kind: Neighbourhood, objective: IntVar) -> None:
        """Ask for a better solution, or for another that is as good, or as a kick for any other."""
        own = kind.rounds
        own.search.close()
        restore_phases(own.store, own.structure, own.best)
        freed, kept = kind.draw()
        cost = own.best[objective.index]
        self.idle_moves += 1
        is_kick = self.idle_moves > tuning.patience
        is_descent = not is_kick and own.random.random() < tuning.descents
        most = objective.max if is_kick else cost - 1 if is_descent else cost
        demands = [Atom(objective, Relation.LE, most)]
        if not is_descent:
            demands += self.shake(kind, freed, is_kick or own.random.random() < tuning.randomised)
        own.start(demands + kept, learns=True)
        outcome = own.run(TUNING.neighbourhoods.failures, TUNING.neighbourhoods.work)
        if outcome is Outcome.SOLUTION and objective.min <= most:
            own.best = values_in(own.store)
            if is_kick or objective.min < cost:
                self.idle_moves = 0
        elif is_descent:
            kind.adapt(outcome)

    def shake(self, kind: Neighbourhood, freed: set[IntVar], is_wild: bool) -> list[Atom]:
        """Demand that one freed variable change. If it `is_wild`, all try random values first."""
        own = kind.rounds
        xs = [x for x in kind.freeing.variables if x in freed and not x.is_fixed()]
        for x in xs if is_wild else ():
            x.phase = random_member(x, own.random)
        chosen = [xs[own.random.randrange(len(xs))]] if xs else []
        return [Atom(x, Relation.NE, own.best[x.index]) for x in chosen]
