"""The complete search, by propagation and learning alone."""

from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.propagators.lookup import ConstantElement
from csp.search.branching.selection import SmallestDomain
from csp.search.branching.value_rules import Largest, ValueRule
from csp.search.config import ROUND_FAILURES
from csp.search.learning.backjumping import LearningSearch
from csp.search.portfolio.phases import restore_phases, vary_phases
from csp.search.portfolio.rounds import Rounds
from csp.search.portfolio.sharing import Member
from csp.search.strategy import InSequence, Strategy
from csp.search.structure import Structure

TURN_WORK: Final = 1_000_000
LONG_ROUND: Final = 2_000_000  # in work
ADVICE_SHARE: Final = 0.5
REPHASING: Final = 2000  # failures until the first; each later one waits so many more


@final
class TreeSearch(Member):
    """Its rounds grow, so one of them ends in a proof. It first tries the hints and a greedy
    round, and after each solution it probes for a much better one.

    A second one may follow the modeller's `advice`. Its nogoods lead each of its rounds to where
    the last ended, and steer the branching on activity to what the modeller found important.
    """

    def __init__(self, rounds: Rounds, hints: list[Atom], advice: Strategy | None = None) -> None:
        super().__init__("search" if advice is None else "annotation", can_prove=True)
        self.rounds: Final = rounds
        self.hints = hints
        self.advice: Final = advice
        is_greedy = rounds.config.probes_objective and advice is None
        self.greedy = cheapest_first(rounds.structure) if is_greedy else None
        self.rephasings = 0
        self.next_rephasing = REPHASING
        self.restarts = 0
        self.learning_restarts = 0
        self.is_learning_round = False
        self.round_end = 0  # in failures
        self.began = 0  # in work
        self.probed_below = rounds.search.bound
        self.step = 1  # the improvement that probing asks for

    @override
    def promise(self) -> float:
        share = 1.0 if self.advice is None else ADVICE_SHARE
        return share * (1 - 0.8 * self.rounds.lp_strength**2)

    @override
    def turn(self) -> bool:
        rounds, search = self.rounds, self.rounds.search
        if not self.is_midway:
            if self.hints:
                hints, self.hints = self.hints, []
                rounds.start(hints)
                if rounds.go_on(ROUND_FAILURES):
                    return True
            if self.greedy is not None:
                rounds.start([], self.greedy)
                self.greedy = None
                if rounds.go_on(ROUND_FAILURES // 2):
                    return True
            if rounds.config.probes_objective and self.probe():
                return True
            self.begin()
        work, failures, skips = rounds.store.work(), search.failures, search.skips
        found = rounds.go_on(self.round_end - failures, TURN_WORK)
        rounds.appraisal.note(
            rounds.store.work() - work, search.failures - failures, search.skips - skips
        )
        self.is_midway = not rounds.config.probes_objective or not found
        if found:
            self.save_phases(False)
            return True
        if search.is_exhausted():
            rounds.is_proved = True
        elif search.failures >= self.round_end or self.is_overdue():
            self.restart()
        return False

    def begin(self) -> None:
        rounds, search = self.rounds, self.rounds.search
        learns = rounds.appraisal.is_learning_due() if rounds.has_restarts else None
        rounds.start([], self.advice, learns=learns)
        self.save_phases(rounds.config.branches_on_activity)
        self.round_end = search.failures + self.round_failures()
        self.began = rounds.store.work()

    def save_phases(self, is_wanted: bool) -> None:
        if isinstance(self.rounds.search, LearningSearch):
            self.rounds.search.activities.saves_phases = is_wanted

    def is_overdue(self) -> bool:
        """Where failures are dear, the other members should not have to wait for so many."""
        is_shared = self.is_learning_round and self.rounds.objective is not None
        return is_shared and self.rounds.store.work() > self.began + self.began // 4 + LONG_ROUND

    def round_failures(self) -> int:
        config = self.rounds.config
        schedule = config.learning_restarts if self.rounds.store.explains else None
        self.is_learning_round = schedule is not None
        if schedule is not None:
            return schedule.limit(self.learning_restarts)
        return config.restarts.limit(self.restarts - self.learning_restarts)

    def restart(self) -> None:
        rounds = self.rounds
        self.is_midway = False
        self.restarts += 1
        self.learning_restarts += int(self.is_learning_round)
        rounds.keep_refutations(rounds.config.keeps_refutations and not self.is_learning_round)
        self.save_phases(False)
        if rounds.best:  # each round sets out from the best solution
            restore_phases(rounds.store, rounds.structure, rounds.best)
        elif rounds.config.varies_phases and self.advice is None and not rounds.best:
            self.rephase()

    def rephase(self) -> None:
        """A plain round has only new phases to lead it elsewhere. One that learns builds on the
        saved ones, so it gives them up ever more seldom."""
        rounds, failures = self.rounds, self.rounds.search.failures
        if self.is_learning_round:
            if failures < self.next_rephasing:
                return
            self.next_rephasing = failures + REPHASING * (self.rephasings + 2)
        elif rounds.objective is not None:
            return
        self.rephasings += 1
        vary_phases(rounds.store, rounds.structure, rounds.random if self.rephasings & 1 else None)

    def probe(self) -> bool:
        """Ask for an improvement that doubles with each success, and shrinks when one fails."""
        rounds, search, objective = self.rounds, self.rounds.search, self.rounds.objective
        if search.bound < self.probed_below:
            self.probed_below, self.step = search.bound, max(self.step, 2 * rounds.last_step)
        while self.step > 1 and objective is not None:
            search.close()
            self.step = min(self.step, (search.bound - objective.min + 2) >> 1)
            if self.step > 1:
                target = Atom(objective, Relation.LE, search.bound + 1 - self.step)
                rounds.start([target], self.advice)
                if rounds.go_on(ROUND_FAILURES):
                    self.step *= 2  # whatever small steps other members take meanwhile
                    return True
                if search.is_exhausted():
                    search.facts.append(~target)
            self.step >>= 2
        return False


def cheapest_first(structure: Structure) -> Strategy | None:
    """Where the objective adds up costs that are looked up, a greedy choice among those."""
    terms = [
        x
        for x in structure.objective_terms
        if x.max - x.min > 1 and any(isinstance(s.propagator, ConstantElement) for s in x.on_hole)
    ]
    if len(terms) < 2:
        return None
    low, high = ([x for x in terms if (x.phase > x.min) == is_gain] for is_gain in (False, True))
    return InSequence([SmallestDomain(low, ValueRule()), SmallestDomain(high, Largest())])
