"""A first solution by local search, and then better ones. The engine verifies each."""

from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.search.portfolio.jump_walk import Walk
from csp.search.portfolio.relaxation import Relaxation
from csp.search.portfolio.sharing import Member, News
from csp.tuning import TUNING

tuning: Final = TUNING.feasibility_jump


@final
class FeasibilityJump(Member):
    """The rows may leave constraints out, so the walk's values are only assumed in a round of
    search, which checks them and repairs what it can."""

    def __init__(self, relaxation: Relaxation) -> None:
        super().__init__("local search", can_prove=False)
        self.relaxation: Final = relaxation
        self.rounds: Final = relaxation.rounds
        self.credit = -relaxation.set_up_work - tuning.delay
        self.walk: Walk | None = None
        self.best = self.rounds.best  # the solution that the walk set out from
        self.turns = 0
        self.fewest = 1 << 60  # rows that the walk has ever left broken
        self.hope = tuning.first_share  # its share, which fades while it finds nothing
        if relaxation.is_likely_to_pay and relaxation.is_mostly_linear:
            is_satisfying = self.rounds.objective is None
            self.hope = tuning.satisfying_share if is_satisfying else tuning.optimising_share

    @override
    def share(self) -> float:
        return min(self.hope, tuning.later_share) if self.rounds.best else self.hope

    @override
    def turn(self) -> News | None:
        rounds, store = self.rounds, self.rounds.store
        if not rounds.to_root():
            return News.PROOF
        if self.walk is None or self.best is not rounds.best:
            self.walk = Walk(self.relaxation.model(), rounds.objective, rounds.random)
            self.best, self.fewest = rounds.best, 1 << 60
        walk, end = self.walk, store.work() + tuning.turn_work
        while walk.broken and store.work() < end:
            walk.step()
        self.turns += 1
        fading = tuning.fading_with_progress if len(walk.broken) < self.fewest else tuning.fading
        self.hope = max(self.hope * fading, tuning.least_share)
        self.fewest = min(self.fewest, len(walk.broken))
        # Values that break rows are worth a try too, after turns 1, 2, 4 and so on.
        is_due = not rounds.best and self.turns.bit_count() == 1
        if walk.broken and not is_due:
            return None
        movers = [walk.movers[x] for x in store.vars if x in walk.movers]
        rounds.start([Atom(each.var, Relation.EQ, each.value) for each in movers])
        if rounds.finds(TUNING.rounds.failures):
            self.hope = max(self.hope, tuning.later_share)
            return News.SOLUTION
        if not walk.broken:  # what fails is a constraint that the rows leave out
            self.hope = 0.0
        return None
