"""Objective probing from below: assume a cost just above the bound, and refute it."""

from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.search.config import ROUND_FAILURES
from csp.search.portfolio.relaxing import Relaxation
from csp.search.portfolio.rounds import STRONG
from csp.search.portfolio.sharing import Member

FAILURE_WORK: Final = 200_000  # allowed for each failure


@final
class LowerProbing(Member):
    """So tight a demand prunes hard. The step doubles after a refutation; after a round that
    decides nothing it shrinks, and the next round is longer."""

    def __init__(self, relaxation: Relaxation) -> None:
        super().__init__("probing", can_prove=True)
        self.relaxation: Final = relaxation
        self.rounds: Final = relaxation.rounds
        self.credit = -1e6
        self.step = 1
        self.failures = ROUND_FAILURES

    @override
    def promise(self) -> float:
        return 0.05 + self.rounds.lp_strength**2

    @override
    def turn(self) -> bool:
        rounds, objective = self.rounds, self.rounds.objective
        if objective is None or not rounds.to_root():
            return False
        self.step = min(self.step, ((objective.max - objective.min) >> 1) + 1)
        target = Atom(objective, Relation.LE, objective.min + self.step - 1)
        if self.relaxation.strength() > STRONG:
            self.relaxation.start([target], FAILURE_WORK * self.failures, is_diving=False)
        else:
            rounds.start([target])
        if rounds.go_on(self.failures, FAILURE_WORK * self.failures):
            return True
        if rounds.search.is_exhausted():
            rounds.search.facts.append(~target)
            self.step *= 2
            rounds.to_root()
        else:
            self.step = max(self.step >> 2, 1)
            self.failures += self.failures >> 2
        return False
