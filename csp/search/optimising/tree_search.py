"""The complete search, by propagation and learning alone."""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.search.branching.value_rules import random_member
from csp.search.config import ROUND_FAILURES
from csp.search.optimising.portfolio import Member
from csp.search.optimising.rounds import Rounds

TURN_FAILURES: Final[i64] = 50
LONG_ROUND: Final = 2_000_000  # in work


@final
class TreeSearch(Member):
    """Its rounds grow, so one of them ends in a proof. It first tries the hints, and after each
    solution it probes for a much better one."""

    def __init__(self, rounds: Rounds, hints: list[Atom]) -> None:
        super().__init__("search", can_prove=True)
        self.rounds: Final = rounds
        self.hints = hints
        self.restarts: i64 = 0
        self.learning_restarts: i64 = 0
        self.is_learning_round = False
        self.round_end: i64 = 0  # in failures
        self.began: i64 = 0  # in work
        self.probed_below: i64 = rounds.search.bound
        self.step: i64 = 1  # the improvement that probing asks for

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
            if rounds.config.probes_objective and self.probe():
                return True
            rounds.start([])
            self.round_end = search.failures + self.round_failures()
            self.began = rounds.store.work()
        found = rounds.go_on(min(self.round_end - search.failures, TURN_FAILURES))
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
        return is_shared and self.rounds.store.work() > 1.25 * self.began + LONG_ROUND

    def round_failures(self) -> i64:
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
        self.learning_restarts += i64(self.is_learning_round)
        rounds.keep_refutations(rounds.config.keeps_refutations and not self.is_learning_round)
        if rounds.config.varies_phases:
            for x in rounds.store.vars:
                if x not in rounds.structure.starts:
                    x.phase = random_member(x, rounds.random) if self.restarts & 1 else x.min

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
