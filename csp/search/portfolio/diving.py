"""Good solutions from the linear program: round a column, propagate, and solve again."""

from typing import Final, final

from csp._override import override
from csp.relaxation.algebra import VALUE
from csp.search.portfolio.phases import restore_phases
from csp.search.portfolio.relaxation import Relaxation
from csp.search.portfolio.sharing import Member, News
from csp.tuning import TUNING

FIRST_IN_LINE: Final = 1e15  # a credit that no other member can match
tuning: Final = TUNING.diving


@final
class Diving(Member):
    """It is first in line once the root is solved: all other members gain from a good solution."""

    def __init__(self, relaxation: Relaxation) -> None:
        super().__init__("diving", can_prove=False)
        self.relaxation: Final = relaxation
        self.rounds: Final = relaxation.rounds
        self.credit = FIRST_IN_LINE
        self.misses = 0  # dives in a row that found nothing
        self.is_short = False  # the last dive took the short cut

    @override
    def share(self) -> float:
        strength = self.relaxation.strength()
        if strength <= tuning.least_strength:
            return 0.0
        return tuning.full_share * strength / (1 + self.misses) ** 2

    @override
    def turn(self) -> News | None:
        relaxation, rounds = self.relaxation, self.rounds
        self.credit = min(self.credit, 0.0)
        assert relaxation.guide is not None
        # Wherever the dive has to do without the program, it leans to the root's solution.
        root = relaxation.guide.bound.root_point
        for column, point in root:
            if column.relation == VALUE or point > 0.5:
                column.var.phase = column.value + (round(point) if column.relation == VALUE else 0)
        # A dive that stops half-way is worth little, so a strong program may take long.
        extra = tuning.work_factor * relaxation.strength() * float(rounds.store.work())
        allowance = tuning.least_work + int(extra)
        # Every other dive takes a short cut, and keeps the Booleans that are true at the root.
        self.is_short = not self.is_short
        ones = [x for x, point in root if self.is_short and x.high == 1 and point > 1 - 1e-6]
        kept = [column.at_least(1) for column in ones if not column.is_detached()]
        began = rounds.store.work()
        relaxation.start(kept, allowance, is_diving=True)
        relaxation.guide.bound.fixes_by_costs = False
        found = rounds.finds(tuning.failures, allowance)
        self.misses = 0 if found else self.misses + 1
        was_quick = rounds.store.work() - began < tuning.least_work // 2
        if self.is_short and was_quick and self.misses == 1:  # then the long way is tried at once
            self.credit = FIRST_IN_LINE
        restore_phases(rounds.store, rounds.structure, rounds.best)
        return News.SOLUTION if found else None
