"""Objective probing: assume a bound on the objective, and let the outcome set the next one."""

from typing import Final, final

from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.search.loop import Outcome
from csp.tuning import TUNING


@final
class ObjectiveProbe:
    """Narrows the gap between the lower bound and the best solution's cost, from one end.

    From above it asks for a cost `step` below the best, and hopes for a solution. From below it
    allows only the `step` lowest costs, and hopes for a refutation. The step grows after a probe
    that went as hoped and shrinks after any other, and it never passes the middle of the gap.
    """

    def __init__(self, objective: IntVar, *, from_above: bool) -> None:
        self.objective: Final = objective
        self.from_above: Final = from_above
        self.step = 1

    def demand(self, lower_bound: int, best: int) -> Atom:
        """What the next probe assumes. If that is refuted, its opposite is a new lower bound."""
        self.step = max(min(self.step, (best - lower_bound + 1) // 2), 1)
        most = best - self.step if self.from_above else lower_bound + self.step - 1
        return Atom(self.objective, Relation.LE, most)

    def note_outcome(self, outcome: Outcome) -> None:
        if outcome is (Outcome.SOLUTION if self.from_above else Outcome.EXHAUSTED):
            self.step *= TUNING.probing.growth
        else:
            self.step = max(self.step // TUNING.probing.shrinkage, 1)

    def note_improvement(self, improvement: int) -> None:
        """A solution, whoever found it, was so much better than the one before."""
        self.step = max(self.step, TUNING.probing.growth * improvement)
