"""Iterated local search (Lourenco and others, 2003), with neighbourhoods as its moves."""

from collections.abc import Callable
from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.search.branching.value_rules import random_member
from csp.search.config import ROUND_FAILURES
from csp.search.enumeration import assignment
from csp.search.portfolio.neighbourhoods import ALLOWANCE, Neighbourhood
from csp.search.portfolio.phases import restore_phases
from csp.search.portfolio.relaxing import Relaxation
from csp.search.portfolio.sharing import Member

STALL: Final = 20_000_000  # the work without a better solution after which it joins in
BUILD_COST: Final = 4.0  # of a second store at least, beside that of setting up the relaxation
DEAREST_BUILD: Final = 2e8  # in work. A larger model would not get far, and needs the memory.
PATIENCE: Final = 60  # moves without a gain, until a kick


@final
class Wandering(Member):
    """Walks from the best solution through equal and worse ones, to get off a plateau or out of a
    local optimum. The shared store has long since ruled those out, with nogoods that rest on the
    best cost, so `build` makes neighbourhoods on a second store. Their `best` is where it stands.
    """

    def __init__(
        self, relaxation: Relaxation, build: Callable[[], list[Neighbourhood]], build_work: int
    ) -> None:
        super().__init__("wandering", can_prove=False)
        self.rounds: Final = relaxation.rounds
        self.build: Final = build
        work = max(build_work, BUILD_COST * relaxation.set_up_work)
        self.credit = -work
        self.is_possible = work <= DEAREST_BUILD
        self.kinds: list[Neighbourhood] = []
        self.home: list[int] = []  # the shared best solution, from which it set out
        self.idle_moves = 0

    @override
    def promise(self) -> float:
        rounds = self.rounds
        is_stalled = bool(rounds.best) and rounds.store.work() - rounds.found_at > STALL
        return 1 - rounds.lp_strength**2 if is_stalled and self.is_possible else 0.0

    @override
    def turn(self) -> bool:
        rounds = self.rounds
        if not self.kinds:
            self.kinds = self.build()
            # A user's `Domain` or `Variable` with state might make the two differ.
            self.is_possible = _layout(self.kinds[0].rounds.store) == _layout(rounds.store)
            return False
        kind = self.kinds[rounds.random.randrange(len(self.kinds))]
        own, objective = kind.rounds, kind.rounds.objective
        assert objective is not None
        if self.home is not rounds.best:
            self.home = own.best = rounds.best
            self.idle_moves = 0
        search, began = own.search, own.store.work()
        search.choices = search.failures = search.learned = own.store.propagations = 0
        self.move(kind, objective)
        rounds.store.spend(own.store.work() - began)
        rounds.store.propagations += own.store.propagations
        rounds.search.choices += search.choices
        rounds.search.failures += search.failures
        rounds.search.learned += search.learned
        if own.best[objective.index] > rounds.search.bound:
            return False
        self.home = []  # so that it sets out afresh, whether or not the shared store takes this
        values = zip(rounds.store.vars, own.best, strict=True)
        rounds.start([Atom(x, Relation.EQ, value) for x, value in values])
        return rounds.go_on(ROUND_FAILURES)

    def move(self, kind: Neighbourhood, objective: IntVar) -> None:
        """Ask for a better solution, or for another that is as good, or as a kick for any other."""
        own = kind.rounds
        own.search.close()
        restore_phases(own.store, own.structure, own.best)
        freed, kept = kind.draw()
        cost = own.best[objective.index]
        self.idle_moves += 1
        is_kick = self.idle_moves > PATIENCE
        is_descent = not is_kick and own.random.random() < 0.5
        most = objective.max if is_kick else cost - 1 if is_descent else cost
        demands = [Atom(objective, Relation.LE, most)]
        if not is_descent:
            demands += self.shake(kind, freed, is_kick or own.random.random() < 0.5)
        own.start(demands + kept, learns=True)
        if own.go_on(ROUND_FAILURES >> 1, ALLOWANCE) and objective.min <= most:
            own.best = list(assignment(own.store, len(own.store.vars)))
            if is_kick or objective.min < cost:
                self.idle_moves = 0
        elif is_descent:
            kind.adapt()

    def shake(self, kind: Neighbourhood, freed: set[IntVar], is_wild: bool) -> list[Atom]:
        """Demand that one freed variable change. If it `is_wild`, all try random values first."""
        own = kind.rounds
        xs = [x for x in kind.freeing.variables if x in freed and not x.is_fixed()]
        for x in xs if is_wild else ():
            x.phase = random_member(x, own.random)
        chosen = [xs[own.random.randrange(len(xs))]] if xs else []
        return [Atom(x, Relation.NE, own.best[x.index]) for x in chosen]


def _layout(store: Store) -> list[tuple[int, int]]:
    return [(x.base, x.top) for x in store.vars]
