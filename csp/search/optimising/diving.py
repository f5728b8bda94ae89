"""Good solutions from the linear program: round, propagate, solve again."""

from typing import Final, final

from csp._override import override
from csp.search.optimising.portfolio import Member
from csp.search.optimising.relaxing import Relaxation

FAILURES: Final = 30


@final
class Diving(Member):
    def __init__(self, relaxation: Relaxation) -> None:
        super().__init__("diving", can_prove=False)
        self.relaxation: Final = relaxation
        self.rounds: Final = relaxation.rounds
        self.credit = 1e12
        self.allowance = 20_000_000
        self.misses = 0

    @override
    def promise(self) -> float:
        return 2 * self.relaxation.strength() / (1 + self.misses) ** 2

    @override
    def turn(self) -> bool:
        self.credit = min(self.credit, 0.0)
        self.relaxation.start([], self.allowance)
        guide = self.relaxation.guide
        guide.is_diving, guide.threshold = True, 0.0
        found = self.rounds.go_on(FAILURES)
        if self.relaxation.is_spent():
            self.allowance *= 2
        self.misses = 0 if found else self.misses + 1
        return found
