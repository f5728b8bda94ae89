"""How a search with restarts divides its rounds between plain backtracking and learning."""

from typing import Final, final

from csp.engine.clauses import Clause
from csp.engine.store import Store
from csp.propagators.wrappers.half_reification import HalfReified

WORTH: Final = 12.0  # of a skipped choice, in plain failures
LEAST_ODDS: Final = 0.1
LOGIC_ODDS: Final = 8.0  # the least, if over a fifth of the propagators are clauses or conditional
MOST_ODDS: Final = 30.0
LONG_SEARCH: Final = 3e8  # in work: some seconds. By then the odds are at least even.


@final
class Appraisal:
    """Learning makes each failure dearer. It pays where nogoods let the search skip recent choices,
    since that shows parts of the problem that plain backtracking would search over and over. It
    nearly always pays on logic, which propagates little, and it pays more the longer a search is.
    """

    def __init__(self, store: Store) -> None:
        self.store: Final = store
        self.propagators: Final = len(store.slots)  # the model's own, which come before any nogood
        self.least = 0.0  # found when it is first wanted: an easy problem never asks
        # For plain rounds and for learning ones, indexed by whether they learn:
        self.work = [0.0, 0.0]
        self.failures = [0, 0]
        self.skips = 0

    def note(self, work: int, failures: int, skips: int) -> None:
        """Account for a part of a round."""
        self.work[self.store.explains] += work
        self.failures[self.store.explains] += failures
        self.skips += skips

    def odds(self) -> float:
        """The work that learning should get for each unit of plain search."""
        if not self.least:
            own = (self.store.slots[index].propagator for index in range(self.propagators))
            logic = sum([type(each) in (Clause, HalfReified) for each in own])
            self.least = LOGIC_ODDS if 5 * logic > self.propagators else LEAST_ODDS
        plain, learning = (self.work[mode] / (self.failures[mode] + 1) for mode in (0, 1))
        gain = 1.0
        if plain and learning:
            gain = WORTH * self.skips / (self.failures[True] + 1) * plain / learning
        return min(
            max(gain**2, self.least, min(float(self.store.work()) / LONG_SEARCH, 1)), MOST_ODDS
        )

    def is_learning_due(self) -> bool:
        """The first round is plain, so that a small search is as in a textbook."""
        return self.failures[False] > 0 and self.work[True] < self.odds() * self.work[False]
