"""Branch and cut, and the linear relaxation as the other members use it."""

from math import inf
from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Atom
from csp.propagators.counting import TrueCount
from csp.propagators.linear_sums import SumPropagator
from csp.relaxation.linear_model import LinearModel
from csp.relaxation.linearising import linearise
from csp.relaxation.lp_bound import LpBound
from csp.search.branching.pseudo_costs import PseudoCosts
from csp.search.optimising.portfolio import Member
from csp.search.optimising.rounds import Rounds

IMPORT_WORK: Final = 1e7  # for HiGHS, counted even if it is loaded, so that runs repeat
SET_UP_WORK: Final = 300.0  # for each variable of each propagator
FIRST_ALLOWANCE: Final[i64] = 20_000_000
TURN_FAILURES: Final[i64] = 10
MOST_CUT_ROUNDS: Final = 60


@final
class Relaxation:
    """Each part is built when it is first wanted."""

    def __init__(self, rounds: Rounds) -> None:
        self.rounds: Final = rounds
        self.known_model: LinearModel | None = None
        self.guide: PseudoCosts | None = None
        self.plain_bound = -inf  # what propagation alone had proved before the first run
        size = in_sums = 0
        for slot in rounds.store.slots:
            size += len(slot.scope)
            if isinstance(slot.propagator, SumPropagator | TrueCount) and len(slot.scope) > 3:
                in_sums += len(slot.scope)
        self.set_up_work: Final = SET_UP_WORK * size
        # Without long sums there is seldom anything to add up.
        self.is_likely: Final = 4 * in_sums > size or len(rounds.structure.objective_terms) > 4

    def model(self) -> LinearModel:
        """Call it at the root."""
        if self.known_model is None:
            self.known_model = linearise(self.rounds.store, self.rounds.objective)
        return self.known_model

    def strength(self) -> float:
        """The part of the gap that it closes at the root, from 0 to 1."""
        rounds, guide = self.rounds, self.guide
        if guide is None or rounds.objective is None or guide.bound.root_value <= self.plain_bound:
            return 0.0
        if not rounds.best:
            return 0.5
        gap = float(rounds.search.bound) + 1 - self.plain_bound
        return min((guide.bound.root_value - self.plain_bound) / max(gap, 1.0), 1.0)

    def start(self, assumptions: list[Atom], allowance: i64) -> None:
        """Start a round in which the linear program may take so much work."""
        rounds, guide = self.rounds, self.guide
        assert guide is not None
        guide.bound.deadline = 0
        if rounds.to_root():
            guide.bound.shrink()
        guide.best = rounds.best
        guide.splits.clear()
        rounds.start(assumptions, guide)
        guide.bound.deadline = rounds.store.work() + allowance
        if not assumptions:
            rounds.store.at_fixpoint = guide.bound._engine_slot

    def is_spent(self) -> bool:
        return self.guide is None or self.rounds.store.work() >= self.guide.bound.deadline


@final
class BranchAndCut(Member):
    """A complete search with the linear program at every node. Each round may take half as much
    work again as the last, and begins with cuts for as long as those raise the bound."""

    def __init__(self, relaxation: Relaxation) -> None:
        super().__init__("relaxation", can_prove=True)
        self.relaxation: Final = relaxation
        self.rounds: Final = relaxation.rounds
        self.credit = -IMPORT_WORK - relaxation.set_up_work
        self.allowance = FIRST_ALLOWANCE
        self.is_cutting = False
        self.values: list[float] = []  # the root's bound after each of this round's cuts
        self.is_root_solved = False

    @override
    def promise(self) -> float:
        if not self.is_root_solved:
            if not self.relaxation.is_likely:
                return 0.02
            return 0.2 if self.rounds.objective is None else 2.0
        return 0.02 + 6 * self.relaxation.strength() ** 3

    @override
    def turn(self) -> bool:
        rounds, relaxation = self.rounds, self.relaxation
        if not self.is_midway and not self.begin():
            return False
        guide = relaxation.guide
        assert guide is not None
        if self.is_cutting:
            self.cut(guide.bound)
            return False
        if rounds.go_on(TURN_FAILURES):
            return True
        if rounds.search.is_exhausted():
            rounds.is_proved = True
        elif relaxation.is_spent():
            rounds.keep_refutations(True)
            self.is_midway = False
        return False

    def begin(self) -> bool:
        rounds, relaxation = self.rounds, self.relaxation
        if not rounds.to_root():
            return False
        if relaxation.guide is None:
            if rounds.objective is not None:
                relaxation.plain_bound = float(rounds.objective.min)
            relaxation.guide = PseudoCosts(LpBound(relaxation.model(), rounds.objective))
        relaxation.start([], self.allowance)
        self.allowance += self.allowance >> 1
        self.is_midway = self.is_cutting = True
        self.values = []
        return True

    def cut(self, bound: LpBound) -> None:
        """Solve the root, and add one round of cuts unless the last three gained too little."""
        rounds, values = self.rounds, self.values
        if not rounds.search.settle_root():
            rounds.is_proved = True
            return
        if self.relaxation.is_spent():
            self.is_midway = False
            return
        self.is_root_solved = True
        values.append(bound.root_value)
        gap = float(rounds.search.bound) - values[-1] if rounds.best else inf
        is_stalled = len(values) > 3 and (
            values[-1] - values[-4] <= 0.02 * min(gap, values[-1] - values[0])
        )
        self.is_cutting = not is_stalled and len(values) < MOST_CUT_ROUNDS and bound.cut_root()
