"""Proves the optimum of each independent component in turn.

A bound on the whole objective leaves each component the slack of all the others, so their trees
multiply. A bound on the cost of one is refuted by failures within that one alone.
"""

from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.search.loop import Outcome
from csp.search.portfolio.phases import restore_phases
from csp.search.portfolio.rounds import Rounds
from csp.search.portfolio.sharing import Member, News
from csp.tuning import TUNING


@final
class ComponentProbing(Member):
    """Each round assumes that one component costs less than in the best solution."""

    def __init__(self, rounds: Rounds, costs: list[IntVar]) -> None:
        super().__init__("components", can_prove=True)
        self.rounds: Final = rounds
        self.costs: Final = costs
        self.is_done = False
        self.place = 0  # of the component that it is working on
        self.patience = self.rounds_left = 1  # for one component; it doubles with each sweep

    @override
    def share(self) -> float:
        if self.is_done or not self.rounds.best:
            return 0.0
        promise = self.promise(TUNING.probing.component_patience)
        return TUNING.probing.component_share * promise * self.rounds.stall()

    @override
    def turn(self) -> News | None:
        rounds = self.rounds
        if not rounds.to_root():
            return News.PROOF
        if sum(x.min < rounds.best[x.index] for x in self.costs) < 2:
            self.is_done = True  # the bound on the whole objective now says just as much
            return None
        while not self.rounds_left or self.costs[self.place].min >= self.best_cost():
            self.place = (self.place + 1) % len(self.costs)
            if not self.place:
                self.patience = min(2 * self.patience, TUNING.probing.component_rounds)
            self.rounds_left = self.patience
        demand = Atom(self.costs[self.place], Relation.LE, self.best_cost() - 1)
        restore_phases(rounds.store, rounds.structure, rounds.best)
        rounds.start([demand], learns=True)
        outcome = rounds.run(TUNING.rounds.failures)
        if outcome is Outcome.SOLUTION:
            return News.SOLUTION
        if outcome is Outcome.EXHAUSTED:
            rounds.search.facts.append(~demand)
            return News.BOUND if rounds.to_root() else News.PROOF
        self.rounds_left -= 1
        return None

    def best_cost(self) -> int:
        return self.rounds.best[self.costs[self.place].index]
