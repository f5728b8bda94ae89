"""A bound from the rows nearest to the objective, where the whole relaxation is slow or unused."""

from math import inf
from typing import Final, final

from csp._override import override
from csp.relaxation.linearise import linearise
from csp.relaxation.lp_bound import LpBound
from csp.search.portfolio.relaxation import Relaxation
from csp.search.portfolio.sharing import Member, News
from csp.tuning import TUNING

tuning: Final = TUNING.early_bound


@final
class EarlyBound(Member):
    """Solves the root of ever larger parts of the relaxation, until branch and cut has solved the
    whole. The first parts often hold what sets the bound, such as a total load against capacities.
    """

    def __init__(self, relaxation: Relaxation) -> None:
        super().__init__("early bound", can_prove=True)
        self.relaxation: Final = relaxation
        self.rounds: Final = relaxation.rounds
        self.credit = -relaxation.set_up_work / 5  # even a small part reads all the propagators
        self.idle_work = 0  # its own, since it last made headway
        self.reached = -inf  # by the present part, whatever other members have proved
        self.room = tuning.first_room  # for the next part; 0 if there is none
        self.bound: LpBound | None = None  # of the part that is being solved
        self.last_value = -inf  # of that part, before its last round of cuts

    @override
    def share(self) -> float:
        guide = self.relaxation.guide
        is_overtaken = guide is not None and guide.bound.root_value > -inf
        is_done = self.bound is None and not self.room
        is_early = self.rounds.store.work() < tuning.delay or not self.rounds.best
        if is_overtaken or is_done or is_early:
            return 0.0
        return tuning.first_share / (1 + self.idle_work / tuning.patience) ** 2

    @override
    def turn(self) -> News | None:
        rounds = self.rounds
        work, least = rounds.store.work(), self.reached if self.bound else -inf
        if not (rounds.to_root() and self.step()):
            return News.PROOF
        has_gained = self.reached - least > tuning.least_turn_gain * self.gap(self.reached)
        self.idle_work = 0 if has_gained else self.idle_work + rounds.store.work() - work
        return None

    def step(self) -> bool:
        """Returns whether the root survives. Only the last part gets cuts, while those pay."""
        rounds, store = self.rounds, self.rounds.store
        bound = self.bound = self.bound or self.next_part()
        bound.deadline, store.at_fixpoint = store.work() + tuning.turn_work, bound._engine_slot
        survives = rounds.search.settle_root()
        store.at_fixpoint = None
        self.reached = bound.program.dual_bound()
        if survives and store.work() < bound.deadline:
            gap = self.gap(bound.root_value)
            is_gaining = bound.root_value - self.last_value > tuning.least_gain * gap
            self.last_value = bound.root_value
            if self.room or not is_gaining or not bound.cut_root():
                self.bound = None
        return survives

    def gap(self, value: float) -> float:
        """A poor solution says little about it, so it counts as no larger than the value."""
        return min(float(self.rounds.search.bound) - value, abs(value))

    def next_part(self) -> LpBound:
        rounds = self.rounds
        self.relaxation.note_plain_bound()
        model = linearise(rounds.store, rounds.structure, self.room)
        has_more = model.is_cut_short and self.room < tuning.last_room
        self.room, self.last_value = self.room * tuning.growth if has_more else 0, -inf
        return LpBound(model, rounds.objective)
