"""Good solutions from the linear program: round a column, propagate, and solve again."""

from typing import Final, final

from csp._override import override
from csp.engine.atom import Relation
from csp.relaxation.algebra import VALUE, LpColumn
from csp.search.branching.selection import InputOrder
from csp.search.branching.value_rules import NearOrSplit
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
        """Beside a poor solution any bound looks weak, so even the least strength earns a dive."""
        return tuning.full_share * self.relaxation.strength() / (1 + self.misses) ** 2

    @override
    def turn(self) -> News | None:
        relaxation, rounds = self.relaxation, self.rounds
        self.credit = min(self.credit, 0.0)
        assert relaxation.guide is not None
        root = relaxation.guide.bound.root_point
        lean_towards(root)  # for wherever the dive has to do without the program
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
        found = found or self.rounds_by_propagation(root)
        self.misses = 0 if found else self.misses + 1
        was_quick = rounds.store.work() - began < tuning.least_work // 2
        if self.is_short and was_quick and self.misses == 1:  # then the long way is tried at once
            self.credit = FIRST_IN_LINE
        restore_phases(rounds.store, rounds.structure, rounds.best)
        return News.SOLUTION if found else None

    def rounds_by_propagation(self, root: list[tuple[LpColumn, float]]) -> bool:
        """*Fix and propagate*: in the model's order, give each variable the possible value nearest
        to the root's. Along a chain of equations on wide domains, such as a stock with losses, a
        dive only pushes each fraction on to the next link, whereas this needs one pass."""
        rounds, decisions = self.rounds, self.rounds.structure.decisions
        wide = sum([x.top - x.base > TUNING.branching.few_values for x in decisions])
        if not wide:
            return False
        lean_towards(root)
        rounds.start([], InputOrder(decisions, NearOrSplit()), learns=False)
        return rounds.finds(tuning.failures_per_wide_domain * wide)


def lean_towards(solution: list[tuple[LpColumn, float]]) -> None:
    """Set the phases to a solution of the linear program. A column for `x >= v` says least about
    the value of `x`, so any other column of `x` overrules it."""
    for column, point in sorted(solution, key=lambda each: each[0].relation != Relation.GE):
        if column.relation == VALUE or point > 0.5:
            column.var.phase = column.value + (round(point) if column.relation == VALUE else 0)
