"""Objective probing from below: assume a cost just above the bound, and refute it."""

from typing import Final, final

from csp._override import override
from csp.engine.intvar import IntVar
from csp.search.loop import Outcome
from csp.search.objective_probe import ObjectiveProbe
from csp.search.portfolio.rounds import Rounds
from csp.search.portfolio.sharing import Member, News
from csp.tuning import TUNING


@final
class LowerProbing(Member):
    """So tight a demand prunes hard. After a round that decides nothing, the next is longer."""

    def __init__(self, rounds: Rounds, objective: IntVar) -> None:
        super().__init__("probing", can_prove=True)
        self.rounds: Final = rounds
        self.credit = -TUNING.probing.delay
        self.probe: Final = ObjectiveProbe(objective, from_above=False)
        self.failures = TUNING.rounds.failures

    @override
    def share(self) -> float:
        return TUNING.probing.least_share

    @override
    def turn(self) -> News | None:
        rounds, objective = self.rounds, self.probe.objective
        if not rounds.to_root():
            return News.PROOF
        demand = self.probe.demand(objective.min, objective.max + 1)
        work = TUNING.probing.work_per_failure * self.failures
        rounds.start([demand])
        outcome = rounds.run_probe(self.probe, demand, self.failures, work)
        if outcome is Outcome.SOLUTION:
            return News.SOLUTION
        if outcome is Outcome.EXHAUSTED:
            return News.BOUND if rounds.to_root() else News.PROOF
        self.failures = int(TUNING.probing.patience_growth * self.failures)
        return None
