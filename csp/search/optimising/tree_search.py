"""The complete search, by propagation and learning alone."""

from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.propagators.lookup import ConstantElement
from csp.search.branching.selection import SmallestDomain
from csp.search.branching.value_rules import Largest, ValueRule
from csp.search.config import ROUND_FAILURES
from csp.search.optimising.phases import vary_phases
from csp.search.optimising.portfolio import Member
from csp.search.optimising.rounds import Rounds
from csp.search.strategy import InSequence, Strategy
from csp.search.structure import Structure

TURN_WORK: Final = 1_000_000
LONG_ROUND: Final = 2_000_000  # in work


@final
class TreeSearch(Member):
    """Its rounds grow, so one of them ends in a proof. It first tries the hints and a greedy
    round, and after each solution it probes for a much better one."""

    def __init__(self, rounds: Rounds, hints: list[Atom]) -> None:
        super().__init__("search", can_prove=True)
        self.rounds: Final = rounds
        self.hints = hints
        self.greedy = cheapest_first(rounds.structure) if rounds.config.probes_objective else None
        self.restarts = 0
        self.learning_restarts = 0
        self.is_learning_round = False
        self.round_end = 0  # in failures
        self.began = 0  # in work
        self.probed_below = rounds.search.bound
        self.step = 1  # the improvement that probing asks for

    @override
    def promise(self) -> float:
        return 1 - 0.8 * self.rounds.lp_strength**2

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
            rounds.start([])
            self.round_end = search.failures + self.round_failures()
            self.began = rounds.store.work()
        found = rounds.go_on(self.round_end - search.failures, TURN_WORK)
        self.is_midway = not rounds.config.probes_objective or not found
        if found:
            return True
        if search.is_exhausted():
            rounds.is_proved = True
        elif search.failures >= self.round_end or self.is_overdue():
            self.restart()
        return False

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
        if rounds.config.varies_phases:
            vary_phases(
                rounds.store, rounds.structure, rounds.random if self.restarts & 1 else None
            )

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
                rounds.start([target])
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
