"""The complete search with the linear program at every node."""

from math import sqrt
from typing import Final, final

from csp._loading import COMPILED
from csp._override import override
from csp.engine.atom import Atom
from csp.engine.clauses import Clause
from csp.relaxation.lp_bound import LpBound
from csp.search.branching.lp_guide import LpGuide
from csp.search.portfolio.relaxing import Relaxation
from csp.search.portfolio.sharing import Member

# For HiGHS. It is counted even if that is loaded, so that runs repeat.
IMPORT_WORK: Final = 1e7 if COMPILED else 1e6
HASTE: Final = 0.1  # the part of that which is waited for where the relaxation is likely to pay
LEAST_SHARE: Final = 0.02
SHORTEST_STINT: Final = 3_000_000
TURN_FAILURES: Final = 5
MOST_SOLUTIONS: Final = 50  # in a stint: on wide domains each may be better by only 1
MOST_CUT_ROUNDS: Final = 60
STALL: Final = 0.02  # of the gap: three rounds of cuts must close more
RESTART_GROWTH: Final = 3  # it starts a new tree when its work has grown by this factor


@final
class BranchAndCut(Member):
    """It works in stints, and finds its way back into its tree after the others have had theirs.

    Each new tree begins with cuts, while those pay.
    """

    def __init__(self, relaxation: Relaxation) -> None:
        super().__init__("relaxation", can_prove=True)
        self.relaxation: Final = relaxation
        self.rounds: Final = relaxation.rounds
        self.credit = (
            -IMPORT_WORK * (HASTE if relaxation.is_likely_to_pay else 1) - relaxation.set_up_work
        )
        self.spent = 0
        self.next_restart = 0  # in its own work
        self.stint = SHORTEST_STINT
        self.stint_end = 0  # in the store's work
        self.stints = 0  # since the root was first solved
        self.path: list[Atom] = []
        self.values: list[float] = []  # the root's bound after each round of cuts
        self.is_cutting = False

    @override
    def promise(self) -> float:
        relaxation = self.relaxation
        hope = LEAST_SHARE
        if relaxation.is_likely_to_pay:
            hope = 6.0 if self.rounds.best else 1.0
        if not self.stints:
            return hope / (1 + sqrt(self.spent / SHORTEST_STINT))
        if self.rounds.objective is None:
            return 0.15 * hope if relaxation.is_likely_to_pay else hope
        # A tree grows exponentially with the gap, so closing half of that is worth little.
        strength = self.rounds.lp_strength = relaxation.strength() ** 3
        # Against a poor solution even a good bound looks weak, so hope fades only slowly.
        return LEAST_SHARE + 4 * strength**2 + (hope / (1 + self.stints) ** 2 if strength else 0.0)

    @override
    def turn(self) -> bool:
        before = self.rounds.store.work()
        found = self.step()
        self.spent += self.rounds.store.work() - before
        return found

    def step(self) -> bool:
        rounds, relaxation = self.rounds, self.relaxation
        if not self.is_midway and not self.begin():
            return False
        assert relaxation.guide is not None
        if self.is_cutting:
            self.cut(relaxation.guide.bound)
        elif rounds.store.work() >= self.stint_end:
            self.pause()
        elif rounds.go_on(TURN_FAILURES):
            self.stint_end -= self.stint // MOST_SOLUTIONS
            return True
        elif rounds.search.is_exhausted():
            rounds.is_proved = True
        return False

    def begin(self) -> bool:
        rounds, relaxation = self.rounds, self.relaxation
        if not rounds.to_root():
            return False
        if relaxation.guide is None:
            if rounds.objective is not None:
                relaxation.plain_bound = float(rounds.objective.min)
            relaxation.guide = LpGuide(
                LpBound(relaxation.model(), rounds.objective), rounds.structure.decisions
            )
        if not self.is_cutting and self.spent >= self.next_restart:
            self.is_cutting, self.path, self.values = True, [], []
        self.stint = max(self.stint, self.spent // 8)
        relaxation.start([], 4 * self.stint, is_diving=False, path=self.path)
        self.stint_end, self.is_midway = rounds.store.work() + self.stint, True
        return True

    def cut(self, bound: LpBound) -> None:
        """Solve the root, and add a round of cuts unless the last three gained too little."""
        rounds, values = self.rounds, self.values
        bound.deadline = rounds.store.work() + 3 * self.stint
        if not rounds.search.settle_root():
            rounds.is_proved = True
            return
        if self.relaxation.is_spent():
            self.is_midway = False
            return
        values.append(bound.root_value)
        gain = values[-1] - values[0]
        gap = min(float(rounds.search.bound) - values[-1], 5 * gain)
        is_stalled = len(values) > 3 and values[-1] - values[-4] <= STALL * gap
        is_wanted = not is_stalled and len(values) < MOST_CUT_ROUNDS
        if len(values) == 1 and not self.next_restart:
            self.is_midway = False  # a dive may spare it the cuts
            return
        self.is_cutting = is_wanted and bound.cut_root()
        if not self.is_cutting:
            self.next_restart = RESTART_GROWTH * (self.spent + self.stint)
        if not self.is_cutting or rounds.store.work() >= self.stint_end:
            self.stints += 1
            self.is_midway = False

    def pause(self) -> None:
        """The nogoods that prune on the path say what is done, so they must outlast the pause."""
        search, store = self.rounds.search, self.rounds.store
        self.path = [search.choice_at(depth) for depth in range(store.depth())]
        if self.relaxation.is_spent():  # the path ends in choices that it had no part in
            self.path, self.stint = [], 2 * self.stint
        trail = store.trail
        for place in range(trail.root_end(), trail.size):
            cause = trail.changes[place].cause
            if cause >= 0 and isinstance(nogood := store.slots[cause].propagator, Clause):
                nogood.activity += 1000
        self.rounds.keep_refutations(keeps_all=not store.explains)
        self.stints += 1
        self.is_midway = False
