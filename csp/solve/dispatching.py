"""The member of the portfolio that makes schedules by dispatching, and improves their order."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.search.portfolio.sharing import Member, News
from csp.tuning import TUNING

if TYPE_CHECKING:
    from csp.build.built import Built
    from csp.engine.intvar import IntVar
    from csp.local.schedules.annealing import Annealing, Plan
    from csp.search.portfolio.rounds import Rounds

tuning: Final = TUNING.scheduling


@final
class Dispatching(Member):
    """The engine checks each schedule. A model with many times gives it the first turn."""

    def __init__(self, rounds: Rounds, built: Built, is_first: bool) -> None:
        super().__init__("dispatching", can_prove=False)
        self.rounds: Final = rounds
        self.built: Final = built
        self.credit = 1.0 if is_first else -tuning.delay
        self.annealing: Annealing | None = None
        self.variables: list[IntVar | None] = []  # the engine's, for the annealing's decisions
        self.known = rounds.best  # the last solution that the annealing was given
        self.trust = 1.0  # it falls when the engine rejects a schedule

    @override
    def share(self) -> float:
        share = tuning.full_share * self.promise(tuning.patience) ** 2
        if self.annealing and self.annealing.gravity and self.rounds.structure.orderings:
            share *= tuning.ordered_makespan
        if self.annealing and (self.annealing.best is None or self.annealing.best.violation):
            share = min(share, tuning.violating_share)
        return self.trust * max(share, tuning.least_share)

    @override
    def turn(self) -> News | None:
        rounds = self.rounds
        if not rounds.to_root():
            return News.PROOF
        if self.annealing is None:
            with suppress(OverflowError):
                self.annealing = self.prepare()
        if self.annealing is None:
            self.trust = 0.0
            return None
        before = self.annealing.best
        if not self.annealing.moves_left and self.known is not rounds.best:
            self.known = best = rounds.best
            self.annealing.try_solution([x and best[x.index] for x in self.variables])
        self.annealing.run(tuning.turn_work + tuning.turn_factor * len(rounds.store.vars))
        plan = self.annealing.best
        if plan is before or plan is None:
            return None
        if not rounds.best:  # coming closer to a first solution counts too
            self.useful_work = self.work
        return News.SOLUTION if self.is_accepted(plan) else None

    def prepare(self) -> Annealing | None:
        from csp.local.schedules.annealing import Annealing
        from csp.local.schedules.wiring import wired

        built = self.built
        wiring = built.outline and wired(built.outline, built.store, built.test_of)
        if wiring is None:
            return None
        self.variables = [built.by_root[root.index] for root in wiring.decisions]
        return Annealing(wiring.scheme, list(wiring.decisions.values()), self.rounds.random)

    def is_accepted(self, plan: Plan) -> bool:
        rounds = self.rounds
        if plan.violation or plan.cost > rounds.search.bound:
            return False
        pairs = zip(self.variables, plan.values, strict=True)
        atoms = [Atom(x, Relation.EQ, value) for x, value in pairs if x is not None]
        is_accepted = rounds.completes(atoms, TUNING.rounds.failures)
        self.trust = 1.0 if is_accepted else self.trust * tuning.rejected_fading
        return is_accepted
