"""One learning search that is asked question after question, each under its own assumptions."""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.atom import Atom
from csp.engine.store import Store
from csp.engine.trail import PROOF
from csp.search.config import ROUND_FAILURES
from csp.search.learning.backjumping import LearningSearch
from csp.search.learning.cores import Premises
from csp.search.restarts import Luby
from csp.search.strategy import InSequence, Strategy

GUIDED_FAILURES: Final[i64] = 20


@final
class Inquiry:
    """The assumptions with which two questions both begin stay in force between them."""

    def __init__(self, store: Store) -> None:
        self.store: Final = store
        self.search: Final = LearningSearch(store, None, None)
        self.search.activities.saves_phases = True
        self.premises: Final = Premises(self.search)
        self.usual = Strategy()  # for all that the assumptions leave open; the owner sets it
        self.schedule: Final = Luby(ROUND_FAILURES)
        self.restarts: i64 = 0  # within this question
        self.round_end: i64 = 0  # in failures
        self.is_new_round = False

    def to_root(self) -> None:
        """Undo all choices, so that constraints can be added."""
        self.search.close()
        self.store.cause = PROOF  # or the last propagator to run would take prunings for its own

    def to_premises(self) -> None:
        """After a solution: undo all choices but the assumptions."""
        self.search.unchoose_to(len(self.premises.places))

    def ask(self, assumptions: list[Atom], guide: Strategy | None = None) -> None:
        """Begin a question. A `guide` leads the search until that has failed a few times."""
        self.restarts = 0
        self.begin_round(assumptions, guide)

    def begin_round(self, assumptions: list[Atom], guide: Strategy | None) -> None:
        search, premises = self.search, self.premises
        search.unchoose_to(premises.replace(assumptions))
        order: list[Strategy] = [premises] if guide is None else [premises, guide]
        search.strategy = InSequence([*order, self.usual])
        failures = self.schedule.limit(self.restarts) if guide is None else GUIDED_FAILURES
        self.round_end = search.failures + failures
        self.is_new_round = True

    def go_on(self, work: i64) -> bool | None:
        """Search for about so much work. True: the store holds a solution. False: there is none
        under the assumptions. None: it is not known yet."""
        search, store, premises = self.search, self.store, self.premises
        premises.pause_at = store.work() + work
        while not search.is_impossible and premises.refuted < 0:
            if store.work() >= premises.pause_at:
                return None
            if search.failures >= self.round_end:
                self.restarts += 1
                search.starts += 1
                self.begin_round(premises.atoms, None)
            search.failure_limit = self.round_end
            if self.is_new_round:
                self.is_new_round = False
                if not store.trail.depth and not search.settle_root():
                    break
                if search.explore():
                    return True
            if search.next_solution():
                return True
            if search.is_exhausted():
                search.is_impossible = True  # the opposite of each assumption was tried too
        return False

    def core(self) -> list[int]:
        """After `go_on` gave False: the places of assumptions that cannot all hold."""
        return [] if self.search.is_impossible else self.premises.core()
