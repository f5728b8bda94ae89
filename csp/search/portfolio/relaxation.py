"""The linear relaxation, as the members of a portfolio share it."""

from collections.abc import Sequence
from math import inf
from typing import Final, final

from csp.engine.atom import Atom
from csp.engine.structure import Count
from csp.relaxation.linear_model import LinearModel
from csp.relaxation.linearise import linearise
from csp.search.branching.lp_guide import LpGuide
from csp.search.portfolio.assumptions import Retracing
from csp.search.portfolio.rounds import Rounds
from csp.search.strategy import InSequence
from csp.tuning import TUNING

SET_UP_WORK: Final = 100.0  # for each variable of each propagator


@final
class Relaxation:
    """The rows and the linear program, each built when first wanted."""

    def __init__(self, rounds: Rounds) -> None:
        self.rounds: Final = rounds
        self.known_model: LinearModel | None = None
        self.guide: LpGuide | None = None
        self.plain_bound = -inf  # what propagation alone had proved before the first run
        tuning, size = TUNING.relaxation, 0
        in_sums = in_counts = sum([len(each.atoms) + 1 for each in rounds.structure.of(Count)])
        terms, inner_terms = set(rounds.structure.objective_terms), 0
        for slot in rounds.store.slots:
            scope = slot.scope
            size += len(scope)
            linear = slot.propagator._engine_linear() if len(scope) >= tuning.long_sum else None
            if linear is not None:
                in_sums += len(scope)
                in_counts += len(scope) * (scope[1].top - scope[1].base == 1)
                if linear.is_equation and not terms.isdisjoint(scope):
                    inner_terms = max(inner_terms, len(scope))  # a sum within the objective
        self.set_up_work: Final = SET_UP_WORK * size
        self.is_mostly_linear: Final = in_sums > tuning.linear_fraction * size
        # The relaxation pays on long sums and on objectives of many terms. Without an objective it
        # pays only on sums of Booleans, where it finds the counting arguments that pruning misses.
        self.is_likely_to_pay: Final = (
            in_counts > tuning.counting_fraction * size
            if rounds.objective is None
            else self.is_mostly_linear
            or max(len(rounds.structure.objective_terms), inner_terms) >= tuning.many_terms
        )

    def model(self) -> LinearModel:
        """The rows. The store must be at its root."""
        if self.known_model is None:
            self.known_model = linearise(self.rounds.store, self.rounds.structure)
        return self.known_model

    def note_plain_bound(self) -> None:
        """Call it before a linear program can raise the objective's bound."""
        if self.rounds.objective is not None and self.plain_bound == -inf:
            self.plain_bound = float(self.rounds.objective.min)

    def strength(self) -> float:
        """The part of the gap that the relaxation closes at the root, from 0 to 1."""
        rounds, guide = self.rounds, self.guide
        if guide is None or rounds.objective is None or guide.bound.root_value <= self.plain_bound:
            return 0.0
        if not rounds.best:
            return TUNING.relaxation.unknown_strength
        gap = float(rounds.search.bound) + 1 - self.plain_bound
        return min((guide.bound.root_value - self.plain_bound) / max(gap, 1.0), 1.0)

    def start(
        self, assumptions: list[Atom], allowance: int, *, is_diving: bool, path: Sequence[Atom] = ()
    ) -> None:
        """Start a round in which the linear program may take `allowance` work."""
        rounds, guide = self.rounds, self.guide
        assert guide is not None
        guide.bound.deadline = 0
        if rounds.to_root():
            guide.bound.shrink()
        rounds.start(
            assumptions, InSequence([Retracing(list(path)), guide]) if path else guide, learns=True
        )
        guide.bound.deadline = rounds.store.work() + allowance
        guide.begin(rounds.store, is_diving, len(assumptions) > 0)

    def is_spent(self) -> bool:
        return self.guide is None or self.rounds.store.work() >= self.guide.bound.deadline
