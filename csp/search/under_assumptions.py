"""Solving under assumptions: one learning search answers many queries, and keeps its nogoods."""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.atom import Atom
from csp.engine.store import Store
from csp.engine.trail import PROOF
from csp.search.learning.backjumping import LearningSearch
from csp.search.learning.cores import TrackedAssumptions
from csp.search.loop import Outcome
from csp.search.restarts import Luby
from csp.search.strategy import InSequence, Strategy
from csp.tuning import TUNING


@final
class AssumptionSearch:
    """If a query begins with the same assumptions as the last, those are not propagated again."""

    def __init__(self, store: Store) -> None:
        self.store: Final = store
        self.search: Final = LearningSearch(store, None)
        self.search.activities.saves_phases = True
        self.tracked: Final = TrackedAssumptions(self.search)
        self.usual = Strategy()  # decides what the assumptions leave open; the owner sets it
        self.schedule: Final = Luby(TUNING.rounds.failures)
        self.restarts: i64 = 0  # within this query
        self.round_end: i64 = 0  # in failures
        self.is_new_round = False

    def to_root(self) -> None:
        """Undo all choices, so that constraints can be added."""
        self.search.close()
        self.store.cause = PROOF  # or new prunings would be put down to the last propagator

    def to_assumptions(self) -> None:
        """After a solution: undo all choices but the assumptions."""
        self.search.unchoose_to(len(self.tracked.places))

    def ask(self, assumptions: list[Atom], guide: Strategy | None = None) -> None:
        """Begin a query. A `guide` leads the search until that has failed a few times."""
        self.restarts = 0
        self.begin_round(assumptions, guide)

    def begin_round(self, assumptions: list[Atom], guide: Strategy | None) -> None:
        search, tracked = self.search, self.tracked
        search.unchoose_to(tracked.replace(assumptions))
        order: list[Strategy] = [tracked] if guide is None else [tracked, guide]
        search.strategy = InSequence([*order, self.usual])
        guided = TUNING.rounds.guided_failures
        failures = self.schedule.limit(self.restarts) if guide is None else guided
        self.round_end = search.failures + failures
        self.is_new_round = True

    def run(self, work: i64) -> Outcome:
        """Search for about so much work. EXHAUSTED: no solution satisfies the assumptions."""
        search, store, tracked = self.search, self.store, self.tracked
        tracked.pause_at = store.work() + work
        while not search.is_impossible and tracked.refuted < 0:
            if store.work() >= tracked.pause_at:
                return Outcome.LIMIT
            if search.failures >= self.round_end:
                self.restarts += 1
                search.starts += 1
                self.begin_round(tracked.atoms, None)
            if self.is_new_round:
                self.is_new_round = False
                if not store.trail.depth and not search.settle_root():
                    break
                if search.explore():
                    return Outcome.SOLUTION
                continue  # exploring may have refuted an assumption
            outcome = search.run(self.round_end - search.failures)
            if outcome is Outcome.SOLUTION:
                return outcome
            if outcome is Outcome.EXHAUSTED:
                search.is_impossible = True  # the opposite of each assumption was tried too
        return Outcome.EXHAUSTED

    def core(self) -> list[int]:
        """After `run` gave EXHAUSTED: the places of assumptions that cannot all hold."""
        return [] if self.search.is_impossible else self.tracked.core()
