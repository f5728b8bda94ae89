"""A first solution by local search, and then better ones. The engine verifies each."""

from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.search.config import ROUND_FAILURES
from csp.search.portfolio.jump_walk import Walk
from csp.search.portfolio.relaxing import Relaxation
from csp.search.portfolio.sharing import Member

TURN_WORK: Final = 2_000_000
LATER_SHARE: Final = 0.2  # once there is a solution to start from


@final
class FeasibilityJump(Member):
    """The rows may leave constraints out, so the walk's values are only assumed in a round of
    search, which checks them and repairs what it can."""

    def __init__(self, relaxation: Relaxation) -> None:
        super().__init__("local search", can_prove=False)
        self.relaxation: Final = relaxation
        self.rounds: Final = relaxation.rounds
        self.credit = -relaxation.set_up_work - 1e6
        self.walk: Walk | None = None
        self.best = self.rounds.best  # the solution that the walk set out from
        self.turns = 0
        self.fewest = 1 << 60  # broken rows
        self.share = 0.03
        if relaxation.is_likely_to_pay and relaxation.is_mostly_linear:
            self.share = 0.3 if self.rounds.objective is None else 2.0

    @override
    def promise(self) -> float:
        return min(self.share, LATER_SHARE) if self.rounds.best else self.share

    @override
    def turn(self) -> bool:
        rounds, store = self.rounds, self.rounds.store
        if not rounds.to_root():
            return False
        if self.walk is None or self.best is not rounds.best:
            self.walk = Walk(self.relaxation.model(), rounds.objective, rounds.random)
            self.best, self.fewest = rounds.best, 1 << 60
        walk, end = self.walk, store.work() + TURN_WORK
        while walk.broken and store.work() < end:
            walk.step()
        self.turns += 1
        self.share = max(self.share * (0.95 if len(walk.broken) < self.fewest else 0.8), 0.01)
        self.fewest = min(self.fewest, len(walk.broken))
        is_due = not rounds.best and self.turns.bit_count() == 1  # ever more seldom
        if walk.broken and not is_due:
            return False
        movers = [walk.movers[x] for x in store.vars if x in walk.movers]
        rounds.start([Atom(each.var, Relation.EQ, each.value) for each in movers])
        if rounds.go_on(ROUND_FAILURES):
            self.share = max(self.share, LATER_SHARE)
            return True
        if not walk.broken:  # the trouble lies outside the rows
            self.share = 0.0
        return False
