"""Large steps, for a round whose solutions *creep*: each is only a little better than the last."""

from collections.abc import Callable
from typing import Final, final

from csp.engine.intvar import IntVar
from csp.search.loop import Outcome, Search
from csp.search.objective_probe import ObjectiveProbe
from csp.search.portfolio.assumptions import Assumptions
from csp.search.strategy import InSequence, Strategy
from csp.tuning import TUNING


@final
class Leaps:
    """A *leap* starts the round over, again and again, and probes the objective from above. When
    that stops gaining, the round starts over as it was. Its strategy never changes, so each
    solution is still the first in that strategy's order among those that cost no more."""

    def __init__(self, search: Search, objective: IntVar) -> None:
        self.search: Final = search
        self.probe: Final = ObjectiveProbe(objective, from_above=True)
        self.patience = TUNING.leaps.first_patience
        self.waited = 0  # solutions since the last leap, apart from the first of each round
        self.worthwhile = 0  # the bound that the leap must reach, to have paid
        self.is_under_way = False  # the search is below a demand, so it proves nothing
        self.strategy = Strategy()  # the round's
        self.solutions = 0  # in the round
        self.began = 0  # the search's failures when the round began
        self.lower_bound = 0  # on the costs of the round's solutions
        self.failures = 0  # allowed for one probe

    def note_start(self) -> None:
        self.strategy, self.began = self.search.strategy, self.search.failures
        self.is_under_way, self.solutions = False, 0

    def finds(self, last_step: int, run: Callable[[int], Outcome]) -> bool:
        """Called where a round is about to go on from a solution. Returns whether a leap has found
        a better one. `run` searches for at most so many failures."""
        search, probe = self.search, self.probe
        if not self.is_under_way and not self.begins(last_step):
            return False
        probe.note_improvement(last_step)
        while self.has_gap():
            demand = probe.demand(self.lower_bound, search.bound + 1)
            if probe.step == 1:
                break
            search.start(InSequence([Assumptions([demand]), self.strategy]))
            outcome = run(self.failures)
            probe.note_outcome(outcome)
            if outcome is Outcome.SOLUTION:
                return True
            if outcome is Outcome.LIMIT:
                break
            self.lower_bound = demand.value + 1
        has_paid = search.bound <= self.worthwhile
        self.patience = TUNING.leaps.first_patience if has_paid else 2 * self.patience
        self.waited = 0
        search.start(self.strategy)
        self.note_start()
        return False

    def has_gap(self) -> bool:
        """Go to the root, where a better solution may have raised the bound."""
        self.search.close()
        survives = self.search.settle_root()
        self.lower_bound = max(self.lower_bound, self.probe.objective.min)
        return survives and self.lower_bound < self.search.bound

    def begins(self, last_step: int) -> bool:
        """Starting over loses the round's work, so it has to be little for each solution."""
        search, tuning = self.search, TUNING.leaps
        self.solutions += 1
        self.waited += self.solutions > 1
        self.worthwhile = search.bound - tuning.worthwhile_steps * last_step
        failures = search.failures - self.began
        self.lower_bound = search.store.trail.root_min(self.probe.objective)
        self.failures = TUNING.rounds.failures + failures
        self.is_under_way = (
            self.waited >= self.patience
            and failures <= tuning.failures * self.solutions
            and tuning.least_steps * last_step <= search.bound - self.lower_bound
        )
        return self.is_under_way
