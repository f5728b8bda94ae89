"""Search policy as data: every choice about how to search stands in one `SearchConfig`."""

from typing import NamedTuple

from csp.engine.store import Store
from csp.search.learning.backjumping import LearningSearch
from csp.search.learning.policy import LearningPolicy
from csp.search.loop import Observer, Search
from csp.search.restarts import Restarts


class SearchConfig(NamedTuple):
    """The defaults give a depth-first search without restarts. Listing reads only `learns`."""

    learns: bool | None = False  # None leaves it to a `LearningPolicy`
    branches_on_activity: bool = False  # while it learns
    restarts: Restarts = Restarts()
    learning_restarts: Restarts | None = None  # for the rounds that learn, if they differ
    keeps_refutations: bool = False  # as nogoods, at a restart; worth it only if those are rare
    varies_phases: bool = False  # at restarts, until there is a solution
    probes_objective: bool = False  # from above and from below
    leaps: bool = False  # where the solutions of one round creep
    searches_neighbourhoods: bool = False
    relaxes: bool = False  # to linear rows, for branch and cut and for local search

    def has_restarts(self) -> bool:
        return self.restarts.unit != Restarts().unit

    def new_search(self, store: Store, observer: Observer | None) -> Search:
        if self.learns is not None and not self.learns:
            return Search(store, observer)
        search = LearningSearch(store, observer)
        if self.learns is None:
            by_rounds = self.branches_on_activity and self.has_restarts()
            search.policy = LearningPolicy(search, by_rounds)
        return search
